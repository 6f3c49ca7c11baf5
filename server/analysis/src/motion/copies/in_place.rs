//! Building a result in place: a call fills a temporary that is only copied away, so it may as well
//! fill the destination. LLVM calls this the call slot optimization.
//!
//! The destination is then written early. Nothing up to the copy may touch it; and if the copy may
//! not be reached, it must be memory that can be written for nothing and that nobody looks at again.

use ir_grammar::{Cast, Function, Kind, ModRef, ParameterFlags, ValueId};
use rustc_hash::FxHashSet;

use super::local::{LocalUses, frame_slot};
use super::{argument, bytes, check_opaque, check_plain, copies, object_align, realign};
use crate::alias::Location;
use crate::motion::context::{Context, Outcomes};
use crate::motion::new_instruction::{Aligned, NewInstruction};
use crate::motion::plan::{Promises, Step};
use crate::motion::{Landmark, Move, Obstacle, Point, Refusal};
use crate::semantics::{self, Transfer, base_and_offset};

/// A copy from an alloca, and the call that has filled that.
struct Slot {
    copy: Transfer,
    temporary: ValueId,
    uses: LocalUses,
    call: ValueId,
}

pub(in crate::motion) fn plan(context: &mut Context<'_>) -> Outcomes {
    let mut outcomes = Vec::new();
    let [mut temporaries, mut destinations, mut moved] = [(); 3].map(|()| FxHashSet::default());
    for copy in copies(context) {
        // A move that would rest on what another changes waits for the next round.
        let [source, destination] = [copy.source, copy.destination]
            .map(|it| context.explainer.alias().underlying_object(it));
        if destinations.contains(&source) || temporaries.contains(&destination) {
            continue;
        }
        let Some(slot) = find_slot(context, copy) else { continue };
        let outcome = build_in_place(context, &slot);
        if let Ok(planned) = &outcome {
            let is_shared = |step: &Step| matches!(*step, Step::Move(it, _) if !moved.insert(it));
            if planned.steps.iter().any(is_shared) {
                continue;
            }
            temporaries.insert(source);
            destinations.insert(destination);
        }
        outcomes.push((copy.call, outcome));
    }
    outcomes
}

fn find_slot(context: &mut Context<'_>, copy: Transfer) -> Option<Slot> {
    let Context { function, flow, .. } = *context;
    let (temporary, _) = base_and_offset(function, copy.source);
    frame_slot(function, temporary)?;
    let uses = LocalUses::of(context, temporary).ok()?;
    let earlier = uses.making(ModRef::WRITE).filter(|&it| flow.dominates(function, it, copy.call));
    let last = earlier.reduce(|a, b| if flow.dominates(function, a, b) { b } else { a });
    let call = last.filter(|&it| function.call(it).is_some())?;
    Some(Slot { copy, temporary, uses, call })
}

fn build_in_place(context: &mut Context<'_>, slot: &Slot) -> Result<Move, Refusal> {
    let Context { function, flow, .. } = *context;
    let &Slot { copy, call, .. } = slot;
    check_plain(function, copy.call)?;
    let positions = check_temporary(context, slot)?;
    let block = function[call].block.filter(|_| function[call].block == function[copy.call].block);
    let instructions = &function.blocks[block.ok_or(Obstacle::OtherBlock.at(call))?].instructions;
    let [start, end] = [call, copy.call].map(|it| flow.position(function, it).unwrap_or_default());
    let passed = &instructions[start..end];

    let mut steps = Vec::new();
    compute_before(context, copy.destination, call, &mut steps)?;
    clear_the_way(context, copy, passed, &mut steps)?;
    let stop = passed.iter().copied().find(|&it| semantics::may_not_continue(function, it));
    if let Some(stop) = stop {
        check_expendable(function, copy).map_err(|obstacle| obstacle.at(stop))?;
    }
    check_address_unseen(context, slot, &instructions[start + 1..])?;
    check_opaque(context, copy.call)?;

    // A copy that may not run promises nothing of its operands.
    let promised = if stop.is_none() { argument(function, copy.call, 0).align } else { 0 };
    if let Some(new) = retargeted(function, call, copy.destination, promised) {
        steps.push(Step::Rewrite(call, new));
    } else {
        let needed = object_align(function, slot.temporary);
        steps.extend(realign(function, copy.destination, promised, needed, call)?);
        let set =
            |index| Step::SetOperand { instruction: call, index, new: copy.destination.into() };
        steps.extend(positions.into_iter().map(set));
        steps.push(Step::Forget(call, Promises::Aliasing));
    }
    steps.push(Step::Remove(copy.call));
    Ok(Move { steps, landmark: Landmark::Instruction(call) })
}

/// Refuses unless the temporary only carries the call's result to the copy. Returns the positions
/// of the arguments that are the temporary.
fn check_temporary(context: &mut Context<'_>, slot: &Slot) -> Result<Vec<usize>, Refusal> {
    let Context { function, flow, .. } = *context;
    let &Slot { copy, temporary, call, ref uses } = slot;
    let size = frame_slot(function, temporary).map(|(size, _)| size);
    let is_start = |pointer| base_and_offset(function, pointer) == (temporary, 0);
    if !is_start(copy.source) || copy.size < size {
        return Err(Obstacle::PartOfLocal.at(copy.call));
    }
    let users = || uses.accesses.iter().map(|&(user, _)| user);
    if let Some(other) = users().find(|&user| user != call && user != copy.call) {
        return Err(Obstacle::UsesSource.at(other));
    }
    let arguments = function.call_arguments(call);
    let positions = Vec::from_iter((0..arguments.len()).filter(|&it| is_start(arguments[it])));
    if positions.len() + 1 != users().count()
        || function[temporary].ty != function[copy.destination].ty
        || semantics::is_volatile(function, call)
        || function.intrinsic(call).is_some()
            && (positions != [0] || check_plain(function, call).is_err())
    {
        return Err(Obstacle::Pinned.at(call));
    }
    let fills = semantics::certain_write(function, call).is_some_and(|(_, it)| it.fixed() >= size);
    let repeats = function[call].block.is_some_and(|block| flow.cycles().contains(block));
    if context.calls_setjmp()
        || repeats && !fills && !context.is_undefined_before(call, bytes(temporary, size))
    {
        return Err(Obstacle::RunsAgain.at(call));
    }
    Ok(positions)
}

