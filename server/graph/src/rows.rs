//! The rows of a function's accesses and instructions. Every view is made of them.

use std::sync::OnceLock;

use ir_grammar::{Arena, BlockId, Span, ValueId};
use memssa_analysis::mssa::{Access, AccessId, Mode, Piece};
use memssa_document::FunctionView;
use serde::Serialize;

use super::block_name;
use super::text::{columns, cut_end, cut_middle, one_line};

const LONGEST_INSTRUCTION: usize = 44;
const LONGEST_OPERAND: usize = 20;
const LONGEST_PHI: usize = 60;
const LONGEST_NAME_IN_PHI: usize = 13;
const LONGEST_BLOCK_NAME: usize = 48;
const LONGEST_TOOLTIP: usize = 400;

#[derive(Debug, Default, Hash)]
pub(super) struct Row {
    pub(super) kind: RowKind,
    pub(super) access: Option<AccessId>,
    /// Where a click leads.
    pub(super) line: Option<usize>,
    pub(super) text: String,
    pub(super) annotation: String,
    /// The whole of a text that was cut short.
    pub(super) tooltip: Option<String>,
}

/// It serializes as the class of its row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum RowKind {
    #[serde(rename = "entry")]
    LiveOnEntry,
    Def,
    Use,
    Phi,
    /// An instruction that has no access.
    Plain,
    Label,
    /// Stands for an edge that is not drawn.
    Jump,
    /// Stands for the selection's group with this index.
    Group(usize),
    #[default]
    Remark,
}

/// Lines count from the line of the function's name, so an edit above the function leaves its rows
/// equal, and it need not be laid out again.
pub(super) struct Rows<'a> {
    pub(super) function: &'a FunctionView<'a>,
    /// The offsets of the function's line breaks after its name.
    breaks: Vec<usize>,
    /// A page shows each several times, and demangling a callee is slow.
    texts: Arena<ValueId, OnceLock<String>>,
}

impl Row {
    pub(super) fn remark(text: String) -> Row {
        Row { text, ..Row::default() }
    }
}

impl<'a> Rows<'a> {
    pub(super) fn new(function: &'a FunctionView<'a>) -> Rows<'a> {
        let name = function.ir().source.name;
        let start = function.locate(name).start;
        let text = &function.item.text().as_bytes()[name.start as usize..];
        Rows {
            function,
            breaks: memchr::memchr_iter(b'\n', text).map(|at| start + at).collect(),
            texts: Arena::filled(function.ir().values.len(), OnceLock::new()),
        }
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset)
    }

    pub(super) fn line(&self, span: Span) -> usize {
        self.line_at(self.function.locate(span).start)
    }

    pub(super) fn block_name(&self, block: BlockId) -> String {
        cut_middle(&block_name(self.function, block), LONGEST_BLOCK_NAME)
    }

    /// An instruction in few words, before it is cut to the width of a row.
    pub(super) fn text(&self, instruction: ValueId) -> &str {
        let fit = |name: &str| cut_middle(name, LONGEST_OPERAND);
        self.texts[instruction].get_or_init(|| one_line(&self.function.abridge(instruction, fit)))
    }

    pub(super) fn instruction(&self, instruction: ValueId) -> Row {
        let text = cut_end(self.text(instruction), LONGEST_INSTRUCTION);
        let whole = self.function.first_line(instruction);
        Row {
            kind: RowKind::Plain,
            line: Some(self.line(whole)),
            tooltip: text.contains('…').then(|| tooltip(self.function.text(whole))),
            text,
            ..Row::default()
        }
    }

    pub(super) fn kind(&self, access: AccessId) -> RowKind {
        match self.function.ssa()[access] {
            Access::LiveOnEntry => RowKind::LiveOnEntry,
            Access::Def { .. } => RowKind::Def,
            Access::Use { .. } => RowKind::Use,
            Access::Phi { .. } => RowKind::Phi,
        }
    }

    /// As in the access's hint.
    pub(super) fn annotation(&self, access: AccessId) -> String {
        one_line(&self.function.printer(Mode::Optimized).access(access).to_string())
    }

    pub(super) fn access(&self, access: AccessId) -> Row {
        let function = self.function;
        let annotation = self.annotation(access);
        let mut row = match function.ssa()[access].instruction() {
            Some(instruction) => self.instruction(instruction),
            None => Row { line: Some(self.line(function.access_span(access))), ..Row::default() },
        };
        (row.kind, row.access) = (self.kind(access), Some(access));
        if columns(&annotation) > LONGEST_PHI {
            (row.annotation, row.tooltip) = (self.short_phi(access), Some(tooltip(&annotation)));
        } else {
            row.annotation = annotation;
        }
        row
    }

    fn short_phi(&self, phi: AccessId) -> String {
        let pieces = self.function.printer(Mode::Optimized).pieces(phi);
        let short = pieces.take(LONGEST_PHI).map(|piece| match piece {
            Piece::Block(_) => cut_middle(&one_line(&piece.to_string()), LONGEST_NAME_IN_PHI),
            _ => piece.to_string(),
        });
        cut_end(&short.collect::<String>(), LONGEST_PHI)
    }
}

fn tooltip(text: &str) -> String {
    cut_end(&one_line(text), LONGEST_TOOLTIP)
}
