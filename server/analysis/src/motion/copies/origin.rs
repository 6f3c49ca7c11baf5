//! Reading what a source holds from where that came from: nowhere, a memset, or another copy.
//!
//! The origin is the nearest writer of the source. It must dominate the reader, with no other writer
//! since. These moves change no byte that anybody may read, so any number of them agree.

use ir_grammar::{Function, ParameterFlags, ValueId};

use super::{align_at, argument, bytes, check_opaque, check_plain, copies, may_overlap, realign};
use crate::alias::{Iterations, Location, Size};
use crate::motion::context::{Context, Outcomes};
use crate::motion::new_instruction::{Aligned, NewInstruction, Operand};
use crate::motion::plan::{Promises, Step};
use crate::motion::{Action, Landmark, Move, Obstacle, Point, Refusal};
use crate::mssa::AccessId;
use crate::semantics::{self, Transfer};

/// The bytes that a copy takes from its source, or a call from a `byval` argument.
#[derive(Clone, Copy)]
struct Read {
    reader: ValueId,
    location: Location,
    length: Option<ValueId>,
}

/// What a source holds decides which one of three actions a copy is tried for.
pub(in crate::motion) fn plan(context: &mut Context<'_>, action: Action) -> Outcomes {
    let mut outcomes = Vec::new();
    for copy in copies(context) {
        let location = context.explainer.alias().operand_location(copy.call, 1);
        let read = Read { reader: copy.call, location, length: Some(copy.length) };
        let is_idle =
            copy.size == Some(0) || distance(context, copy.source, copy.destination) == Some(0);
        let outcome = if is_idle || context.is_undefined_before(copy.call, location) {
            if action != Action::RemoveCopy {
                continue;
            }
            let object = context.explainer.alias().underlying_object(copy.source);
            let landmark = Landmark::Instruction(if is_idle { copy.call } else { object });
            Ok(Move { steps: vec![Step::Remove(copy.call)], landmark })
        } else if action == Action::RemoveCopy {
            continue;
        } else {
            match (nearest_writer(context, read), action) {
                (Ok(memset), Action::FillCopy) if is_memset(context.function, memset) => {
                    fill(context, copy, read, memset)
                }
                (Ok(memset), _) if is_memset(context.function, memset) => continue,
                (_, Action::FillCopy) => continue,
                (writer, _) => writer.and_then(|writer| forward(context, copy, read, writer)),
            }
        };
        outcomes.push((copy.call, check_plain(context.function, copy.call).and(outcome)));
    }
    outcomes
}

fn is_memset(function: &Function, instruction: ValueId) -> bool {
    function.intrinsic(instruction) == Some("memset")
        && function.call_arguments(instruction).len() == 4
}

fn nearest_writer(context: &mut Context<'_>, read: Read) -> Result<ValueId, Refusal> {
    let found = context.writer_since(read.reader, read.location, AccessId::LIVE_ON_ENTRY)?;
    found.map(|(writer, _)| writer).ok_or(Obstacle::SourceUnwritten.at(read.reader))
}

/// Refuses unless the source is as `origin` left it.
fn check_last_writer(
    context: &mut Context<'_>,
    read: Read,
    origin: ValueId,
) -> Result<(), Refusal> {
    let Context { function, flow, ssa, .. } = *context;
    check_plain(function, origin)?;
    let def = ssa.access(origin).filter(|_| flow.dominates(function, origin, read.reader));
    let def = def.ok_or(Obstacle::PartOfSource.at(origin))?;
    match context.writer_since(read.reader, read.location, def)? {
        Some((writer, rule)) => Err(Obstacle::WritesSource(rule).at(writer)),
        None => Ok(()),
    }
}

/// Where the source starts in what a memory intrinsic writes, if it lies wholly in that.
fn offset_within(context: &mut Context<'_>, read: Read, writer: ValueId) -> Option<u64> {
    let function = context.function;
    let &[destination, _, length, ..] = function.call_arguments(writer) else { return None };
    let offset = u64::try_from(distance(context, destination, read.location.pointer)?).ok()?;
    if offset == 0 && read.length == Some(length) {
        return Some(0);
    }
    let end = offset.checked_add(read.location.size.fixed()?)?;
    (u128::from(end) <= function.unsigned(length)?).then_some(offset)
}

/// How far `second` lies past `first`.
fn distance(context: &mut Context<'_>, first: ValueId, second: ValueId) -> Option<i64> {
    let [(base, start), (other, end)] =
        [first, second].map(|it| semantics::base_and_offset(context.function, it));
    if base == other {
        return Some(end - start);
    }
    let is_one_space = context.function[first].ty == context.function[second].ty;
    context.explainer.alias().distance(first, second, Iterations::Same).filter(|_| is_one_space)
}

fn fill(
    context: &mut Context<'_>,
    copy: Transfer,
    read: Read,
    memset: ValueId,
) -> Result<Move, Refusal> {
    let function = context.function;
    check_last_writer(context, read, memset)?;
    // Undefined bytes may as well have the memset's value.
    if offset_within(context, read, memset).is_none()
        && !context.is_undefined_before(memset, read.location)
    {
        return Err(Obstacle::PartOfSource.at(memset));
    }
    check_opaque(context, copy.call)?;
    let new = NewInstruction::Memset {
        destination: argument(function, copy.call, 0),
        byte: function.operands(memset)[1].into(),
        length: copy.length.into(),
    };
    Ok(Move { steps: vec![Step::Rewrite(copy.call, new)], landmark: Landmark::Instruction(memset) })
}

