//! Runs the planners: for one instruction, or round after round over a whole function.

use ir_grammar::{Function, ValueId};

use super::context::Context;
use super::copies::{self, in_place, merge_locals, origin};
use super::surroundings::Surroundings;
use super::{Action, Attempt, Editor, Pass, Refusal};
use super::{
    dead_stores, fold_stores, forward, hoist, hoist_common, merge_stores, promote, sink,
    well_formed,
};
use crate::cfg::Flow;
use crate::mssa::MemorySsa;

/// One move can free another, so a pass repeats. Real code settles in a handful of rounds.
const ROUND_LIMIT: usize = 64;

/// Plans each of `actions` that makes sense for one instruction. The moves are alternatives.
/// Without a `focus`, all instructions are tried. An error says why nothing may move in this function.
pub fn attempts(
    surroundings: &Surroundings<'_>,
    function: &Function,
    flow: &Flow,
    ssa: &MemorySsa,
    actions: &[Action],
    focus: Option<ValueId>,
) -> Result<Vec<Attempt>, Refusal> {
    well_formed::check(function, flow)?;
    let mut context = Context::new(function, flow, ssa, surroundings, focus);
    Ok(actions.iter().flat_map(|&action| plan(&mut context, action)).collect())
}

impl Editor {
    /// Runs a pass until it finds nothing more. Returns its moves, and then what it still refuses;
    /// or why nothing may move in this function.
    pub fn run(&mut self, pass: Pass) -> Result<Vec<Attempt>, Refusal> {
        self.run_in(&Surroundings::default(), pass)
    }

    /// [`Self::run`], with what the caller knows besides the function.
    pub fn run_in(
        &mut self,
        surroundings: &Surroundings<'_>,
        pass: Pass,
    ) -> Result<Vec<Attempt>, Refusal> {
        well_formed::check(self.function(), self.flow())?;
        let mut report = Vec::new();
        for _ in 0..ROUND_LIMIT {
            let Round { moves, refusals, is_last } = self.plan_round(surroundings, pass);
            self.apply(moves.iter().filter_map(|attempt| attempt.outcome.as_ref().ok()));
            debug_assert_eq!(well_formed::check(self.function(), self.flow()), Ok(()));
            report.extend(moves);
            if is_last {
                report.extend(refusals);
                break;
            }
        }
        Ok(report)
    }

    /// Stops at the first action that has a move: only the plans of one action are sure to agree.
    fn plan_round(&self, surroundings: &Surroundings<'_>, pass: Pass) -> Round {
        let mut context =
            Context::new(self.function(), self.flow(), self.ssa(), surroundings, None);
        let mut refusals = Vec::new();
        for &action in pass.actions() {
            let (moves, refused): (Vec<_>, Vec<_>) =
                plan(&mut context, action).into_iter().partition(|attempt| attempt.outcome.is_ok());
            refusals.extend(refused);
            if !moves.is_empty() {
                return Round { moves, refusals, is_last: context.is_exhausted() };
            }
        }
        Round { moves: Vec::new(), refusals, is_last: true }
    }
}

struct Round {
    moves: Vec<Attempt>,
    refusals: Vec<Attempt>,
    is_last: bool,
}

/// The legal ones among the attempts can all be applied, in this order.
pub(super) fn plan(context: &mut Context<'_>, action: Action) -> Vec<Attempt> {
    let outcomes = match action {
        Action::Hoist => hoist::plan(context),
        Action::Sink => [sink::plan(context), promote::plan_lone_stores(context)].concat(),
        Action::Promote => promote::plan(context),
        Action::HoistCommon => hoist_common::plan(context),
        Action::MergeStores => merge_stores::plan(context),
        Action::Forward => forward::plan(context),
        Action::RemoveCopy | Action::FillCopy | Action::ForwardCopy => {
            origin::plan(context, action)
        }
        Action::BuildInPlace => in_place::plan(context),
        Action::PassOriginal => origin::plan_by_value(context),
        Action::MergeLocals => merge_locals::plan(context),
        Action::MakeDisjoint => copies::plan_disjoint(context),
        Action::RemoveStore => dead_stores::plan(context),
        Action::RemoveRedundantStore => dead_stores::plan_redundant(context),
        Action::FoldStore => fold_stores::plan(context),
        Action::ShortenStore => dead_stores::plan_shortening(context),
    };
    let attempt = |(instruction, outcome)| Attempt { action, instruction, outcome };
    outcomes.into_iter().map(attempt).collect()
}
