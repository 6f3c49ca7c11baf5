//! A log as the list of the passes that ran, by what their banners say.

use ir_grammar::{BannerKind, Name};
use memssa_document::{ChunkKey, Document, ItemRef};

/// With no more different passes than this, a log was made with `-print-after=PASS`.
const MOST_CHOSEN_PASSES: usize = 4;

pub(super) struct Log<'a> {
    document: &'a Document,
    pub(super) runs: Vec<Run<'a>>,
    /// The runs that compute `globals-aa`. LLVM keeps its result until the next.
    surveys: Vec<Survey>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Survey {
    run: usize,
    /// The last module that was dumped by then.
    pub(super) module: ChunkKey,
}

/// One banner.
pub(super) struct Run<'a> {
    pub(super) banner: ItemRef<'a>,
    pub(super) moment: DumpPoint,
    pub(super) pass: &'a str,
    /// `[module]`, `(f, g)`, `f` or `loop %x in function f`. Some banners name none.
    unit: Option<&'a str>,
    /// The banner with which its IR starts: its own, or the `; ModuleID` below it.
    module: ChunkKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DumpPoint {
    Start,
    Before,
    After,
    /// `-print-changed` found the pass to have changed nothing.
    Unchanged,
    /// The pass deleted the loop that it ran on, and so nothing was printed.
    Invalidated,
    /// `-filter-print-funcs` hides what the pass did. One run stands for a row of them on one unit.
    Filtered,
}

impl<'a> Log<'a> {
    pub(super) fn of(document: &'a Document) -> Log<'a> {
        let mut runs: Vec<Run<'a>> = Vec::new();
        let mut is_below_run = false;
        for item in document.banners() {
            let Some(banner) = item.banner() else { continue };
            let run = (banner.kind == BannerKind::Dump).then(|| Run::parse(item, banner.title));
            if let Some(last) = runs.last_mut()
                && is_below_run
                && banner.kind == BannerKind::Module
            {
                last.module = item.slot.key;
            }
            is_below_run = matches!(run, Some(Some(_)));
            let is_news = |run: &Run<'_>| {
                run.moment != DumpPoint::Filtered
                    || runs
                        .last()
                        .is_none_or(|last| (last.moment, last.unit) != (run.moment, run.unit))
            };
            runs.extend(run.flatten().filter(is_news));
        }
        let mut log = Log { document, runs, surveys: Vec::new() };
        let mut module = None;
        for (index, run) in log.runs.iter().enumerate() {
            module = log.dumps_module(index).then_some(run.module).or(module);
            if run.computes_globals_aa() {
                log.surveys.extend(module.map(|module| Survey { run: index, module }));
            }
        }
        log
    }

    /// The one whose result the passes have after `run`.
    pub(super) fn survey(&self, run: usize) -> Option<Survey> {
        self.surveys[..self.surveys.partition_point(|it| it.run <= run)].last().copied()
    }

    /// The function as the dump of a run has it.
    pub(super) fn definition(&self, run: usize, name: &Name) -> Option<ItemRef<'a>> {
        self.document.part_of(self.runs[run].module).lookup(name)?.definition()
    }

    /// Every function that the dump of a run has.
    pub(super) fn definitions(&self, run: usize) -> impl Iterator<Item = ItemRef<'a>> + use<'a> {
        self.document.definitions_in(self.document.part_of(self.runs[run].module).range())
    }

    /// Whether a function that the run's dump lacks does not exist.
    pub(super) fn dumps_module(&self, run: usize) -> bool {
        self.runs[run].module != self.runs[run].banner.slot.key
    }

    /// The run whose dump holds `item`.
    pub(super) fn run_of(&self, item: ItemRef<'_>) -> Option<usize> {
        let run = self.runs.partition_point(|it| it.module <= item.slot.key).checked_sub(1)?;
        item.part().contains(self.runs[run].module).then_some(run)
    }

    /// Whether its dumps are the lines that changed, as with `-print-changed=diff`.
    pub(super) fn has_diffs(&self) -> bool {
        let mut lines = self.runs.iter().flat_map(|run| run.banner.text().lines());
        lines.any(|line| line.trim_start_matches("\x1b[32m").starts_with("+  "))
    }

    /// Whether functions are dumped without their module.
    pub(super) fn has_excerpts(&self) -> bool {
        (0..self.runs.len()).any(|run| {
            let below = self.document.item_at(self.runs[run].banner.range().end);
            !self.dumps_module(run) && below.and_then(ItemRef::definition).is_some()
        })
    }

    /// Whether passes ran that have no banner.
    pub(super) fn has_gaps(&self) -> bool {
        let mut passes = Vec::new();
        for run in &self.runs {
            if run.moment == DumpPoint::Start || passes.len() > MOST_CHOSEN_PASSES {
                return false;
            }
            if !passes.contains(&run.pass) {
                passes.push(run.pass);
            }
        }
        true
    }
}

impl<'a> Run<'a> {
    /// `None` for the banner of a pass manager, which has done nothing itself.
    fn parse(banner: ItemRef<'a>, title: &'a str) -> Option<Run<'a>> {
        let (moment, rest) = if title.starts_with("At Start") {
            (DumpPoint::Start, "")
        } else if let Some(rest) = title.strip_prefix("Before ") {
            (DumpPoint::Before, rest)
        } else if let Some(rest) = title.strip_prefix("Pass ") {
            (DumpPoint::Invalidated, rest.strip_suffix(" invalidated")?)
        } else {
            let rest = title.trim_start_matches("Deleted ").strip_prefix("After ")?;
            match rest.strip_suffix(" omitted because no change") {
                Some(rest) => (DumpPoint::Unchanged, rest),
                None if let Some(rest) = rest.strip_suffix(" filtered out") => {
                    (DumpPoint::Filtered, rest)
                }
                None => (DumpPoint::After, rest.trim_end_matches(" (invalidated)")),
            }
        };
        let (pass, unit) = rest.split_once(" on ").map_or((rest, None), |it| (it.0, Some(it.1)));
        let is_manager = ["PassManager<", "PassAdaptor"].iter().any(|it| pass.contains(it));
        (!is_manager).then_some(Run { banner, moment, pass, unit, module: banner.slot.key })
    }

    fn computes_globals_aa(&self) -> bool {
        let is_required =
            self.pass.starts_with("RequireAnalysisPass<") && self.pass.contains("GlobalsAA");
        self.moment != DumpPoint::Before && (is_required || self.pass == "RecomputeGlobalsAAPass")
    }

    pub(super) fn is_inliner(&self) -> bool {
        self.pass.contains("Inliner")
    }

    pub(super) fn is_gvn(&self) -> bool {
        matches!(self.pass, "GVNPass" | "GVN")
    }

    /// Whether the banner names this function.
    pub(super) fn names(&self, symbol: &str) -> bool {
        let Some(unit) = self.unit else { return false };
        match unit.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            Some(component) => component.split(", ").any(|it| it == symbol),
            None => unit.rsplit(" in function ").next() == Some(symbol),
        }
    }

    /// Whether the pass was given this function, for all that its banner says.
    pub(super) fn may_change(&self, symbol: &str) -> bool {
        let is_unnamed_loop = |it: &str| it.starts_with('<') || it.starts_with("Loop at depth");
        self.names(symbol) || self.unit.is_none_or(|it| it == "[module]" || is_unnamed_loop(it))
    }

    /// The header of the loop that the pass ran on, without its `%`.
    pub(super) fn loop_header(&self) -> Option<&'a str> {
        Some(self.unit?.strip_prefix("loop %")?.split_once(" in function ")?.0)
    }
}
