//! The ways in which a dump can differ from a fresh MemorySSA.

use ir_grammar::BlockId;

use super::annotations::{Operand, Place, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub place: Place,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// `answer` is given as the access's clobber, and `writer` lies below it.
    SkipsWriter {
        answer: Operand,
        writer: Place,
        proof: Proof,
    },
    /// The operand of a Def or a phi lies above the nearest Def or phi.
    SkipsNearest {
        operand: Operand,
        nearest: Place,
    },
    /// No access has the number.
    Dangling(Operand),
    NotDominating(Operand),
    /// A phi's input from a block that does not lead to it.
    NoSuchEdge(Operand),
    /// A phi has no input from this predecessor.
    MissingEdge(BlockId),
    /// Different writes meet here. It is needed if an access below is wrong without it.
    MissingPhi {
        is_needed: bool,
    },
    /// The instruction has no access, or a Use though it writes.
    LacksAccess {
        writes: bool,
    },
    /// An annotation that no instruction can have: a second one, or one where memory is not touched.
    NoSuchAccess,
    /// A Def that does not write, or an access for a call that touches nothing.
    NeedlessAccess,
    /// A phi that is always `state`.
    ExtraPhi {
        state: Target,
    },
    /// `answer` is safe, and a fresh one lies higher.
    LessPrecise {
        answer: Operand,
        fresh: Target,
    },
}

/// How sure it is that a skipped Def is a writer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    Writes,
    /// It writes the very address, but the missing module may say that this never changes.
    UnlessConstant,
    /// Nothing keeps the two apart, and nothing that is missing could.
    MayWrite,
}

impl Fault {
    /// Whether a pass that trusts the graph can go wrong. Otherwise it can only miss a chance.
    pub fn is_wrong(self) -> bool {
        !matches!(
            self,
            Self::MissingPhi { is_needed: false }
                | Self::NeedlessAccess
                | Self::ExtraPhi { .. }
                | Self::LessPrecise { .. }
        )
    }
}
