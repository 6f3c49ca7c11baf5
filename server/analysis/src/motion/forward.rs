//! Replacing a load by the value that it must see.
//!
//! That is the value of an equal load, or of a store to its address, that dominates it with no writer
//! in between.

use ir_grammar::{AttachmentKind, Kind, ValueId};
use rustc_hash::FxHashMap;

use super::context::{Context, Outcomes};
use super::invariance::Invariance;
use super::numbering::Numbering;
use super::plan::{Promises, Step};
use super::{Landmark, Move, Obstacle, Refusal, safety};
use crate::mssa::AccessId;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, surroundings, .. } = *context;
    if context.focus.is_some_and(|focus| !matches!(function[focus].kind, Kind::Load(_))) {
        return Vec::new();
    }
    let mut numbering = Numbering::new(function, surroundings);
    // The dominator tree's order may come to a phi before the arms that compute its addresses.
    for &block in flow.dominators().reverse_postorder() {
        for &address in
            function.blocks[block].instructions.iter().filter(|&&it| function[it].ty.is_pointer())
        {
            if safety::is_scalar(function, address) {
                numbering.add(address, None);
            }
            numbering.add_phi(address);
        }
    }
    // The loads of each address and type that dominate the current point, and that stay.
    let mut available: FxHashMap<_, Vec<ValueId>> = FxHashMap::default();
    let (mut outcomes, mut invariance) = (Vec::new(), Invariance::default());
    let blocks = flow.dominators().preorder().iter();
    for &instruction in blocks.flat_map(|&block| &function.blocks[block].instructions) {
        let value = &function[instruction];
        if safety::is_scalar(function, instruction) {
            numbering.add(instruction, None);
        }
        numbering.add_phi(instruction);
        invariance.add(context, &numbering, instruction);
        let Kind::Load(_) = value.kind else { continue };
        let address = numbering.number(function.operands(instruction)[0]);
        let written_type = surroundings.written_type(function, instruction);
        let loads = available.entry((address, &value.ty, written_type)).or_default();
        while loads.pop_if(|load| !flow.dominates(function, *load, instruction)).is_some() {}
        if context.is_wanted(instruction) {
            let outcome =
                forward(context, &mut numbering, &invariance, instruction, loads.last().copied());
            let is_replaced = outcome.is_ok();
            outcomes.push((instruction, outcome));
            if is_replaced {
                continue;
            }
        }
        loads.extend(safety::check_movable(function, instruction).is_ok().then_some(instruction));
    }
    outcomes
}

fn forward(
    context: &mut Context<'_>,
    numbering: &mut Numbering<'_>,
    invariance: &Invariance,
    load: ValueId,
    earlier: Option<ValueId>,
) -> Result<Move, Refusal> {
    let Context { function, flow, ssa, .. } = *context;
    safety::check_movable(function, load)?;
    let screen = invariance.screen(context, numbering.number(function.operands(load)[0]), load);
    let state_of = |load| ssa[ssa.access(load)?].defining();
    let is_current = |&earlier: &ValueId| {
        state_of(earlier)
            .is_some_and(|state| context.check_unchanged_since(load, state, screen).is_ok())
    };
    if let Some(earlier) = earlier.filter(is_current) {
        let mut steps = vec![Step::Replace { old: load, new: earlier.into() }];
        // Without `!noundef`, a broken promise makes poison, which the later load's users never saw.
        if function.attachment(earlier, AttachmentKind::NoUndef).is_none() {
            steps.push(Step::Forget(earlier, Promises::NotSharedBy(load)));
        }
        numbering.equate(load, earlier);
        return Ok(Move { steps, landmark: Landmark::Instruction(earlier) });
    }

    let nearest = context.check_unchanged_since(load, AccessId::LIVE_ON_ENTRY, screen).err();
    let refusal = nearest.unwrap_or(Obstacle::NoSource.at(load));
    let store = refusal.blocker;
    let def = ssa.access(store).filter(|_| safety::is_store(function, store)).ok_or(refusal)?;
    let (stored, address) = (function.operands(store)[0], function.operands(store)[1]);
    let is_same_number = numbering.number(address) == numbering.number(function.operands(load)[0]);
    if !is_same_number && !context.has_same_address(store, load) {
        return Err(refusal);
    }
    if !flow.dominates(function, store, load) {
        return Err(Obstacle::SomePaths.at(store));
    }
    context.check_unchanged_since(load, def, screen)?;
    safety::check_movable(function, store)?;
    if function[stored].ty != function[load].ty || !context.spell_one_type(store, load) {
        return Err(Obstacle::OtherType.at(store));
    }
    numbering.equate(load, stored);
    Ok(Move {
        steps: vec![Step::Replace { old: load, new: stored.into() }],
        landmark: Landmark::Instruction(store),
    })
}
