//! Whether execution goes on after an instruction, and whether a loop around it has to end.

use ir_grammar::{
    Function, FunctionFlags, Kind, MemoryEffects, MemoryKind, ModRef, Ordering, ValueId,
};

use super::{
    AccessKind, Class, access_kind, call_effects, call_flags, is_volatile, may_synchronise,
    ordering,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Continues {
    Always,
    /// A volatile access other than a store. LLVM takes it to continue, though it may trap by design.
    UnlessTrapped,
    /// It may unwind, or never finish.
    Perhaps,
}

pub(crate) fn continues(function: &Function, instruction: ValueId) -> Continues {
    let finishes = FunctionFlags::NOUNWIND | FunctionFlags::WILLRETURN;
    let is_volatile = is_volatile(function, instruction);
    match Class::of(function, instruction) {
        Class::Call(_) if !call_flags(function, instruction).contains(finishes) => {
            Continues::Perhaps
        }
        Class::CatchSwitch | Class::Unknown => Continues::Perhaps,
        Class::Store(_) if is_volatile => Continues::Perhaps,
        Class::Load(_) | Class::Update(_) | Class::Call(_) if is_volatile => {
            Continues::UnlessTrapped
        }
        Class::Load(_)
        | Class::Store(_)
        | Class::Update(_)
        | Class::Call(_)
        | Class::Scalar
        | Class::Inert
        | Class::VaArg
        | Class::Fence
        | Class::Catch => Continues::Always,
    }
}

/// Whether the instruction may unwind, trap by design, or never finish.
pub(crate) fn may_not_continue(function: &Function, instruction: ValueId) -> bool {
    continues(function, instruction) != Continues::Always
}

/// Whether a loop that holds the instruction makes progress by it, and so may run for ever even
/// under `mustprogress`.
pub(crate) fn may_interact(function: &Function, instruction: ValueId) -> bool {
    let Some(call) = function.call(instruction) else {
        return ordering(function, instruction) != Ordering::NotAtomic
            || is_volatile(function, instruction);
    };
    // Such an intrinsic is a plain access, only wider.
    let is_plain_access = |name: &str| {
        let effects = call_effects(function, instruction);
        effects.with(MemoryKind::Argument, ModRef::empty()) == MemoryEffects::NONE
            && !is_volatile(function, instruction)
            && !may_synchronise(function, instruction)
            && !name.contains("atomic")
    };
    let is_assembly =
        |callee: ValueId| matches!(function[callee].kind, Kind::InlineAssembly { .. });
    function.callee(instruction).is_some_and(is_assembly)
        || call_flags(function, instruction).contains(FunctionFlags::CONVERGENT)
        || access_kind(function, instruction) == Some(AccessKind::Def)
            && !call.intrinsic.is_some_and(is_plain_access)
}
