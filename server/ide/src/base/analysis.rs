//! All that is known about one function, worked out stage by stage as it is asked for.
//!
//! The parser is the only stage that reads the rest of the module. So an analysis holds for as
//! long as the function's text and the answers to the parser's look-ups stay the same.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};

use ir_grammar::{Function, Item, Module, Name, Parsed, parse_function};
use memssa_analysis::cfg::Flow;
use memssa_analysis::internal::{Cancellation, clobbers_unless_cancelled, no_clobbers};
use memssa_analysis::mssa::{Clobbers, MemorySsa, Mode};
use memssa_analysis::verify::{self, Flaw};
use rustc_hash::FxHashMap;

use crate::base::debug_info::Records;
use crate::base::document::{ItemRef, Part};

/// What the module answered for each name, failed look-ups too.
type Reads = FxHashMap<Name, Option<Arc<Item>>>;

pub(crate) struct Analysis {
    reads: Reads,
    check_limit: u32,
    pub(crate) parsed: Parsed<Function>,
    pub(super) records: OnceLock<Records>,
    flow: OnceLock<Flow>,
    flaws: OnceLock<Vec<Flaw>>,
    ssa: OnceLock<MemorySsa>,
    optimized: Answers,
    unoptimized: Answers,
    walked: Answers,
}

impl Analysis {
    pub(crate) fn new(definition: ItemRef<'_>) -> Analysis {
        #[cfg(test)]
        assert!(!definition.text().contains(crate::fixture::FAULT), "asked to fail");
        let module = Recorder { part: definition.part(), reads: RefCell::default() };
        let parsed = parse_function(definition.text(), &module);
        Analysis {
            reads: module.reads.into_inner(),
            check_limit: definition.document.settings.check_limit,
            parsed,
            records: OnceLock::new(),
            flow: OnceLock::new(),
            flaws: OnceLock::new(),
            ssa: OnceLock::new(),
            optimized: Answers::default(),
            unoptimized: Answers::default(),
            walked: Answers::default(),
        }
    }

    /// Whether analysing `definition`, which has the same text, afresh would give the same.
    pub(crate) fn is_current(&self, definition: ItemRef<'_>) -> bool {
        let part = definition.part();
        self.check_limit == definition.document.settings.check_limit
            && self
                .reads
                .iter()
                .all(|(name, item)| part.lookup(name).map(ItemRef::parsed) == item.as_ref())
    }

    pub(crate) fn names_read(&self) -> impl Iterator<Item = &Name> {
        self.reads.keys()
    }

    pub(crate) fn ir(&self) -> &Function {
        &self.parsed.value
    }

    pub(crate) fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(self.ir()))
    }

    /// Empty while the text has errors, which would only show again here.
    pub(crate) fn flaws(&self) -> &[Flaw] {
        if self.has_errors_in_text() {
            return &[];
        }
        self.flaws.get_or_init(|| verify::flaws(self.ir(), self.flow()))
    }

    /// Whether the function is no valid IR. What its module lacks does not count.
    pub(crate) fn has_errors(&self) -> bool {
        self.has_errors_in_text() || !self.flaws().is_empty()
    }

    fn has_errors_in_text(&self) -> bool {
        self.parsed.diagnostics.iter().any(ir_grammar::Diagnostic::is_error)
    }

    pub(crate) fn ssa(&self) -> &MemorySsa {
        self.ssa.get_or_init(|| MemorySsa::new(self.ir(), self.flow()))
    }

    /// A request that is cancelled gets no answers, and leaves the work to the next one.
    pub(crate) fn clobbers_unless(&self, cancellation: &Cancellation, mode: Mode) -> &Clobbers {
        let stage = match mode {
            Mode::Optimized => &self.optimized,
            Mode::Unoptimized => &self.unoptimized,
            Mode::Walker => &self.walked,
        };
        if let Some(clobbers) = stage.complete.get() {
            return clobbers;
        }
        let _working = stage.working.lock();
        let (ir, flow, ssa) = (self.ir(), self.flow(), self.ssa());
        let work = || {
            let made =
                clobbers_unless_cancelled(ir, flow, ssa, mode, self.check_limit, cancellation)?;
            Some(stage.complete.get_or_init(|| made))
        };
        (stage.complete.get().or_else(work))
            .unwrap_or_else(|| stage.empty.get_or_init(|| no_clobbers(ssa, mode)))
    }
}

/// LLVM's answers in one mode.
#[derive(Default)]
struct Answers {
    complete: OnceLock<Clobbers>,
    empty: OnceLock<Clobbers>,
    /// Held while they are worked out, so that requests which come together share the work.
    working: Mutex<()>,
}

struct Recorder<'a> {
    part: Part<'a>,
    reads: RefCell<Reads>,
}

impl Module for Recorder<'_> {
    fn item(&self, name: &Name) -> Option<Arc<Item>> {
        let look_up = || self.part.item(name);
        self.reads.borrow_mut().entry(name.clone()).or_insert_with(look_up).clone()
    }
}
