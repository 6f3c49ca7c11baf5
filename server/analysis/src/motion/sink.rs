//! Sinking out of a loop a read that only the code after the loop uses.
//!
//! The instruction must dominate the exit. Then it ran on every way there, so nothing is invented,
//! and its operands still have the values of its last run.

use ir_grammar::{BlockId, Kind, ValueId};

use super::context::{Context, Outcomes};
use super::plan::{Promises, Step};
use super::{Landmark, Move, Obstacle, Point, Refusal, safety, shape};
use crate::alias::Iterations;
use crate::cfg::LoopId;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { flow, ssa, .. } = *context;
    let mut outcomes = Vec::new();
    for (instruction, block) in context.candidates() {
        let Some(id) = flow.loops().innermost(block) else { continue };
        let is_use = ssa.access(instruction).is_some_and(|access| ssa[access].is_use());
        if is_use && !context.users(instruction).is_empty() {
            outcomes.push((instruction, sink_read(context, instruction, block, id)));
        }
    }
    outcomes
}

fn sink_read(
    context: &mut Context<'_>,
    read: ValueId,
    block: BlockId,
    id: LoopId,
) -> Result<Move, Refusal> {
    let Context { function, flow, .. } = *context;
    safety::check_movable(function, read)?;
    shape::check_enabled(function, flow, id)?;
    let (mut places, mut copies) = (Vec::new(), Vec::new());
    for &user in context.users(read) {
        let home = function[user].block.unwrap_or(block);
        if flow.loops().contains(id, home) {
            return Err(Obstacle::UsedInLoop.at(user));
        }
        if function[user].kind != Kind::Phi {
            places.push(home);
        } else if function.operands(user).iter().all(|&operand| operand == read) {
            // Such a phi merely carries the value out of the loop.
            places.push(home);
            copies.push(user);
        } else {
            places.extend(function.incoming(user).filter(|edge| edge.0 == read).map(|edge| edge.1));
        }
    }
    copies.dedup();
    context.spend(flow.loops().blocks(id).len(), read)?;
    let dominates = |upper, lower| flow.dominators().dominates(upper, lower);
    let exit = (shape::exits(flow, id).into_iter())
        .filter(|&exit| dominates(block, exit) && is_private_exit(context, id, exit))
        .find(|&exit| places.iter().all(|&place| dominates(exit, place)))
        .ok_or(Obstacle::NoExit.at(read))?;
    if function.call(read).is_some()
        && let Some(pad) =
            context.funclets.get_or_init(|| shape::funclets(function, flow)).at_start(exit)
    {
        return Err(Obstacle::Funclet.at(pad));
    }

    for later in context.memory_instructions(block).filter(|&it| flow.comes_before(read, it)) {
        context.check_read_sinks(read, later, Iterations::Same)?;
    }
    context.check_read_sinks_between(read, block, exit)?;

    let mut steps = vec![Step::Forget(read, Promises::Scopes)];
    // Each goes to the very start of the exit, so above its one user.
    let mut pending = vec![read];
    while let Some(member) = pending.pop() {
        steps.push(Step::Move(member, Point::Start(exit)));
        pending.extend(function.operands(member).iter().filter(|&&operand| {
            safety::is_scalar(function, operand)
                && safety::check_movable(function, operand).is_ok()
                && function[operand]
                    .block
                    .is_some_and(|home| flow.loops().innermost(home) == Some(id))
                && context.users(operand).len() == 1
        }));
    }
    steps.extend(copies.into_iter().map(|old| Step::Replace { old, new: read.into() }));
    Ok(Move { steps, landmark: Landmark::Block(flow.loops().header(id)) })
}

/// Whether only the loop leads to the exit, and by an ordinary edge.
fn is_private_exit(context: &Context<'_>, id: LoopId, exit: BlockId) -> bool {
    let Context { function, flow, .. } = *context;
    !shape::is_pad(function, exit)
        && flow.cfg().predecessors(exit).iter().all(|&from| flow.loops().contains(id, from))
}
