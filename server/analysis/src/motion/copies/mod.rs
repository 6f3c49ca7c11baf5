//! The moves of the `memcpy` pass. Each spares a copy, or makes a cheaper one of it.
//!
//! `origin` looks back for what a source holds, `in_place` has a call fill the destination itself,
//! and `merge_locals` makes one variable of two.

pub(super) mod in_place;
mod local;
pub(super) mod merge_locals;
pub(super) mod origin;

use ir_grammar::{CallForm, Function, Kind, ValueId};

use super::context::{Context, Outcomes};
use super::new_instruction::{Aligned, NewInstruction};
use super::plan::Step;
use super::{Landmark, Move, Obstacle, Refusal};
use crate::alias::{Iterations, Location, Size};
use crate::semantics::{self, Transfer};

/// Turns each `memmove` whose two sides cannot overlap into a `memcpy`.
pub(super) fn plan_disjoint(context: &mut Context<'_>) -> Outcomes {
    let moves = copies(context).into_iter().filter(|copy| copy.may_overlap);
    moves.map(|copy| (copy.call, make_disjoint(context, copy))).collect()
}

fn make_disjoint(context: &mut Context<'_>, copy: Transfer) -> Result<Move, Refusal> {
    check_plain(context.function, copy.call)?;
    check_opaque(context, copy.call)?;
    if may_overlap(context, copy, bytes(copy.source, copy.size)) {
        return Err(Obstacle::MayOverlap.at(copy.call));
    }
    let [destination, source] = [0, 1].map(|index| argument(context.function, copy.call, index));
    let length = copy.length.into();
    let new = NewInstruction::Copy { destination, source, length, may_overlap: false };
    Ok(Move {
        steps: vec![Step::Rewrite(copy.call, new)],
        landmark: Landmark::Instruction(copy.call),
    })
}

fn copies(context: &Context<'_>) -> Vec<Transfer> {
    let candidates = context.candidates().into_iter();
    candidates.filter_map(|(call, _)| Transfer::of(context.function, call)).collect()
}

/// Refuses a memory intrinsic that does more than move its bytes.
fn check_plain(function: &Function, call: ValueId) -> Result<(), Refusal> {
    if semantics::is_volatile(function, call) {
        return Err(Obstacle::VolatileOrAtomic.at(call));
    }
    match function.call(call) {
        Some(site)
            if site.bundles.is_empty() && matches!(site.form, CallForm::Plain | CallForm::Tail) =>
        {
            Ok(())
        }
        _ => Err(Obstacle::Pinned.at(call)),
    }
}

fn check_opaque(context: &Context<'_>, instruction: ValueId) -> Result<(), Refusal> {
    if context.surroundings.has_typed_pointers {
        return Err(Obstacle::TypedPointers.at(instruction));
    }
    Ok(())
}

/// So many bytes at a pointer, with no metadata to set them apart.
fn bytes(pointer: ValueId, size: Option<u64>) -> Location {
    let mut location = Location::around(pointer);
    location.size = size.map_or(Size::After, |size| Size::Exact(size.into()));
    location
}

/// Whether a copy would write what it reads, if it read `source`.
fn may_overlap(context: &mut Context<'_>, copy: Transfer, source: Location) -> bool {
    let alias = context.explainer.alias();
    let effect = alias.alias(&bytes(copy.destination, copy.size), &source, Iterations::Same);
    !effect.is_no() && !alias.is_constant(&source)
}

fn argument(function: &Function, call: ValueId, index: usize) -> Aligned {
    let align = function.call(call).map_or(0, |site| site.parameters[index].align);
    Aligned { pointer: function.operands(call)[index].into(), align }
}

/// The alignment of what lies `offset` bytes past an address with this one.
fn align_at(align: u64, offset: u64) -> u64 {
    if offset == 0 { align } else { align.min(1 << offset.trailing_zeros()) }
}

/// The alignment that a pointer has by the object that it points into.
fn object_align(function: &Function, pointer: ValueId) -> u64 {
    let (object, offset) = semantics::base_and_offset(function, pointer);
    align_at(semantics::dereferenceable(function, object).align, offset.unsigned_abs())
}

/// The step, if one is needed, that gives `pointer` the alignment which `call` counts on.
fn realign(
    function: &Function,
    pointer: ValueId,
    promised: u64,
    needed: u64,
    call: ValueId,
) -> Result<Option<Step>, Refusal> {
    let (object, offset) = semantics::base_and_offset(function, pointer);
    if promised.max(object_align(function, pointer)).max(1) >= needed {
        return Ok(None);
    }
    match function[object].kind {
        Kind::Alloca { .. } if offset.unsigned_abs().is_multiple_of(needed) => {
            Ok(Some(Step::Align(object, needed)))
        }
        _ => Err(Obstacle::Alignment.at(call)),
    }
}
