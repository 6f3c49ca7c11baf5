//! Whether execution goes on after an instruction, and whether a loop around it has to end.

use ir_grammar::{Function, FunctionFlags, Ordering, ValueId};

use super::{AccessKind, Class, access_kind, call_flags, is_volatile, ordering};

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
        Class::Call(_) if call_flags(function, instruction).contains(finishes) => Continues::Always,
        Class::Call(_) | Class::CatchSwitch | Class::Unknown => Continues::Perhaps,
        Class::Store(_) if is_volatile => Continues::Perhaps,
        Class::Load(_) | Class::Update(_) if is_volatile => Continues::UnlessTrapped,
        Class::Load(_)
        | Class::Store(_)
        | Class::Update(_)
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
    match function.call(instruction) {
        Some(call) => {
            call.intrinsic.is_none() && access_kind(function, instruction) == Some(AccessKind::Def)
        }
        None => ordering(function, instruction) >= Ordering::Monotonic,
    }
}
