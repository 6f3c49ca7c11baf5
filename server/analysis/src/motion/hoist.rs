//! Hoisting loads, read-only calls and stores out of loops, with the operands that they need.
//!
//! A read may leave a loop in which nothing writes its memory, in any iteration. A store may leave
//! one in which nothing else writes its memory, or reads it first. Either must be sure to run once
//! the loop is entered, unless it is harmless to run for nothing.

use ir_grammar::{BlockId, CallForm, Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Outcomes};
use super::plan::{Promises, Step};
use super::{Landmark, Move, Obstacle, Refusal, safety, shape};
use crate::alias::Iterations;
use crate::cfg::LoopId;
use crate::semantics;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, ssa, .. } = *context;
    let candidates = context.candidates();
    let mut planner = Planner {
        context,
        left: FxHashMap::default(),
        refused: FxHashMap::default(),
        facts: FxHashMap::default(),
    };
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
    refused: FxHashMap<(ValueId, LoopId), Refusal>,
    facts: FxHashMap<LoopId, Facts>,
}

struct Facts {
    /// The blocks that every entry to the loop reaches, `obstacle` permitting.
    certain: FxHashSet<BlockId>,
    /// The first instruction past which nothing is certain.
    obstacle: ValueId,
    declares_scope: bool,
}

impl Planner<'_, '_> {
    /// Takes the instruction out of as many loops as it can leave.
    fn hoist(&mut self, root: ValueId, innermost: LoopId) -> Result<Move, Refusal> {
        let flow = self.context.flow;
        let (mut steps, mut members, mut outermost) = (Vec::new(), Vec::new(), innermost);
        for id in std::iter::successors(Some(innermost), |&id| flow.loops().parent(id)) {
            let leaving = match self.leave(root, id) {
                Ok(leaving) => leaving,
                Err(refusal) if id == innermost => return Err(refusal),
                Err(_) => break,
            };
            (outermost, members) = (id, Vec::new());
            for (member, promises) in leaving {
                self.left.insert(member, id);
                steps.extend(promises.map(|promises| Step::Forget(member, promises)));
                members.push(member);
            }
        }
        // What leaves an inner loop for the root's sake leaves the outer ones with it.
        let header = flow.loops().header(outermost);
        steps.extend(members.into_iter().map(|member| Step::Hoist(member, header)));
        Ok(Move { steps, landmark: Landmark::Block(header) })
    }

    /// The root and its operands inside the loop, operands first, each with what it must forget.
    fn leave(
        &mut self,
        root: ValueId,
        id: LoopId,
    ) -> Result<Vec<(ValueId, Option<Promises>)>, Refusal> {
        let function = self.context.function;
        safety::check_movable(function, root)?;
        if safety::is_store(function, root) {
            self.speculates(root, id)?;
        }
        let (mut members, mut seen) = (Vec::new(), FxHashSet::from_iter([root]));
        let mut stack = vec![(root, function.operands(root).iter())];
        while let Some((member, operands)) = stack.last_mut() {
            let member = *member;
            self.context.spend(1, root)?;
            match operands.find(|&&operand| self.is_inside(operand, id) && seen.insert(operand)) {
                Some(&operand) if safety::check_movable(function, operand).is_err() => {
                    return Err(Obstacle::Varies.at(operand));
                }
                Some(&operand) => stack.push((operand, function.operands(operand).iter())),
                None => {
                    stack.pop();
                    let promises =
                        self.check(member, id).map_err(|refusal| match refusal.obstacle {
                            Obstacle::Writes(_) | Obstacle::Orders if member != root => {
                                Obstacle::Varies.at(member)
                            }
                            _ => refusal,
                        });
                    members.push((member, promises?));
                }
            }
        }
        self.check_preheader(id)?;
        Ok(members)
    }

    /// Whether one instruction may leave the loop, given that its operands do.
    fn check(&mut self, member: ValueId, id: LoopId) -> Result<Option<Promises>, Refusal> {
        if let Some(&refusal) = self.refused.get(&(member, id)) {
            return Err(refusal);
        }
        if let Err(refusal) = self.check_memory(member, id) {
            self.refused.insert((member, id), refusal);
            return Err(refusal);
        }
        Ok(match self.speculates(member, id)? {
            true => Some(Promises::All),
            false => self.facts(member, id)?.declares_scope.then_some(Promises::Scopes),
        })
    }

