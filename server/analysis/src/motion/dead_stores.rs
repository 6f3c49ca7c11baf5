//! Removing a store that nothing can read: on every path from it, the memory is overwritten or its
//! local object dies first.

use ir_grammar::{BlockId, ValueId};
use rustc_hash::FxHashSet;

use super::context::{Context, Outcomes};
use super::plan::Step;
use super::{Landmark, Move, Obstacle, Refusal, safety, shape};
use crate::alias::Iterations;
use crate::semantics;

/// How many instructions are examined for one store.
const SEARCH_LIMIT: usize = 5000;

pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let mut stores = context.candidates();
    stores.retain(|&(instruction, _)| safety::is_store(context.function, instruction));
    stores.into_iter().map(|(store, block)| (store, remove(context, store, block))).collect()
}

fn remove(context: &mut Context<'_>, store: ValueId, block: BlockId) -> Result<Move, Refusal> {
    let Context { function, flow, .. } = *context;
    safety::check_movable(function, store)?;
    let is_local = context.writes_local(store);
    let next = flow.position(function, store).map_or(0, |position| position + 1);
    let mut pending = vec![(block, next, Iterations::Same)];
    let (mut seen, mut examined, mut end) = (FxHashSet::default(), 0, None);
    'paths: while let Some((block, start, iterations)) = pending.pop() {
        for &later in function.blocks[block].instructions[start..].iter().filter(|&&it| it != store)
        {
            examined += 1;
            context.spend(1, later)?;
            if examined > SEARCH_LIMIT {
                return Err(Obstacle::Limit.at(later));
            }
            if context.ends_lifetime(later, store) {
                end.get_or_insert(later);
                continue 'paths;
            }
            context.check_unread(store, later, iterations)?;
            if context.overwrites(later, store, iterations) {
                end.get_or_insert(later);
                continue 'paths;
            }
            if !is_local && semantics::may_not_continue(function, later) {
                return Err(Obstacle::MayNotContinue.at(later));
            }
        }
        let exit = shape::terminator(function, block);
        // Before an endless loop, a store may be the program's whole purpose.
        if context.is_endless(block) {
            return Err(Obstacle::MayNotContinue.at(exit));
        }
        if flow.cfg().successors(block).is_empty() {
            if !is_local {
                return Err(Obstacle::Returns.at(exit));
            }
            end.get_or_insert(exit);
        }
        for &next in flow.cfg().successors(block) {
            let is_back = flow.cycles().is_retreating(block, next);
            let iterations = if is_back { Iterations::Across } else { iterations };
            pending.extend(seen.insert((next, iterations)).then_some((next, 0, iterations)));
        }
    }
    let end = end.expect("some path leads out of the function, and so has an end");
    Ok(Move { steps: vec![Step::Remove(store)], landmark: Landmark::Instruction(end) })
}
