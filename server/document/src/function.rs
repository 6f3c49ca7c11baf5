//! A function's analysis joined with its place in one version of the document.
//! Features start here: it leads from offsets to IR, and from IR back to offsets.

use std::ops::{Deref, Range};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use ir_grammar::{BlockId, Identifier, Name, Span, ValueId};
use memssa_analysis::dump::Difference;
use memssa_analysis::explain::Explainer;
use memssa_analysis::globals_aa::GlobalsAa;
use memssa_analysis::mssa::{Access, AccessId, Clobbers, Mode, Printer};

use crate::analysis::Analysis;
use crate::records::Records;
use crate::results::{Callees, LastCallees};
use crate::store::{Document, ItemRef, Part};

/// How much of the other functions' text one answer may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CalleeBudget {
    /// For what appears as the user types or points.
    Interactive,
    /// For what the user has asked for. All callees are read, each once for the whole module.
    Thorough,
}

impl CalleeBudget {
    pub(super) fn budget(self) -> usize {
        match self {
            Self::Interactive => 512 << 10,
            Self::Thorough => 16 << 20,
        }
    }
}

pub struct FunctionView<'a> {
    pub item: ItemRef<'a>,
    pub analysis: Arc<Analysis>,
    start: usize,
    pub(super) callee_budget: CalleeBudget,
    /// Set once an answer has looked at other functions, and so depends on them.
    pub callees: OnceLock<Arc<Callees>>,
    /// `None` unless the next request is likely to want the same.
    pub(super) last_callees: Option<&'a LastCallees>,
    pub equal_arguments: OnceLock<Vec<(usize, usize)>>,
    pub(super) in_pipeline: OnceLock<Option<Analysis>>,
    pub(super) dump_differences: OnceLock<Vec<Difference>>,
}

impl Deref for FunctionView<'_> {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        &self.analysis
    }
}

/// `None` if `work` panics. A fault of ours on one item must not cost the user all the others.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn chosen_globals_aa(part: &Part<'_>) -> Option<Arc<GlobalsAa>> {
    part.document.settings.globals_aa.then(|| part.globals_aa())?
}

impl Document {
    pub fn function_at(&self, offset: usize) -> Option<FunctionView<'_>> {
        self.item_at(offset)?.definition().map(FunctionView::new)
    }

    /// For a command, a cursor in a line's indentation or comment means that line's code.
    pub fn nearest_code(&self, offset: usize) -> usize {
        let on_instruction = self.function_at(offset).and_then(|it| it.instruction_at(offset));
        let line = self.line_at(offset);
        let code = line.end - self.text(line).trim_start().len();
        on_instruction.map_or(code, |_| offset)
    }

    /// In a document of one module, for a question that the user will wait for.
    pub fn function_named(&self, name: &Identifier) -> Option<FunctionView<'_>> {
        let part = self.definitions_in(0..self.len()).next()?.part();
        let item = part.lookup(&Name::Global(name.clone()))?;
        Some(FunctionView::transient(item.definition()?).thorough())
    }
}

