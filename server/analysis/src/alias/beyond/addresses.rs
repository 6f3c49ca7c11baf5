//! Pointers that are made of constant integers, as a device's registers are.

use ir_grammar::{Cast, Function, Kind, ValueId};

use super::Offsets;
use crate::alias::Location;
use crate::semantics::base_and_offset;

/// Whether both locations lie at known addresses, and share no byte.
pub(super) fn are_apart(function: &Function, first: &Location, second: &Location) -> bool {
    let [Some(from), Some(to)] = [first, second].map(|it| address(function, it.pointer)) else {
        return false;
    };
    let (ours, theirs) = (Offsets::of(first), Offsets::of(second));
    function[first.pointer].ty == function[second.pointer].ty
        && to
            .checked_sub(from)
            .is_some_and(|gap| !ours.overlaps(theirs.plus(Offsets::exactly(gap))))
}

/// `None` for one that its address space cannot hold, and that would be cut short.
fn address(function: &Function, pointer: ValueId) -> Option<i64> {
    let (base, offset) = base_and_offset(function, pointer);
    let Kind::Cast(Cast::IntToPtr) = function[base].kind else { return None };
    let number = i64::try_from(function.unsigned(function.operands(base)[0])?).ok()?;
    let width = function.layout.index_width(function[base].ty.address_space()?);
    number.checked_add(offset).filter(|&it| width >= 63 || it >> width == 0)
}
