//! Atomic accesses and calls that may pass memory between threads.

use ir_grammar::{Function, FunctionFlags, MemoryKind, ModRef, Ordering, ValueId};

use super::{Class, call_effects, call_flags, library};

/// The atomic ordering of an instruction that is no call. A fence counts as the strongest, and
/// a `cmpxchg` as the stronger of its two.
pub(crate) fn ordering(function: &Function, instruction: ValueId) -> Ordering {
    match Class::of(function, instruction) {
        Class::Load(access) | Class::Store(access) => access.ordering,
        Class::Update(access) => access.ordering.max(access.failure_ordering),
        Class::Fence | Class::Unknown => Ordering::SequentiallyConsistent,
        Class::Scalar
        | Class::Inert
        | Class::VaArg
        | Class::Catch
        | Class::CatchSwitch
        | Class::Call(_) => Ordering::NotAtomic,
    }
}

/// Whether other threads' writes may become visible at an instruction that is no call.
pub(crate) fn acquires(function: &Function, instruction: ValueId) -> bool {
    ordering(function, instruction) >= Ordering::Acquire
}

/// Whether the instruction may pass memory between threads, in either direction.
///
/// `memory(...)` speaks only of a callee's own accesses. An ordered one counts as a write there, so
/// a callee that may write may synchronise, unless it is `nosync`.
pub(crate) fn may_synchronise(function: &Function, instruction: ValueId) -> bool {
    let Class::Call(call) = Class::of(function, instruction) else {
        return ordering(function, instruction) > Ordering::Monotonic
            || Class::of(function, instruction) == Class::Catch;
    };
    !call_flags(function, instruction).contains(FunctionFlags::NOSYNC)
        && writes_besides_errno(function, instruction)
        && !call.intrinsic.is_some_and(only_moves_data)
        && !library::is_unsynchronised(function, instruction)
}

/// A callee that writes only its thread's `errno` can neither synchronise nor free.
pub(super) fn writes_besides_errno(function: &Function, call: ValueId) -> bool {
    let effects = call_effects(function, call).with(MemoryKind::Errno, ModRef::empty());
    effects.overall().contains(ModRef::WRITE) && !function.intrinsic(call).is_some_and(only_leaves)
}

/// These count as writes to keep their place. Where they come back, they have done nothing.
fn only_leaves(intrinsic: &str) -> bool {
    matches!(intrinsic, "experimental.guard" | "experimental.deoptimize" | "trap" | "ubsantrap")
}

/// LLVM's table gives these no `nosync`, some since they may be volatile. None orders memory.
fn only_moves_data(intrinsic: &str) -> bool {
    const STARTS: [&str; 6] =
        ["mem", "experimental.memset.", "x86.avx.maskstore", "x86.avx2.maskstore", "va_", "stack"];
    STARTS.iter().any(|start| intrinsic.starts_with(start)) || intrinsic.ends_with("prefetch")
}
