//! The reasons for answers. `docs/rules.md` has a line on each.

use ir_grammar::ValueId;

use super::Limit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    // Two locations are apart.
    ZeroSize,
    UndefPointer,
    NullPointer,
    DistinctObjects,
    ArgumentVsLocal,
    NotCaptured,
    ObjectTooSmall,
    SeparateStorage,
    DistinctBases,
    BeforeObjectStart,
    DisjointOffsets,
    VscaleOffset,
    NuwOffset,
    StrideGap,
    IndexRange,
    NonzeroIndex,
    UnequalIndices,
    WrappedDifference,
    NoaliasScope,
    TbaaTypes,
    TbaaFields,
    AddressSpaces,

    // Two locations overlap.
    SamePointer,
    SameOffset,
    OverlappingOffsets,
    WholeObject,

    // Every value of a phi or select gives the same answer.
    SelectPairs,
    SelectArms,
    PhiPairs,
    PhiInputs,
    RecursivePhi,

    // The memory never changes.
    InvariantLoad,
    ConstantGlobal,
    ReadonlyNoaliasArgument,
    TbaaImmutable,
    ConstantAddressSpace,

    // An instruction does not write the location.
    OnlyReads,
    Marker,
    TailCall,
    CallEffects,
    ReadOnlyCapture,
    ArgumentMemory,
    FreshAllocation,

    // An instruction may write the location, or must stay in order with its access.
    AtomicOrdering,
    Volatile,
    Fence,
    StackRestore,
    ReturnsTwice,
    Errno,
    Unreadable,
    /// The call may write whatever it can reach, and can reach this underlying object.
    Reachable(ValueId),
    /// The call may write whatever it can reach, and the use `by` lets a local object escape.
    Captured {
        object: ValueId,
        by: ValueId,
    },
    /// The call may write through the operand at this position.
    PassedToCall(u32),
    /// The access in question is a call, which may read what the instruction writes.
    ReadByCall,

    /// The effects of two calls were compared, with either outcome.
    CallVsCall,
    Unknown(Missing),
    Limit(Limit),

    // More ways in which an instruction may write.
    /// The call is not `nosync`, so other threads' writes may become visible.
    Synchronises,
    /// The access in question is a call that reads the state which a volatile access may change.
    VolatileState,

    // No writer, by what LLVM's MemorySSA does not look at.
    /// Whatever the pointers may derive from, through phis, selects and calls, is apart.
    DistinctOrigins,
    /// The local object is captured only after the instruction.
    CapturedLater,
    /// The body of a callee that is given the local object does not keep it.
    NotKeptByCallee,
    CalleeBody,
    /// As the two before, by a body that the linker may exchange for an equivalent one.
    EquivalentBody,
    /// One index starts above the other, and only grows.
    Induction,
    /// Both addresses are constant integers, and far enough apart.
    FixedAddresses,

    // With `globals-aa`.
    /// The address of an internal variable is never taken, so the other pointer is not it.
    UnescapedGlobal,
    /// Each of two internal variables holds the only pointer to its allocation.
    OwnedAllocations,
    /// No function that the call can reach writes the unescaped variable.
    GlobalUntouched,
}

/// What would have decided a "may alias".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    /// That these two underlying objects are different ones.
    Identity(ValueId, ValueId),
    /// A difference between two offsets from this underlying object, or the size of an access.
    Offset(ValueId),
    /// That this value is the same in both iterations.
    Invariance(ValueId),
    /// Nothing in particular.
    Knowledge,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::ZeroSize => "zero-size",
            Self::UndefPointer => "undef-pointer",
            Self::NullPointer => "null-pointer",
            Self::DistinctObjects => "distinct-objects",
            Self::ArgumentVsLocal => "argument-vs-local",
            Self::NotCaptured => "not-captured",
            Self::ObjectTooSmall => "object-too-small",
            Self::SeparateStorage => "separate-storage",
            Self::DistinctBases => "distinct-bases",
            Self::BeforeObjectStart => "before-object-start",
            Self::DisjointOffsets => "disjoint-offsets",
            Self::VscaleOffset => "vscale-offset",
            Self::NuwOffset => "nuw-offset",
            Self::StrideGap => "stride-gap",
            Self::IndexRange => "index-range",
            Self::NonzeroIndex => "nonzero-index",
            Self::UnequalIndices => "unequal-indices",
            Self::WrappedDifference => "wrapped-difference",
            Self::NoaliasScope => "noalias-scope",
            Self::TbaaTypes => "tbaa-types",
            Self::TbaaFields => "tbaa-fields",
            Self::AddressSpaces => "address-spaces",
            Self::SamePointer => "same-pointer",
            Self::SameOffset => "same-offset",
            Self::OverlappingOffsets => "overlapping-offsets",
            Self::WholeObject => "whole-object",
            Self::SelectPairs => "select-pairs",
            Self::SelectArms => "select-arms",
            Self::PhiPairs => "phi-pairs",
            Self::PhiInputs => "phi-inputs",
            Self::RecursivePhi => "recursive-phi",
            Self::InvariantLoad => "invariant-load",
            Self::ConstantGlobal => "constant-global",
            Self::ReadonlyNoaliasArgument => "readonly-noalias-argument",
            Self::TbaaImmutable => "tbaa-immutable",
            Self::ConstantAddressSpace => "constant-address-space",
            Self::OnlyReads => "only-reads",
            Self::Marker => "marker",
            Self::TailCall => "tail-call",
            Self::CallEffects => "call-effects",
            Self::ReadOnlyCapture => "read-only-capture",
            Self::ArgumentMemory => "argument-memory",
            Self::FreshAllocation => "fresh-allocation",
            Self::AtomicOrdering => "atomic-ordering",
            Self::Volatile => "volatile",
            Self::Fence => "fence",
            Self::StackRestore => "stack-restore",
            Self::ReturnsTwice => "returns-twice",
            Self::Errno => "errno",
            Self::Synchronises => "may-synchronise",
            Self::VolatileState => "volatile-state",
            Self::Unreadable => "unreadable",
            Self::Reachable(_) => "reachable",
            Self::Captured { .. } => "captured",
            Self::PassedToCall(_) => "passed-to-call",
            Self::ReadByCall => "read-by-call",
            Self::CallVsCall => "call-vs-call",
            Self::Unknown(_) => "unknown",
            Self::Limit(limit) => limit.name(),
            Self::DistinctOrigins => "distinct-origins",
            Self::CapturedLater => "captured-later",
            Self::NotKeptByCallee => "not-kept-by-callee",
            Self::CalleeBody => "callee-body",
            Self::EquivalentBody => "equivalent-body",
            Self::Induction => "induction",
            Self::FixedAddresses => "fixed-addresses",
            Self::UnescapedGlobal => "unescaped-global",
            Self::OwnedAllocations => "owned-allocations",
            Self::GlobalUntouched => "global-untouched",
        }
    }

    /// Whether a clobber with this rule is only a failure to prove otherwise.
    pub(super) fn is_doubt(self) -> bool {
        matches!(
            self,
            Self::Unknown(_)
                | Self::Reachable(_)
                | Self::Captured { .. }
                | Self::PassedToCall(_)
                | Self::ReadByCall
                | Self::CallVsCall
                | Self::Errno
        )
    }
}