/// Brings the offsets and casts that make a pointer up to `call`.
fn compute_before(
    context: &Context<'_>,
    pointer: ValueId,
    call: ValueId,
    steps: &mut Vec<Step>,
) -> Result<(), Refusal> {
    let Context { function, flow, .. } = *context;
    let is_ready = |value: ValueId| flow.dominates(function, value, call);
    let (mut pointer, mut late) = (pointer, Vec::new());
    while !is_ready(pointer) {
        match (&function[pointer].kind, function.operands(pointer)) {
            (Kind::GetElementPtr { .. } | Kind::Cast(Cast::BitCast), [base, indices @ ..])
                if indices.iter().all(|&it| is_ready(it)) =>
            {
                late.push(std::mem::replace(&mut pointer, *base));
            }
            _ => return Err(Obstacle::LateDestination.at(pointer)),
        }
    }
    steps.extend(late.into_iter().rev().map(|it| Step::Move(it, Point::Before(call))));
    Ok(())
}

/// Refuses if the call, or what follows it, touches the destination. The start of the destination's
/// lifetime rises above the call instead.
fn clear_the_way(
    context: &mut Context<'_>,
    copy: Transfer,
    passed: &[ValueId],
    steps: &mut Vec<Step>,
) -> Result<(), Refusal> {
    let Context { function, flow, .. } = *context;
    let (object, call) = (context.explainer.alias().underlying_object(copy.destination), passed[0]);
    let mut guarded = bytes(copy.destination, copy.size);
    for &other in passed.iter().rev() {
        if function.intrinsic(other) == Some("lifetime.start")
            && function.call_arguments(other) == [object]
            && guarded != Location::around(object)
            && flow.dominates(function, object, call)
            && !context.surroundings.hidden_uses.iter().any(|&(_, user)| user == other)
        {
            steps.push(Step::Move(other, Point::Before(call)));
            guarded = Location::around(object);
        } else if let Some(rule) = context.touch(other, guarded)? {
            return Err(Obstacle::TouchesDestination(rule).at(other));
        }
    }
    Ok(())
}

/// Refuses unless the destination may be written even where the copy does not run.
fn check_expendable(function: &Function, copy: Transfer) -> Result<(), Obstacle> {
    let (object, offset) = base_and_offset(function, copy.destination);
    let end = copy.size.and_then(|size| size.checked_add(offset.unsigned_abs()));
    let fits = end.is_some_and(|end| end <= semantics::dereferenceable(function, object).bytes);
    let flags =
        semantics::argument_attributes(function, object).map(|it| it.flags).unwrap_or_default();
    let is_local = matches!(function[object].kind, Kind::Alloca { .. })
        || flags.contains(ParameterFlags::BYVAL);
    let is_writable = fits && (is_local || flags.contains(ParameterFlags::WRITABLE));
    let dies = is_local || flags.contains(ParameterFlags::DEAD_ON_UNWIND | ParameterFlags::NOALIAS);
    if is_writable && dies {
        return Ok(());
    }
    Err(Obstacle::EarlyWrite { is_writable, dies })
}

/// If the call learns the temporary's address, nobody may know the destination's, to compare the
/// two. If it keeps the pointer, nothing may use that while the temporary lives.
fn check_address_unseen(
    context: &mut Context<'_>,
    slot: &Slot,
    later: &[ValueId],
) -> Result<(), Refusal> {
    let function = context.function;
    let refusal = Obstacle::KeepsAddress.at(slot.call);
    if slot.uses.observers.is_empty() {
        return Ok(());
    }
    let object = context.explainer.alias().underlying_object(slot.copy.destination);
    if frame_slot(function, object).is_none()
        || !LocalUses::of(context, object)?.observers.is_empty()
    {
        return Err(refusal);
    }
    if slot.uses.keepers.is_empty() {
        return Ok(());
    }
    for &other in later.iter().filter(|&&it| it != slot.copy.call) {
        let is_end = function.intrinsic(other) == Some("lifetime.end")
            && function.call_arguments(other) == [slot.temporary];
        if is_end || function[other].kind == Kind::Return {
            return Ok(());
        }
        if context.touch(other, Location::around(slot.temporary))?.is_some() {
            break;
        }
    }
    Err(refusal)
}

/// A memory intrinsic with another destination. It can do with any alignment.
fn retargeted(
    function: &Function,
    call: ValueId,
    pointer: ValueId,
    promised: u64,
) -> Option<NewInstruction> {
    let destination =
        Aligned { pointer: pointer.into(), align: promised.max(object_align(function, pointer)) };
    match (Transfer::of(function, call), function.intrinsic(call), function.call_arguments(call)) {
        (Some(Transfer { length, may_overlap, .. }), ..) => {
            let source = argument(function, call, 1);
            Some(NewInstruction::Copy { destination, source, length: length.into(), may_overlap })
        }
        (_, Some("memset"), &[_, byte, length, _]) => {
            Some(NewInstruction::Memset { destination, byte: byte.into(), length: length.into() })
        }
        _ => None,
    }
}
