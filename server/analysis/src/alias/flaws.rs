//! Where LLVM 22 is known to be wrong. We copy each flaw in LLVM's answers, and none in our own.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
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
}

impl Flaw {
    pub fn name(self) -> &'static str {
        match self {
            Self::ScopePerIteration => "scope-per-iteration",
            Self::ValuePerIteration => "value-per-iteration",
            Self::CallPerIteration => "call-per-iteration",
            Self::CallSiteIgnored => "call-site-ignored",
            Self::OrderingIgnored => "ordering-ignored",
            Self::PointerMask => "pointer-mask",
            Self::EarlyStop => "early-stop",
        }
    }
}
