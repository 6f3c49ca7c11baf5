//! Removing a store, a memset or a copy that nothing can see or that changes nothing, and
//! shortening one of which only a part can be seen. `explain` decides which those are.

use ir_grammar::{Function, ValueId};

use super::context::{Context, Outcomes};
use super::new_instruction::{Aligned, NewInstruction, Operand};
use super::plan::Step;
use super::{Landmark, Move, Point};
use crate::explain::{Removal, Shortening};

/// Dead writes, which can all go at once. Only these are refused.
pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let outcome = |(write, removal): &(ValueId, Removal)| match removal {
        Removal::Dead { by, .. } => Some((*write, Ok(removed(*write, by)))),
        Removal::Redundant { .. } => None,
        Removal::Kept { refusal, .. } => Some((*write, Err(*refusal))),
    };
    removals(context).iter().filter_map(outcome).collect()
}

pub(super) fn plan_redundant(context: &mut Context<'_>) -> Outcomes {
    let outcome = |(write, removal): &(ValueId, Removal)| match removal {
        Removal::Redundant { by } => Some((*write, Ok(removed(*write, by)))),
        Removal::Dead { .. } | Removal::Kept { .. } => None,
    };
    removals(context).iter().filter_map(outcome).collect()
}

pub(super) fn plan_shortening(context: &mut Context<'_>) -> Outcomes {
    let Context { function, surroundings, .. } = *context;
    let outcome = |(write, removal): &(ValueId, Removal)| {
        let Removal::Kept { shortening: Some(shortening), .. } = removal else { return None };
        Some((*write, Ok(shortened(function, *write, shortening))))
    };
    let removals = removals(context).iter().filter(|_| !surroundings.has_typed_pointers);
    removals.filter_map(outcome).collect()
}

/// The three planners share one verdict on each write.
fn removals<'c>(context: &'c mut Context<'_>) -> &'c [(ValueId, Removal)] {
    if context.removals.is_none() {
        let candidates = context.candidates().into_iter();
        let removals =
            candidates.filter_map(|(it, _)| Some((it, Removal::of(&mut context.explainer, it)?)));
        context.removals = Some(removals.collect());
    }
    context.removals.as_deref().unwrap_or_default()
}

fn landmark(write: ValueId, by: &[ValueId]) -> Landmark {
    Landmark::Instruction(by.first().copied().unwrap_or(write))
}

fn removed(write: ValueId, by: &[ValueId]) -> Move {
    Move { steps: vec![Step::Remove(write)], landmark: landmark(write, by) }
}

fn shortened(function: &Function, call: ValueId, Shortening { kept, by }: &Shortening) -> Move {
    let arguments = function.call_arguments(call);
    let aligned = |index: usize| Aligned {
        pointer: arguments[index].into(),
        align: function.call(call).map_or(0, |it| it.parameters[index].align),
    };
    let (mut steps, mut destination) = (Vec::new(), aligned(0));
    if kept.start > 0 {
        let new = NewInstruction::Offset { pointer: destination.pointer, bytes: kept.start as i64 };
        steps.push(Step::Insert { new, model: call, suffix: "rest", point: Point::Before(call) });
        destination.pointer = Operand::Inserted(0);
    }
    let length = (kept.end - kept.start).into();
    let length = Operand::Integer(function[arguments[2]].ty.clone(), length);
    let new = match function.intrinsic(call) {
        Some("memset") => NewInstruction::Memset { destination, byte: arguments[1].into(), length },
        name => {
            let may_overlap = name == Some("memmove");
            NewInstruction::Copy { destination, source: aligned(1), length, may_overlap }
        }
    };
    steps.push(Step::Rewrite(call, new));
    Move { steps, landmark: landmark(call, by) }
}
