//! The iterated dominance frontier, by Sreedhar and Gao's linear algorithm.
//!
//! An edge that leaves a root's subtree for a block no deeper than the root leads into the root's
//! frontier. Taking the deepest root first means that no subtree need be explored twice.

use std::collections::BinaryHeap;

use ir_grammar::{Arena, BlockId};

use super::{Cfg, DominatorTree};

/// The blocks that need a phi for a variable defined in `defining`, in the order in which LLVM
/// discovers them. With `is_live_in`, only those where the variable is live on entry.
pub(crate) fn iterated_frontier(
    cfg: &Cfg,
    dominators: &DominatorTree,
    defining: impl IntoIterator<Item = BlockId>,
    is_live_in: Option<&dyn Fn(BlockId) -> bool>,
) -> Vec<BlockId> {
    frontier_beyond(cfg, dominators, defining, is_live_in, |_| false)
}

/// As [`iterated_frontier`], but it does not explore a block whose own frontier `is_known`, nor
/// those below it. So one more definition costs time only in the region that it reaches.
pub(crate) fn frontier_beyond(
    cfg: &Cfg,
    dominators: &DominatorTree,
    defining: impl IntoIterator<Item = BlockId>,
    is_live_in: Option<&dyn Fn(BlockId) -> bool>,
    is_known: impl Fn(BlockId) -> bool,
) -> Vec<BlockId> {
    #[derive(Clone, Copy, Default)]
    struct Marks {
        is_root: bool,
        is_explored: bool,
        is_reached: bool,
    }

    let mut marks = Arena::filled(cfg.block_count(), Marks::default());
    let priority = |block| (dominators.depth(block), dominators.preorder_number(block), block);
    let mut roots: BinaryHeap<_> = defining
        .into_iter()
        .filter(|&block| dominators.is_reachable(block))
        .filter(|&block| !std::mem::replace(&mut marks[block].is_root, true))
        .map(priority)
        .collect();

    let (mut frontier, mut stack) = (Vec::new(), Vec::new());
    while let Some((depth, _, root)) = roots.pop() {
        stack.push(root);
        while let Some(block) = stack.pop() {
            marks[block].is_explored = true;
            if is_known(block) {
                continue;
            }
            for &next in cfg.successors(block) {
                if dominators.depth(next) > depth
                    || std::mem::replace(&mut marks[next].is_reached, true)
                    || is_live_in.is_some_and(|is_live_in| !is_live_in(next))
                {
                    continue;
                }
                frontier.push(next);
                if !std::mem::replace(&mut marks[next].is_root, true) {
                    roots.push(priority(next));
                }
            }
            let children = dominators.children(block).iter().copied();
            stack.extend(children.filter(|&child| !marks[child].is_explored));
        }
    }
    frontier
}
