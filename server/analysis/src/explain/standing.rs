//! How LLVM's answer stands against the writers. Each standing but `Unjudged` is established.
//!
//! A writer below LLVM's answer may be only one that we failed to exclude. So LLVM is accused only
//! if one of its known flaws, switched on alone, makes that writer vanish.

use ir_grammar::{Kind, ValueId};

use super::search::{State, Step};
use super::writers::Finding;
use super::{Explainer, SEARCH_LIMIT};
use crate::alias::{
    AliasAnalysis, Apart, Flaw, Iterations, Limit, Location, Offsets, Options, Rule, Size,
    UnderlyingObject,
};
use crate::mssa::{AccessId, Cause, Clobber, Walker};

/// How many searches' worth of steps all the accesses of one function may take.
const SEARCHES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// LLVM's answer skips no writer, and the next access above it would.
    Agrees,
    /// Without the limit, LLVM would have answered `truth`, which lies higher.
    GaveUp { limit: Limit, truth: AccessId },
    /// LLVM's answer lies above `writer`.
    Unsound { flaw: Flaw, writer: AccessId },
    /// LLVM's answer is safe, but it stops for `passed`, which is no writer by `rule`.
    Imprecise { passed: AccessId, rule: Rule },
    /// None of the others could be established.
    Unjudged,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::GaveUp { .. } => "gave-up",
            Self::Unsound { .. } => "unsound",
            Self::Imprecise { .. } => "imprecise",
            Self::Unjudged => "unjudged",
        }
    }
}

/// Whether a writer and a reader can be shown to touch the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverlapEvidence {
    Shown,
    /// They do if a caller passes one pointer as both of these arguments.
    IfEqual(usize, usize),
    NotShown,
}

impl OverlapEvidence {
    pub fn of(explainer: &mut Explainer<'_>, writer: ValueId, reader: ValueId) -> Self {
        let Explainer { function, alias, beyond, .. } = explainer;
        let [Some(written), Some(read)] = [writer, reader].map(|instruction| {
            let location = Location::of(function, instruction)?;
            let mut origins = beyond.origins(alias, location.pointer)?;
            origins.list.retain(|it| it.offsets.single().is_some());
            Some(origins.shifted(Offsets::of(&location)).list)
        }) else {
            return Self::NotShown;
        };
        let pairs = written.iter().flat_map(|one| read.iter().map(move |other| (one, other)));
        let evidence = |(one, other): (&UnderlyingObject, &UnderlyingObject)| match (
            &function[one.root].kind,
            &function[other.root].kind,
        ) {
            _ if !one.offsets.overlaps(other.offsets) => None,
            _ if one.root == other.root && !alias.may_vary(one.root, Iterations::Across) => {
                Some(Self::Shown)
            }
            (&Kind::Argument(one), &Kind::Argument(other)) => {
                Some(Self::IfEqual(one as usize, other as usize))
            }
            _ => None,
        };
        pairs.filter_map(evidence).min_by_key(|&it| it != Self::Shown).unwrap_or(Self::NotShown)
    }
}

