//! LLVM's answer for one access.

use ir_grammar::{Arena, ValueId};

use super::AccessId;
use crate::alias::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clobber {
    pub access: AccessId,
    pub cause: Cause,
}

/// Why LLVM looked no further. Where the answer is a Phi, `def` lies on a path into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing on the way to the function's entry clobbers.
    ReachedEntry,
    /// The load reads memory that never changes.
    Constant(Rule),
    Clobbered {
        def: AccessId,
        rule: Rule,
    },
    /// The check limit was reached, and `def` was not tested. From the use optimiser it may be a Phi.
    OutOfBudget {
        def: AccessId,
    },
    /// `leader` is a dominating access through the same pointer, and both have `!invariant.group`.
    InvariantGroup {
        leader: ValueId,
    },
    /// A `fence`, `catchpad` or `catchret` has no location to ask about, and is its own clobber.
    Fence,
}

impl Clobber {
    pub(super) const ENTRY: Self =
        Self { access: AccessId::LIVE_ON_ENTRY, cause: Cause::ReachedEntry };

    pub(super) fn out_of_budget(def: AccessId) -> Self {
        Self { access: def, cause: Cause::OutOfBudget { def } }
    }

    /// Whether LLVM keeps the answer in the access, where its printer shows it.
    pub(super) fn is_cached(&self) -> bool {
        !matches!(self.cause, Cause::InvariantGroup { .. } | Cause::Fence)
    }
}

pub(super) type Answers = Arena<AccessId, Option<Clobber>>;
