//! All that is known about one function, worked out stage by stage as it is asked for.
//!
//! Only the parser and `globals-aa` read the rest of the module. So an analysis holds for as long
//! as the function's text, the answers to the parser's look-ups, and those facts stay the same.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};

use ir_grammar::{Function, GlobalsFacts, Item, Llvm, Module, Name, Parsed, parse_function};
use memssa_analysis::Cancellation;
use memssa_analysis::cfg::Flow;
use memssa_analysis::dump::Dump;
use memssa_analysis::globals_aa::GlobalsAa;
use memssa_analysis::mssa::{Clobbers, MemorySsa, Mode};
use memssa_analysis::summaries::Sketch;
use memssa_analysis::verify::{self, Flaw};
use rustc_hash::FxHashMap;

use crate::addresses::Addresses;
use crate::records::Records;

/// What the module answered for each name, failed look-ups too, and for its release of LLVM.
#[derive(Clone)]
pub struct Reads(Arc<[(Name, Option<Arc<Item>>)]>, Llvm);

impl Reads {
    /// Whether `module` gives the same answers.
    pub(crate) fn hold_in(&self, module: &dyn Module) -> bool {
        self.1 == module.llvm() && self.0.iter().all(|(name, item)| module.item(name) == *item)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().map(|(name, _)| name)
    }

    pub(super) fn without_metadata(&self) -> Reads {
        let others = self.0.iter().filter(|(name, _)| !matches!(name, Name::Metadata(_)));
        Reads(others.cloned().collect(), self.1)
    }
}

/// In a debug build, the analysis of a function with this comment panics. Tests show what that costs.
pub const FAULT: &str = "; provoke a fault";

pub struct Analysis {
    pub(super) reads: Reads,
    check_limit: u32,
    pub parsed: Parsed<Function>,
    pub(super) records: OnceLock<Records>,
    pub(super) dump: OnceLock<Dump>,
    addresses: OnceLock<Addresses>,
    flow: OnceLock<Flow>,
    flaws: OnceLock<Vec<Flaw>>,
    ssa: OnceLock<MemorySsa>,
    optimized: Answers,
    unoptimized: Answers,
    walked: Answers,
}

impl Analysis {
    pub fn new(
        text: &str,
        module: &dyn Module,
        check_limit: u32,
        globals_aa: Option<&GlobalsAa>,
    ) -> Analysis {
        debug_assert!(!text.contains(FAULT), "asked to fail");
        let module = Recorder::new(module);
        let mut parsed = parse_function(text, &module);
        parsed.value.globals_facts = facts(globals_aa, &parsed.value);
        Analysis {
            reads: module.finish(),
            check_limit,
            parsed,
            records: OnceLock::new(),
            dump: OnceLock::new(),
            addresses: OnceLock::new(),
            flow: OnceLock::new(),
            flaws: OnceLock::new(),
            ssa: OnceLock::new(),
            optimized: Answers::default(),
            unoptimized: Answers::default(),
            walked: Answers::default(),
        }
    }

    /// Whether analysing the same text afresh would give the same.
    pub(crate) fn is_current(
        &self,
        module: &dyn Module,
        check_limit: u32,
        globals_aa: Option<&GlobalsAa>,
    ) -> bool {
        self.check_limit == check_limit
            && self.reads.hold_in(module)
            && self.ir().globals_facts == facts(globals_aa, self.ir())
    }

    pub fn names_read(&self) -> impl Iterator<Item = &Name> {
        self.reads.names()
    }

    pub fn ir(&self) -> &Function {
        &self.parsed.value
    }

    pub fn addresses(&self) -> &Addresses {
        self.addresses.get_or_init(|| Addresses::new(self.ir()))
    }

    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(self.ir()))
    }

    /// Empty while the text has errors, which would only show again here.
    pub fn flaws(&self) -> &[Flaw] {
        if self.has_errors_in_text() {
            return &[];
        }
        self.flaws.get_or_init(|| verify::flaws(self.ir(), self.flow()))
    }

    /// Whether the function is no valid IR. What its module lacks does not count.
    pub fn has_errors(&self) -> bool {
        self.has_errors_in_text() || !self.flaws().is_empty()
    }

    pub(super) fn has_errors_in_text(&self) -> bool {
        self.parsed.diagnostics.iter().any(ir_grammar::Diagnostic::is_error)
    }

    pub fn ssa(&self) -> &MemorySsa {
        self.ssa.get_or_init(|| MemorySsa::new(self.ir(), self.flow()))
    }

    /// A request that is cancelled gets no answers, and leaves the work to the next one.
    pub fn clobbers_unless(&self, cancellation: &Cancellation, mode: Mode) -> &Clobbers {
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
                Clobbers::unless_cancelled(ir, flow, ssa, mode, self.check_limit, cancellation)?;
            Some(stage.complete.get_or_init(|| made))
        };
        (stage.complete.get().or_else(work))
            .unwrap_or_else(|| stage.empty.get_or_init(|| Clobbers::none(ssa, mode)))
    }
}

fn facts(globals_aa: Option<&GlobalsAa>, function: &Function) -> GlobalsFacts {
    globals_aa.map(|it| it.facts(function)).unwrap_or_default()
}

/// LLVM's answers in one mode.
#[derive(Default)]
struct Answers {
    complete: OnceLock<Clobbers>,
    empty: OnceLock<Clobbers>,
    /// Held while they are worked out, so that requests which come together share the work.
    working: Mutex<()>,
}

/// What callers need of a function. It is far smaller than its analysis, and outlives that.
pub struct Sketched {
    pub reads: Reads,
    /// `None` if the body proves nothing.
    pub sketch: Option<Arc<Sketch>>,
}

impl Sketched {
    pub fn of(analysis: &Analysis) -> Sketched {
        let sketch = (!analysis.has_errors()).then(|| Sketch::of(analysis.ir(), analysis.flow()));
        Sketched { reads: analysis.reads.clone(), sketch: sketch.flatten().map(Arc::new) }
    }
}

/// A module that notes what it is asked.
pub(crate) struct Recorder<'a> {
    module: &'a dyn Module,
    reads: RefCell<FxHashMap<Name, Option<Arc<Item>>>>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(module: &'a dyn Module) -> Self {
        Self { module, reads: RefCell::default() }
    }

    pub(crate) fn finish(self) -> Reads {
        Reads(self.reads.into_inner().into_iter().collect(), self.module.llvm())
    }
}

impl Module for Recorder<'_> {
    fn item(&self, name: &Name) -> Option<Arc<Item>> {
        let look_up = || self.module.item(name);
        self.reads.borrow_mut().entry(name.clone()).or_insert_with(look_up).clone()
    }

    fn llvm(&self) -> Llvm {
        self.module.llvm()
    }
}
