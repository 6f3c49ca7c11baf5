//! The dominator tree, by Semi-NCA: Lengauer and Tarjan's semidominators, from which immediate
//! dominators follow as nearest common ancestors.

use ir_grammar::{Arena, BlockId, Id};

use super::Cfg;
use super::groups::Groups;
use super::search::{Search, UNREACHED};

/// As in LLVM, every block dominates an unreachable one, which dominates no reachable one.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    nodes: Arena<BlockId, Node>,
    children: Groups,
    preorder: Vec<BlockId>,
    reverse_postorder: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Option<BlockId>,
    depth: u32,
    /// The subtree is `preorder[start..start + size]`.
    start: u32,
    size: u32,
}

impl DominatorTree {
    pub(crate) fn new(cfg: &Cfg) -> Self {
        let search = Search::new(cfg);
        let parents = immediate_dominators(&search, &semidominators(cfg, &search));
        let edges = (1..parents.len())
            .map(|number| (search.preorder[parents[number] as usize], search.preorder[number]));

        let unreachable = Node { parent: None, depth: 0, start: UNREACHED, size: 1 };
        let mut nodes = Arena::filled(cfg.block_count(), unreachable);
        for (parent, child) in edges.clone().rev() {
            nodes[parent].size += nodes[child].size;
        }
        let children =
            Groups::new(cfg.block_count(), edges.map(|(parent, child)| (parent.index(), child)));

        let mut preorder = search.preorder.clone();
        nodes[cfg.entry()].start = 0;
        for &block in &search.preorder {
            let Node { depth, mut start, .. } = nodes[block];
            preorder[start as usize] = block;
            start += 1;
            for &child in &children[block] {
                let size = nodes[child].size;
                nodes[child] = Node { parent: Some(block), depth: depth + 1, start, size };
                start += size;
            }
        }
        let mut reverse_postorder = search.postorder;
        reverse_postorder.reverse();
        Self { nodes, children, preorder, reverse_postorder }
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].start != UNREACHED
    }

    /// Constant time. A block dominates itself.
    #[inline]
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let (upper, lower) = (&self.nodes[upper], self.nodes[lower].start);
        lower == UNREACHED || (upper.start <= lower && lower - upper.start < upper.size)
    }

    /// `None` for the entry and for unreachable blocks.
    #[inline]
    pub(crate) fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent
    }

    /// In the order in which a depth-first search of the CFG meets them, as in LLVM.
    pub(crate) fn children(&self, block: BlockId) -> &[BlockId] {
        &self.children[block]
    }

    /// The reachable blocks in the tree's preorder.
    pub(crate) fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    /// The reachable blocks in the CFG's reverse postorder: only retreating edges lead backwards.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// The entry has depth 0.
    pub(crate) fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block].depth
    }

    /// A block's place in [`Self::preorder`]. Unreachable blocks sort last.
    pub(crate) fn preorder_number(&self, block: BlockId) -> u32 {
        self.nodes[block].start
    }
}

/// By search number: the lowest number from which a path leads here through higher numbers only.
fn semidominators(cfg: &Cfg, search: &Search) -> Vec<u32> {
    let count = search.preorder.len() as u32;
    let mut semi: Vec<u32> = (0..count).collect();
    // A forest over the finished blocks. `least` covers the path up to, but without, `ancestor`.
    let mut ancestor = search.parent.clone();
    let mut least = semi.clone();
    let mut path = Vec::new();
    for number in (1..count).rev() {
        let mut best = search.parent[number as usize];
        for &predecessor in cfg.predecessors(search.preorder[number as usize]) {
            let from = search.number[predecessor];
            if from == UNREACHED {
                continue;
            }
            let mut top = from as usize;
            while ancestor[top] > number {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            best = best.min(least[from as usize]);
        }
        semi[number as usize] = best;
        least[number as usize] = best;
    }
    semi
}

/// By search number: the nearest dominator of the search parent that is not below the
/// semidominator. Skew-binary jump pointers keep each climb logarithmic.
fn immediate_dominators(search: &Search, semi: &[u32]) -> Vec<u32> {
    let mut parents = vec![0; semi.len()];
    let mut jumps = vec![0; semi.len()];
    let mut depths = vec![0u32; semi.len()];
    for number in 1..semi.len() {
        let limit = semi[number] as usize;
        let mut parent = search.parent[number] as usize;
        while parent > limit {
            parent = if jumps[parent] > limit { jumps[parent] } else { parents[parent] as usize };
        }
        let (near, far) = (jumps[parent], jumps[jumps[parent]]);
        let is_balanced = depths[parent] - depths[near] == depths[near] - depths[far];
        jumps[number] = if is_balanced { far } else { parent };
        depths[number] = depths[parent] + 1;
        parents[number] = parent as u32;
    }
    parents
}
