//! The control-flow graph, as slices and through petgraph's traits.

use std::iter::{Copied, Map};
use std::ops::Range;
use std::slice;

use ir_grammar::{BlockId, Function, Id};
use petgraph::{Direction, visit};
use rustc_hash::FxHashSet;

use super::groups::Groups;

/// A multigraph: a `switch` that reaches one block three times gives three edges.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Groups,
    predecessors: Groups,
}

impl Cfg {
    pub(crate) fn new(function: &Function) -> Self {
        let edges = (0..function.blocks.len())
            .map(BlockId::from_index)
            .flat_map(|from| function.successors(from).iter().map(move |&to| (from, to)));
        Self::from_edges(function.blocks.len(), edges)
    }

    pub(super) fn from_edges(
        blocks: usize,
        edges: impl Iterator<Item = (BlockId, BlockId)> + Clone,
    ) -> Self {
        Self {
            successors: Groups::new(blocks, edges.clone().map(|(from, to)| (from.index(), to))),
            predecessors: Groups::new(blocks, edges.map(|(from, to)| (to.index(), from))),
        }
    }

    pub(crate) fn entry(&self) -> BlockId {
        BlockId::from_index(0)
    }

    pub(crate) fn block_count(&self) -> usize {
        self.successors.len()
    }

    pub(crate) fn blocks(&self) -> Map<Range<usize>, fn(usize) -> BlockId> {
        (0..self.block_count()).map(BlockId::from_index)
    }

    /// One for each edge, in LLVM's order.
    #[inline]
    pub(crate) fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block]
    }

    /// One for each edge, sorted. Unreachable blocks are among them.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }
}

impl visit::GraphBase for Cfg {
    type NodeId = BlockId;
    type EdgeId = (BlockId, BlockId);
}

impl visit::GraphProp for Cfg {
    type EdgeType = petgraph::Directed;
}

impl visit::NodeCount for Cfg {
    fn node_count(&self) -> usize {
        self.block_count()
    }
}

impl visit::NodeIndexable for Cfg {
    fn node_bound(&self) -> usize {
        self.block_count()
    }

    fn to_index(&self, block: BlockId) -> usize {
        block.index()
    }

    fn from_index(&self, index: usize) -> BlockId {
        BlockId::from_index(index)
    }
}

impl visit::Visitable for Cfg {
    type Map = FxHashSet<BlockId>;

    fn visit_map(&self) -> Self::Map {
        FxHashSet::with_capacity_and_hasher(self.block_count(), Default::default())
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl visit::IntoNodeIdentifiers for &Cfg {
    type NodeIdentifiers = Map<Range<usize>, fn(usize) -> BlockId>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        self.blocks()
    }
}

impl<'cfg> visit::IntoNeighbors for &'cfg Cfg {
    type Neighbors = Copied<slice::Iter<'cfg, BlockId>>;

    fn neighbors(self, block: BlockId) -> Self::Neighbors {
        self.successors(block).iter().copied()
    }
}

impl visit::IntoNeighborsDirected for &Cfg {
    type NeighborsDirected = Self::Neighbors;

    fn neighbors_directed(self, block: BlockId, direction: Direction) -> Self::Neighbors {
        match direction {
            Direction::Outgoing => self.successors(block).iter().copied(),
            Direction::Incoming => self.predecessors(block).iter().copied(),
        }
    }
}