impl Explainer<'_> {
    /// `answer` is LLVM's for this Def or Use.
    pub fn standing(&mut self, access: AccessId, answer: Clobber) -> Standing {
        self.steps_left = 3 * SEARCH_LIMIT;
        self.fault(access, answer).unwrap_or_else(|| self.precision(access, answer))
    }

    /// The accesses on which LLVM gave up or is unsound. They share one budget, so that in a vast
    /// function the later ones go unjudged.
    pub fn disagreements(
        &mut self,
        answers: impl IntoIterator<Item = (AccessId, Clobber)>,
    ) -> Vec<(AccessId, Standing)> {
        self.steps_left = SEARCHES * SEARCH_LIMIT;
        let faults = answers.into_iter().map_while(|(access, answer)| {
            (self.steps_left > 0).then(|| Some((access, self.fault(access, answer)?)))
        });
        faults.flatten().filter(|&(_, standing)| standing != Standing::Unjudged).collect()
    }

    /// `None` if LLVM's answer skips no writer, and lifting its limits would not better it.
    fn fault(&mut self, access: AccessId, answer: Clobber) -> Option<Standing> {
        let limit = match answer.cause {
            Cause::InvariantGroup { .. } | Cause::Fence => return Some(Standing::Unjudged),
            _ if !self.flow.dominators().is_reachable(self.ssa.block(access)) => {
                return Some(Standing::Unjudged);
            }
            Cause::Constant(_) => {
                let is_constant =
                    self.alias.is_constant_load(self.ssa[access].instruction()?).is_some();
                return (!is_constant).then_some(Standing::Unjudged);
            }
            Cause::OutOfBudget { .. } => Some(Limit::Checks),
            Cause::Clobbered { rule: Rule::Limit(limit), .. } => Some(limit),
            Cause::Clobbered { .. } | Cause::ReachedEntry => None,
        };
        self.accusation(access, answer.access)
            .or_else(|| self.shortfall(access, answer.access, limit?))
    }

    /// Judges a safe answer by whether there is a writer up to the next access above it.
    fn precision(&mut self, access: AccessId, answer: Clobber) -> Standing {
        let (culprit, is_limited) = match answer.cause {
            Cause::Clobbered { def, rule } => (def, matches!(rule, Rule::Limit(_))),
            Cause::OutOfBudget { def } => (def, true),
            Cause::Constant(_) | Cause::ReachedEntry => return Standing::Agrees,
            Cause::InvariantGroup { .. } | Cause::Fence => return Standing::Unjudged,
        };
        let Some(ceiling) = self.next_above(answer.access) else { return Standing::Unjudged };
        let (mut standing, mut has_writer) = (Standing::Unjudged, false);
        let outcome = self.search(access, ceiling, |this, def, instruction, state| {
            match this.examine(def, instruction, state).0 {
                Finding::Passed(rule, _) if def == culprit => {
                    standing = Standing::Imprecise { passed: def, rule }
                }
                Finding::Passed(..) => {}
                Finding::Writes(writer) => {
                    has_writer = true;
                    let is_judged = !is_limited && !matches!(writer.rule, Rule::Limit(_));
                    standing = if is_judged { Standing::Agrees } else { Standing::Unjudged };
                    return Step::EndSearch;
                }
            }
            Step::Continue
        });
        if has_writer || outcome.is_complete { standing } else { Standing::Unjudged }
    }

    /// The nearest Def or Phi that dominates this one.
    fn next_above(&self, access: AccessId) -> Option<AccessId> {
        let Self { flow, ssa, .. } = *self;
        if !ssa[access].is_phi() {
            return ssa[access].defining();
        }
        let dominator = |&block: &_| flow.dominators().immediate_dominator(block);
        let mut blocks = std::iter::successors(dominator(&ssa.block(access)), dominator);
        let last =
            blocks.find_map(|block| ssa.in_block(block).filter(|&it| !ssa[it].is_use()).last());
        Some(last.unwrap_or(AccessId::LIVE_ON_ENTRY))
    }

    /// `None` if no writer lies below the answer.
    fn accusation(&mut self, access: AccessId, answer: AccessId) -> Option<Standing> {
        let mut standing = None;
        let outcome = self.search(access, answer, |this, writer, instruction, state| {
            if !this.clobbers(instruction, &state.query, state.apart).clobbers {
                return Step::Continue;
            }
            let flaw = this.flaw(instruction, state);
            standing =
                Some(flaw.map_or(Standing::Unjudged, |flaw| Standing::Unsound { flaw, writer }));
            match flaw {
                Some(_) => Step::EndSearch,
                None if this.hides(instruction, state) => Step::EndPath,
                None => Step::Continue,
            }
        });
        standing.or((!outcome.is_complete).then_some(Standing::Unjudged))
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
            skips_writer = this.clobbers(instruction, &state.query, state.apart).clobbers;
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
