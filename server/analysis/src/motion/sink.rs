//! Sinking out of loops: a read that only the code after the loop uses, and a store of which only
//! the last matters.
//!
//! The instruction must dominate the exit. Then it ran on every way there, so nothing is invented,
//! and its operands still have the values of its last run.

use ir_grammar::{BlockId, Kind, ValueId};
use rustc_hash::FxHashSet;

use super::context::{Context, Outcomes};
use super::plan::{Promises, Step};
use super::{Hazard, Landmark, Move, Obstacle, Point, Refusal, safety, shape};
use crate::alias::Iterations;
use crate::cfg::LoopId;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, ssa, .. } = *context;
    let mut outcomes = Vec::new();
    for (instruction, block) in context.candidates() {
        let Some(id) = flow.loops().innermost(block) else { continue };
        let is_use = ssa.access(instruction).is_some_and(|access| ssa[access].is_use());
        if safety::is_store(function, instruction) {
            outcomes.push((instruction, sink_store(context, instruction, block, id)));
        } else if is_use && !context.users(instruction).is_empty() {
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

fn sink_store(
    context: &mut Context<'_>,
    store: ValueId,
    block: BlockId,
    id: LoopId,
) -> Result<Move, Refusal> {
    let Context { function, flow, .. } = *context;
    safety::check_movable(function, store)?;
    check_invariant(context, function.operands(store)[1], id)?;
    context.spend(flow.loops().blocks(id).len(), store)?;
    let exits = shape::exits(flow, id);
    for &exit in &exits {
        let from = flow.cfg().predecessors(exit).iter().copied();
        let mut from = from.filter(|&from| flow.loops().contains(id, from));
        if let Some(bypass) = from.find(|&from| !flow.dominators().dominates(block, from)) {
            let branch = flow.dominators().immediate_dominator(block);
            let branch = branch.filter(|&it| flow.cfg().successors(it).len() > 1).unwrap_or(bypass);
            return Err(
                Obstacle::Guards(Hazard::InventsWrite).at(shape::terminator(function, branch))
            );
        }
    }
    for &inside in flow.loops().blocks(id) {
        for &other in function.blocks[inside].instructions.iter().filter(|&&it| it != store) {
            context.check_store_passes(
                store,
                other,
                Iterations::Around(flow.loops().header(id)),
            )?;
        }
    }
    let Some((&last, others)) =
        exits.split_last().filter(|_| exits.iter().all(|&exit| is_private_exit(context, id, exit)))
    else {
        return Err(Obstacle::NoExit.at(store));
    };
    let mut steps = vec![Step::Forget(store, Promises::Scopes)];
    steps.extend(others.iter().map(|&exit| Step::Copy(store, Point::Start(exit))));
    steps.push(Step::Move(store, Point::Start(last)));
    Ok(Move { steps, landmark: Landmark::Block(flow.loops().header(id)) })
}

/// Whether only the loop leads to the exit, and by an ordinary edge.
fn is_private_exit(context: &Context<'_>, id: LoopId, exit: BlockId) -> bool {
    let Context { function, flow, .. } = *context;
    !shape::is_pad(function, exit)
        && flow.cfg().predecessors(exit).iter().all(|&from| flow.loops().contains(id, from))
}

/// Refuses a value unless it is mere arithmetic on values from outside the loop.
fn check_invariant(context: &mut Context<'_>, value: ValueId, id: LoopId) -> Result<(), Refusal> {
    let Context { function, flow, .. } = *context;
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        if function[value].block.is_some_and(|it| flow.loops().contains(id, it))
            && seen.insert(value)
        {
            context.spend(1, value)?;
            if !safety::is_scalar(function, value) {
                return Err(Obstacle::Varies.at(value));
            }
            pending.extend(function.operands(value));
        }
    }
    Ok(())
}
