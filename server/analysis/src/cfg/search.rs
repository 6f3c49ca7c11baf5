//! The depth-first search that takes successors first to last. LLVM's numbering follows from this
//! very order, which petgraph's iterative searches do not keep.

use ir_grammar::{Arena, BlockId};

use super::Cfg;

/// The number of a block that the search does not reach.
pub(super) const UNREACHED: u32 = u32::MAX;

pub(super) struct Search {
    pub(super) preorder: Vec<BlockId>,
    pub(super) postorder: Vec<BlockId>,
    /// Each block's place in `preorder`.
    pub(super) number: Arena<BlockId, u32>,
    /// By number: the number of the block from which the search came.
    pub(super) parent: Vec<u32>,
}

impl Search {
    pub(super) fn new(cfg: &Cfg) -> Self {
        let count = cfg.block_count();
        let mut search = Self {
            preorder: Vec::with_capacity(count),
            postorder: Vec::with_capacity(count),
            number: Arena::filled(count, UNREACHED),
            parent: Vec::with_capacity(count),
        };
        search.enter(cfg.entry(), 0);
        let mut stack = vec![(cfg.entry(), cfg.successors(cfg.entry()).iter())];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|&&next| search.number[next] == UNREACHED) {
                Some(&next) => {
                    search.enter(next, search.number[*block]);
                    stack.push((next, cfg.successors(next).iter()));
                }
                None => {
                    search.postorder.push(*block);
                    stack.pop();
                }
            }
        }
        search
    }

    fn enter(&mut self, block: BlockId, parent: u32) {
        self.number[block] = self.preorder.len() as u32;
        self.preorder.push(block);
        self.parent.push(parent);
    }
}
