//! LLVM's `globals-aa` for a module of a document.
//!
//! It reads every item, so it is worked out once for each version of the text. What a body
//! contributes is kept across versions.

use std::sync::Arc;

use ir_grammar::{
    Identifier, Item, ItemKind, Kind, Name, Span, TokenKind, has_module_flag, tokens_in,
};
use memssa_analysis::globals_aa::{Definition, GlobalsAa, Usage};

use crate::analysis::Analysis;
use crate::function::{FunctionView, contain};
use crate::results::Surveyed;
use crate::store::{ItemRef, Part};

impl Part<'_> {
    /// `None` if the request was cancelled, or we failed on an item.
    pub fn globals_aa(&self) -> Option<Arc<GlobalsAa>> {
        let survey = || contain(|| self.survey()).filter(|_| !self.document.is_cancelled());
        self.document.results.globals_aa.get_or_make(self.keys.start, survey)
    }

    fn survey(&self) -> Arc<GlobalsAa> {
        let (mut definitions, mut initializers) = (Vec::new(), Vec::new());
        for item in self.document.items_in(self.range()) {
            let text = item.text();
            match item.kind() {
                ItemKind::Definition if let Item::Global(header) = &**item.parsed() => {
                    definitions.push(Definition { header: header.clone(), usage: self.usage(item) })
                }
                // Most initializers name nothing, and some are megabytes long.
                ItemKind::Global if text.matches('@').nth(1).is_none() => {}
                ItemKind::Global | ItemKind::Definition => {
                    initializers.extend(globals_in(text, whole(text)).skip(1))
                }
                _ => {}
            }
        }
        let allows_interposition = has_module_flag(self, "SemanticInterposition");
        Arc::new(GlobalsAa::new(&definitions, initializers, allows_interposition))
    }

    fn usage(&self, definition: ItemRef<'_>) -> Arc<Usage> {
        let survey = || {
            let analysis = FunctionView::bare(definition).analysis;
            let hidden = hidden_globals(&analysis, definition.text());
            let usage = Usage::of(analysis.ir(), hidden, analysis.has_errors_in_text());
            Surveyed { reads: analysis.reads.without_metadata(), usage: Arc::new(usage) }
        };
        let surveys = &self.document.caches.surveys;
        surveys.get_or_make(definition.slot, |it| it.reads.hold_in(self), survey).usage.clone()
    }
}

impl FunctionView<'_> {
    /// The function as it is with `globals-aa`, while the setting is off. `None` if the module has
    /// more text in its definitions than this answer may read.
    pub fn with_globals_aa(&self) -> Option<&Analysis> {
        let analyse = || {
            let part = self.item.part();
            let mut definitions = part.document.definitions_in(part.range());
            definitions.try_fold(self.callee_budget.budget(), |rest, it| {
                rest.checked_sub(it.text().len())
            })?;
            let limit = part.document.settings.check_limit;
            let globals_aa = part.globals_aa()?;
            Some(Analysis::new(self.item.text(), &part, limit, Some(&globals_aa)))
        };
        self.in_pipeline.get_or_init(analyse).as_ref()
    }
}

/// The globals that a definition names other than as an operand.
fn hidden_globals(analysis: &Analysis, text: &str) -> Vec<Identifier> {
    let ir = analysis.ir();
    if analysis.has_errors_in_text() {
        return globals_in(text, whole(text)).skip(1).collect();
    }
    let header = Span { start: ir.source.name.end, end: ir.source.header.end };
    let operands = ir.values.ids().flat_map(|it| ir.operands(it));
    let mut constants = Vec::from_iter(operands.filter(|&&it| ir[it].kind == Kind::Constant));
    constants.sort_unstable();
    constants.dedup();
    let spans = constants.into_iter().map(|&it| ir.source.values[it].span).chain([header]);
    spans.flat_map(|span| globals_in(text, span)).collect()
}

pub(super) fn whole(text: &str) -> Span {
    Span { start: 0, end: text.len() as u32 }
}

/// A `blockaddress` names a function, but does not give its address away.
pub(super) fn globals_in(text: &str, span: Span) -> impl Iterator<Item = Identifier> {
    let mut is_block_address = false;
    tokens_in(text, span).filter_map(move |token| {
        is_block_address |= token.is_word(text, "blockaddress");
        if token.kind != TokenKind::Global || std::mem::take(&mut is_block_address) {
            return None;
        }
        let Name::Global(name) = Name::from_spelling(token.text(text))? else { return None };
        Some(name)
    })
}
