//! The accesses of a function, each block's in a linked list so that they can be moved.

use std::iter::successors;
use std::ops::Index;

use ir_grammar::{Arena, BlockId, Function, Id, ValueId, define_id};

use crate::cfg::Flow;

define_id! {
    /// Not the number that LLVM prints: see [`MemorySsa::number`]. In a graph as built, Defs and
    /// Uses have their ids in text order.
    pub struct AccessId;
}

impl AccessId {
    pub const LIVE_ON_ENTRY: Self = Self(0);
}

/// `defining` is always the nearest def, whatever it may alias.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    LiveOnEntry,
    Def {
        instruction: ValueId,
        defining: AccessId,
    },
    Use {
        instruction: ValueId,
        defining: AccessId,
    },
    /// One operand for each edge, with the block that the edge leaves.
    Phi {
        incoming: Box<[(BlockId, AccessId)]>,
    },
}

impl Access {
    pub fn instruction(&self) -> Option<ValueId> {
        match *self {
            Self::Def { instruction, .. } | Self::Use { instruction, .. } => Some(instruction),
            _ => None,
        }
    }

    pub fn defining(&self) -> Option<AccessId> {
        match *self {
            Self::Def { defining, .. } | Self::Use { defining, .. } => Some(defining),
            _ => None,
        }
    }

    /// Empty unless this is a Phi.
    pub fn incoming(&self) -> &[(BlockId, AccessId)] {
        if let Self::Phi { incoming } = self { incoming } else { &[] }
    }

    pub fn is_use(&self) -> bool {
        matches!(self, Self::Use { .. })
    }

    pub fn is_phi(&self) -> bool {
        matches!(self, Self::Phi { .. })
    }
}

#[derive(Clone, Debug)]
pub struct MemorySsa {
    nodes: Arena<AccessId, Node>,
    of_instruction: Arena<ValueId, Link>,
    lists: Arena<BlockId, List>,
    next_number: u32,
}

#[derive(Clone, Debug)]
struct Node {
    access: Access,
    block: BlockId,
    number: u32,
    previous: Link,
    next: Link,
}

#[derive(Clone, Copy, Debug, Default)]
struct List {
    first: Link,
    last: Link,
}

/// An optional access in four bytes: `liveOnEntry` is in no list, so its id can mean none.
#[derive(Clone, Copy, Debug, Default)]
struct Link(u32);

impl Link {
    #[inline]
    fn get(self) -> Option<AccessId> {
        (self.0 != 0).then_some(AccessId(self.0))
    }
}

impl MemorySsa {
    pub fn access(&self, instruction: ValueId) -> Option<AccessId> {
        self.of_instruction.get(instruction)?.get()
    }

    pub fn phi(&self, block: BlockId) -> Option<AccessId> {
        self.lists[block].first.get().filter(|&first| self[first].is_phi())
    }

    /// In order: the Phi, if any, comes first.
    pub fn in_block(&self, block: BlockId) -> impl Iterator<Item = AccessId> + Clone {
        successors(self.lists[block].first.get(), |&access| self.next(access))
    }

    /// Every access but `liveOnEntry`, block by block.
    pub fn accesses(&self) -> impl Iterator<Item = AccessId> {
        self.lists.ids().flat_map(|block| self.in_block(block))
    }

    /// The size for a side table of accesses.
    pub fn id_count(&self) -> usize {
        self.nodes.len()
    }

    /// `liveOnEntry` counts as being in the entry block.
    pub fn block(&self, access: AccessId) -> BlockId {
        self.nodes[access].block
    }

    /// The number that LLVM prints for a Def or a Phi.
    pub fn number(&self, access: AccessId) -> Option<u32> {
        Some(self.nodes[access].number).filter(|&number| number != 0)
    }

    /// Constant time. An access dominates itself.
    pub(crate) fn dominates(&self, flow: &Flow, upper: AccessId, lower: AccessId) -> bool {
        if self.block(upper) != self.block(lower) {
            return flow.dominators().dominates(self.block(upper), self.block(lower));
        }
        match (self[upper].instruction(), self[lower].instruction()) {
            (Some(upper), Some(lower)) => !flow.comes_before(lower, upper),
            (Some(_), None) => false,
            (None, _) => upper == AccessId::LIVE_ON_ENTRY || lower != AccessId::LIVE_ON_ENTRY,
        }
    }

