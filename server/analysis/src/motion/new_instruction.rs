//! An instruction that a move will make, and its operands.

use ir_grammar::{BlockId, Type, ValueId};

/// A value in a plan, which need not exist yet.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Value(ValueId),
    /// A number of this type.
    Integer(Type, i128),
    Undef(Type),
    /// The result of this move's first, second… [`Step::Insert`](super::plan::Step::Insert).
    /// Only a phi may name a later one.
    Inserted(usize),
}

impl From<ValueId> for Operand {
    fn from(value: ValueId) -> Self {
        Self::Value(value)
    }
}

/// A pointer, with the alignment that an access promises of it. 0 promises nothing.
#[derive(Clone, Debug)]
pub(super) struct Aligned {
    pub(super) pointer: Operand,
    pub(super) align: u64,
}

/// Only a load, a store and a phi can be written with typed pointers, and the first two only at
/// their model's address. See [`Surroundings::has_typed_pointers`](super::Surroundings).
#[derive(Clone, Debug)]
pub(super) enum NewInstruction {
    /// `getelementptr i8`.
    Offset {
        pointer: Operand,
        bytes: i64,
    },
    /// Of the type that its model, a plain load or store, accesses.
    Load(Aligned),
    /// Its model is a plain load or store.
    Store {
        value: Operand,
        destination: Aligned,
    },
    /// Of the type that its model loads or stores. The edges are those of the unchanged function:
    /// if several come to pass through a new preheader, they must bring one value.
    Phi(Vec<(Operand, BlockId)>),
    Memset {
        destination: Aligned,
        byte: Operand,
        length: Operand,
    },
    /// `memmove` if the two may overlap, and otherwise `memcpy`.
    Copy {
        destination: Aligned,
        source: Aligned,
        length: Operand,
        may_overlap: bool,
    },
}
