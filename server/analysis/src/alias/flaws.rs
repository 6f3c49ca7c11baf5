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
    /// Those that lie in the alias rules, so that [`Options::with_flaw`](super::Options::with_flaw)
    /// brings them back. The others lie in how MemorySSA asks.
    pub(crate) const IN_ALIAS_RULES: &[Self] =
        &[Self::PointerMask, Self::EarlyStop, Self::OrderingIgnored];

    pub fn name(self) -> &'static str {
        name_and_description(self).0
    }
}

/// One sentence about LLVM, which it calls "it". Code stands between backticks.
pub fn describe_flaw(flaw: Flaw) -> &'static str {
    name_and_description(flaw).1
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
