//! The bodies of the functions that a function calls, as summaries need them.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use ir_grammar::{Identifier, Name, has_module_flag};
use memssa_analysis::summaries::{Bodies, Sketch, Summaries, SummarySource};

use crate::analysis::{Recorder, Sketched};
use crate::cache::lock;
use crate::function::{CalleeBudget, FunctionView, contain};
use crate::results::{Callees, LastCallees};
use crate::store::{ItemRef, Part};

impl LastCallees {
    fn get_or_read(&self, function: &FunctionView<'_>) -> Arc<Callees> {
        let caller = Arc::downgrade(&function.analysis);
        if let Some((_, callees)) = lock(&self.0).as_ref().filter(|it| it.0.ptr_eq(&caller)) {
            return callees.clone();
        }
        let callees = function.read_callees();
        // A cancelled request leaves bodies out.
        if !function.item.document.is_cancelled() {
            *lock(&self.0) = Some((caller, callees.clone()));
        }
        callees
    }
}

impl SummarySource for FunctionView<'_> {
    fn summaries(&self) -> &Summaries {
        let read = || match self.last_callees {
            Some(last) => last.get_or_read(self),
            None => self.read_callees(),
        };
        &self.callees.get_or_init(read).summaries
    }
}

impl<'a> FunctionView<'a> {
    fn read_callees(&self) -> Arc<Callees> {
        let module = Definitions {
            part: self.item.part(),
            interposes: OnceCell::new(),
            names: RefCell::default(),
            bodies: RefCell::default(),
        };
        let (ir, flow) = (self.ir(), self.flow());
        let tables = &self.item.document.results.summaries;
        let shared = || lock(tables).entry(module.part.keys.start).or_default().clone();
        let summaries = match self.callee_budget {
            CalleeBudget::Interactive => {
                // The check of a whole file would keep a summary of each function.
                let shared = self.last_callees.map(|_| shared()).unwrap_or_default();
                Summaries::within(ir, flow, &module, self.callee_budget.budget(), shared)
            }
            CalleeBudget::Thorough => Summaries::complete(ir, flow, &module, shared()),
        };
        let (names, bodies) = (module.names.into_inner(), module.bodies.into_inner());
        Arc::new(Callees { summaries, names, bodies })
    }

    /// The definition of another function of the module.
    pub fn definition_of(&self, name: &Identifier) -> Option<FunctionView<'a>> {
        let definition = self.item.part().lookup(&Name::Global(name.clone()))?.definition()?;
        Some(FunctionView::transient(definition))
    }
}

impl ItemRef<'_> {
    /// Of a definition. It is kept until its text, or an item that it reads, is edited.
    pub fn sketched(self) -> Arc<Sketched> {
        let part = self.part();
        let make = || Sketched::of(&FunctionView::bare(self).analysis);
        self.document.caches.sketches.get_or_make(self.slot, |it| it.reads.hold_in(&part), make)
    }
}

struct Definitions<'a> {
    part: Part<'a>,
    interposes: OnceCell<bool>,
    names: RefCell<Vec<Name>>,
    bodies: RefCell<Vec<Arc<Sketched>>>,
}

impl<'a> Definitions<'a> {
    fn definition(&self, name: &Identifier) -> Option<ItemRef<'a>> {
        self.part.lookup(&Name::Global(name.clone()))?.definition()
    }
}

impl Bodies for Definitions<'_> {
    fn size(&self, name: &Identifier) -> Option<usize> {
        self.names.borrow_mut().push(Name::Global(name.clone()));
        self.definition(name).map(|it| it.text().len())
    }

    fn sketch(&self, name: &Identifier) -> Option<Arc<Sketch>> {
        let definition = self.definition(name).filter(|it| !it.document.is_cancelled())?;
        let sketched = contain(|| definition.sketched())?;
        self.bodies.borrow_mut().push(sketched.clone());
        sketched.sketch.clone()
    }

    fn allows_interposition(&self) -> bool {
        let read = || {
            let module = Recorder::new(&self.part);
            let is_set = has_module_flag(&module, "SemanticInterposition");
            self.names.borrow_mut().extend(module.finish().names().cloned());
            is_set
        };
        *self.interposes.get_or_init(read)
    }

    fn is_cancelled(&self) -> bool {
        self.part.document.is_cancelled()
    }
}
