//! Why a move is not legal.

use ir_grammar::ValueId;

use crate::alias::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub obstacle: Obstacle,
    /// The instruction that stands in the way. It may be the one that was to move.
    pub blocker: ValueId,
}

/// What the blocker does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It may write the memory in question.
    Writes(Rule),
    /// It may read the stored value.
    Reads(Rule),
    /// It is atomic, and may pass memory between threads.
    Orders,
    /// It is an operand, or feeds one, and changes from one iteration to the next.
    Varies,
    /// It is an operand that is not computed at the destination.
    Unavailable,
    /// It may keep the instruction from running, and to run that regardless is not safe.
    Guards(Hazard),
    /// It may unwind or never return, and the memory could then be seen.
    MayNotContinue,
    /// It leaves the function with the stored value in place.
    Returns,
    /// It uses the value inside the loop.
    UsedInLoop,
    /// It is an edge that cannot be split to make a preheader.
    NoPreheader,
    /// No block that only the loop leads to can take the instruction.
    NoExit,
    /// It begins or ends an arm that does not have the same instruction.
    NoTwin,
    /// No earlier store or load has the value.
    NoSource,
    /// It stores to the same address, but not on every path.
    SomePaths,
    /// It stores to the same address, but another type.
    OtherType,
    VolatileOrAtomic,
    Convergent,
    /// It is a call that may have an effect besides its result.
    SideEffects,
    /// It has a flag, attribute or bundle that may tie it to its place.
    Pinned,
    /// It is a copy of memory that the function has not written.
    SourceUnwritten,
    /// It may write the source of a copy, and is neither a copy nor a memset.
    NoCopy,
    /// It is not sure to have written all of the source.
    PartOfSource,
    /// It may write the source after the copy or memset that filled that.
    WritesSource(Rule),
    /// It may write the memory that the source was copied from.
    WritesOriginal(Rule),
    /// It may copy between overlapping bytes.
    MayOverlap,
    /// It copies only part of the local that a call has filled.
    PartOfLocal,
    /// It uses the source too.
    UsesSource,
    /// It fills the source in another block.
    OtherBlock,
    /// It may run again, and find what it left in the source.
    RunsAgain,
    /// It computes the destination, after the call.
    LateDestination,
    /// It may read or write the destination before the copy does.
    TouchesDestination(Rule),
    /// It may not continue, and the destination would be written all the same.
    EarlyWrite {
        is_writable: bool,
        dies: bool,
    },
    /// It counts on more alignment than the other pointer is known to have.
    Alignment,
    /// It may keep the address of a local.
    KeepsAddress,
    /// It uses one of two locals while the other holds something else.
    NeedsBoth,
    /// It would need casts, since the text has typed pointers.
    TypedPointers,
    /// It is not valid IR, or not IR that we know.
    Malformed,
    /// The function is a coroutine that is not split yet, and may change threads as it runs.
    Coroutine,
    /// The search gave up here.
    Limit,
    /// It may free the memory before the place to which the read would move.
    Frees,
    /// It opens the funclet that the call would move into, where every call needs a bundle.
    Funclet,
    /// Only a body that the linker may replace shows that it spares the memory.
    Replaceable,
    /// It is a branch back to the header, and its `!llvm.loop` holds `llvm.licm.disable`.
    Disabled,
}

/// What could go wrong if an instruction ran where the original program would not have run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    NotDereferenceable,
    Misaligned,
    /// It is dereferenceable where it is computed, and nothing says for how long.
    ShortLived,
    /// It was dereferenceable, but this instruction may have freed it.
    Freed(ValueId),
    /// A sanitizer would report the load.
    Sanitized,
    Division,
    Call,
    InventsWrite,
}

impl Hazard {
    /// LLVM takes `dereferenceable` to hold for a whole function, so this is never its reason.
    pub fn is_ignored_by_llvm(self) -> bool {
        matches!(self, Self::Freed(_) | Self::ShortLived)
    }

    /// Whether it is gone once the address is known to be readable.
    pub(crate) fn is_about_address(self) -> bool {
        matches!(
            self,
            Self::NotDereferenceable | Self::Misaligned | Self::ShortLived | Self::Freed(_)
        )
    }
}

impl Obstacle {
    pub(crate) fn at(self, blocker: ValueId) -> Refusal {
        Refusal { obstacle: self, blocker }
    }
}
