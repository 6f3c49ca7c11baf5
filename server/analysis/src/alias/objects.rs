//! From a pointer to the object that it points into, and what kind of object that is.
//!
//! A pointer may only be used to access the object that it was derived from, whatever arithmetic
//! was done on it. So the steps taken here never leave an object.

use std::iter::successors;

use ir_grammar::{Cast, Function, FunctionFlags, GlobalKind, Kind, ParameterFlags, ValueId};
use smallvec::{SmallVec, smallvec};

use super::limits::Limits;
use super::{AliasAnalysis, Limit};
use crate::semantics::{
    argument_attributes, argument_flags, holds_pointers, operand_captures, result_attributes,
};

/// Only a value that is defined by way of itself, in unreachable code, comes near this.
const MOST_CASTS: usize = 4096;

/// LLVM's `stripPointerCasts`: through casts and GEPs that add nothing.
pub(crate) fn strip_casts(function: &Function, pointer: ValueId) -> ValueId {
    follow(pointer, |value| cast_source(function, value))
}

/// Through all that is certain to give the same address.
pub(super) fn strip(function: &Function, pointer: ValueId) -> ValueId {
    follow(pointer, |value| match &function[value].kind {
        Kind::Phi => only_input(function, value),
        Kind::Call(call) if call.intrinsic.is_some_and(|it| it.ends_with(".invariant.group")) => {
            function.call_arguments(value).first().copied()
        }
        _ => cast_source(function, value),
    })
}

fn follow(start: ValueId, step: impl Fn(ValueId) -> Option<ValueId>) -> ValueId {
    successors(Some(start), |&value| step(value)).take(MOST_CASTS).last().unwrap_or(start)
}

fn cast_source(function: &Function, value: ValueId) -> Option<ValueId> {
    let source = match (&function[value].kind, function.operands(value)) {
        (Kind::Cast(Cast::BitCast | Cast::AddrSpaceCast), &[source]) => source,
        (Kind::GetElementPtr { .. }, [base, indices @ ..])
            if indices.iter().all(|&index| function.integer(index) == Some(0)) =>
        {
            *base
        }
        (Kind::Call(_), _) => returned_argument(function, value)?,
        _ => return None,
    };
    function[source].ty.is_pointer().then_some(source)
}

fn only_input(function: &Function, phi: ValueId) -> Option<ValueId> {
    if let &[input] = function.operands(phi) { Some(input) } else { None }
}

fn returned_argument(function: &Function, call: ValueId) -> Option<ValueId> {
    let is_returned = |index| {
        argument_flags(function, call, index).iter().any(|it| it.contains(ParameterFlags::RETURNED))
    };
    let mut arguments = function.call_arguments(call).iter().enumerate();
    arguments.find(|&(index, _)| is_returned(index)).map(|(_, &argument)| argument)
}

/// Whether this is an intrinsic that hands back its first argument, and keeps nothing of it.
/// `llvm.ptrmask` is not counted, since it may make the pointer null.
pub(super) fn passes_through(function: &Function, call: ValueId) -> bool {
    match function.intrinsic(call) {
        // A coroutine may resume on another thread.
        Some("threadlocal.address") => {
            !function.prototype.attributes.flags.contains(FunctionFlags::PRESPLITCOROUTINE)
        }
        Some(name) => matches!(
            name,
            "launder.invariant.group"
                | "strip.invariant.group"
                | "aarch64.irg"
                | "aarch64.tagp"
                | "amdgcn.make.buffer.rsrc"
        ),
        None => false,
    }
}

/// The pointer that this one is derived from, in one step.
pub(super) fn parent(function: &Function, value: ValueId) -> Option<ValueId> {
    let first = || function.operands(value).first().copied();
    let parent = match &function[value].kind {
        Kind::GetElementPtr { .. } | Kind::Cast(Cast::BitCast | Cast::AddrSpaceCast) => first(),
        Kind::Global(global) => first().filter(|_| !function.globals[*global].is_interposable),
        Kind::Phi => only_input(function, value),
        Kind::Call(call)
            if call.intrinsic == Some("ptrmask") || passes_through(function, value) =>
        {
            first()
        }
        Kind::Call(_) => returned_argument(function, value),
        _ => None,
    };
    parent.filter(|&parent| function[parent].ty.is_pointer())
}

