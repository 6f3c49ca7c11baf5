//! Nothing moves in a function with errors, and the planners rely on that.

use ir_grammar::{Function, FunctionFlags, ValueId};

use super::{Obstacle, Refusal};
use crate::cfg::Flow;
use crate::semantics::Class;
use crate::verify;

pub(super) fn check(function: &Function, flow: &Flow) -> Result<(), Refusal> {
    let Some(first) = function.instructions().next() else { return Ok(()) };
    if function.prototype.attributes.flags.contains(FunctionFlags::PRESPLITCOROUTINE) {
        return Err(Obstacle::Coroutine.at(first));
    }
    let is_unread = |&value: &ValueId| Class::of(function, value) == Class::Unknown;
    let unread = function
        .instructions()
        .find(|it| is_unread(it) || function.operands(*it).iter().any(is_unread));
    let unfinished = || {
        function.blocks.values().find_map(|block| match block.instructions.last() {
            Some(&last) => (!function[last].kind.is_terminator()).then_some(last),
            None => Some(first),
        })
    };
    let flawed = || verify::flaws(function, flow).first().map(|flaw| flaw.instruction);
    unread.or_else(unfinished).or_else(flawed).map_or(Ok(()), |it| Err(Obstacle::Malformed.at(it)))
}