    pub(super) fn next(&self, access: AccessId) -> Option<AccessId> {
        self.nodes[access].next.get()
    }

    /// The nearest def at the end of a block that has any access.
    pub(super) fn leaving(&self, block: BlockId) -> Option<AccessId> {
        self.lists[block].last.get().map(|last| self.after(last))
    }

    /// The nearest def just after an access.
    pub(super) fn after(&self, access: AccessId) -> AccessId {
        if let Access::Use { defining, .. } = self[access] { defining } else { access }
    }

    pub(super) fn empty(function: &Function) -> Self {
        let mut ssa = Self {
            nodes: Arena::with_capacity(function.values.len() / 4),
            of_instruction: Arena::filled(function.values.len(), Link::default()),
            lists: Arena::filled(function.blocks.len(), List::default()),
            next_number: 0,
        };
        ssa.create(Access::LiveOnEntry);
        ssa
    }

    /// Makes an access that is in no block yet. All but a Use take the next number.
    pub(super) fn create(&mut self, access: Access) -> AccessId {
        let number = if access.is_use() { 0 } else { self.next_number };
        self.next_number += u32::from(!access.is_use());
        let (previous, next) = Default::default();
        self.nodes.push(Node { access, block: BlockId::from_index(0), number, previous, next })
    }

    /// Puts an access after `previous`, or else first in its block. No operand changes.
    pub(super) fn link(&mut self, access: AccessId, block: BlockId, previous: Option<AccessId>) {
        let link = Link(access.0);
        let next = std::mem::replace(self.link_after(block, previous), link);
        let previous = std::mem::replace(self.link_before(block, next.get()), link);
        let node = &mut self.nodes[access];
        (node.block, node.previous, node.next) = (block, previous, next);
        if let Some(instruction) = node.access.instruction() {
            self.of_instruction[instruction] = link;
        }
    }

    /// Takes an access out of its block. No operand changes.
    pub(super) fn unlink(&mut self, access: AccessId) {
        let Node { block, previous, next, .. } = self.nodes[access];
        *self.link_after(block, previous.get()) = next;
        *self.link_before(block, next.get()) = previous;
        if let Some(instruction) = self[access].instruction() {
            self.of_instruction[instruction] = Link::default();
        }
    }

    /// Makes room for the values and blocks that the function has gained.
    pub(super) fn grow(&mut self, function: &Function) {
        self.of_instruction.grow(function.values.len(), Link::default());
        self.lists.grow(function.blocks.len(), List::default());
    }

    /// Sets a phi's operand for every edge from one block.
    pub(super) fn set_operand(&mut self, phi: AccessId, from: BlockId, state: AccessId) {
        if let Access::Phi { incoming } = &mut self.nodes[phi].access {
            incoming.iter_mut().filter(|edge| edge.0 == from).for_each(|edge| edge.1 = state);
        }
    }

    pub(super) fn set_defining(&mut self, access: AccessId, nearest: AccessId) {
        if let Access::Def { defining, .. } | Access::Use { defining, .. } =
            &mut self.nodes[access].access
        {
            *defining = nearest;
        }
    }

    pub(super) fn set_incoming(&mut self, phi: AccessId, incoming: Box<[(BlockId, AccessId)]>) {
        self.nodes[phi].access = Access::Phi { incoming };
    }

    fn link_after(&mut self, block: BlockId, previous: Option<AccessId>) -> &mut Link {
        previous.map_or(&mut self.lists[block].first, |previous| &mut self.nodes[previous].next)
    }

    fn link_before(&mut self, block: BlockId, next: Option<AccessId>) -> &mut Link {
        next.map_or(&mut self.lists[block].last, |next| &mut self.nodes[next].previous)
    }
}

impl Index<AccessId> for MemorySsa {
    type Output = Access;

    #[inline]
    fn index(&self, access: AccessId) -> &Access {
        &self.nodes[access].access
    }
}
