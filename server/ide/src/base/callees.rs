//! The bodies of the functions that a function calls, as summaries need them.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use ir_grammar::internal::has_module_flag;
use ir_grammar::{Identifier, Name};
use memssa_analysis::internal::{Bodies, Sketch, Summaries, SummarySource};

use crate::base::analysis::{Recorder, Sketched};
use crate::base::document::{ItemRef, Part};
use crate::base::function::{FunctionView, contain};

/// How many bytes of callees' text one answer may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    /// For what appears as the user types or points.
    Glance,
    /// For what the user has asked for.
    Thorough,
}

impl Patience {
    pub(super) fn budget(self) -> usize {
        match self {
            Self::Glance => 512 << 10,
            Self::Thorough => 16 << 20,
        }
    }
}

/// A function's summaries, and what they rest on.
pub(crate) struct Callees {
    summaries: Summaries,
    /// Every callee that was looked up.
    pub(crate) names: Vec<Name>,
    pub(crate) bodies: Vec<Arc<Sketched>>,
}

impl SummarySource for FunctionView<'_> {
    fn summaries(&self) -> &Summaries {
        let read = || {
            let part = self.item.part();
            let module = Definitions {
                part,
                interposes: OnceCell::new(),
                names: RefCell::default(),
                bodies: RefCell::default(),
            };
            let summaries = Summaries::new(self.ir(), self.flow(), &module, self.patience.budget());
            Callees {
                summaries,
                names: module.names.into_inner(),
                bodies: module.bodies.into_inner(),
            }
        };
        &self.callees.get_or_init(read).summaries
    }
}

impl<'a> FunctionView<'a> {
    /// The definition of another function of the module.
    pub(crate) fn definition_of(&self, name: &Identifier) -> Option<FunctionView<'a>> {
        let definition = self.item.part().lookup(&Name::Global(name.clone()))?.definition()?;
        Some(FunctionView::transient(definition))
    }
}

impl ItemRef<'_> {
    /// Of a definition. It is kept until its text, or an item that it reads, is edited.
    pub(crate) fn sketched(self) -> Arc<Sketched> {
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
}
