//! Making one local of two, where one is copied whole to the other. LLVM calls this a stack move.
//!
//! The two may share their memory if no write to either is followed by a read of the other, before
//! that other gets a new content anyway. Every access must be known, so no pointer to them is kept.

use ir_grammar::{BlockId, ModRef, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::local::{LocalUses, frame_slot};
use super::{check_opaque, check_plain, copies};
use crate::motion::context::{Context, Outcomes};
use crate::motion::plan::{Promises, Step};
use crate::motion::{Landmark, Move, Obstacle, Point, Refusal};
use crate::semantics::{Transfer, base_and_offset};

pub(in crate::motion) fn plan(context: &mut Context<'_>) -> Outcomes {
    let function = context.function;
    let (mut outcomes, mut claimed) = (Vec::new(), FxHashSet::default());
    for copy in copies(context) {
        let sides = [copy.source, copy.destination].map(|it| base_and_offset(function, it));
        let is_whole = |&(local, offset): &(ValueId, i64)| {
            offset == 0
                && frame_slot(function, local).is_some_and(|(size, _)| Some(size) == copy.size)
        };
        let locals = sides.map(|(local, _)| local);
        if !sides.iter().all(is_whole)
            || locals[0] == locals[1]
            || locals.iter().any(|it| claimed.contains(it))
        {
            continue;
        }
        let outcome = merge(context, copy, locals);
        if outcome.is_ok() {
            claimed.extend(locals);
        }
        outcomes.push((copy.call, outcome));
    }
    outcomes
}

fn merge(
    context: &mut Context<'_>,
    copy: Transfer,
    [kept, gone]: [ValueId; 2],
) -> Result<Move, Refusal> {
    let Context { function, flow, .. } = *context;
    check_plain(function, copy.call)?;
    if function[kept].ty != function[gone].ty || context.calls_setjmp() {
        return Err(Obstacle::Pinned.at(copy.call));
    }
    let (source, destination) = (LocalUses::of(context, kept)?, LocalUses::of(context, gone)?);
    // One address alone tells nothing. Two could be compared.
    let compared = destination.observers.first().filter(|_| !source.observers.is_empty());
    if let Some(&keeper) = source.keepers.first().or(destination.keepers.first()).or(compared) {
        return Err(Obstacle::KeepsAddress.at(keeper));
    }
    check_apart(context, copy.call, &source, &destination)?;
    check_opaque(context, copy.call)?;

    let mut steps =
        Vec::from_iter(frame_slot(function, gone).map(|(_, align)| Step::Align(kept, align)));
    if flow.comes_before(gone, kept) {
        steps.push(Step::Move(kept, Point::Before(gone)));
    }
    for uses in [&source, &destination] {
        steps.extend(
            uses.accesses.iter().map(|&(access, _)| Step::Forget(access, Promises::Aliasing)),
        );
        steps.extend(uses.lifetime_markers.iter().copied().map(Step::Remove));
    }
    steps.extend([Step::Remove(copy.call), Step::Replace { old: gone, new: kept.into() }]);
    Ok(Move { steps, landmark: Landmark::Instruction(copy.call) })
}

fn check_apart(
    context: &mut Context<'_>,
    copy: ValueId,
    source: &LocalUses,
    destination: &LocalUses,
) -> Result<(), Refusal> {
    for (written, other, renewal) in
        [(destination, source, None), (source, destination, Some(copy))]
    {
        let writes = FxHashSet::from_iter(written.making(ModRef::WRITE).filter(|&it| it != copy));
        let renewals = other.lifetime_markers.iter().copied().chain(renewal);
        let at_once =
            other.accesses.iter().map(|&(access, _)| access).find(|it| writes.contains(it));
        let writes = written.making(ModRef::WRITE).filter(|&it| it != copy);
        if let Some(reader) =
            at_once.or(first_reached(context, copy, writes, other.making(ModRef::READ), renewals)?)
        {
            return Err(Obstacle::NeedsBoth.at(reader));
        }
    }
    Ok(())
}

/// One of `targets` that may run after one of `starts`, with none of `barriers` in between.
fn first_reached(
    context: &mut Context<'_>,
    subject: ValueId,
    starts: impl Iterator<Item = ValueId>,
    targets: impl Iterator<Item = ValueId>,
    barriers: impl Iterator<Item = ValueId>,
) -> Result<Option<ValueId>, Refusal> {
    let Context { function, flow, .. } = *context;
    let mut stops: FxHashMap<Option<BlockId>, Vec<(ValueId, bool)>> = FxHashMap::default();
    for (stop, is_target) in targets.map(|it| (it, true)).chain(barriers.map(|it| (it, false))) {
        stops.entry(function[stop].block).or_default().push((stop, is_target));
    }
    let mut pending = Vec::from_iter(starts.filter_map(|it| Some((function[it].block?, Some(it)))));
    let mut seen = FxHashSet::default();
    while let Some((block, start)) = pending.pop() {
        let stops = stops.get(&Some(block)).map_or(&[][..], |it| it);
        context.spend(1 + stops.len(), subject)?;
        let ahead =
            stops.iter().filter(|&&(stop, _)| start.is_none_or(|it| flow.comes_before(it, stop)));
        match ahead.reduce(|a, b| if flow.comes_before(b.0, a.0) { b } else { a }) {
            Some(&(target, true)) => return Ok(Some(target)),
            Some(_) => {}
            None => {
                let unseen = flow.cfg().successors(block).iter().filter(|&&it| seen.insert(it));
                pending.extend(unseen.map(|&next| (next, None)));
            }
        }
    }
    Ok(None)
}
