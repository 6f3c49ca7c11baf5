//! What the `memcpy` pass makes of one copy. Explanations show this, and the editor offers it.

use ir_grammar::{Function, ValueId};

use super::context::Context;
use super::passes::plan;
use super::plan::Step;
use super::{Action, Attempt, Landmark, Pass, Refusal, Surroundings, well_formed};
use crate::cfg::Flow;
use crate::mssa::MemorySsa;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CopyVerdict {
    /// The first move that the pass would make.
    Moves(CopyMove),
    /// Each move that was worth trying, and what stops it.
    Stays(Vec<(Action, Refusal)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CopyMove {
    pub action: Action,
    /// The earlier copy, memset, call or unwritten alloca that it rests on; or else the copy itself.
    pub origin: ValueId,
    /// Whether no instruction is left in the copy's place.
    pub removes: bool,
}

impl CopyVerdict {
    /// Of a copy, or of a call with a `byval` argument. `None` if nothing may move in the function.
    pub fn of(
        surroundings: &Surroundings<'_>,
        function: &Function,
        flow: &Flow,
        ssa: &MemorySsa,
        copy: ValueId,
    ) -> Option<Self> {
        well_formed::check(function, flow).ok()?;
        let mut context = Context::new(function, flow, ssa, surroundings, Some(copy));
        let mut refusals = Vec::new();
        for Attempt { action, outcome, .. } in
            Pass::Memcpy.actions().iter().flat_map(|&it| plan(&mut context, it))
        {
            match outcome {
                Ok(planned) => {
                    let origin =
                        if let Landmark::Instruction(it) = planned.landmark { it } else { copy };
                    let removes = planned
                        .steps
                        .iter()
                        .any(|step| matches!(*step, Step::Remove(it) if it == copy));
                    return Some(Self::Moves(CopyMove { action, origin, removes }));
                }
                Err(refusal) => refusals.push((action, refusal)),
            }
        }
        Some(Self::Stays(refusals))
    }
}
