//! A list of blocks for each key, all in one allocation.

use std::ops::{Index, Range};

use ir_grammar::{BlockId, Id};

#[derive(Clone, Debug)]
pub(super) struct Groups {
    starts: Vec<u32>,
    members: Vec<BlockId>,
}

impl Groups {
    /// Members keep the order in which they come. Every key is below `keys`.
    pub(super) fn new(keys: usize, pairs: impl Iterator<Item = (usize, BlockId)> + Clone) -> Self {
        // Counting two places ahead leaves each slot at its group's start once the group is filled.
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut members = vec![BlockId::from_index(0); starts[keys + 1] as usize];
        for (key, member) in pairs {
            members[starts[key + 1] as usize] = member;
            starts[key + 1] += 1;
        }
        starts.pop();
        Self { starts, members }
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The members of consecutive keys.
    pub(super) fn run(&self, keys: Range<usize>) -> &[BlockId] {
        &self.members[self.starts[keys.start] as usize..self.starts[keys.end] as usize]
    }
}

impl Index<BlockId> for Groups {
    type Output = [BlockId];

    #[inline]
    fn index(&self, block: BlockId) -> &[BlockId] {
        self.run(block.index()..block.index() + 1)
    }
}
