//! Volatile and atomic accesses: what keeps an instruction in order with others, whatever their
//! addresses.

use ir_grammar::{Flags, Function, Ordering, ValueId};

use super::Class;

/// True of a memory intrinsic too, if its `isvolatile` argument is set.
pub(crate) fn is_volatile(function: &Function, instruction: ValueId) -> bool {
    let flag = match function.intrinsic(instruction) {
        None => return function[instruction].flags.contains(Flags::VOLATILE),
        Some("matrix.column.major.load") => 2,
        Some(
            "memcpy"
            | "memcpy.inline"
            | "memmove"
            | "memset"
            | "memset.inline"
            | "experimental.memset.pattern"
            | "matrix.column.major.store",
        ) => 3,
        Some(_) => return false,
    };
    function
        .call_arguments(instruction)
        .get(flag)
        .is_some_and(|&it| function.integer(it) != Some(0))
}

/// The atomic ordering of an instruction that is no call. A fence counts as the strongest.
pub(crate) fn ordering(function: &Function, instruction: ValueId) -> Ordering {
    match Class::of(function, instruction) {
        Class::Load(access) | Class::Store(access) | Class::Update(access) => access.ordering,
        Class::Fence | Class::Unknown => Ordering::SequentiallyConsistent,
        Class::Scalar
        | Class::Inert
        | Class::VaArg
        | Class::Catch
        | Class::CatchSwitch
        | Class::Call(_) => Ordering::NotAtomic,
    }
}
