//! The annotations of one function, as they were printed.

use ir_grammar::{BlockId, Function, Span, ValueId};

use crate::cfg::Flow;

/// An instruction or a label, by its position. That is the same in a dump and in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub block: BlockId,
    /// `None` for the label.
    pub index: Option<usize>,
}

impl Place {
    pub fn label(block: BlockId) -> Place {
        Place { block, index: None }
    }

    pub fn of(function: &Function, flow: &Flow, instruction: ValueId) -> Place {
        let block = function[instruction].block.unwrap_or(function.entry());
        Place { block, index: flow.position(function, instruction) }
    }

    pub fn instruction(self, function: &Function) -> Option<ValueId> {
        Some(function.blocks[self.block].instructions[self.index?])
    }
}

#[derive(Clone, Debug, Default)]
pub struct Dump {
    /// In the order of their places.
    pub annotations: Vec<Annotation>,
    /// Whether an access without an annotation is one that the graph lacks. If not, these are
    /// somebody's notes on a few lines.
    pub is_whole: bool,
    /// False if the printer is known to be the one that leaves the Uses as they are.
    pub may_be_optimized: bool,
}

impl Dump {
    /// Of several above one instruction, the last.
    pub fn at(&self, place: Place) -> Option<&Annotation> {
        let up_to = self.annotations.partition_point(|it| it.place <= place);
        self.annotations[..up_to].last().filter(|it| it.place == place)
    }
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub place: Place,
    pub form: Form,
    /// Without the `; ` before it and the walker's clobber after it.
    pub span: Span,
    /// Its own number. Empty for a Use.
    pub number: Span,
    /// One, but for a phi.
    pub operands: Vec<Operand>,
    /// A Def's answer, after `->`.
    pub cached: Option<Operand>,
    /// The walker's answer, after `clobbered by`.
    pub clobber: Option<Operand>,
}

impl Annotation {
    pub fn names(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().chain(&self.cached).chain(&self.clobber)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Def,
    Use,
    Phi,
}

/// A number, or `liveOnEntry`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub span: Span,
    pub target: Target,
    /// Of a phi's input: the name of its block, and that block if there is one.
    pub edge: Option<(Span, Option<BlockId>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    LiveOnEntry,
    Access(Place),
    /// No annotation has the number.
    Unknown,
}