    fn check_memory(&mut self, member: ValueId, id: LoopId) -> Result<(), Refusal> {
        let context = &mut *self.context;
        let Context { function, flow, ssa, .. } = *context;
        if ssa.access(member).is_none()
            || context.explainer.alias().is_constant_load(member).is_some()
        {
            return Ok(());
        }
        let is_store = safety::is_store(function, member);
        let iterations = Iterations::Around(flow.loops().header(id));
        for &block in flow.loops().blocks(id) {
            context.spend(1, member)?;
            for other in context.memory_instructions(block).filter(|&other| other != member) {
                context.check_unwritten(member, other, iterations)?;
                if is_store && !flow.dominates(function, member, other) {
                    context.check_unread(member, other, iterations)?;
                }
            }
        }
        Ok(())
    }

    /// Whether the instruction would run where it might not have. Refuses if that is not safe.
    fn speculates(&mut self, member: ValueId, id: LoopId) -> Result<bool, Refusal> {
        let Context { function, flow, .. } = *self.context;
        // One that has left an inner loop runs just before that loop's header.
        let place = self
            .left
            .get(&member)
            .map_or(member, |&inner| shape::first(function, flow.loops().header(inner)));
        let block = function[place].block.unwrap_or(function.entry());
        let facts = self.facts(member, id)?;
        let is_past_obstacle = flow.dominates(function, facts.obstacle, place);
        if facts.certain.contains(&block) && !is_past_obstacle {
            return Ok(false);
        }
        let branch =
            flow.dominators().immediate_dominator(block).map(|it| shape::terminator(function, it));
        let is_call = !function[facts.obstacle].kind.is_terminator();
        let is_jump = |&branch: &ValueId| function.targets(branch).len() < 2;
        let guard = branch.filter(|it| !(is_call && is_past_obstacle || is_jump(it)));
        if let Some(hazard) = safety::hazard(function, member) {
            return Err(Obstacle::Guards(hazard).at(guard.unwrap_or(facts.obstacle)));
        }
        for entry in shape::loop_entries(flow, flow.loops().header(id)) {
            self.context.check_not_freed(member, entry)?;
        }
        Ok(true)
    }

    fn check_preheader(&self, id: LoopId) -> Result<(), Refusal> {
        let Context { function, flow, .. } = *self.context;
        let header = flow.loops().header(id);
        for entry in shape::loop_entries(flow, header) {
            let terminator = shape::terminator(function, entry);
            let can_split = match &function[terminator].kind {
                Kind::Call(call) => {
                    call.form == CallForm::Invoke && !shape::is_pad(function, header)
                }
                kind => matches!(kind, Kind::Branch | Kind::Switch),
            };
            if !can_split {
                return Err(Obstacle::NoPreheader.at(terminator));
            }
        }
        Ok(())
    }

    /// Whether the value is computed in the loop, once the moves planned so far are made.
    fn is_inside(&self, value: ValueId, id: LoopId) -> bool {
        let loops = self.context.flow.loops();
        self.context.function[value].block.is_some_and(|block| loops.contains(id, block))
            && self.left.get(&value).is_none_or(|&left| loops.depth(left) > loops.depth(id))
    }

    fn facts(&mut self, member: ValueId, id: LoopId) -> Result<&Facts, Refusal> {
        let Context { function, flow, .. } = *self.context;
        if !self.facts.contains_key(&id) {
            let blocks = flow.loops().blocks(id).iter();
            let mut instructions = blocks.map(|&block| &function.blocks[block].instructions);
            self.context.spend(instructions.clone().map(Vec::len).sum(), member)?;
            let declares_scope =
                instructions.any(|all| all.iter().any(|&it| safety::declares_scope(function, it)));

            let header = flow.loops().header(id);
            let (mut certain, mut obstacle) = (FxHashSet::default(), member);
            for (block, is_certain) in
                shape::lookahead(function, flow, header, |it| flow.loops().contains(id, it))
            {
                certain.extend(is_certain.then_some(block));
                let mut instructions = function.blocks[block].instructions.iter().copied();

                let stop = instructions.find(|&it| semantics::may_not_continue(function, it));
                obstacle = stop.unwrap_or(shape::terminator(function, block));
                if stop.is_some() {
                    break;
                }
            }
            self.facts.insert(id, Facts { certain, obstacle, declares_scope });
        }
        Ok(&self.facts[&id])
    }
}
