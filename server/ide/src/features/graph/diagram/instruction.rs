//! An instruction's short text, made to fit a box.

use ir_grammar::ValueId;

use crate::base::function::FunctionView;
use crate::features::graph::text::{cut_middle, one_line};

const LONGEST_OPERAND: usize = 20;

pub(super) fn abridge(function: &FunctionView<'_>, instruction: ValueId) -> String {
    one_line(&function.abridge(instruction, |name| cut_middle(name, LONGEST_OPERAND)))
}

/// A value as an operand, without its type.
pub(super) fn spelling(function: &FunctionView<'_>, value: ValueId) -> String {
    one_line(&function.value_name(value))
}
