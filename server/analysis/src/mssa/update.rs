//! Keeping the graph current, in place, as instructions come, go and move.
//!
//! Each operation changes the state of memory at one point, and pushes the new state forwards until
//! a Def or a Phi absorbs it. So the graph needs no lists of users, and is valid between any two steps.
//!
//! Phis are simplified only once an operation is whole. Half-way through a move, a phi can look
//! trivial merely because the Def is in no block, and removing it then was LLVM's PR36484.
//!
//! The graph holds no clobbers: the [`Editor`](crate::motion::Editor) caches them, and drops them.

use std::iter::successors;

use ir_grammar::{BlockId, Function, ValueId};
use rustc_hash::FxHashSet;

use super::build::unlinked_access;
use super::{Access, AccessId, MemorySsa};
use crate::cfg::{Flow, frontier_beyond};

impl MemorySsa {
    /// Follows an instruction that was just put into a block, be it new or moved from elsewhere.
    /// A moved Def keeps its number.
    pub(crate) fn place(&mut self, function: &Function, flow: &Flow, instruction: ValueId) {
        let Some(block) = function[instruction].block else { return };
        self.grow(function);
        let (access, suspects) =
            match (self.access(instruction), unlinked_access(function, instruction)) {
                (Some(moved), _) => (moved, self.take_out(flow, moved)),
                (None, Some(new)) => (self.create(new), Vec::new()),
                (None, None) => return,
            };
        let position = flow.position(function, instruction).unwrap_or_default();
        let earlier = &function.blocks[block].instructions[..position];
        let previous = earlier.iter().rev().find_map(|&earlier| self.access(earlier));
        self.put_in(flow, access, block, previous);
        self.simplify(flow, suspects);
    }

    /// Forgets an instruction. Those that saw its write now see what it saw.
    pub(crate) fn remove(&mut self, flow: &Flow, instruction: ValueId) {
        if let Some(access) = self.access(instruction) {
            let suspects = self.take_out(flow, access);
            self.simplify(flow, suspects);
        }
    }

    /// Follows new, empty blocks. In each pair, some edges into the first block now pass through
    /// the second, and some do not.
    pub(crate) fn split_edges(
        &mut self,
        function: &Function,
        flow: &Flow,
        splits: &[(BlockId, BlockId)],
    ) {
        self.grow(function);
        let mut suspects = Vec::new();
        for &(block, middle) in splits {
            let Some(phi) = self.phi(block) else { continue };
            let is_diverted = |from| flow.cfg().predecessors(middle).binary_search(&from).is_ok();
            let (diverted, mut kept): (Vec<_>, Vec<_>) =
                self[phi].incoming().iter().partition(|&&(from, _)| is_diverted(from));
            let merged = self.create(Access::Phi { incoming: diverted.into() });
            self.link(merged, middle, None);
            kept.insert(0, (middle, merged));
            self.set_incoming(phi, kept.into());
            suspects.extend([phi, merged]);
        }
        self.simplify(flow, suspects);
    }

    /// Unlinks an access, and returns the phis that may have become trivial.
    fn take_out(&mut self, flow: &Flow, access: AccessId) -> Vec<AccessId> {
        let (block, next) = (self.block(access), self.next(access));
        self.unlink(access);
        match self[access] {
            Access::Def { defining, .. } => self.propagate(flow, block, next, defining),
            _ => Vec::new(),
        }
    }

    fn put_in(
        &mut self,
        flow: &Flow,
        access: AccessId,
        block: BlockId,
        previous: Option<AccessId>,
    ) {
        let is_def = !self[access].is_use();
        if is_def {
            self.add_phis(flow, block);
        }
        let previous = previous.or(self.phi(block));
        let nearest = match previous.filter(|_| flow.dominators().is_reachable(block)) {
            Some(previous) => self.after(previous),
            None => self.inherited(flow, block),
        };
        self.link(access, block, previous);
        self.set_defining(access, nearest);
        if is_def {
            self.propagate(flow, block, self.next(access), access);
        }
    }

    /// Adds the phis that a Def in `block` will need. For now they are all trivial.
    fn add_phis(&mut self, flow: &Flow, block: BlockId) {
        // A block that holds a Def or a Phi has phis all over its frontier already.
        let is_known = |block| {
            self.leaving(block)
                .is_some_and(|state| state != AccessId::LIVE_ON_ENTRY && self.block(state) == block)
        };
        if is_known(block) {
            return;
        }
        let mut joins = frontier_beyond(flow.cfg(), flow.dominators(), [block], None, is_known);
        joins.retain(|&join| self.phi(join).is_none());
        let states: Vec<_> = joins.iter().map(|&join| self.inherited(flow, join)).collect();
        let mut phis = Vec::new();
        for (&join, state) in joins.iter().zip(states) {
            let phi = self.create(Access::Phi { incoming: Box::default() });
            self.link(phi, join, None);
            let is_reachable = |from| flow.dominators().is_reachable(from);
            let leaving = |from| if is_reachable(from) { state } else { AccessId::LIVE_ON_ENTRY };
            self.connect_phi(flow, join, leaving);
            phis.push(phi);
        }
        for phi in phis {
            self.propagate(flow, self.block(phi), self.next(phi), phi);
        }
    }

    /// The state at the end of a block's immediate dominator. Without a phi, the block starts in it.
    pub(crate) fn inherited(&self, flow: &Flow, block: BlockId) -> AccessId {
        let above = |&block: &BlockId| flow.dominators().immediate_dominator(block);
        let nearest = successors(above(&block), above).find_map(|above| self.leaving(above));
        nearest.unwrap_or(AccessId::LIVE_ON_ENTRY)
    }

    /// Makes `state` the nearest def from `first` on, or else from the end of `block`.
    /// Returns the phis that it reaches.
    fn propagate(
        &mut self,
        flow: &Flow,
        block: BlockId,
        first: Option<AccessId>,
        state: AccessId,
    ) -> Vec<AccessId> {
        let (mut phis, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending =
            Vec::from_iter(flow.dominators().is_reachable(block).then_some((block, first)));
        'blocks: while let Some((block, mut next)) = pending.pop() {
            while let Some(access) = next {
                self.set_defining(access, state);
                if !self[access].is_use() {
                    continue 'blocks;
                }
                next = self.next(access);
            }
            for &successor in flow.cfg().successors(block) {
                match self.phi(successor) {
                    Some(phi) => {
                        self.set_operand(phi, block, state);
                        phis.push(phi);
                    }
                    None if seen.insert(successor) => {
                        pending.push((successor, self.in_block(successor).next()));
                    }
                    None => {}
                }
            }
        }
        phis.dedup();
        phis
    }

    /// Removes each suspect that merges only one state with itself, and so on for its users.
    fn simplify(&mut self, flow: &Flow, mut suspects: Vec<AccessId>) {
        while let Some(phi) = suspects.pop() {
            let block = self.block(phi);
            let mut states = (self[phi].incoming().iter())
                .filter(|&&(from, state)| state != phi && flow.dominators().is_reachable(from))
                .map(|&(_, state)| state);
            let only = states.next().filter(|&first| states.all(|other| other == first));
            if let Some(state) = only.filter(|_| self.phi(block) == Some(phi)) {
                self.unlink(phi);
                let first = self.in_block(block).next();
                suspects.extend(self.propagate(flow, block, first, state));
            }
        }
    }
}
