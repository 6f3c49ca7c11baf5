//! How LLVM's answer stands against the writers.
//!
//! A writer below LLVM's answer may be only one that we failed to exclude. So LLVM is accused only
//! if one of its known flaws, switched on alone, makes that writer vanish.

use ir_grammar::ValueId;

use super::search::{State, Step};
use super::{Explainer, SEARCH_LIMIT};
use crate::alias::{AliasAnalysis, Apart, Flaw, Iterations, Limit, Options, Rule, Size};
use crate::mssa::{AccessId, Cause, Clobber, Walker};

/// How many searches' worth of steps all the accesses of one function may take.
const SEARCHES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    Agrees,
    /// Without the limit, LLVM would have answered `truth`, which lies higher.
    GaveUp {
        limit: Limit,
        truth: AccessId,
    },
    /// LLVM's answer lies above `writer`.
    Unsound {
        flaw: Flaw,
        writer: AccessId,
    },
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::GaveUp { .. } => "gave-up",
            Self::Unsound { .. } => "unsound",
        }
    }
}

impl Explainer<'_> {
    /// `answer` is LLVM's for this Def or Use.
    pub fn standing(&mut self, access: AccessId, answer: Clobber) -> Standing {
        self.steps_left = 3 * SEARCH_LIMIT;
        self.judge(access, answer)
    }

    /// The accesses on which LLVM does not agree. They share one budget, so that in a vast function
    /// the later ones go unjudged.
    pub fn disagreements(
        &mut self,
        answers: impl IntoIterator<Item = (AccessId, Clobber)>,
    ) -> Vec<(AccessId, Standing)> {
        self.steps_left = SEARCHES * SEARCH_LIMIT;
        let standings = answers.into_iter().map_while(|(access, answer)| {
            (self.steps_left > 0).then(|| (access, self.judge(access, answer)))
        });
        standings.filter(|&(_, standing)| standing != Standing::Agrees).collect()
    }

    fn judge(&mut self, access: AccessId, answer: Clobber) -> Standing {
        let limit = match answer.cause {
            Cause::Constant(_) | Cause::InvariantGroup { .. } | Cause::Fence => {
                return Standing::Agrees;
            }
            Cause::OutOfBudget { .. } => Some(Limit::Checks),
            Cause::Clobbered { rule: Rule::Limit(limit), .. } => Some(limit),
            Cause::Clobbered { .. } | Cause::ReachedEntry => None,
        };
        (self.accusation(access, answer.access))
            .or_else(|| self.shortfall(access, answer.access, limit?))
            .unwrap_or(Standing::Agrees)
    }

    fn accusation(&mut self, access: AccessId, answer: AccessId) -> Option<Standing> {
        let mut accusation = None;
        self.search(access, answer, |this, writer, instruction, state| {
            if !this.alias.clobbers(instruction, &state.query, state.apart).clobbers {
                return Step::Continue;
            }
            accusation =
                this.flaw(instruction, state).map(|flaw| Standing::Unsound { flaw, writer });
            match accusation {
                Some(_) => Step::EndSearch,
                None if this.hides(instruction, state) => Step::EndPath,
                None => Step::Continue,
            }
        });
        accusation
    }

    fn shortfall(&mut self, access: AccessId, answer: AccessId, limit: Limit) -> Option<Standing> {
        let Self { function, flow, ssa, .. } = *self;
        let lifted = (self.lifted)
            .get_or_insert_with(|| Walker::new(function, flow, ssa, Options::LIFTED, SEARCH_LIMIT));
        let truth = lifted.clobber_afresh(access).access;
        self.steps_left = self.steps_left.saturating_sub(lifted.checks());
        if truth == answer || !ssa.dominates(flow, truth, answer) {
            return None;
        }
        // That walker has LLVM's flaws, so its answer is true only if it skips no writer.
        let mut skips_writer = false;
        let outcome = self.search(access, truth, |this, _, instruction, state| {
            skips_writer = this.alias.clobbers(instruction, &state.query, state.apart).clobbers;
            if skips_writer { Step::EndSearch } else { Step::Continue }
        });
        (outcome.is_complete && !skips_writer).then_some(Standing::GaveUp { limit, truth })
    }

    /// The flaw that makes LLVM overlook a writer.
    fn flaw(&mut self, writer: ValueId, &State { query, apart }: &State) -> Option<Flaw> {
        let Self { function, flow, .. } = *self;
        let same_scopes = Apart { scopes: Iterations::Same, ..apart };
        if !self.alias.clobbers(writer, &query, same_scopes).clobbers {
            return Some(Flaw::ScopePerIteration);
        }
        // LLVM forgets the size at a back edge, which makes offsets harmless.
        let mut widened = query;
        widened.location.iter_mut().for_each(|location| location.size = Size::Anywhere);
        let same_values = Apart { values: Iterations::Same, ..apart };
        if !self.alias.clobbers(writer, &widened, same_values).clobbers {
            let is_call = query.location.is_none();
            return Some(if is_call { Flaw::CallPerIteration } else { Flaw::ValuePerIteration });
        }
        if self.has_weaker_twin(query.instruction, writer, apart) {
            return Some(Flaw::CallSiteIgnored);
        }
        // Each new analysis may have to go over the whole function.
        self.steps_left = self.steps_left.saturating_sub(function.values.len() as u32);
        Flaw::IN_ALIAS_RULES.iter().copied().find(|&flaw| {
            let mut flawed = AliasAnalysis::new(function, flow, Options::with_flaw(flaw));
            !flawed.clobbers(writer, &query, apart).clobbers
        })
    }

    /// Whether an earlier Use makes the same call, and passes the writer by its own call site.
    fn has_weaker_twin(&mut self, call: ValueId, writer: ValueId, apart: Apart) -> bool {
        let Self { function, flow, ssa, .. } = *self;
        let is_use = |call| ssa.access(call).is_some_and(|access| ssa[access].is_use());
        function.call(call).is_some()
            && is_use(call)
            && function.instructions().any(|twin| {
                function.operands(twin) == function.operands(call)
                    && function.call(twin).is_some()
                    && is_use(twin)
                    && flow.dominates(function, twin, call)
                    && !self.alias.may_write(writer, twin, apart.scopes).clobbers
            })
    }
}
