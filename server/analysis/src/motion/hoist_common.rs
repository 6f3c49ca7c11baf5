//! GVN hoisting: what every arm of a branch computes is computed once, above the branch.
//!
//! Loads of different arms have one number only if their memory state lies above the branch. A store must
//! not pass any access to its memory. Past an instruction that may not continue, an arm is no longer
//! sure to run anything, so only what is safe to speculate moves.

use ir_grammar::{BlockId, Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Outcomes};
use super::numbering::Numbering;
use super::plan::{Promises, Step};
use super::{Landmark, Move, Obstacle, Point, Refusal, safety, shape};
use crate::alias::Iterations;
use crate::cfg::Flow;
use crate::mssa::AccessId;
use crate::semantics;

/// How far into an arm twins are looked for, in instructions.
const ARM_LIMIT: usize = 1000;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let Context { function, flow, .. } = *context;
    let dominators = flow.dominators();
    let Some(focus) = context.focus else {
        let plan = |&block| Some(Branch::read(context, block)?.plan_all(context));
        return dominators.preorder().iter().filter_map(plan).flatten().collect();
    };
    // An arm is sure to reach nothing that lies in an arm of its own, so only the nearest counts.
    let above = |&block: &BlockId| dominators.immediate_dominator(block);
    let mut heads = std::iter::successors(function[focus].block, above);
    let block = heads.find_map(|head| above(&head).filter(|&block| opens_arm(flow, block, head)));
    let branch = block.and_then(|block| Branch::read(context, block));
    let branch = branch.filter(|branch| branch.places.contains_key(&focus));
    branch.map(|branch| (focus, branch.plan_one(context, focus))).into_iter().collect()
}

/// Whether `block` chooses between `head` and another, and nothing else leads to `head`.
fn opens_arm(flow: &Flow, block: BlockId, head: BlockId) -> bool {
    flow.cfg().predecessors(head).iter().all(|&from| from == block)
        && flow.cfg().successors(block).iter().any(|&other| other != head)
}

struct Branch<'a> {
    block: BlockId,
    /// What each arm may run, in order.
    arms: Vec<Vec<ValueId>>,
    /// The candidates: those that their arm is sure to reach, if all before them continues.
    places: FxHashMap<ValueId, ArmPosition>,
    numbering: Numbering<'a>,
    /// By number, in the order of the arms and then of each arm.
    twins: FxHashMap<ValueId, Vec<ValueId>>,
    /// For a load whose state lies in its arm: what wrote that state.
    writers: FxHashMap<ValueId, Refusal>,
    hoisted: FxHashSet<ValueId>,
}

#[derive(Clone, Copy)]
struct ArmPosition {
    arm: usize,
    index: usize,
    /// An earlier instruction of the arm that may not continue.
    guard: Option<ValueId>,
    is_after_scope: bool,
}

impl<'a> Branch<'a> {
    /// `None` unless the block branches to several arms that nothing else leads to.
    fn read(context: &mut Context<'a>, block: BlockId) -> Option<Self> {
        let Context { function, flow, .. } = *context;
        let mut heads = flow.cfg().successors(block).to_vec();
        heads.sort_unstable();
        heads.dedup();
        if heads.len() < 2
            || !heads.iter().all(|&head| opens_arm(flow, block, head))
            || !matches!(
                function[shape::terminator(function, block)].kind,
                Kind::Branch | Kind::Switch
            )
        {
            return None;
        }
        let (arms, places, twins, writers, hoisted) = Default::default();
        let numbering = Numbering::new(function, context.surroundings);
        let mut branch = Self { block, arms, places, numbering, twins, writers, hoisted };
        heads.into_iter().try_for_each(|head| branch.read_arm(context, head)).ok()?;
        Some(branch)
    }

    fn read_arm(&mut self, context: &mut Context<'a>, head: BlockId) -> Result<(), Refusal> {
        let Context { function, flow, .. } = *context;
        let mut place =
            ArmPosition { arm: self.arms.len(), index: 0, guard: None, is_after_scope: false };
        // An arm ends where a cycle begins, so each of its instructions runs at most once.
        let blocks = shape::lookahead(function, flow, head, |block| {
            let mut predecessors = flow.cfg().predecessors(block).iter();
            flow.dominators().dominates(head, block)
                && !predecessors.any(|&from| flow.cycles().is_retreating(from, block))
        });
        let instructions = blocks.into_iter().flat_map(|(block, is_certain)| {
            function.blocks[block].instructions.iter().map(move |&it| (it, is_certain))
        });
        let mut arm = Vec::new();
        for (instruction, is_certain) in instructions.take(ARM_LIMIT) {
            context.spend(1, instruction)?;
            let kind = &function[instruction].kind;
            if is_certain
                && (safety::is_scalar(function, instruction)
                    || matches!(kind, Kind::Load(_) | Kind::Store(_)))
            {
                self.places.insert(instruction, ArmPosition { index: arm.len(), ..place });
                if safety::check_movable(function, instruction).is_ok() {
                    let state = matches!(kind, Kind::Load(_))
                        .then(|| self.state(context, instruction, head));
                    let number = self.numbering.add(instruction, state);
                    self.twins.entry(number).or_default().push(instruction);
                }
            }
            place.guard = place
                .guard
                .or(semantics::may_not_continue(function, instruction).then_some(instruction));
            place.is_after_scope |= safety::declares_scope(function, instruction);
            arm.push(instruction);
        }
        self.arms.push(arm);
        Ok(())
    }

