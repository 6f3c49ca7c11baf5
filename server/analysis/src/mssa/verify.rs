//! A checker that shares no reasoning with the builder or the updater.
//!
//! It follows the state of memory along every edge. If the edges into each block agree with its
//! phi, or else with each other, every operand is the nearest def on every path.

use ir_grammar::{Arena, BlockId, Function};

use super::build::unlinked_access;
use super::{AccessId, MemorySsa};
use crate::cfg::Flow;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

impl MemorySsa {
    /// Checks order, dominance and the links between defs and uses, and describes the first fault.
    pub fn verify(&self, function: &Function, flow: &Flow) -> Result<(), String> {
        let (cfg, dominators) = (flow.cfg(), flow.dominators());
        for block in cfg.blocks() {
            self.verify_order(function, flow, block)?;
        }

        let mut entering = Arena::filled(cfg.block_count(), None);
        let mut leaving = Arena::filled(cfg.block_count(), AccessId::LIVE_ON_ENTRY);
        for &block in dominators.reverse_postorder() {
            let mut nearest = self.phi(block).or(entering[block]).unwrap_or(leaving[cfg.entry()]);
            entering[block] = Some(nearest);
            for access in self.in_block(block) {
                let Some(defining) = self[access].defining() else { continue };
                ensure!(defining == nearest, "{access:?} skips its nearest def, {nearest:?}");
                ensure!(self.dominates(flow, defining, access), "{access:?} is not dominated");
                nearest = self.after(access);
            }
            leaving[block] = nearest;
            for &next in cfg.successors(block) {
                entering[next].get_or_insert(nearest);
            }
        }

        for &block in dominators.preorder() {
            let edges = cfg.predecessors(block).iter().map(|&from| (from, leaving[from]));
            let Some(phi) = self.phi(block) else {
                let mut edges = edges.filter(|&(from, _)| dominators.is_reachable(from));
                let agree = edges.all(|(_, state)| Some(state) == entering[block]);
                ensure!(agree, "{block:?} lacks a phi");
                continue;
            };
            let caller = (block == cfg.entry()).then_some((block, AccessId::LIVE_ON_ENTRY));
            let mut incoming = self[phi].incoming().to_vec();
            incoming.sort_unstable();
            let matches = caller.into_iter().chain(edges).eq(incoming);
            ensure!(matches, "the phi of {block:?} does not match its edges");
        }
        Ok(())
    }

    fn verify_order(&self, function: &Function, flow: &Flow, block: BlockId) -> Result<(), String> {
        let instructions = &function.blocks[block].instructions;
        let is_ranked = instructions.is_sorted_by(|&first, &next| flow.comes_before(first, next));
        ensure!(is_ranked, "the ranks of {block:?} are out of order");

        let mut listed = self.in_block(block).skip(usize::from(self.phi(block).is_some()));
        for &instruction in instructions {
            let access = self.access(instruction);
            let kind = unlinked_access(function, instruction).map(|access| access.is_use());
            let is_right = access.map(|access| self[access].is_use()) == kind;
            ensure!(is_right, "{instruction:?} has the wrong kind of access");
            ensure!(access.is_none() || access == listed.next(), "{access:?} is out of order");
        }
        ensure!(listed.next().is_none(), "{block:?} lists an access without an instruction");

        let is_reachable = flow.dominators().is_reachable(block);
        for access in self.in_block(block) {
            ensure!(self.block(access) == block, "{access:?} names another block");
            let sees_entry = self[access].defining() == Some(AccessId::LIVE_ON_ENTRY);
            ensure!(is_reachable || sees_entry, "{access:?} is unreachable, yet linked");
        }
        Ok(())
    }
}
