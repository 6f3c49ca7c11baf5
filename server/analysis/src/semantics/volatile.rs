//! Volatile accesses, which stay in order with each other whatever their addresses.

use ir_grammar::{Flags, Function, ValueId};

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
