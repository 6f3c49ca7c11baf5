//! Sinking stores into a join: where every predecessor ends by storing to one address, one store of
//! a phi does for all.

use ir_grammar::{BlockId, Kind, Type, ValueId};
use rustc_hash::FxHashSet;

use super::context::{Context, Outcomes};
use super::plan::{Promises, Step};
use super::{Landmark, Move, Obstacle, Point, Refusal, safety, shape};
use crate::alias::Iterations;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, .. } = *context;
    let mut sunk = FxHashSet::default();
    let mut outcomes = Vec::new();
    // Later stores go first, since each lands at the very start of the join.
    for (store, block) in context.candidates().into_iter().rev() {
        let &[join] = flow.cfg().successors(block) else { continue };
        let arms = flow.cfg().predecessors(join);
        if !safety::is_store(function, store) || sunk.contains(&store) || arms.len() < 2 {
            continue;
        }
        let is_arm = |&arm: &BlockId| {
            shape::ends_in_jump(function, arm) && !flow.dominators().dominates(join, arm)
        };
        if context.spend(arms.len(), store).is_ok() && arms.iter().all(is_arm) {
            outcomes.push((store, merge(context, store, join, &mut sunk)));
        }
    }
    outcomes.retain(|(store, outcome)| outcome.is_ok() || !sunk.contains(store));
    outcomes
}

fn merge(
    context: &mut Context<'_>,
    store: ValueId,
    join: BlockId,
    sunk: &mut FxHashSet<ValueId>,
) -> Result<Move, Refusal> {
    let Context { function, flow, .. } = *context;
    let (mut twins, mut incoming) = (Vec::new(), Vec::new());
    for &arm in flow.cfg().predecessors(join) {
        let staying =
            function.blocks[arm].instructions.iter().rev().filter(|it| !sunk.contains(it));
        let mut found = None;
        for &other in staying.clone() {
            context.spend(1, store)?;
            if other == store
                || function[store].block != Some(arm) && is_twin(context, store, other)
            {
                found = Some(other);
                break;
            }
        }
        let twin = found.ok_or(Obstacle::NoTwin.at(shape::terminator(function, arm)))?;
        safety::check_movable(function, twin)?;
        for &later in staying.take_while(|&&later| later != twin) {
            context.check_store_passes(twin, later, Iterations::Same)?;
        }
        twins.push(twin);
        incoming.push((function.operands(twin)[0], arm));
    }
    if matches!(function[incoming[0].0].ty, Type::Opaque(_) | Type::Unknown) {
        return Err(Obstacle::Pinned.at(store));
    }

    let mut steps = vec![
        Step::JoinValues { store, block: join, incoming },
        Step::Move(store, Point::Start(join)),
        Step::Forget(store, Promises::Scopes),
    ];
    let address = function.operands(store)[1];
    let others = twins.iter().copied().filter(|&twin| twin != store);
    steps.extend(others.clone().map(|twin| Step::Merge { kept: store, twin }));
    if others.clone().any(|twin| function.operands(twin)[1] != address) {
        // Each arm computes the address for itself, and that follows the store.
        let addresses = twins.iter().map(|&twin| (twin, function.operands(twin)[1]));
        for (twin, own) in addresses {
            if function[own].block != function[twin].block || context.users(own).len() > 1 {
                return Err(Obstacle::Unavailable.at(own));
            }
            safety::check_movable(function, own)?;
            steps.push(match own == address {
                true => Step::Move(address, Point::Start(join)),
                false => Step::Merge { kept: address, twin: own },
            });
        }
    }
    sunk.extend(twins);
    Ok(Move { steps, landmark: Landmark::Block(join) })
}

/// Whether `other` stores the same type to the same pointer, or to an equal GEP.
fn is_twin(context: &Context<'_>, store: ValueId, other: ValueId) -> bool {
    let function = context.function;
    let (&[value, address], Kind::Store(_), &[other_value, other_address]) =
        (function.operands(store), &function[other].kind, function.operands(other))
    else {
        return false;
    };
    let is_equal_offset = matches!(function[address].kind, Kind::GetElementPtr { .. })
        && function[address].block.is_some()
        && function[other_address].block.is_some()
        && function[address].kind == function[other_address].kind
        && function.operands(address) == function.operands(other_address);
    function[value].ty == function[other_value].ty
        && context.spell_one_type(store, other)
        && (address == other_address || is_equal_offset)
}
