//! Code motion: whether a memory operation can move, what stops it, and the move itself.
//!
//! A pass first plans, on a function that does not change, and the [`Editor`] then applies the
//! plans while it keeps MemorySSA current. Legality never rests on LLVM's answers: it rests on
//! the writers, and on alias rules that are told whenever a question spans iterations.
//!
//! A move may rest on the summary of a callee that is being optimized too. No move makes a function
//! write more, keep a pointer, or use a value that it did not read before, so the summary stays true.

mod build;
mod context;
mod copies;
mod copy_verdict;
mod dead_stores;
mod editor;
mod fold_stores;
mod forward;
mod hoist;
mod hoist_common;
mod invariance;
mod locations;
mod memory;
mod merge_stores;
mod new_instruction;
mod numbering;
mod passes;
mod plan;
mod promote;
mod sink;
mod surroundings;
#[cfg(test)]
mod tests;
mod well_formed;

use ir_grammar::ValueId;

pub use self::copy_verdict::{CopyMove, CopyVerdict};
pub use self::editor::Editor;
use self::editor::Point;
pub use self::passes::attempts;
pub use self::plan::{Landmark, Move};
pub use self::surroundings::Surroundings;
pub use crate::legality::refusal::{Hazard, Obstacle, Refusal};
use crate::legality::{safety, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Licm,
    GvnHoist,
    SinkStores,
    Forward,
    Dse,
    Memcpy,
}

impl Pass {
    /// In their default order.
    pub const ALL: &[Self] =
        &[Self::Licm, Self::GvnHoist, Self::SinkStores, Self::Forward, Self::Memcpy, Self::Dse];

    pub fn name(self) -> &'static str {
        match self {
            Self::Licm => "licm",
            Self::GvnHoist => "gvn-hoist",
            Self::SinkStores => "sink-stores",
            Self::Forward => "forward",
            Self::Dse => "dse",
            Self::Memcpy => "memcpy",
        }
    }

    /// In order of preference.
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Licm => &[Action::Hoist, Action::Sink, Action::Promote],
            Self::GvnHoist => &[Action::HoistCommon],
            Self::SinkStores => &[Action::MergeStores],
            Self::Forward => &[Action::Forward],
            Self::Memcpy => &[
                Action::RemoveCopy,
                Action::BuildInPlace,
                Action::FillCopy,
                Action::ForwardCopy,
                Action::PassOriginal,
                Action::MergeLocals,
                Action::MakeDisjoint,
            ],
            Self::Dse => &[
                Action::RemoveStore,
                Action::RemoveRedundantStore,
                Action::ShortenStore,
                Action::FoldStore,
            ],
        }
    }
}

/// One kind of move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Out of a loop, to its preheader.
    Hoist,
    /// Out of a loop, to its exit.
    Sink,
    /// A location stays in a register while a loop runs.
    Promote,
    /// From every arm of a branch to above it.
    HoistCommon,
    /// From every predecessor of a join into it.
    MergeStores,
    /// A load is replaced by the value that it must see.
    Forward,
    /// A copy of nothing, of undefined memory, or onto itself is removed.
    RemoveCopy,
    /// The call that fills a copy's source fills its destination instead.
    BuildInPlace,
    /// A copy of a memset becomes a memset.
    FillCopy,
    /// A copy of a copy reads the original.
    ForwardCopy,
    /// A call gets the original as a `byval` argument, in place of a copy.
    PassOriginal,
    /// The two locals of a copy become one.
    MergeLocals,
    /// A `memmove` becomes a `memcpy`.
    MakeDisjoint,
    /// A store that nothing reads is removed.
    RemoveStore,
    /// So is one that writes what is there already.
    RemoveRedundantStore,
    /// A memset or a copy loses the bytes that nothing reads.
    ShortenStore,
    /// The store of a constant becomes part of a wider one.
    FoldStore,
}

impl Action {
    pub fn pass(self) -> Pass {
        match self {
            Self::Hoist | Self::Sink | Self::Promote => Pass::Licm,
            Self::HoistCommon => Pass::GvnHoist,
            Self::MergeStores => Pass::SinkStores,
            Self::Forward => Pass::Forward,
            Self::RemoveCopy
            | Self::BuildInPlace
            | Self::FillCopy
            | Self::ForwardCopy
            | Self::PassOriginal
            | Self::MergeLocals
            | Self::MakeDisjoint => Pass::Memcpy,
            Self::RemoveStore
            | Self::RemoveRedundantStore
            | Self::ShortenStore
            | Self::FoldStore => Pass::Dse,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub action: Action,
    pub instruction: ValueId,
    pub outcome: Result<Move, Refusal>,
}
