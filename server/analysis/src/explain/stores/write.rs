//! A store, a memset or a copy: which bytes it writes, with what, and who can see them once the
//! function is left.

use std::ops::Range;

use ir_grammar::{
    CaptureComponents, Function, FunctionFlags, Kind, Ordering, ParameterFlags, ValueId,
};

use super::bytes::EVERY;
use crate::alias::{Iterations, Location};
use crate::explain::Explainer;
use crate::legality::refusal::{Obstacle, Refusal};
use crate::legality::safety;
use crate::semantics;

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub(super) instruction: ValueId,
    pub(super) location: Location,
    /// The underlying object.
    pub(super) object: ValueId,
    /// `None` if it is no constant.
    pub(super) length: Option<i64>,
}

/// Whether the instruction is a store, a memset or a copy.
pub fn is_write(function: &Function, instruction: ValueId) -> bool {
    safety::is_store(function, instruction)
        || is_memset(function, instruction)
        || is_copy(function, instruction)
}

pub(super) fn is_memset(function: &Function, call: ValueId) -> bool {
    is_memory_intrinsic(function, call, "memset")
}

pub(crate) fn is_copy(function: &Function, call: ValueId) -> bool {
    is_memory_intrinsic(function, call, "memcpy") || is_memory_intrinsic(function, call, "memmove")
}

fn is_memory_intrinsic(function: &Function, call: ValueId, family: &str) -> bool {
    function.intrinsic(call).is_some_and(|name| name.starts_with(family))
        && matches!(function.call_arguments(call), &[to, _, _, _] if function[to].ty.is_pointer())
}

impl Write {
    pub(super) fn bytes(&self) -> Range<i64> {
        self.length.map_or(EVERY, |length| 0..length)
    }

    /// Refuses a write that does more than to leave its bytes in memory.
    pub(super) fn check_removable(&self, function: &Function) -> Result<(), Refusal> {
        let instruction = self.instruction;
        if function.prototype.attributes.flags.contains(FunctionFlags::PRESPLITCOROUTINE) {
            return Err(
                Obstacle::Coroutine.at(function.instructions().next().unwrap_or(instruction))
            );
        }
        if semantics::is_volatile(function, instruction)
            || semantics::ordering(function, instruction) > Ordering::Unordered
        {
            return Err(Obstacle::VolatileOrAtomic.at(instruction));
        }
        let is_pinned = match function.call(instruction) {
            Some(call) => !call.bundles.is_empty() || function[instruction].kind.is_terminator(),
            None => safety::check_movable(function, instruction)
                .is_err_and(|it| it.obstacle == Obstacle::Pinned),
        };
        if is_pinned { Err(Obstacle::Pinned.at(instruction)) } else { Ok(()) }
    }

    /// The operand that gives a memset or a copy its length.
    fn length_operand(&self, function: &Function) -> Option<ValueId> {
        function.call_arguments(self.instruction).get(2).copied()
    }
}

impl Explainer<'_> {
    pub(super) fn write(&mut self, instruction: ValueId) -> Option<Write> {
        let function = self.function;
        if !is_write(function, instruction) {
            return None;
        }
        let (location, length) = match Location::of(function, instruction) {
            Some(location) => (location, location.size.fixed()),
            None => (
                self.alias.operand_location(instruction, 0),
                semantics::constant_argument(function, instruction, 2),
            ),
        };
        let object = self.alias.underlying_object(location.pointer);
        let length = length.and_then(|it| it.try_into().ok());
        Some(Write { instruction, location, object, length })
    }

    /// How far `second` lies past `first`, if that is a constant.
    pub(super) fn offset(
        &mut self,
        first: ValueId,
        second: ValueId,
        at: Iterations,
    ) -> Option<i64> {
        let [(base, from), (other, to)] =
            [first, second].map(|it| semantics::base_and_offset(self.function, it));
        if base == other && !self.alias.may_vary(base, at) {
            return to.checked_sub(from);
        }
        self.alias.distance(first, second, at)
    }

    /// The bytes of `write` that `other` is sure to write too.
    pub(super) fn shared_bytes(
        &mut self,
        write: &Write,
        other: &Write,
        at: Iterations,
    ) -> Option<Range<i64>> {
        let function = self.function;
        if write.object == other.object
            && !self.alias.may_vary(write.object, at)
            && let Some(size) = semantics::allocation_size(function, write.object)
            && size.fixed().is_some_and(|size| other.length == size.try_into().ok())
        {
            return Some(EVERY).filter(|_| other.length.is_some());
        }
        let start = self.offset(write.location.pointer, other.location.pointer, at)?;
        if let Some(length) = other.length {
            return Some(start..start.checked_add(length)?);
        }
        let is_as_long = match [write, other].map(|it| it.length_operand(function)) {
            [Some(ours), Some(theirs)] => ours == theirs && !self.alias.may_vary(ours, at),
            [None, None] => {
                write.location.size.exact().is_some() && write.location.size == other.location.size
            }
            _ => false,
        };
        (start == 0 && is_as_long).then_some(EVERY)
    }

    /// Whether anyone may still read `object` after `exit` has returned, unwound or never come back.
    pub(crate) fn outlives(&mut self, object: ValueId, exit: ValueId) -> bool {
        let function = self.function;
        let returns = function[exit].kind == Kind::Return;
        // After a `setjmp`, a call that never returns may yet come back.
        if !returns && self.calls_setjmp() {
            return true;
        }
        if let Some(parameter) = semantics::argument_attributes(function, object) {
            let mut dying = ParameterFlags::BYVAL | ParameterFlags::DEAD_ON_RETURN;
            dying.set(ParameterFlags::DEAD_ON_UNWIND, !returns);
            return !parameter.flags.intersects(dying);
        }
        match function[object].kind {
            Kind::Alloca { .. } => false,
            _ if !self.alias.is_local_object(object) => true,
            _ if returns => self.is_ever_handed_out(object),
            _ => !self.is_out_of_reach(object, exit),
        }
    }

    fn is_ever_handed_out(&self, object: ValueId) -> bool {
        let mut is_handed_out = false;
        let is_complete = self.alias.trace_uses(object, |user, _, kept| {
            is_handed_out |= kept.intersects(CaptureComponents::PROVENANCE)
                || self.function[user].kind == Kind::Return;
            false
        });
        is_handed_out || !is_complete
    }
}
