//! What an instruction may do besides touching memory, and so whether it may run elsewhere.

use ir_grammar::{
    Binary, CallForm, Cast, Flags, Function, FunctionFlags, GlobalKind, Kind, Linkage, Ordering,
    ParameterFlags, Type, ValueId,
};

use super::{Hazard, Obstacle, Refusal};
use crate::alias::{self, AccessKind};

/// Whether the result depends on the operands alone.
pub(super) fn is_scalar(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::GetElementPtr { .. }
            | Kind::Cast(_)
            | Kind::Binary(_)
            | Kind::FNeg
            | Kind::ICmp(_)
            | Kind::FCmp(_)
            | Kind::Select
            | Kind::ExtractElement
            | Kind::InsertElement
            | Kind::ShuffleVector
            | Kind::ExtractValue(_)
            | Kind::InsertValue(_)
    )
}

pub(super) fn is_store(function: &Function, instruction: ValueId) -> bool {
    matches!(function[instruction].kind, Kind::Store(_))
}

/// Whether the instruction may make another thread's writes visible, or ours to it.
pub(super) fn orders(function: &Function, instruction: ValueId) -> bool {
    match &function[instruction].kind {
        Kind::Load(access)
        | Kind::Store(access)
        | Kind::AtomicRmw(access)
        | Kind::CmpXchg(access) => access.ordering >= Ordering::Monotonic,
        kind => matches!(kind, Kind::Fence(_)),
    }
}

/// Whether a loop that holds the instruction makes progress by it, and so may run for ever.
pub(super) fn may_interact(function: &Function, instruction: ValueId) -> bool {
    let is_write = || matches!(alias::access_kind(function, instruction), Some(AccessKind::Def));
    match function[instruction].kind {
        Kind::Call(_) => function.intrinsic(instruction).is_none() && is_write(),
        _ => orders(function, instruction),
    }
}

/// Whether the instruction may unwind, trap by design, or never finish.
pub(super) fn may_not_continue(function: &Function, instruction: ValueId) -> bool {
    let finishes = FunctionFlags::NOUNWIND | FunctionFlags::WILLRETURN;
    match function[instruction].kind {
        Kind::Call(_) => !call_flags(function, instruction).contains(finishes),
        Kind::CatchSwitch => true,
        _ => function[instruction].flags.contains(Flags::VOLATILE),
    }
}

pub(super) fn call_flags(function: &Function, call: ValueId) -> FunctionFlags {
    let declared = function.callee_prototype(call).map(|prototype| &prototype.attributes);
    let written = function.call(call).map(|call| &call.attributes);
    declared.into_iter().chain(written).map(|attributes| attributes.flags).collect()
}

/// Refuses an instruction that must stay where it is, whatever lies around it.
pub(super) fn check_movable(function: &Function, instruction: ValueId) -> Result<(), Refusal> {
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
            let writes = matches!(alias::access_kind(function, instruction), Some(AccessKind::Def));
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
        kind if is_scalar(kind) || *kind == Kind::Freeze => return Ok(()),
        _ => Obstacle::Pinned,
    };
    Err(obstacle.at(instruction))
}

/// Why a movable instruction may not run where the original program would not have run it.
pub(super) fn hazard(function: &Function, instruction: ValueId) -> Option<Hazard> {
    let divisor = || function.integer(function.operands(instruction)[1]);
    match &function[instruction].kind {
        Kind::Store(_) => Some(Hazard::InventsWrite),
        Kind::Load(access) => load_hazard(function, instruction, access.align),
        Kind::Binary(Binary::UDiv | Binary::URem) => {
            matches!(divisor(), None | Some(0)).then_some(Hazard::Division)
        }
        Kind::Binary(Binary::SDiv | Binary::SRem) => {
            matches!(divisor(), None | Some(0 | -1)).then_some(Hazard::Division)
        }
        Kind::Call(call) => {
            // These attributes turn poison, which speculation may bring, into undefined behaviour.
            let declared = function.callee_prototype(instruction).into_iter();
            let mut attributes = (call.parameters.iter().chain([&call.result]))
                .chain(declared.flat_map(|it| it.parameters.iter().chain([&it.result])));
            let is_strict = attributes.any(|it| {
                it.flags.contains(ParameterFlags::NOUNDEF)
                    || it.dereferenceable.max(it.dereferenceable_or_null) > 0
            });
            let is_speculatable =
                call_flags(function, instruction).contains(FunctionFlags::SPECULATABLE);
            (is_strict || !is_speculatable || !call.matches_callee).then_some(Hazard::Call)
        }
        _ => None,
    }
}

