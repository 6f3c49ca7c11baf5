//! Whether a loop was vectorized, and if not why, by the compiler's remarks.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_document::FunctionView;
use memssa_document::markup::printable;
use memssa_source::{Frames, Language, SourceFrame, access_name};

use crate::source_loops::SourceLoop;
const UNCOUNTABLE: [&str; 2] =
    ["uncountable loop", "could not determine number of loop iterations"];
const DEPENDENT: &str = "unsafe dependent memory operations";
/// How far from a loop's test its bound may be loaded.
const LONGEST_CHAIN: usize = 4;

/// What LLVM's loop vectorizer said of one compilation.
#[derive(Default)]
pub struct Remarks(Vec<Remark>);

struct Remark {
    /// Without its folder, as `file:line:column`. From rustc, ` in SYMBOL` follows.
    place: String,
    vectorization: Vectorization,
}

#[derive(Clone)]
pub(crate) struct Vectorization {
    pub(crate) is_vectorized: bool,
    /// Why not, in the compiler's words.
    pub(crate) reason: Option<String>,
    /// Ours, where it is the compiler's too.
    pub(crate) cause: Option<String>,
}

impl Remarks {
    /// Each loop has some reasons, at any place, and then a verdict at its own.
    pub fn parse(messages: &str) -> Remarks {
        let (mut remarks, mut reasons) = (Vec::new(), Vec::new());
        for (place, text) in messages.lines().filter_map(|it| it.split_once(": remark: ")) {
            let text = text.split(" [-R").next().unwrap_or(text);
            let is_vectorized = text.starts_with("vectorized ");
            if let Some(reason) = text.strip_prefix("loop not vectorized: ") {
                reasons.extend(reason.split([';', '.']).next());
                continue;
            } else if text.ends_with("vectorization is not beneficial") {
                reasons.push(text);
            } else if !is_vectorized && !text.starts_with("loop not vectorized") {
                continue;
            }
            // The others often only follow from these.
            let is_telling = |it: &&&str| {
                it.contains(DEPENDENT) || UNCOUNTABLE.iter().any(|words| it.contains(words))
            };
            let reason =
                reasons.iter().find(is_telling).or(reasons.first()).filter(|_| !is_vectorized);
            let vectorization = Vectorization {
                is_vectorized,
                reason: reason.map(|it| printable(it)),
                cause: None,
            };
            let place = place.rsplit(['/', '\\']).next().unwrap_or(place).to_owned();
            remarks.push(Remark { place, vectorization });
            reasons.clear();
        }
        Remarks(remarks)
    }

    /// `None` if the compiler said nothing of the loop, or judged its copies differently.
    pub(crate) fn of(
        &self,
        function: &FunctionView<'_>,
        region: &SourceLoop,
    ) -> Option<Vectorization> {
        let is_rust = Language::of(function) == Language::Rust;
        let places = if is_rust {
            branches(function, region)?
        } else {
            vec![spelled(region.start.as_ref()?)]
        };
        let mut own =
            self.0.iter().filter(|it| places.contains(&it.place)).map(|it| &it.vectorization);
        let mut first = own.next()?.clone();
        for other in own {
            if other.is_vectorized != first.is_vectorized {
                return None;
            }
            // It may be another loop's, which was inlined from the same iterator.
            first.reason.take_if(|it| is_rust && other.reason.as_ref() != Some(it));
        }
        Some(first)
    }
}

fn spelled(frame: &SourceFrame) -> String {
    format!("{}:{}", frame.place(), frame.column)
}

