//! Code motion: whether a memory operation can move, what stops it, and the move itself.
//!
//! A pass first plans, on a function that does not change, and the [`Editor`] then applies the
//! plans while it keeps MemorySSA current. Legality never rests on LLVM's answers: it rests on
//! the writers, and on alias rules that are told whenever a question spans iterations.

mod context;
mod dead_stores;
mod editor;
mod forward;
mod hoist;
mod hoist_common;
mod memory;
mod merge_stores;
mod numbering;
mod plan;
mod refusal;
mod safety;
mod shape;
mod sink;
#[cfg(test)]
mod tests;
mod well_formed;

use ir_grammar::{Function, ValueId};

use self::context::Context;
pub use self::editor::Editor;
use self::editor::Point;
pub use self::plan::{Landmark, Move};
pub use self::refusal::{Hazard, Obstacle, Refusal};
use crate::cfg::Flow;
use crate::mssa::MemorySsa;

/// One move can free another, so a pass repeats. Real code settles in a handful of rounds.
const ROUND_LIMIT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pass {
    Licm,
    GvnHoist,
    SinkStores,
    Forward,
    Dse,
}

impl Pass {
    /// In their default order.
    pub const ALL: &[Self] =
        &[Self::Licm, Self::GvnHoist, Self::SinkStores, Self::Forward, Self::Dse];

    pub fn name(self) -> &'static str {
        match self {
            Self::Licm => "licm",
            Self::GvnHoist => "gvn-hoist",
            Self::SinkStores => "sink-stores",
            Self::Forward => "forward",
            Self::Dse => "dse",
        }
    }

    /// In order of preference.
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Licm => &[Action::Hoist, Action::Sink],
            Self::GvnHoist => &[Action::HoistCommon],
            Self::SinkStores => &[Action::MergeStores],
            Self::Forward => &[Action::Forward],
            Self::Dse => &[Action::RemoveStore],
        }
    }
}

/// One kind of move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Out of a loop, to its preheader.
    Hoist,
    /// Out of a loop, to its exit.
    Sink,
    /// From every arm of a branch to above it.
    HoistCommon,
    /// From every predecessor of a join into it.
    MergeStores,
    /// A load is replaced by the value that it must see.
    Forward,
    /// A store that nothing reads is removed.
    RemoveStore,
}

impl Action {
    pub fn pass(self) -> Pass {
        match self {
            Self::Hoist | Self::Sink => Pass::Licm,
            Self::HoistCommon => Pass::GvnHoist,
            Self::MergeStores => Pass::SinkStores,
            Self::Forward => Pass::Forward,
            Self::RemoveStore => Pass::Dse,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    pub action: Action,
    pub instruction: ValueId,
    pub outcome: Result<Move, Refusal>,
}

/// Plans each of `actions` that makes sense for one instruction. The moves are alternatives.
/// An error says why nothing may move in this function.
pub fn attempts(
    function: &Function,
    flow: &Flow,
    ssa: &MemorySsa,
    actions: &[Action],
    instruction: ValueId,
) -> Result<Vec<Attempt>, Refusal> {
    well_formed::check(function, flow)?;
    let mut context = Context::new(function, flow, ssa, Some(instruction));
    Ok(actions.iter().flat_map(|&action| context.plan(action)).collect())
}

impl Editor {
    /// Runs a pass until it finds nothing more. Returns its moves, and then what it still refuses;
    /// or why nothing may move in this function.
    pub fn run(&mut self, pass: Pass) -> Result<Vec<Attempt>, Refusal> {
        well_formed::check(self.function(), self.flow())?;
        let mut report = Vec::new();
        for _ in 0..ROUND_LIMIT {
            let Round { moves, refusals, is_last } = self.plan_round(pass);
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
    fn plan_round(&self, pass: Pass) -> Round {
        let mut context = Context::new(self.function(), self.flow(), self.ssa(), None);
        let mut refusals = Vec::new();
        for &action in pass.actions() {
            let (moves, refused): (Vec<_>, Vec<_>) =
                context.plan(action).into_iter().partition(|attempt| attempt.outcome.is_ok());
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
