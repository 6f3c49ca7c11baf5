//! Whether an instruction may run elsewhere, going by the instruction alone.

use std::ops::Range;

use ir_grammar::{
    Binary, Call, CallForm, Flags, Function, FunctionFlags, Kind, Ordering, ParameterFlags, Type,
    ValueId,
};

use super::refusal::{Hazard, Obstacle, Refusal};
use crate::semantics::{self, AccessKind, Class, Lifetime, call_flags, may_not_continue};

/// Whether the result depends on the operands alone.
pub(crate) fn is_scalar(function: &Function, value: ValueId) -> bool {
    Class::of(function, value) == Class::Scalar
}

pub(crate) fn is_store(function: &Function, instruction: ValueId) -> bool {
    matches!(function[instruction].kind, Kind::Store(_))
}

/// Refuses an instruction that must stay where it is, whatever lies around it.
pub(crate) fn check_movable(function: &Function, instruction: ValueId) -> Result<(), Refusal> {
    let value = &function[instruction];
    let is_special = |operand: &ValueId| match function[*operand].kind {
        Kind::Argument(index) => (function.prototype.parameters.get(index as usize))
            .is_some_and(|parameter| parameter.flags.contains(ParameterFlags::SWIFTERROR)),
        _ => function[*operand].flags.contains(Flags::SWIFTERROR),
    };
    let obstacle = match &value.kind {
        _ if value.flags.intersects(Flags::UNKNOWN | Flags::INRANGE) => Obstacle::Pinned,
        _ if value.ty == Type::Token || function.operands(instruction).iter().any(is_special) => {
            Obstacle::Pinned
        }
        Kind::Load(access) | Kind::Store(access) => {
            if access.ordering == Ordering::NotAtomic && !value.flags.contains(Flags::VOLATILE) {
                return Ok(());
            }
            Obstacle::VolatileOrAtomic
        }
        Kind::Call(call) => {
            let flags = call_flags(function, instruction);
            let pins =
                FunctionFlags::RETURNS_TWICE | FunctionFlags::STRICTFP | FunctionFlags::UNKNOWN;
            let writes =
                matches!(semantics::access_kind(function, instruction), Some(AccessKind::Def));
            let is_assembly = function
                .callee(instruction)
                .is_some_and(|callee| matches!(function[callee].kind, Kind::InlineAssembly { .. }));
            if flags.contains(FunctionFlags::CONVERGENT) {
                Obstacle::Convergent
            } else if writes || is_assembly || may_not_continue(function, instruction) {
                Obstacle::SideEffects
            } else if flags.intersects(pins)
                || !call.bundles.is_empty()
                || call.parameters.iter().any(|it| it.flags.contains(ParameterFlags::BYVAL))
                || !matches!(call.form, CallForm::Plain | CallForm::Tail)
                || call.intrinsic.is_some_and(|name| name.starts_with("allow."))
            {
                Obstacle::Pinned
            } else {
                return Ok(());
            }
        }
        kind if is_scalar(function, instruction) || *kind == Kind::Freeze => return Ok(()),
        _ => Obstacle::Pinned,
    };
    Err(obstacle.at(instruction))
}

/// Why a movable instruction may not run where the original program would not have run it.
pub(crate) fn hazard(function: &Function, instruction: ValueId) -> Option<Hazard> {
    match Class::of(function, instruction) {
        Class::Scalar => may_trap(function, instruction).then_some(Hazard::Division),
        // Only `freeze` is both inert and movable.
        Class::Inert => None,
        Class::Load(_) => read_hazard(function, instruction),
        Class::Call(call) => {
            (!is_speculatable(function, instruction, call)).then_some(Hazard::Call)
        }
        Class::Store(_)
        | Class::Update(_)
        | Class::VaArg
        | Class::Fence
        | Class::Catch
        | Class::CatchSwitch
        | Class::Unknown => Some(Hazard::InventsWrite),
    }
}

fn may_trap(function: &Function, scalar: ValueId) -> bool {
    use Binary::*;
    let Kind::Binary(operation) = function[scalar].kind else { return false };
    let divisor = function.integer(function.operands(scalar)[1]);
    match operation {
        UDiv | URem => matches!(divisor, None | Some(0)),
        SDiv | SRem => matches!(divisor, None | Some(0 | -1)),
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | FAdd | FSub | FMul | FDiv | FRem => {
            false
        }
    }
}

fn is_speculatable(function: &Function, instruction: ValueId, call: &Call) -> bool {
    // These attributes turn poison, which speculation may bring, into undefined behaviour.
    let declared = function.callee_prototype(instruction).into_iter();
    let mut attributes = (call.parameters.iter().chain([&call.result]))
        .chain(declared.flat_map(|it| it.parameters.iter().chain([&it.result])));
    let is_strict = attributes.any(|it| {
        it.flags.contains(ParameterFlags::NOUNDEF)
            || it.dereferenceable.max(it.dereferenceable_or_null) > 0
    });
    call_flags(function, instruction).contains(FunctionFlags::SPECULATABLE)
        && call.matches_callee
        && !is_strict
}

/// Why the bytes of a load or a store may not be read where the program would not have.
pub(crate) fn read_hazard(function: &Function, access: ValueId) -> Option<Hazard> {
    let sanitizers = FunctionFlags::SANITIZE | FunctionFlags::SANITIZE_TYPE;
    if function.prototype.attributes.flags.intersects(sanitizers) {
        return Some(Hazard::Sanitized);
    }
    let Some((base, bytes, align)) = extent(function, access) else {
        return Some(Hazard::NotDereferenceable);
    };
    let known = semantics::dereferenceable(function, base);
    if known.bytes < bytes.end {
        Some(Hazard::NotDereferenceable)
    } else if known.align.max(1) < align || !bytes.start.is_multiple_of(align) {
        Some(Hazard::Misaligned)
    } else {
        (known.lifetime == Lifetime::Unknown).then_some(Hazard::ShortLived)
    }
}

/// The base of the address of a load or a store, the bytes from there, and its alignment.
pub(crate) fn extent(function: &Function, of: ValueId) -> Option<(ValueId, Range<u64>, u64)> {
    let (Kind::Load(access) | Kind::Store(access)) = function[of].kind else { return None };
    let (base, offset) = semantics::base_and_offset(function, function.pointer_operand(of)?);
    let start = u64::try_from(offset).ok()?;
    let size = semantics::accessed_size(function, of).fixed()?;
    Some((base, start..start.checked_add(size)?, access.align))
}

/// Whether the instruction opens a new instance of an alias scope.
pub(crate) fn declares_scope(function: &Function, instruction: ValueId) -> bool {
    function.intrinsic(instruction) == Some("experimental.noalias.scope.decl")
}
