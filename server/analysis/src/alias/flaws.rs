//! Where LLVM 22 is known to be wrong. We copy each flaw in LLVM's answers, and none in our own.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Flaw {
    /// The walker trusts `!noalias` across a back edge, although the scope is declared in the loop
    /// and so holds within one iteration.
    ScopePerIteration,
    /// The walker does not tell alias analysis that it has crossed a back edge, so two selects on
    /// one condition, or two phis of one block, are compared as if in one iteration.
    ValuePerIteration,
    /// The walker never forgets the size of a call's arguments at a back edge, so their offsets
    /// from a counter are compared as if in one iteration.
    CallPerIteration,
    /// The use optimiser gives two calls one answer if callee and arguments are the same, whatever
    /// their call sites' attributes and metadata say.
    CallSiteIgnored,
    /// Against a call, an atomic access is judged by its address alone, although its ordering can
    /// make other threads' writes visible.
    OrderingIgnored,
    /// `llvm.ptrmask` is taken to leave the offset as it is.
    PointerMask,
    /// `memcmp`, `bcmp` and `memchr` are taken to read their whole length, so they seem unable to
    /// read a smaller object.
    EarlyStop,
    /// A `cmpxchg` is judged by its ordering on success, although that on failure may be stronger.
    FailureOrdering,
    /// A call is judged by what its callee accesses, although without `nosync` it may make other
    /// threads' writes visible too.
    CallSynchronises,
    /// `tail` on an intrinsic is taken to say that it leaves the stack alone, even where that is
    /// the intrinsic's very job.
    TailIntrinsic,
    /// `memory(argmem: ...)` is applied to pointer operands only, and not to vectors of them.
    PointerVector,
    /// `sret`, `byref`, `inalloca` and `allocsize` are taken to give an object's size, although the
    /// object may be larger.
    LeastSize,
    /// Against a call that reads inaccessible memory, a volatile access is judged by its address
    /// alone, although it may change that memory.
    VolatileState,
}

impl Flaw {
    /// Those that lie in the alias rules, so that [`Options::with_flaw`](super::Options::with_flaw)
    /// brings them back. The others lie in how MemorySSA asks.
    pub(crate) const IN_ALIAS_RULES: &[Self] = &[
        Self::PointerMask,
        Self::EarlyStop,
        Self::FailureOrdering,
        Self::OrderingIgnored,
        Self::CallSynchronises,
        Self::TailIntrinsic,
        Self::PointerVector,
        Self::LeastSize,
        Self::VolatileState,
    ];

    pub fn name(self) -> &'static str {
        name_and_description(self).0
    }

    /// One sentence about LLVM, which it calls "it". Code stands between backticks.
    pub fn description(self) -> &'static str {
        name_and_description(self).1
    }
}

fn name_and_description(flaw: Flaw) -> (&'static str, &'static str) {
    match flaw {
        Flaw::ScopePerIteration => (
            "scope-per-iteration",
            "It trusts `!noalias` across a back edge, but the scope is declared in the loop, and holds within one iteration only.",
        ),
        Flaw::ValuePerIteration => (
            "value-per-iteration",
            "It takes two selects, or two phis, to choose alike, but they are from different iterations.",
        ),
        Flaw::CallPerIteration => (
            "call-per-iteration",
            "It compares this call's arguments with an earlier iteration's addresses as if both were from one iteration.",
        ),
        Flaw::CallSiteIgnored => (
            "call-site-ignored",
            "It reuses its answer for an earlier call, which promises more than this one.",
        ),
        Flaw::OrderingIgnored => (
            "ordering-ignored",
            "Against a call, it ignores that an atomic can make other threads' writes visible.",
        ),
        Flaw::PointerMask => {
            ("pointer-mask", "It takes `llvm.ptrmask` to leave the offset as it is.")
        }
        Flaw::EarlyStop => (
            "early-stop",
            "It takes a search or comparison to read its whole length, though that may stop early.",
        ),
        Flaw::FailureOrdering => (
            "failure-ordering",
            "It ignores the ordering that a `cmpxchg` has when it fails, which can make other threads' writes visible.",
        ),
        Flaw::CallSynchronises => (
            "call-synchronises",
            "It goes by what the callee accesses, but a call that is not `nosync` can make other threads' writes visible.",
        ),
        Flaw::TailIntrinsic => (
            "tail-intrinsic",
            "It takes `tail` to mean that an intrinsic leaves the stack alone, though this one works on the stack.",
        ),
        Flaw::PointerVector => (
            "pointer-vector",
            "It overlooks the pointers in an operand that is a vector or an aggregate.",
        ),
        Flaw::LeastSize => (
            "least-size",
            "It takes `sret`, `allocsize` and their like for the size of the object, which may be larger.",
        ),
        Flaw::VolatileState => (
            "volatile-state",
            "Against a call, it ignores that a volatile access can change state that only calls can read.",
        ),
    }
}

/// The flaws that an analysis copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaws {
    All,
    Only(Flaw),
    None,
}

impl Flaws {
    /// Marks the places where a rule is wrong on purpose.
    pub(super) fn has(self, flaw: Flaw) -> bool {
        self == Self::All || self == Self::Only(flaw)
    }
}
