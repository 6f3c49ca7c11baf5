//! Which of some instructions may have run by the time that another does.

use ir_grammar::{BlockId, Function, ValueId};
use rustc_hash::FxHashMap;

use super::Flow;

pub(crate) struct PrecedingEvents {
    /// The first of the events in each block that has any.
    first: FxHashMap<BlockId, ValueId>,
    /// For each block that can be entered after an event, one such event.
    on_entry: FxHashMap<BlockId, ValueId>,
}

impl PrecedingEvents {
    /// Paths end with the blocks that `passes` rejects.
    pub(crate) fn new(
        function: &Function,
        flow: &Flow,
        is_event: impl Fn(ValueId) -> bool,
        passes: impl Fn(BlockId) -> bool,
    ) -> Self {
        let first_event = |&block: &BlockId| {
            Some((
                block,
                function.blocks[block].instructions.iter().copied().find(|&it| is_event(it))?,
            ))
        };
        let mut pending: Vec<_> =
            flow.dominators().preorder().iter().filter_map(first_event).collect();
        let first = pending.iter().copied().collect();
        let mut on_entry = FxHashMap::default();
        while let Some((block, event)) = pending.pop() {
            for &next in flow.cfg().successors(block).iter().filter(|_| passes(block)) {
                on_entry.entry(next).or_insert_with(|| {
                    pending.push((next, event));
                    event
                });
            }
        }
        Self { first, on_entry }
    }

    /// An event that may have run when the block starts.
    pub(crate) fn at_start(&self, block: BlockId) -> Option<ValueId> {
        self.on_entry.get(&block).copied()
    }

    /// An event that may have run when the block has ended.
    pub(crate) fn at_end(&self, block: BlockId) -> Option<ValueId> {
        self.first.get(&block).copied().or_else(|| self.at_start(block))
    }
}
