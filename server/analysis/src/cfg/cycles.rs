//! Cycles of any shape, irreducible ones included.

use ir_grammar::{Arena, BlockId};

use super::search::UNREACHED;
use super::{Cfg, DominatorTree};

#[derive(Clone, Debug)]
pub struct Cycles {
    /// The strongly connected component of each block that can reach itself.
    components: Arena<BlockId, Option<u32>>,
    /// Each block's place in reverse postorder.
    ranks: Arena<BlockId, u32>,
}

impl Cycles {
    pub(crate) fn new(cfg: &Cfg, dominators: &DominatorTree) -> Self {
        let mut components = Arena::filled(cfg.block_count(), None);
        // Petgraph's other algorithm, Tarjan's, recurses.
        for (blocks, number) in petgraph::algo::kosaraju_scc(cfg).into_iter().zip(0..) {
            if blocks.len() > 1 || cfg.successors(blocks[0]).contains(&blocks[0]) {
                blocks.into_iter().for_each(|block| components[block] = Some(number));
            }
        }
        let mut ranks = Arena::filled(cfg.block_count(), UNREACHED);
        for (&block, rank) in dominators.reverse_postorder().iter().zip(0..) {
            ranks[block] = rank;
        }
        Self { components, ranks }
    }

    /// Whether the block can reach itself.
    pub(crate) fn contains(&self, block: BlockId) -> bool {
        self.components[block].is_some()
    }

    /// Whether each of the two blocks can reach the other.
    pub(crate) fn share_cycle(&self, first: BlockId, second: BlockId) -> bool {
        self.contains(first) && self.components[first] == self.components[second]
    }

    /// The block's place in reverse postorder.
    pub(crate) fn rank(&self, block: BlockId) -> u32 {
        self.ranks[block]
    }

    /// Whether an edge leads back to an ancestor in the depth-first search. Every reachable cycle
    /// has such an edge, so a path without one visits no block twice.
    pub fn is_retreating(&self, from: BlockId, to: BlockId) -> bool {
        self.ranks[from] != UNREACHED && self.ranks[to] <= self.ranks[from]
    }
}
