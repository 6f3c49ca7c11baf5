//! All that is known of one function's control flow.

use std::sync::OnceLock;

use ir_grammar::{Arena, BlockId, Function, ValueId};

use super::{Cfg, Cycles, DominatorTree, Loops};

/// The room left between the ranks of neighbours, for instructions that are moved there.
const RANK_GAP: u64 = 1 << 32;

#[derive(Clone, Debug)]
pub struct Flow {
    cfg: Cfg,
    dominators: DominatorTree,
    loops: OnceLock<Loops>,
    cycles: OnceLock<Cycles>,
    /// Ascending within each block.
    ranks: Arena<ValueId, u64>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let mut flow = Self {
            dominators: DominatorTree::new(&cfg),
            cfg,
            loops: OnceLock::new(),
            cycles: OnceLock::new(),
            ranks: Arena::filled(function.values.len(), 0),
        };
        function.blocks.values().for_each(|block| flow.rank(&block.instructions));
        flow
    }

    #[inline]
    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    #[inline]
    pub fn dominators(&self) -> &DominatorTree {
        &self.dominators
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::new(&self.cfg, &self.dominators))
    }

    pub fn cycles(&self) -> &Cycles {
        self.cycles.get_or_init(|| Cycles::new(&self.cfg, &self.dominators))
    }

    /// Of two instructions of one block, whether `first` comes earlier. Constant time.
    #[inline]
    pub(crate) fn comes_before(&self, first: ValueId, second: ValueId) -> bool {
        self.ranks[first] < self.ranks[second]
    }

    /// Whether every path to the instruction `lower` has passed `upper`, which is true of any
    /// value that is no instruction. Strict, and constant time.
    pub(crate) fn dominates(&self, function: &Function, upper: ValueId, lower: ValueId) -> bool {
        match (function[upper].block, function[lower].block) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(above), Some(below)) if above == below && self.dominators.is_reachable(below) => {
                self.comes_before(upper, lower)
            }
            (Some(above), Some(below)) => self.dominators.dominates(above, below),
        }
    }

    /// The place of an instruction in its block, in logarithmic time.
    pub(crate) fn position(&self, function: &Function, instruction: ValueId) -> Option<usize> {
        let instructions = &function.blocks[function[instruction].block?].instructions;
        Some(instructions.partition_point(|&other| self.comes_before(other, instruction)))
    }

    /// Ranks the instruction that was just put at `index`. Its block is ranked afresh only when
    /// there is no room left between its neighbours.
    pub(crate) fn place(&mut self, function: &Function, block: BlockId, index: usize) {
        self.ranks.grow(function.values.len(), 0);
        let instructions = &function.blocks[block].instructions;
        let low = instructions[..index].last().map_or(0, |&previous| self.ranks[previous]);
        let high = instructions.get(index + 1).map_or(low + RANK_GAP, |&next| self.ranks[next]);
        match high - low {
            0 | 1 => self.rank(instructions),
            _ => self.ranks[instructions[index]] = low.midpoint(high),
        }
    }

    fn rank(&mut self, instructions: &[ValueId]) {
        for (&instruction, place) in instructions.iter().zip(1..) {
            self.ranks[instruction] = place * RANK_GAP;
        }
    }
}