    /// A load's memory state: its nearest writer. Seen from the branch, all states above it are one.
    fn state(&mut self, context: &mut Context<'_>, load: ValueId, head: BlockId) -> AccessId {
        let Context { flow, ssa, .. } = *context;
        let Err(writer) = context.check_unwritten_since(load, ssa.inherited(flow, head)) else {
            return AccessId::LIVE_ON_ENTRY;
        };
        self.writers.insert(load, writer);
        ssa.access(writer.blocker).expect("a blocker of a load touches memory")
    }

    /// Refusals are given for memory instructions only: most scalars simply have no twin.
    fn plan_all(mut self, context: &mut Context<'_>) -> Outcomes {
        let mut outcomes = Vec::new();
        for instruction in self.arms[0].clone() {
            if self.places.contains_key(&instruction) && !self.hoisted.contains(&instruction) {
                let outcome = self.hoist(context, instruction);
                if outcome.is_ok() || context.ssa.access(instruction).is_some() {
                    outcomes.push((instruction, outcome));
                }
            }
        }
        outcomes
    }

    /// Hoists one instruction, and before it the operands that it needs.
    fn plan_one(mut self, context: &mut Context<'_>, focus: ValueId) -> Result<Move, Refusal> {
        let function = context.function;
        let ArmPosition { arm, index, .. } = self.places[&focus];
        let mut needed = FxHashSet::from_iter([focus]);
        let mut members = Vec::new();
        for &earlier in self.arms[arm][..=index].iter().rev() {
            if needed.contains(&earlier) && self.places.contains_key(&earlier) {
                needed.extend(function.operands(earlier));
                members.push(earlier);
            }
        }
        let mut steps = Vec::new();
        for &operand in members[1..].iter().rev() {
            // If an operand stays, the focus is refused for that.
            if !self.hoisted.contains(&operand) {
                steps.extend(self.hoist(context, operand).map(|it| it.steps).unwrap_or_default());
            }
        }
        let last = self.hoist(context, focus)?;
        steps.extend(last.steps);
        Ok(Move { steps, ..last })
    }

    fn hoist(&mut self, context: &mut Context<'_>, instruction: ValueId) -> Result<Move, Refusal> {
        let Context { function, flow, .. } = *context;
        safety::check_movable(function, instruction)?;
        if let Some(&writer) = self.writers.get(&instruction) {
            return Err(writer);
        }
        let mut twins = self.twins[&self.numbering.number(instruction)].clone();
        twins.retain(|twin| !self.hoisted.contains(twin));
        let mut firsts = twins.clone();
        firsts.dedup_by_key(|twin| self.places[twin].arm);
        let has_twin = |arm| firsts.get(arm).is_some_and(|twin| self.places[twin].arm == arm);
        if let Some(arm) = (0..self.arms.len()).find(|&arm| !has_twin(arm)) {
            return Err(self.lack_of_twin(context, instruction, arm));
        }
        let terminator = shape::terminator(function, self.block);
        let is_missing = |&&operand: &&ValueId| {
            !self.hoisted.contains(&operand) && !flow.dominates(function, operand, terminator)
        };
        if let Some(&operand) = function.operands(instruction).iter().find(is_missing) {
            return Err(Obstacle::Unavailable.at(operand));
        }

        let guard = firsts.iter().find_map(|twin| self.places[twin].guard);
        let hazard = || {
            firsts.iter().map(|&twin| safety::hazard(function, twin)).min_by_key(Option::is_some)
        };
        if let Some((guard, hazard)) = guard.zip(guard.and_then(|_| hazard()?)) {
            return Err(Obstacle::Guards(hazard).at(guard));
        }
        if guard.is_some()
            && let Some(free) = context.explainer.speculation.free_before(instruction, self.block)
        {
            return Err(Obstacle::Frees.at(free));
        }
        if safety::is_store(function, instruction) {
            firsts.iter().try_for_each(|&store| self.check_store_rises(context, store))?;
            if !firsts.contains(&instruction) {
                return Err(Obstacle::NoTwin.at(instruction));
            }
            twins.clone_from(&firsts);
        }

        let kept = twins[0];
        let mut steps = vec![Step::Move(kept, Point::End(self.block))];
        steps.extend(twins[1..].iter().map(|&twin| Step::Merge { kept, twin }));
        if guard.is_some() {
            steps.push(Step::Forget(kept, Promises::All));
        } else if twins.iter().any(|twin| self.places[twin].is_after_scope) {
            steps.push(Step::Forget(kept, Promises::Scopes));
        }
        self.hoisted.extend(twins);
        Ok(Move { steps, landmark: Landmark::Block(self.block) })
    }

    /// Where the arm has the same load but in another state, its writer is to blame.
    fn lack_of_twin(&self, context: &Context<'_>, instruction: ValueId, arm: usize) -> Refusal {
        let function = context.function;
        let key = |load: ValueId| {
            (&function[load].ty, function.pointer_operand(load).map(|it| self.numbering.number(it)))
        };
        let writer = |&other| self.writers.get(&other).filter(|_| key(other) == key(instruction));
        let members = &self.arms[arm];
        members.iter().find_map(writer).copied().unwrap_or(Obstacle::NoTwin.at(members[0]))
    }

    fn check_store_rises(&self, context: &mut Context<'_>, store: ValueId) -> Result<(), Refusal> {
        let ArmPosition { arm, index, .. } = self.places[&store];
        let mut earlier = self.arms[arm][..index].iter().filter(|it| !self.hoisted.contains(it));
        earlier.try_for_each(|&other| context.check_store_passes(store, other, Iterations::Same))
    }
}
