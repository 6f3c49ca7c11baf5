//! Hoisting loads, read-only calls and stores out of loops, with the operands that they need.
//!
//! A read leaves a loop if `explain` finds that nothing holds it. A store must also not be read
//! before it runs.

use ir_grammar::{Kind, ValueId};
use rustc_hash::FxHashMap;

use super::context::{Context, Outcomes};
use super::plan::{Promises, Step};
use super::{Landmark, Move, Point, Refusal, safety};
use crate::cfg::LoopId;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, ssa, .. } = *context;
    let mut hoister = Hoister::default();
    let mut outcomes = Vec::new();
    for (instruction, block) in context.candidates() {
        let is_use = ssa.access(instruction).is_some_and(|access| ssa[access].is_use());
        if (is_use || matches!(function[instruction].kind, Kind::Load(_) | Kind::Store(_)))
            && let Some(innermost) = flow.loops().innermost(block)
        {
            outcomes.push((instruction, hoister.hoist(context, instruction, innermost)));
        }
    }
    outcomes
}

#[derive(Default)]
pub(super) struct Hoister {
    /// The outermost loop that each instruction is planned to leave.
    left: FxHashMap<ValueId, LoopId>,
    declares_scope: FxHashMap<LoopId, bool>,
}

/// Refuses unless the instruction can leave the loop.
fn check(context: &mut Context<'_>, root: ValueId, id: LoopId) -> Result<(), Refusal> {
    context.spend(1, root)?;
    if safety::is_store(context.function, root) {
        return context.explainer.check_hoists(root, id);
    }
    context.explainer.check_free(root, id)
}

impl Hoister {
    /// Takes the instruction out of as many loops as it can leave.
    fn hoist(
        &mut self,
        context: &mut Context<'_>,
        root: ValueId,
        innermost: LoopId,
    ) -> Result<Move, Refusal> {
        let Context { function, flow, .. } = *context;
        safety::check_movable(function, root)?;
        check(context, root, innermost)?;
        let outer = std::iter::successors(Some(innermost), |&id| flow.loops().parent(id)).skip(1);
        let id =
            outer.take_while(|&id| check(context, root, id).is_ok()).last().unwrap_or(innermost);
        let steps = self.leave(context, root, id);
        Ok(Move { steps, landmark: Landmark::Block(flow.loops().header(id)) })
    }

    /// The steps that bring a value before a loop, if it is not there yet. Nothing may hold it.
    pub(super) fn leave(
        &mut self,
        context: &mut Context<'_>,
        root: ValueId,
        id: LoopId,
    ) -> Vec<Step> {
        let (function, header) = (context.function, context.flow.loops().header(id));
        if !self.is_inside(context, root, id) {
            return Vec::new();
        }
        // Each operand leaves before its user.
        let (mut steps, mut stack) = (Vec::new(), vec![(root, function.operands(root).iter())]);
        while let Some((member, operands)) = stack.last_mut() {
            let member = *member;
            if let Some(&operand) = operands.find(|&&it| self.is_inside(context, it, id)) {
                stack.push((operand, function.operands(operand).iter()));
                continue;
            }
            stack.pop();
            self.left.insert(member, id);
            steps
                .extend(self.lost_promises(context, member, id).map(|it| Step::Forget(member, it)));
            steps.push(Step::Move(member, Point::Preheader(header)));
        }
        steps
    }

    fn lost_promises(
        &mut self,
        context: &mut Context<'_>,
        member: ValueId,
        id: LoopId,
    ) -> Option<Promises> {
        let Context { function, flow, .. } = *context;
        if !context.explainer.speculation.is_sure_to_run(member, id) {
            return Some(Promises::All);
        }
        let declares_scope = self.declares_scope.entry(id).or_insert_with(|| {
            let blocks = flow.loops().blocks(id).iter();
            let mut instructions = blocks.flat_map(|&it| &function.blocks[it].instructions);
            instructions.any(|&it| safety::declares_scope(function, it))
        });
        declares_scope.then_some(Promises::Scopes)
    }

    /// Whether the value is computed in the loop, once the moves planned so far are made.
    fn is_inside(&self, context: &Context<'_>, value: ValueId, id: LoopId) -> bool {
        let loops = context.flow.loops();
        context.function[value].block.is_some_and(|block| loops.contains(id, block))
            && self.left.get(&value).is_none_or(|&left| loops.depth(left) > loops.depth(id))
    }
}