impl<'a> FunctionView<'a> {
    /// For a function that the user is looking at. Its analysis stays in the cache.
    pub fn new(definition: ItemRef<'a>) -> FunctionView<'a> {
        let (part, limit) = (definition.part(), definition.document.settings.check_limit);
        let globals_aa = chosen_globals_aa(&part);
        let is_current = |it: &Analysis| it.is_current(&part, limit, globals_aa.as_deref());
        let analyse = || Analysis::new(definition.text(), &part, limit, globals_aa.as_deref());
        let analyses = &definition.document.caches.analyses;
        let view =
            Self::with(definition, analyses.get_or_make(definition.slot, is_current, analyse));
        FunctionView { last_callees: Some(&definition.document.results.last_callees), ..view }
    }

    /// For a pass over the whole file, which must not push out what the user is looking at.
    pub fn transient(definition: ItemRef<'a>) -> FunctionView<'a> {
        Self::uncached(definition, chosen_globals_aa(&definition.part()).as_deref())
    }

    /// As [`transient`](Self::transient), and resting on no other body, whatever the settings.
    pub(super) fn bare(definition: ItemRef<'a>) -> FunctionView<'a> {
        Self::uncached(definition, None)
    }

    /// As [`transient`](Self::transient), with these facts whatever the settings.
    pub fn uncached(definition: ItemRef<'a>, globals_aa: Option<&GlobalsAa>) -> FunctionView<'a> {
        let (part, limit) = (definition.part(), definition.document.settings.check_limit);
        let analyses = &definition.document.caches.analyses;
        let cached = analyses.get(definition.slot, |it| it.is_current(&part, limit, globals_aa));
        let analyse = || Arc::new(Analysis::new(definition.text(), &part, limit, globals_aa));
        Self::with(definition, cached.unwrap_or_else(analyse))
    }

    fn with(item: ItemRef<'a>, analysis: Arc<Analysis>) -> FunctionView<'a> {
        let (callees, last_callees, equal_arguments, in_pipeline) = Default::default();
        let (start, callee_budget) = (item.range().start, CalleeBudget::Interactive);
        FunctionView {
            item,
            analysis,
            start,
            callee_budget,
            callees,
            last_callees,
            equal_arguments,
            in_pipeline,
            dump_differences: OnceLock::new(),
        }
    }

    /// For a question that the user will wait for, so that more of the callees may be read.
    pub fn thorough(self) -> FunctionView<'a> {
        let (callees, last_callees, in_pipeline) = Default::default();
        FunctionView {
            callee_budget: CalleeBudget::Thorough,
            callees,
            last_callees,
            in_pipeline,
            ..self
        }
    }

    /// Our own answers. They are incomplete if the request was cancelled.
    pub fn explainer(&self) -> Explainer<'_> {
        let mut explainer = Explainer::new(self.ir(), self.flow(), self.ssa());
        explainer.read_callees(self);
        explainer.cancel_on(&self.item.document.cancellation);
        explainer
    }

    /// LLVM's answers. There are none if the request was cancelled.
    pub fn clobbers(&self, mode: Mode) -> &Clobbers {
        self.clobbers_unless(&self.item.document.cancellation, mode)
    }

    pub fn records(&self) -> &Records {
        self.analysis.records.get_or_init(|| Records::new(self.item.text(), &self.parsed))
    }

    /// Whether a hover can wait for a change to be tried on a copy of the function.
    pub fn is_small(&self) -> bool {
        const MOST_VALUES: usize = 30_000;
        self.ir().values.len() <= MOST_VALUES
    }

    pub fn printer(&self, mode: Mode) -> Printer<'_> {
        Printer::new(self.ir(), self.ssa(), self.clobbers(mode))
    }

    /// Where a span of this function is in the document.
    pub fn locate(&self, span: Span) -> Range<usize> {
        self.start + span.start as usize..self.start + span.end as usize
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.item.text()[span.range()]
    }

    /// An instruction without its continuation lines.
    pub fn first_line(&self, instruction: ValueId) -> Span {
        let span = self.ir().source.values[instruction].span;
        let line = self.text(span).lines().next().unwrap_or_default();
        Span { start: span.start, end: span.start + line.trim_end().len() as u32 }
    }

    /// What stands for an access in the text: an opcode, a phi's label, or the function's name.
    pub fn access_span(&self, access: AccessId) -> Span {
        let source = &self.ir().source;
        match self.ssa()[access] {
            Access::LiveOnEntry => source.name,
            Access::Phi { .. } => source.labels[self.ssa().block(access)],
            Access::Def { instruction, .. } | Access::Use { instruction, .. } => {
                source.values[instruction].opcode
            }
        }
    }

    pub fn access_range(&self, access: AccessId) -> Range<usize> {
        self.locate(self.access_span(access))
    }

    /// The operand in the access's hint: the `3` of `MemoryUse(3)`. A phi has none.
    pub fn defining_access(&self, access: AccessId) -> Option<AccessId> {
        self.clobbers(Mode::Optimized).operand(self.ssa(), access)
    }

    /// Whether a cursor at `offset` touches the span, at either end too.
    pub fn touches(&self, span: Span, offset: usize) -> bool {
        let range = self.locate(span);
        !range.is_empty() && (range.start..=range.end).contains(&offset)
    }

    pub fn instruction_at(&self, offset: usize) -> Option<ValueId> {
        let sources = &self.ir().source.values;
        self.ir()
            .instructions()
            .rfind(|&instruction| self.touches(sources[instruction].span, offset))
    }

    pub(crate) fn label_at(&self, offset: usize) -> Option<BlockId> {
        let mut labels = self.ir().source.labels.iter();
        labels.find(|(_, label)| self.touches(**label, offset)).map(|(block, _)| block)
    }

    /// The access of the instruction at `offset`, or the phi of the label there.
    pub fn access_at(&self, offset: usize) -> Option<AccessId> {
        match self.instruction_at(offset) {
            Some(instruction) => self.ssa().access(instruction),
            None => self.ssa().phi(self.label_at(offset)?),
        }
    }
}
