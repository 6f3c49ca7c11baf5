//! Construction: classify instructions, place phis, and link each access to the nearest def.
//!
//! All of memory is one variable. As in LLVM, phis are neither pruned nor simplified, and code that
//! cannot be reached sees `liveOnEntry`.

use ir_grammar::{Arena, BlockId, Function, ValueId};

use super::{Access, AccessId, MemorySsa};
use crate::cfg::{Flow, iterated_frontier};
use crate::semantics::{self, AccessKind};

const LIVE_ON_ENTRY: AccessId = AccessId::LIVE_ON_ENTRY;

impl MemorySsa {
    /// Numbers and the order of phi operands are LLVM's.
    pub fn new(function: &Function, flow: &Flow) -> Self {
        let ssa = Self::with_kinds(function, flow, |it| semantics::access_kind(function, it));
        debug_assert_eq!(ssa.verify(function, flow), Ok(()));
        ssa
    }

    /// The graph in which each instruction has the access that `kind` gives it.
    pub fn with_kinds(
        function: &Function,
        flow: &Flow,
        kind: impl FnMut(ValueId) -> Option<AccessKind>,
    ) -> Self {
        let mut ssa = Self::empty(function);
        let defining = ssa.classify(function, kind);
        let joins = iterated_frontier(flow.cfg(), flow.dominators(), defining, None);
        for &block in &joins {
            let phi = ssa.create(Access::Phi { incoming: Box::default() });
            ssa.link(phi, block, None);
        }
        let leaving = ssa.rename(flow);
        for block in joins {
            ssa.connect_phi(flow, block, |from| leaving[from]);
        }
        ssa
    }

    /// The nearest def at the start of each block, which is its phi if it has one.
    pub fn entering(&self, flow: &Flow) -> Arena<BlockId, AccessId> {
        let mut entering = Arena::filled(flow.cfg().block_count(), LIVE_ON_ENTRY);
        for &block in flow.dominators().preorder() {
            let above = flow.dominators().immediate_dominator(block);
            let inherited = above.map(|above| self.leaving(above).unwrap_or(entering[above]));
            entering[block] = self.phi(block).or(inherited).unwrap_or(LIVE_ON_ENTRY);
        }
        entering
    }

    /// Makes the Defs and Uses, and returns the blocks that hold a Def.
    fn classify(
        &mut self,
        function: &Function,
        mut kind: impl FnMut(ValueId) -> Option<AccessKind>,
    ) -> Vec<BlockId> {
        let mut blocks = Vec::new();
        for (block, contents) in function.blocks.iter() {
            let (mut previous, mut has_def) = (None, false);
            for &instruction in &contents.instructions {
                let Some(kind) = kind(instruction) else { continue };
                let access = unlinked(instruction, kind);
                has_def |= !access.is_use();
                let access = self.create(access);
                self.link(access, block, previous.replace(access));
            }
            blocks.extend(has_def.then_some(block));
        }
        blocks
    }

    /// Links the Defs and Uses, and returns the nearest def at the end of each block.
    fn rename(&mut self, flow: &Flow) -> Arena<BlockId, AccessId> {
        let mut leaving = Arena::filled(flow.cfg().block_count(), LIVE_ON_ENTRY);
        for &block in flow.dominators().preorder() {
            let above = flow.dominators().immediate_dominator(block);
            let mut nearest = above.map_or(LIVE_ON_ENTRY, |above| leaving[above]);
            let mut next = self.in_block(block).next();
            while let Some(access) = next {
                self.set_defining(access, nearest);
                (nearest, next) = (self.after(access), self.next(access));
            }
            leaving[block] = nearest;
        }
        leaving
    }

    /// Gives a block's phi its operands: reachable predecessors in tree preorder, then the rest.
    pub(super) fn connect_phi(
        &mut self,
        flow: &Flow,
        block: BlockId,
        leaving: impl Fn(BlockId) -> AccessId,
    ) {
        let Some(phi) = self.phi(block) else { return };
        // Only broken text branches to the entry block, which the caller enters as well.
        let caller = (block == flow.cfg().entry()).then_some((block, LIVE_ON_ENTRY));
        let edges = flow.cfg().predecessors(block).iter().map(|&from| (from, leaving(from)));
        let mut incoming: Box<[_]> = caller.into_iter().chain(edges).collect();
        incoming.sort_by_key(|&(from, _)| flow.dominators().preorder_number(from));
        self.set_incoming(phi, incoming);
    }
}

/// The access that an instruction gets, if any, with `liveOnEntry` as its operand.
pub(super) fn unlinked_access(function: &Function, instruction: ValueId) -> Option<Access> {
    Some(unlinked(instruction, semantics::access_kind(function, instruction)?))
}

fn unlinked(instruction: ValueId, kind: AccessKind) -> Access {
    match kind {
        AccessKind::Def => Access::Def { instruction, defining: LIVE_ON_ENTRY },
        AccessKind::Use => Access::Use { instruction, defining: LIVE_ON_ENTRY },
    }
}
