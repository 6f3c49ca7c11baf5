//! The three ways in which LLVM's answers and ours differ, though both come from one set of rules.

use super::Flaw;
use super::flaws::Flaws;
use super::limits::Limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    pub(super) limits: Limits,
    pub(super) algorithms: Algorithms,
    pub(super) flaws: Flaws,
}

/// Choices between two sound ways to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Algorithms {
    /// Whether a phi is opened even if it has several phis among its inputs.
    pub(super) opens_nested_phis: bool,
    /// Whether only a write can clobber a call. To LLVM, any Def that conflicts with it does.
    pub(super) only_writes_clobber_calls: bool,
}

impl Options {
    pub(crate) const LLVM: Self = Self {
        limits: Limits::LLVM,
        algorithms: Algorithms { opens_nested_phis: false, only_writes_clobber_calls: false },
        flaws: Flaws::All,
    };

    /// Every "no alias" is a proof.
    pub(crate) const OURS: Self = Self {
        limits: Limits::GENEROUS,
        algorithms: Algorithms { opens_nested_phis: true, only_writes_clobber_calls: true },
        flaws: Flaws::None,
    };

    /// What LLVM would answer if it never gave up.
    pub(crate) const LIFTED: Self = Self {
        limits: Limits::GENEROUS,
        algorithms: Algorithms { opens_nested_phis: true, ..Self::LLVM.algorithms },
        flaws: Flaws::All,
    };

    /// Ours but for one flaw, to see whether that one is to blame for an answer.
    pub(crate) fn with_flaw(flaw: Flaw) -> Self {
        Self { flaws: Flaws::Only(flaw), ..Self::OURS }
    }
}
