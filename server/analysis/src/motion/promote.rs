//! Keeping a location in a register while a loop runs: one load before it, phis for the loads in
//! it, and a store at each exit. `explain` decides what is legal.
//!
//! A store that is alone at its address simply sinks.

use ir_grammar::{BlockId, Function, Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Outcomes};
use super::hoist::Hoister;
use super::new_instruction::{Aligned, NewInstruction, Operand};
use super::plan::{Promises, Step};
use super::{Landmark, Move, Obstacle, Point, Refusal, safety, shape};
use crate::cfg::{Flow, LoopId, iterated_frontier};
use crate::explain::stores::promotion::Promotion;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    plan_stores(context, |context, store, id| {
        let flow = context.flow;
        let mut refusal = None;
        if !context.explainer.is_alone(store, id) {
            match find(context, store, id) {
                Ok(promotion) => return Some(Ok((promotion, id))),
                Err(found) => refusal = Some(found),
            }
        }
        if shape::check_enabled(context.function, flow, id).is_err() {
            return refusal.map(Err);
        }
        let mut outer =
            std::iter::successors(flow.loops().parent(id), |&it| flow.loops().parent(it));
        let found = outer.find_map(|id| Some((find(context, store, id).ok()?, id)));
        found.map(Ok).or(refusal.map(Err))
    })
}

pub(super) fn plan_lone_stores(context: &mut Context<'_>) -> Outcomes {
    plan_stores(context, |context, store, id| {
        let is_alone = context.explainer.is_alone(store, id);
        is_alone.then(|| Ok((find(context, store, id)?, id)))
    })
}

/// `choose` is given each store with its innermost loop.
fn plan_stores(
    context: &mut Context<'_>,
    choose: impl Fn(&mut Context<'_>, ValueId, LoopId) -> Option<Result<(Promotion, LoopId), Refusal>>,
) -> Outcomes {
    let Context { function, flow, .. } = *context;
    let (mut outcomes, mut hoister) = (Vec::new(), Hoister::default());
    let (mut taken, mut loops) = (FxHashSet::default(), FxHashSet::default());
    for (store, block) in context.candidates() {
        let Some(innermost) = flow.loops().innermost(block) else { continue };
        if !safety::is_store(function, store) || taken.contains(&store) {
            continue;
        }
        let (promotion, id) = match choose(context, store, innermost) {
            Some(Ok(found)) => found,
            Some(Err(refusal)) => {
                outcomes.push((store, Err(refusal)));
                continue;
            }
            None => continue,
        };
        // A new preheader of an inner loop would change the edges of an outer loop's phis.
        let nests = |outer, inner| {
            outer != inner && flow.loops().contains(outer, flow.loops().header(inner))
        };
        if loops.iter().any(|&other| nests(id, other) || nests(other, id)) {
            continue;
        }
        loops.insert(id);
        taken.extend(promotion.accesses.iter().copied());
        outcomes.push((store, Ok(promote(context, &mut hoister, &promotion, id))));
    }
    outcomes
}

/// Refuses a promotion that would gain nothing, too.
fn find(context: &mut Context<'_>, store: ValueId, id: LoopId) -> Result<Promotion, Refusal> {
    let promotion = context.explainer.promotion(store, id)?;
    let mut accesses = promotion.accesses.iter().copied();
    if let Some(other) = accesses.clone().find(|&it| !context.spell_one_type(store, it)) {
        return Err(Obstacle::OtherType.at(other));
    }
    match promotion.exits {
        Err(refusal) if accesses.all(|it| safety::is_store(context.function, it)) => Err(refusal),
        _ => Ok(promotion),
    }
}

fn promote(
    context: &mut Context<'_>,
    hoister: &mut Hoister,
    promotion: &Promotion,
    id: LoopId,
) -> Move {
    let Context { function, flow, .. } = *context;
    let &Promotion { model, needs_load, invents_write, .. } = promotion;
    let (header, exits) = (flow.loops().header(id), promotion.exits.as_deref().unwrap_or_default());
    let (stores, loads): (Vec<_>, Vec<_>) =
        promotion.accesses.iter().partition(|&&it| safety::is_store(function, it));
    let pointer = function.pointer_operand(model).expect("a model is a load or a store");
    let address = Aligned { pointer: pointer.into(), align: alignment(function, model) };

    let reaches =
        |&exit| function[pointer].block.is_none_or(|it| flow.dominators().dominates(it, exit));
    let mut steps = Vec::new();
    if needs_load || !exits.iter().all(reaches) {
        steps = hoister.leave(context, pointer, id);
    }
    if needs_load {
        let (new, point) = (NewInstruction::Load(address.clone()), Point::Preheader(header));
        steps.push(Step::Insert { new, model, suffix: "promoted", point });
    }
    let mut register = Register::new(function, flow, &stores, exits, id, needs_load);
    let replaced =
        Vec::from_iter(loads.iter().map(|&old| Step::Replace { old, new: register.before(old) }));
    let stored = Vec::from_iter(exits.iter().map(|&exit| (exit, register.at_start(exit))));
    steps.extend(register.phis(loads.first().copied().unwrap_or(model)));
    steps.extend(replaced);

    let kept = stores.iter().find(|&&it| function.operands(it)[1] == pointer && !invents_write);
    match kept {
        _ if exits.is_empty() => {}
        Some(&kept) => steps.extend(sink(kept, &stores, stored)),
        None => {
            steps.extend(stored.into_iter().map(|(exit, value)| Step::Insert {
                new: NewInstruction::Store { value, destination: address.clone() },
                model,
                suffix: "",
                point: Point::Start(exit),
            }));
            steps.extend(stores.iter().copied().map(Step::Remove));
        }
    }
    Move { steps, landmark: Landmark::Block(header) }
}

/// Takes `kept` to every exit with the value for it, and with only what all the stores promise.
fn sink(kept: ValueId, stores: &[ValueId], stored: Vec<(BlockId, Operand)>) -> Vec<Step> {
    let twins = stores.iter().filter(|&&it| it != kept);
    let mut steps = Vec::from_iter(twins.map(|&twin| Step::Merge { kept, twin }));
    steps.push(Step::Forget(kept, Promises::Scopes));
    let last = stored.len() - 1;
    for (index, (exit, new)) in stored.into_iter().enumerate() {
        let place = if index == last { Step::Move } else { Step::Copy };
        steps.push(Step::SetOperand { instruction: kept, index: 0, new });
        steps.push(place(kept, Point::Start(exit)));
    }
    steps
}

fn alignment(function: &Function, access: ValueId) -> u64 {
    match function[access].kind {
        Kind::Load(access) | Kind::Store(access) => access.align,
        _ => 0,
    }
}

/// The location's value at each point of the loop. A phi is made only once it is asked for.
struct Register<'a> {
    function: &'a Function,
    flow: &'a Flow,
    id: LoopId,
    /// Those of each block, in order.
    stores: FxHashMap<BlockId, Vec<ValueId>>,
    joins: FxHashSet<BlockId>,
    /// The blocks that have a phi, in the order of the move's insertions.
    phis: Vec<BlockId>,
    /// How many insertions come before those: the load, if there is one.
    loads: usize,
    undefined: Operand,
}

