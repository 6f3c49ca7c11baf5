//! Summaries as the alias rules ask for them.

use ir_grammar::{Function, ValueId};

use super::{Callee, SummarySource};
use crate::alias::{ArgumentEscape, Callees, Offsets, ProofBasis};

/// The callees of one function.
pub(crate) struct CalleesOf<'a> {
    pub(crate) function: &'a Function,
    pub(crate) summaries: &'a dyn SummarySource,
}

impl Callees for CalleesOf<'_> {
    fn escape(&self, call: ValueId, position: usize) -> Option<(ArgumentEscape, ProofBasis)> {
        let callee = Callee::of(self.function, call)?;
        let (_, summary) = self.summaries.summaries().find(Some(&callee)).ok()?;
        Some((*summary.parameters.get(position)?, summary.ground))
    }

    fn returned(&self, call: ValueId) -> Option<(&[(usize, Offsets)], ProofBasis)> {
        let callee = Callee::of(self.function, call)?;
        let (_, summary) = self.summaries.summaries().find(Some(&callee)).ok()?;
        Some((summary.returned.as_deref()?, summary.ground))
    }
}
