//! A function as it stands from one change to the next, analysed once.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use ir_grammar::{Arena, BlockId, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::semantics::base_and_offset;
use memssa_document::FunctionView;
use rustc_hash::FxHashMap;

use super::dependence::Dependence;
use super::matching::InstructionHashes;
use super::timeline::Dump;

pub(super) struct Version<'a> {
    /// The first that shows it.
    pub(super) dump: Dump<'a>,
    function: FunctionView<'a>,
    pub(super) marks: Arena<ValueId, InstructionHashes>,
    dependences: RefCell<FxHashMap<ValueId, Rc<Dependence>>>,
}

impl<'a> Deref for Version<'a> {
    type Target = FunctionView<'a>;

    fn deref(&self) -> &FunctionView<'a> {
        &self.function
    }
}

impl<'a> Version<'a> {
    pub(super) fn new(dump: Dump<'a>) -> Self {
        let globals_aa =
            dump.survey.and_then(|it| dump.definition.document.part_of(it.module).globals_aa());
        let function = FunctionView::uncached(dump.definition, globals_aa.as_deref());
        Version {
            dump,
            marks: InstructionHashes::of_all(&function),
            function,
            dependences: RefCell::default(),
        }
    }

    pub(super) fn is_access(&self, instruction: ValueId) -> bool {
        self.ssa().access(instruction).is_some()
    }

    /// The instructions that touch memory, in order.
    pub(super) fn accesses(&self) -> impl Iterator<Item = ValueId> {
        self.ir().instructions().filter(|&it| self.is_access(it))
    }

    pub(super) fn dependence(&self, instruction: ValueId) -> Rc<Dependence> {
        let mut known = self.dependences.borrow_mut();
        known
            .entry(instruction)
            .or_insert_with(|| Rc::new(Dependence::of(self, instruction)))
            .clone()
    }

    /// The constant part of an access's address.
    pub(super) fn offset(&self, instruction: ValueId) -> Option<i64> {
        self.ir().pointer_operand(instruction).map(|it| base_and_offset(self.ir(), it).1)
    }

    pub(super) fn block(&self, instruction: ValueId) -> BlockId {
        self.ir()[instruction].block.unwrap_or(self.ir().entry())
    }

    pub(super) fn loop_of(&self, instruction: ValueId) -> Option<LoopId> {
        self.flow().loops().innermost(self.block(instruction))
    }

    pub(super) fn is_in(&self, id: LoopId, instruction: ValueId) -> bool {
        self.flow().loops().contains(id, self.block(instruction))
    }

    pub(super) fn dominates(&self, upper: ValueId, lower: ValueId) -> bool {
        let start = |it: ValueId| self.ir().source.values[it].span.start;
        match (self.block(upper), self.block(lower)) {
            (first, second) if first == second => start(upper) < start(lower),
            (first, second) => self.flow().dominators().dominates(first, second),
        }
    }

    /// Where an instruction's opcode is in the log.
    pub(super) fn position(&self, instruction: ValueId) -> usize {
        self.locate(self.ir().source.values[instruction].opcode).start
    }
}
