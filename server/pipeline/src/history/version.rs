//! A function as it stands from one change to the next, analysed once.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use ir_grammar::{Arena, BlockId, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::semantics::base_and_offset;
use memssa_document::FunctionView;
use memssa_optimize::forwarding_sources;
use rustc_hash::FxHashMap;

use super::dependence::{Dependence, explainer};
use super::matching::InstructionHashes;
use super::timeline::Dump;
/// Past so many copies of one access, searching the writers of each would cost their square.
const MOST_COPIES: usize = 64;
/// The accesses that are followed share these, in their searches for writers.
const MOST_STEPS: u32 = 4_000_000;

pub(super) struct Version<'a> {
    /// The first that shows it.
    pub(super) dump: Dump<'a>,
    function: FunctionView<'a>,
    pub(super) marks: Arena<ValueId, InstructionHashes>,
    /// How many accesses have each debug location.
    copies: OnceCell<FxHashMap<u64, usize>>,
    sources: OnceCell<FxHashMap<ValueId, ValueId>>,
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
            copies: OnceCell::new(),
            sources: OnceCell::new(),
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

    /// Whether unrolling has made so many of an access that only LLVM's own answers are compared.
    pub(super) fn is_one_of_many(&self, access: ValueId) -> bool {
        let copies = self.copies.get_or_init(|| {
            let mut copies = FxHashMap::default();
            let locations = self.accesses().filter_map(|it| self.marks[it].location);
            locations.for_each(|it| *copies.entry(it).or_default() += 1);
            copies
        });
        self.marks[access]
            .location
            .and_then(|it| copies.get(&it))
            .is_some_and(|&it| it > MOST_COPIES)
    }

    pub(super) fn dependence(&self, instruction: ValueId) -> Rc<Dependence> {
        self.prepare(&[instruction]);
        self.dependences.borrow()[&instruction].clone()
    }

    /// Works out many dependences together, which is far quicker than one by one.
    pub(super) fn prepare(&self, accesses: &[ValueId]) {
        let mut explainer = LazyCell::new(|| {
            let mut explainer = explainer(self);
            explainer.limit_searches(MOST_STEPS / accesses.len() as u32);
            explainer
        });
        for &access in accesses {
            self.dependences.borrow_mut().entry(access).or_insert_with(|| {
                Rc::new(match self.is_one_of_many(access) {
                    true => Dependence::by_llvm(self, access),
                    false => Dependence::of(self, &mut explainer, access),
                })
            });
        }
    }

    /// The load or store whose value a load could take.
    pub(super) fn forwarding_source(&self, load: ValueId) -> Option<ValueId> {
        self.sources.get_or_init(|| forwarding_sources(self).collect()).get(&load).copied()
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