/// [`AliasAnalysis::underlying_object`] without a limit.
pub fn underlying_object(function: &Function, pointer: ValueId) -> ValueId {
    follow(pointer, |value| parent(function, value))
}

/// [`AliasAnalysis::underlying_object`] within LLVM's limit.
pub(crate) fn llvm_object(function: &Function, pointer: ValueId) -> ValueId {
    let sources = successors(Some(pointer), |&value| parent(function, value));
    sources.take(Limits::LLVM.search_depth as usize + 1).last().unwrap_or(pointer)
}

/// The pointers from which those in a vector or an aggregate derive, if it is built in plain sight.
pub(super) fn held_pointers(function: &Function, value: ValueId) -> Option<SmallVec<[ValueId; 4]>> {
    const MOST_STEPS: usize = 128;
    let (mut pending, mut pointers): (SmallVec<[_; 4]>, _) = (smallvec![value], SmallVec::new());
    for _ in 0..MOST_STEPS {
        let Some(value) = pending.pop() else { return Some(pointers) };
        let (ty, operands) = (&function[value].ty, function.operands(value));
        match function[value].kind {
            _ if ty.is_pointer() => pointers.push(value),
            _ if !holds_pointers(function, ty) => {}
            Kind::Undef | Kind::Poison => {}
            Kind::InsertElement
            | Kind::InsertValue(_)
            | Kind::ShuffleVector
            | Kind::GetElementPtr { .. } => {
                pending.extend_from_slice(operands);
            }
            _ => return None,
        }
    }
    None
}

impl AliasAnalysis<'_> {
    /// Where the search ends: an object, or a value such as a load or a phi that hides one.
    pub(crate) fn underlying_object(&mut self, mut pointer: ValueId) -> ValueId {
        let mut steps = 0;
        while let Some(parent) = parent(self.function, pointer) {
            if steps == self.limits.search_depth {
                self.hit(Limit::SearchDepth);
                break;
            }
            steps += 1;
            pointer = parent;
        }
        pointer
    }

    /// Whether nothing that existed before the function was called can point to the object.
    pub(crate) fn is_local_object(&self, value: ValueId) -> bool {
        let function = self.function;
        match function[value].kind {
            Kind::Alloca { .. } => true,
            Kind::Call(_) => result_attributes(function, value)
                .any(|it| it.flags.contains(ParameterFlags::NOALIAS)),
            _ => argument_attributes(function, value).is_some_and(|it| {
                it.flags.intersects(ParameterFlags::NOALIAS | ParameterFlags::BYVAL)
            }),
        }
    }

    /// Whether the value is an object of its own, and so differs from every other such value.
    /// A global that the module lacks might be an alias.
    pub(super) fn is_identified(&self, value: ValueId) -> bool {
        match self.function.global(value) {
            Some(global) => !matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::Missing),
            None => self.is_local_object(value),
        }
    }

    /// Whether the caller supplied the pointer, so that it existed before any local object.
    pub(super) fn is_from_caller(&self, value: ValueId) -> bool {
        let function = self.function;
        match function[value].kind {
            Kind::Argument(_) => true,
            Kind::ExtractValue(_) => {
                matches!(function[function.operands(value)[0]].kind, Kind::Argument(_))
            }
            Kind::Global(global) => function.globals[global].kind == GlobalKind::Missing,
            _ => false,
        }
    }

    /// Whether the value can point to a local object only if that object was captured.
    pub(super) fn is_escape_source(&self, value: ValueId) -> bool {
        let function = self.function;
        match function[value].kind {
            Kind::Load(_)
            | Kind::Cast(Cast::IntToPtr)
            | Kind::ExtractValue(_)
            | Kind::ExtractElement => true,
            Kind::Call(_) => {
                let may_return = |index| {
                    let captures = operand_captures(function, value, index);
                    !captures.other.contains(captures.result)
                };
                !passes_through(function, value)
                    && !(0..function.call_arguments(value).len()).any(may_return)
            }
            _ => false,
        }
    }

    pub(super) fn is_null_valid(&self) -> bool {
        let attributes = &self.function.prototype.attributes;
        attributes.flags.contains(FunctionFlags::NULL_POINTER_IS_VALID)
            || !attributes.groups.is_empty()
    }
}
