//! The forest of natural loops.
//!
//! A loop is a header with all the blocks that reach one of its back edges without passing it.
//! Inner loops are found first and then stand for their blocks, so each edge is followed once.
//! A cycle with two entries is no loop: see [`Cycles`](super::Cycles).

use ir_grammar::{Arena, BlockId, Id, define_id};

use super::groups::Groups;
use super::{Cfg, DominatorTree};

define_id! {
    /// Loops are numbered in the forest's preorder: outer before inner.
    pub struct LoopId;
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: Arena<LoopId, Loop>,
    innermost: Arena<BlockId, Option<LoopId>>,
    blocks: Groups,
}

#[derive(Clone, Copy, Debug)]
struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    depth: u32,
    /// How many loops it holds, itself included.
    size: usize,
}

impl Loops {
    pub(crate) fn new(cfg: &Cfg, dominators: &DominatorTree) -> Self {
        let (headers, enclosing) = discover(cfg, dominators);
        let mut sizes = Arena::filled(cfg.block_count(), 1);
        for &header in &headers {
            if let Some(outer) = enclosing[header] {
                sizes[outer] += sizes[header];
            }
        }

        let unset = Loop { header: cfg.entry(), parent: None, depth: 0, size: 0 };
        let mut loops: Arena<LoopId, _> = Arena::filled(headers.len(), unset);
        let mut innermost: Arena<_, Option<LoopId>> = Arena::filled(cfg.block_count(), None);
        let mut next_child: Arena<LoopId, _> = Arena::filled(headers.len(), 0);
        let mut next_root = 0;
        for &header in headers.iter().rev() {
            let parent = enclosing[header].and_then(|outer| innermost[outer]);
            let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent]);
            let id = LoopId::from_index(*next);
            *next += sizes[header];
            next_child[id] = id.index() + 1;
            let depth = parent.map_or(1, |parent| loops[parent].depth + 1);
            loops[id] = Loop { header, parent, depth, size: sizes[header] };
            innermost[header] = Some(id);
        }
        for block in cfg.blocks() {
            innermost[block] = innermost[block].or_else(|| innermost[enclosing[block]?]);
        }

        let members = dominators.reverse_postorder().iter();
        let members = members.filter_map(|&block| Some((innermost[block]?.index(), block)));
        Self { blocks: Groups::new(loops.len(), members), loops, innermost }
    }

    /// Every loop, outer before inner.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        self.loops.ids()
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id].header
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    /// An outermost loop has depth 1.
    pub fn depth(&self, id: LoopId) -> u32 {
        self.loops[id].depth
    }

    /// Constant time. The blocks of inner loops count.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let nest = id.index()..id.index() + self.loops[id].size;
        self.innermost[block].is_some_and(|inner| nest.contains(&inner.index()))
    }

    /// The loop's own blocks in reverse postorder, then those of each inner loop likewise.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        self.blocks.run(id.index()..id.index() + self.loops[id].size)
    }
}

/// The headers, inner before outer, and for each block the nearest other header whose loop has it.
fn discover(
    cfg: &Cfg,
    dominators: &DominatorTree,
) -> (Vec<BlockId>, Arena<BlockId, Option<BlockId>>) {
    let mut enclosing = Arena::filled(cfg.block_count(), None);
    // Union-find: leads to the header of the largest loop found so far.
    let mut outermost: Arena<BlockId, BlockId> = cfg.blocks().collect();
    let (mut headers, mut stack) = (Vec::new(), Vec::new());
    let predecessors = |block| {
        cfg.predecessors(block).iter().copied().filter(|&from| dominators.is_reachable(from))
    };
    for &header in dominators.preorder().iter().rev() {
        stack.extend(predecessors(header).filter(|&from| dominators.dominates(header, from)));
        if !stack.is_empty() {
            headers.push(header);
        }
        while let Some(mut block) = stack.pop() {
            while outermost[block] != block {
                outermost[block] = outermost[outermost[block]];
                block = outermost[block];
            }
            if block != header {
                outermost[block] = header;
                enclosing[block] = Some(header);
                stack.extend(predecessors(block));
            }
        }
    }
    (headers, enclosing)
}
