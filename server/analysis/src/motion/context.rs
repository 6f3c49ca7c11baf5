//! What the planners share during one round.

use std::cell::OnceCell;

use ir_grammar::{BlockId, Function, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::surroundings::Surroundings;
use super::{Move, Obstacle, Refusal};
use crate::cfg::{Flow, PrecedingEvents};
use crate::explain::{Explainer, Removal};
use crate::mssa::MemorySsa;

/// How many instructions and blocks one round may examine. The rest is refused.
const ROUND_BUDGET: usize = 5_000_000;

/// Few pairs are asked about twice, so the alias cache is emptied this often, to bound its size.
const CACHED_QUESTIONS: usize = 4096;

pub(super) struct Context<'a> {
    pub(super) function: &'a Function,
    pub(super) flow: &'a Flow,
    pub(super) ssa: &'a MemorySsa,
    pub(super) surroundings: &'a Surroundings<'a>,
    pub(super) explainer: Explainer<'a>,
    /// The one instruction to plan for, if not for all.
    pub(super) focus: Option<ValueId>,
    users: OnceCell<FxHashMap<ValueId, SmallVec<[ValueId; 2]>>>,
    /// What becomes of each write.
    pub(super) removals: Option<Vec<(ValueId, Removal)>>,
    pub(super) funclets: OnceCell<PrecedingEvents>,
    budget: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        function: &'a Function,
        flow: &'a Flow,
        ssa: &'a MemorySsa,
        surroundings: &'a Surroundings<'a>,
        focus: Option<ValueId>,
    ) -> Self {
        let Surroundings { summaries, cancellation, .. } = surroundings;
        let mut explainer = Explainer::new(function, flow, ssa);
        if let Some(summaries) = *summaries {
            explainer.read_callees(summaries);
        }
        explainer.cancel_on(cancellation);
        explainer.stop_at_first_writer();
        explainer.limit_loop_steps(ROUND_BUDGET);
        let (users, removals, funclets) = Default::default();
        Self {
            function,
            flow,
            ssa,
            surroundings,
            explainer,
            focus,
            users,
            removals,
            funclets,
            budget: ROUND_BUDGET,
        }
    }

    /// The reachable memory instructions to plan for, each after those that dominate it.
    pub(super) fn candidates(&self) -> Vec<(ValueId, BlockId)> {
        let Self { function, flow, ssa, .. } = *self;
        let accesses: Vec<_> = match self.focus {
            Some(focus) => ssa.access(focus).into_iter().collect(),
            None => flow.dominators().preorder().iter().flat_map(|&it| ssa.in_block(it)).collect(),
        };
        (accesses.into_iter().filter_map(|access| ssa[access].instruction()))
            .filter_map(|instruction| Some((instruction, function[instruction].block?)))
            .filter(|&(_, block)| flow.dominators().is_reachable(block))
            .collect()
    }

    pub(super) fn is_wanted(&self, instruction: ValueId) -> bool {
        self.focus.is_none_or(|focus| focus == instruction)
    }

    /// One for each use of an instruction's result.
    pub(super) fn users(&self, value: ValueId) -> &[ValueId] {
        let function = self.function;
        let users = self.users.get_or_init(|| {
            let mut users: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
            for user in function.instructions() {
                for &used in
                    function.operands(user).iter().filter(|&&it| function[it].block.is_some())
                {
                    users.entry(used).or_default().push(user);
                }
            }
            for &(used, user) in &self.surroundings.hidden_uses {
                users.entry(used).or_default().push(user);
            }
            users
        });
        users.get(&value).map_or(&[], |users| users)
    }

    /// Whether the text gives two accesses one type. See [`Surroundings::written_types`].
    pub(super) fn spell_one_type(&self, first: ValueId, second: ValueId) -> bool {
        let [first, second] =
            [first, second].map(|it| self.surroundings.written_type(self.function, it));
        first == second
    }

    /// Pays for examining `count` things on behalf of an instruction.
    pub(super) fn spend(&mut self, count: usize, instruction: ValueId) -> Result<(), Refusal> {
        let before = self.budget;
        self.budget = before.saturating_sub(count);
        if before / CACHED_QUESTIONS != self.budget / CACHED_QUESTIONS {
            self.explainer.alias().forget_questions();
        }
        if self.is_exhausted() { Err(Obstacle::Limit.at(instruction)) } else { Ok(()) }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.budget == 0
            || self.explainer.loop_steps_spent() >= ROUND_BUDGET
            || self.surroundings.cancellation.is_cancelled()
    }
}

/// What a planner says of each instruction that its action could apply to.
pub(super) type Outcomes = Vec<(ValueId, Result<Move, Refusal>)>;