/// rustc does not say where a loop starts, so LLVM places its verdict at a branch in or before it.
/// An outer loop gets none.
fn branches(function: &FunctionView<'_>, region: &SourceLoop) -> Option<Vec<String>> {
    let (ir, flow) = (function.ir(), function.flow());
    let (symbol, mut places) = (ir.name.as_ref()?.text()?, Vec::new());
    for &id in &region.loops {
        let blocks = flow.loops().blocks(id);
        if blocks.iter().any(|&it| flow.loops().innermost(it) != Some(id)) {
            return None;
        }
        let blocks = blocks.iter().chain(flow.cfg().predecessors(flow.loops().header(id)));
        let frames = blocks.filter_map(|&it| {
            Frames::of(function, *ir.blocks[it].instructions.last()?).0.into_iter().next()
        });
        places.extend(frames.map(|it| format!("{} in {symbol}", spelled(&it))));
    }
    Some(places)
}

impl Vectorization {
    /// Whether the compiler blames what the loop's accesses may do to each other.
    pub(crate) fn is_about_memory(&self) -> bool {
        self.reason.as_ref().is_some_and(|it| it.contains(DEPENDENT))
    }

    pub(crate) fn of(
        remarks: &Remarks,
        function: &FunctionView<'_>,
        region: &SourceLoop,
    ) -> Option<Self> {
        let said = remarks.of(function, region)?;
        Some(Vectorization { cause: said.find_cause(function, region), ..said })
    }

    pub(crate) fn words(&self) -> String {
        match (&self.reason, &self.cause) {
            _ if self.is_vectorized => "yes".to_owned(),
            (None, _) => "no".to_owned(),
            (Some(reason), None) => format!("no: \"{reason}\""),
            (Some(reason), Some(cause)) => format!("no: \"{reason}\". {cause}"),
        }
    }

    fn find_cause(&self, function: &FunctionView<'_>, region: &SourceLoop) -> Option<String> {
        let (reason, ir) = (self.reason.as_ref()?, function.ir());
        if self.is_about_memory() {
            let load = region.loops.iter().find_map(|&it| chosen_load(function, it))?;
            let place =
                memssa_source::own_frame(function, load).map(|it| format!(" ({})", it.place()));
            return Some(format!(
                "The two arms of a choice became one load{} through either pointer, so it may read what the loop \
                 stores. `restrict` cannot help. If one arm stores a value back unchanged, store in the other only.",
                printable(&place.unwrap_or_default())
            ));
        }
        if !UNCOUNTABLE.iter().any(|it| reason.contains(it)) {
            return None;
        }
        let loops = function.flow().loops();
        let exits = region.loops.iter().flat_map(|&id| {
            let leaves =
                move |&&block: &&_| ir.successors(block).iter().any(|&it| !loops.contains(id, it));
            loops
                .blocks(id)
                .iter()
                .filter(leaves)
                .filter_map(|&it| ir.blocks[it].instructions.last())
        });
        let mut values = Vec::from_iter(exits.copied());
        for _ in 0..LONGEST_CHAIN {
            values.retain(|&it| !matches!(ir[it].kind, Kind::Load(_) | Kind::Phi | Kind::Call(_)));
            values = values.iter().flat_map(|&it| ir.operands(it)).copied().collect();
            let mut copies = region.loads.iter().flat_map(|it| &it.copies);
            if let Some(bound) = copies.find(|it| values.contains(&it.instruction)) {
                let name = access_name(function, bound.instruction)?;
                return Some(printable(&format!("Its test reads {name} again in each iteration.")));
            }
        }
        None
    }
}

/// A load in the loop whose pointer is one of two.
fn chosen_load(function: &FunctionView<'_>, id: LoopId) -> Option<ValueId> {
    let ir = function.ir();
    let mut instructions =
        function.flow().loops().blocks(id).iter().flat_map(|&it| &ir.blocks[it].instructions);
    let is_chosen = |&&load: &&ValueId| {
        let (Kind::Load(_), &[mut pointer]) = (&ir[load].kind, ir.operands(load)) else {
            return false;
        };
        if let (Kind::GetElementPtr { .. }, &[base, ..]) = (&ir[pointer].kind, ir.operands(pointer))
        {
            pointer = base;
        }
        ir[pointer].kind == Kind::Select
            && ir[pointer].block.is_some_and(|it| function.flow().loops().contains(id, it))
    };
    instructions.find(is_chosen).copied()
}
