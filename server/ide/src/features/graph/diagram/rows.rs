//! The rows of a function's accesses and instructions.

use ir_grammar::{BlockId, Span, ValueId};
use memssa_analysis::mssa::{Access, AccessId, Mode, Piece};

use super::instruction::abridge;
use super::{Row, RowKind};
use crate::base::function::FunctionView;
use crate::features::graph::block_name;
use crate::features::graph::text::{columns, cut_end, cut_middle, one_line};

const LONGEST_INSTRUCTION: usize = 44;
const LONGEST_PHI: usize = 60;
const LONGEST_NAME_IN_PHI: usize = 13;
const LONGEST_BLOCK_NAME: usize = 48;
const LONGEST_TOOLTIP: usize = 400;

pub(super) struct Rows<'a> {
    pub(super) function: &'a FunctionView<'a>,
    /// The offsets of the function's line breaks after its name.
    breaks: Vec<usize>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(function: &'a FunctionView<'a>) -> Rows<'a> {
        let name = function.ir().source.name;
        let start = function.locate(name).start;
        let text = &function.item.text().as_bytes()[name.start as usize..];
        Rows { function, breaks: memchr::memchr_iter(b'\n', text).map(|at| start + at).collect() }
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

    pub(super) fn instruction(&self, instruction: ValueId) -> Row {
        let text = cut_end(&abridge(self.function, instruction), LONGEST_INSTRUCTION);
        let whole = self.function.first_line(instruction);
        Row {
            kind: RowKind::Plain,
            line: Some(self.line(whole)),
            tooltip: text.contains('…').then(|| tooltip(self.function.text(whole))),
            text,
            ..Row::default()
        }
    }

    pub(super) fn access(&self, access: AccessId) -> Row {
        let function = self.function;
        let kind = match function.ssa()[access] {
            Access::LiveOnEntry => RowKind::LiveOnEntry,
            Access::Def { .. } => RowKind::Def,
            Access::Use { .. } => RowKind::Use,
            Access::Phi { .. } => RowKind::Phi,
        };
        let annotation = one_line(&function.printer(Mode::Optimized).access(access).to_string());
        let mut row = match function.ssa()[access].instruction() {
            Some(instruction) => self.instruction(instruction),
            None => Row { line: Some(self.line(function.access_span(access))), ..Row::default() },
        };
        (row.kind, row.access) = (kind, Some(access));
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
