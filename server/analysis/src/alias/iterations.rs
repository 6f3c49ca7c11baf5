//! When one name means one value.
//!
//! An instruction in a loop has a new value each time round. Two accesses that name it see the same
//! value only if its block cannot have run between them.

use ir_grammar::{BlockId, ValueId};
use smallvec::SmallVec;

use super::{AliasAnalysis, Limit};
use crate::cfg::Flow;

/// What may lie between the executions of two instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Iterations {
    /// No back edge.
    Same,
    /// Back edges to this header, or to blocks after it in reverse postorder, such as the headers
    /// of its inner loops. No block before it can have run again.
    Around(BlockId),
    /// Any back edge.
    Across,
}

impl Iterations {
    /// With one more back edge, to `header`.
    pub(crate) fn and_around(self, header: BlockId, flow: &Flow) -> Self {
        if self.may_repeat(header, flow) { self } else { Self::Around(header) }
    }

    pub(super) fn may_repeat(self, block: BlockId, flow: &Flow) -> bool {
        match self {
            Self::Same => false,
            Self::Around(header) => {
                flow.cycles().contains(block) && flow.cycles().is_retreating(block, header)
            }
            Self::Across => flow.cycles().contains(block),
        }
    }
}

/// An address that was translated across a back edge is again in the iteration of what it is
/// compared with. The scopes of its access are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Apart {
    pub(crate) values: Iterations,
    pub(crate) scopes: Iterations,
}

impl From<Iterations> for Apart {
    fn from(iterations: Iterations) -> Self {
        Self { values: iterations, scopes: iterations }
    }
}

impl AliasAnalysis<'_> {
    pub(super) fn is_same_value(
        &mut self,
        first: ValueId,
        second: ValueId,
        at: Iterations,
    ) -> bool {
        first == second && !self.may_vary(first, at)
    }

    pub(crate) fn may_vary(&mut self, value: ValueId, at: Iterations) -> bool {
        let Some(block) = self.function[value].block else { return false };
        if at == Iterations::Same || block == self.function.entry() {
            return false;
        }
        at.may_repeat(block, self.flow) || self.seems_to_loop(block)
    }

    /// LLVM gives up the search for a cycle after a few blocks, and assumes one.
    fn seems_to_loop(&mut self, block: BlockId) -> bool {
        let Some(limit) = self.limits.loop_search else { return false };
        let cfg = self.flow.cfg();
        let seems = *self.looping_blocks.entry(block).or_insert_with(|| {
            let mut below: SmallVec<[BlockId; 32]> = SmallVec::from_slice(&[block]);
            let mut next = 0;
            while let Some(&from) = below.get(next) {
                for &successor in cfg.successors(from) {
                    if !below.contains(&successor) {
                        if below.len() == limit {
                            return true;
                        }
                        below.push(successor);
                    }
                }
                next += 1;
            }
            false
        });
        if seems {
            self.hit(Limit::LoopSearch);
        }
        seems
    }
}