impl<'a> Register<'a> {
    fn new(
        function: &'a Function,
        flow: &'a Flow,
        all: &[ValueId],
        exits: &[BlockId],
        id: LoopId,
        has_load: bool,
    ) -> Self {
        let mut stores: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (block, store) in all.iter().filter_map(|&it| Some((function[it].block?, it))) {
            stores.entry(block).or_default().push(store);
        }
        let is_inside = |block| flow.loops().contains(id, block) || exits.contains(&block);
        let blocks = stores.keys().copied();
        let joins = iterated_frontier(flow.cfg(), flow.dominators(), blocks, Some(&is_inside));
        let undefined = Operand::Undef(function[function.operands(all[0])[0]].ty.clone());
        let (joins, loads) = (joins.into_iter().collect(), usize::from(has_load));
        Self { function, flow, id, stores, joins, phis: Vec::new(), loads, undefined }
    }

    fn before(&mut self, load: ValueId) -> Operand {
        let block = self.function[load].block.expect("a load of the loop has a block");
        let mut stores = self.stores.get(&block).into_iter().flatten();
        match stores.rfind(|&&it| self.flow.comes_before(it, load)) {
            Some(&store) => self.function.operands(store)[0].into(),
            None => self.at_start(block),
        }
    }

    fn at_start(&mut self, block: BlockId) -> Operand {
        if self.joins.contains(&block) {
            return self.phi(block);
        }
        match self.flow.dominators().immediate_dominator(block) {
            Some(above) => self.at_end(above),
            None => self.undefined.clone(),
        }
    }

    fn at_end(&mut self, block: BlockId) -> Operand {
        let dominators = self.flow.dominators();
        if !dominators.is_reachable(block) {
            return self.undefined.clone();
        }
        let above = std::iter::successors(Some(block), |&it| dominators.immediate_dominator(it));
        for block in above.take_while(|&it| self.flow.loops().contains(self.id, it)) {
            if let Some(&store) = self.stores.get(&block).and_then(|it| it.last()) {
                return self.function.operands(store)[0].into();
            }
            if self.joins.contains(&block) {
                return self.phi(block);
            }
        }
        if self.loads > 0 { Operand::Inserted(0) } else { self.undefined.clone() }
    }

    fn phi(&mut self, block: BlockId) -> Operand {
        if !self.phis.contains(&block) {
            self.phis.push(block);
        }
        Operand::Inserted(self.loads + self.phis.iter().take_while(|&&it| it != block).count())
    }

    /// Inserts the phis that were asked for, and those that they ask for in turn.
    fn phis(mut self, model: ValueId) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some(&block) = self.phis.get(steps.len()) {
            let predecessors = self.flow.cfg().predecessors(block).iter();
            let new = NewInstruction::Phi(predecessors.map(|&it| (self.at_end(it), it)).collect());
            steps.push(Step::Insert { new, model, suffix: "current", point: Point::Start(block) });
        }
        steps
    }
}
