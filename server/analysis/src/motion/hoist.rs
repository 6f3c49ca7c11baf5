//! Hoisting loads, read-only calls and stores out of loops, with the operands that they need.
//!
//! A read leaves a loop if `explain` finds that nothing holds it. A store must also not be read
//! before it runs.

use ir_grammar::{Kind, ValueId};
use rustc_hash::FxHashMap;

use super::context::{Context, Outcomes};
use super::plan::{Promises, Step};
use super::{Hazard, Landmark, Move, Obstacle, Point, Refusal, safety};
use crate::alias::Iterations;
use crate::cfg::LoopId;
use crate::explain::HoistVerdict;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, ssa, .. } = *context;
    let candidates = context.candidates();
    let (left, declares_scope) = Default::default();
    let mut planner = Planner { context, left, declares_scope };
    let mut outcomes = Vec::new();
    for (instruction, block) in candidates {
        let is_use = ssa.access(instruction).is_some_and(|access| ssa[access].is_use());
        if (is_use || matches!(function[instruction].kind, Kind::Load(_) | Kind::Store(_)))
            && let Some(innermost) = flow.loops().innermost(block)
        {
            outcomes.push((instruction, planner.hoist(instruction, innermost)));
        }
    }
    outcomes
}

struct Planner<'round, 'a> {
    context: &'round mut Context<'a>,
    /// The outermost loop that each instruction is planned to leave.
    left: FxHashMap<ValueId, LoopId>,
    declares_scope: FxHashMap<LoopId, bool>,
}

impl Planner<'_, '_> {
    /// Takes the instruction out of as many loops as it can leave.
    fn hoist(&mut self, root: ValueId, innermost: LoopId) -> Result<Move, Refusal> {
        let Context { function, flow, .. } = *self.context;
        safety::check_movable(function, root)?;
        self.check(root, innermost)?;
        let outer = std::iter::successors(Some(innermost), |&id| flow.loops().parent(id)).skip(1);
        let id = outer.take_while(|&id| self.check(root, id).is_ok()).last().unwrap_or(innermost);
        let header = flow.loops().header(id);

        // Each operand leaves before its user.
        let (mut steps, mut stack) = (Vec::new(), vec![(root, function.operands(root).iter())]);
        while let Some((member, operands)) = stack.last_mut() {
            let member = *member;
            if let Some(&operand) = operands.find(|&&it| self.is_inside(it, id)) {
                stack.push((operand, function.operands(operand).iter()));
                continue;
            }
            stack.pop();
            self.left.insert(member, id);
            steps.extend(self.lost_promises(member, id).map(|it| Step::Forget(member, it)));
            steps.push(Step::Move(member, Point::Preheader(header)));
        }
        Ok(Move { steps, landmark: Landmark::Block(header) })
    }

    fn check(&mut self, root: ValueId, id: LoopId) -> Result<(), Refusal> {
        let context = &mut *self.context;
        let Context { function, flow, ssa, .. } = *context;
        let is_store = safety::is_store(function, root);
        if is_store && let Some(guard) = context.explainer.speculation.guard(root, id) {
            return Err(Obstacle::Guards(Hazard::InventsWrite).at(guard));
        }
        let spent = context.explainer.loop_steps_spent();
        let verdict = context.explainer.verdict(root, id);
        context.spend(1 + context.explainer.loop_steps_spent() - spent, root)?;
        let iterations = Iterations::Around(flow.loops().header(id));
        match verdict {
            HoistVerdict::Free => {}
            HoistVerdict::Varies(value) | HoistVerdict::Follows(value) => {
                return Err(Obstacle::Varies.at(value));
            }
            HoistVerdict::Guarded(_, Hazard::Freed(free)) => return Err(Obstacle::Frees.at(free)),
            HoistVerdict::Guarded(guard, hazard) => return Err(Obstacle::Guards(hazard).at(guard)),
            HoistVerdict::Pinned(refusal) => return Err(refusal),
            HoistVerdict::Updated | HoistVerdict::Blocked | HoistVerdict::Unknown => {
                let first = context.explainer.blockers(root, id).first();
                if let Some(writer) = first.and_then(|&it| ssa[it].instruction()) {
                    context.check_unwritten(root, writer, iterations)?;
                }
                return Err(Obstacle::Limit.at(root));
            }
        }
        for &block in flow.loops().blocks(id).iter().filter(|_| is_store) {
            context.spend(1, root)?;
            for other in context.memory_instructions(block) {
                if other != root && !flow.dominates(function, root, other) {
                    context.check_unread(root, other, iterations)?;
                }
            }
        }
        Ok(())
    }

    fn lost_promises(&mut self, member: ValueId, id: LoopId) -> Option<Promises> {
        let Context { function, flow, .. } = *self.context;
        if !self.context.explainer.speculation.is_sure_to_run(member, id) {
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
    fn is_inside(&self, value: ValueId, id: LoopId) -> bool {
        let loops = self.context.flow.loops();
        self.context.function[value].block.is_some_and(|block| loops.contains(id, block))
            && self.left.get(&value).is_none_or(|&left| loops.depth(left) > loops.depth(id))
    }
}