/// The earlier copy whose source still has the bytes, with those that it takes up to their end,
/// and their offset.
fn trace(
    context: &mut Context<'_>,
    read: Read,
    writer: ValueId,
) -> Result<(Transfer, Location, u64), Refusal> {
    let Context { function, ssa, .. } = *context;
    let first = Transfer::of(function, writer).ok_or(Obstacle::NoCopy.at(writer))?;
    let offset = offset_within(context, read, writer).ok_or(Obstacle::PartOfSource.at(writer))?;
    check_last_writer(context, read, writer)?;
    if first.may_overlap && may_overlap(context, first, bytes(first.source, first.size)) {
        return Err(Obstacle::MayOverlap.at(writer));
    }
    let mut original = context.explainer.alias().operand_location(writer, 1);
    if let Some(size) = read.location.size.fixed() {
        original.size = Size::Exact((offset + size).into());
    }
    let def = ssa.access(writer).ok_or(Obstacle::Malformed.at(writer))?;
    match context.writer_since(read.reader, original, def)? {
        Some((changer, rule)) => Err(Obstacle::WritesOriginal(rule).at(changer)),
        None => Ok((first, original, offset)),
    }
}

fn forward(
    context: &mut Context<'_>,
    copy: Transfer,
    read: Read,
    writer: ValueId,
) -> Result<Move, Refusal> {
    let function = context.function;
    let (first, original, offset) = trace(context, read, writer)?;
    let landmark = Landmark::Instruction(writer);
    let shift = i64::try_from(offset).map_err(|_| Obstacle::Limit.at(writer))?;
    if distance(context, first.source, copy.destination) == Some(shift) {
        return Ok(Move { steps: vec![Step::Remove(copy.call)], landmark });
    }
    check_opaque(context, copy.call)?;
    let (mut steps, mut source) = (Vec::new(), argument(function, writer, 1));
    if offset != 0 {
        let new = NewInstruction::Offset { pointer: source.pointer, bytes: shift };
        let point = Point::Before(copy.call);
        steps.push(Step::Insert { new, model: copy.call, suffix: "part", point });
        source = Aligned { pointer: Operand::Inserted(0), align: align_at(source.align, offset) };
    }
    let new = NewInstruction::Copy {
        destination: argument(function, copy.call, 0),
        source,
        length: copy.length.into(),
        may_overlap: may_overlap(context, copy, bytes(first.source, original.size.fixed())),
    };
    steps.push(Step::Rewrite(copy.call, new));
    Ok(Move { steps, landmark })
}

/// A call copies a `byval` argument itself, so a copy that was made for it is needless.
pub(in crate::motion) fn plan_by_value(context: &mut Context<'_>) -> Outcomes {
    let (function, mut outcomes) = (context.function, Vec::new());
    for (call, _) in context.candidates() {
        let parameters = function.call(call).map_or(&[][..], |site| &site.parameters);
        for (index, parameter) in parameters.iter().enumerate() {
            let pointer = function.operands(call)[index];
            let pointee = parameter
                .pointee
                .as_ref()
                .filter(|_| parameter.flags.contains(ParameterFlags::BYVAL));
            let Some(size) = pointee.and_then(|ty| function.layout.alloc_size(ty)?.fixed()) else {
                continue;
            };
            let size = size.max(parameter.dereferenceable).max(parameter.dereferenceable_or_null);
            let read = Read { reader: call, location: bytes(pointer, Some(size)), length: None };
            let is_copy = |&writer: &ValueId| Transfer::of(function, writer).is_some();
            if !function.is_constant(pointer)
                && let Some(writer) = nearest_writer(context, read).ok().filter(is_copy)
            {
                outcomes.push((call, pass_original(context, read, index, writer)));
            }
        }
    }
    outcomes
}

fn pass_original(
    context: &mut Context<'_>,
    read: Read,
    index: usize,
    writer: ValueId,
) -> Result<Move, Refusal> {
    let (function, call) = (context.function, read.reader);
    let (first, _, offset) = trace(context, read, writer)?;
    check_opaque(context, call)?;
    if offset != 0 || function[first.source].ty != function[read.location.pointer].ty {
        return Err(Obstacle::Pinned.at(call));
    }
    // Without `align`, it is the target that decides.
    let needed = Some(argument(function, call, index).align).filter(|&align| align != 0);
    let needed = needed.ok_or(Obstacle::Alignment.at(call))?;
    let promised = argument(function, writer, 1).align;
    let mut steps = Vec::from_iter(realign(function, first.source, promised, needed, call)?);
    steps.push(Step::SetOperand { instruction: call, index, new: first.source.into() });
    steps.push(Step::Forget(call, Promises::Aliasing));
    Ok(Move { steps, landmark: Landmark::Instruction(writer) })
}