fn load_hazard(function: &Function, load: ValueId, align: u64) -> Option<Hazard> {
    let sanitizers = FunctionFlags::SANITIZE | FunctionFlags::SANITIZE_TYPE;
    if function.prototype.attributes.flags.intersects(sanitizers) {
        return Some(Hazard::Sanitized);
    }
    let inside = || {
        let (base, offset) = base_and_offset(function, function.operands(load)[0]);
        let (size, base_align) = extent(function, base)?;
        let offset = u64::try_from(offset).ok()?;
        let end = offset.checked_add(function.layout.store_size(&function[load].ty)?.fixed()?)?;
        (end <= size).then_some((offset, base_align))
    };
    let Some((offset, base_align)) = inside() else { return Some(Hazard::NotDereferenceable) };
    (base_align.max(1) < align || !offset.is_multiple_of(align)).then_some(Hazard::Misaligned)
}

/// The bytes from `base` on that can be read anywhere in the function, and its alignment.
fn extent(function: &Function, base: ValueId) -> Option<(u64, u64)> {
    let size_of = |ty| function.layout.alloc_size(ty)?.fixed();
    match &function[base].kind {
        Kind::Alloca { allocated, align } if function[base].block == Some(function.entry()) => {
            let count =
                function.operands(base).first().map_or(Some(1), |&it| function.unsigned(it));
            Some((size_of(allocated)?.checked_mul(count?.try_into().ok()?)?, *align))
        }
        Kind::Argument(index) => {
            let parameter = function.prototype.parameters.get(*index as usize)?;
            let pointee = parameter.pointee.as_ref().and_then(size_of).unwrap_or(0);
            Some((parameter.dereferenceable.max(pointee), parameter.align))
        }
        _ => {
            let global = function.global(base).filter(|it| it.linkage != Linkage::ExternWeak)?;
            let GlobalKind::Variable(variable) = &global.kind else { return None };
            Some((size_of(&variable.ty)?, global.align.or(function.layout.align(&variable.ty))?))
        }
    }
}

/// A pointer as another plus a constant number of bytes. It steps only forwards and without
/// overflow, so a result inside an object means that no step gave poison.
pub(super) fn base_and_offset(function: &Function, pointer: ValueId) -> (ValueId, i64) {
    const STEP_LIMIT: usize = 32;
    let step = |&(pointer, offset): &(ValueId, i64)| {
        let (&base, indices) = function.operands(pointer).split_first()?;
        let step = match &function[pointer].kind {
            Kind::Cast(Cast::BitCast) => 0,
            Kind::GetElementPtr { source } => {
                let indices = indices.iter().map(|&index| function.integer(index));
                function.layout.forward_offset(source, indices)?.try_into().ok()?
            }
            _ => return None,
        };
        Some((base, offset.checked_add(step)?))
    };
    let steps = std::iter::successors(Some((pointer, 0)), step).take(STEP_LIMIT);
    steps.last().unwrap_or((pointer, 0))
}

/// Whether the instruction opens a new instance of an alias scope.
pub(super) fn declares_scope(function: &Function, instruction: ValueId) -> bool {
    function.intrinsic(instruction) == Some("experimental.noalias.scope.decl")
}
