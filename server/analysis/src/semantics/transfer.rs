//! The operands of `llvm.memcpy` and `llvm.memmove`.

use ir_grammar::{Function, ValueId};

use super::constant_argument;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Transfer {
    pub call: ValueId,
    pub destination: ValueId,
    pub source: ValueId,
    pub length: ValueId,
    /// The length, if it is a constant.
    pub size: Option<u64>,
    /// Whether it is a `memmove`.
    pub may_overlap: bool,
}

impl Transfer {
    pub fn of(function: &Function, call: ValueId) -> Option<Self> {
        let name = function.intrinsic(call).filter(|&name| matches!(name, "memcpy" | "memmove"))?;
        let &[destination, source, length, _] = function.call_arguments(call) else { return None };
        if !function[destination].ty.is_pointer() || !function[source].ty.is_pointer() {
            return None;
        }
        let size = constant_argument(function, call, 2);
        Some(Self { call, destination, source, length, size, may_overlap: name == "memmove" })
    }
}
