//! The bodies of the functions that a function calls, as summaries need them.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, Mutex, Weak};

use ir_grammar::internal::has_module_flag;
use ir_grammar::{Identifier, Name};
use memssa_analysis::internal::{Bodies, Sketch, Summaries, SummarySource};

use crate::base::analysis::{Analysis, Recorder, Sketched};
use crate::base::cache::lock;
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

/// The callees of the function that one version of the text was last asked about. An editor asks at
/// every step of the cursor, which mostly stays in one function.
#[derive(Default)]
pub(crate) struct LastCallees(Mutex<Option<(Weak<Analysis>, Arc<Callees>)>>);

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
        let summaries = Summaries::new(self.ir(), self.flow(), &module, self.patience.budget());
        let (names, bodies) = (module.names.into_inner(), module.bodies.into_inner());
        Arc::new(Callees { summaries, names, bodies })
    }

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

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use memssa_analysis::internal::SummarySource;

    use crate::Document;

    const TEXT: &str = "\
@a = global i32 0
@b = global i32 0
define i32 @first() {
  call void @set()
  %x = load i32, ptr @a
  ret i32 %x
}
define i32 @second() {
  call void @clear()
  %y = load i32, ptr @a
  ret i32 %y
}
define void @set() {
  store i32 1, ptr @b
  ret void
}
define void @clear() {
  store i32 0, ptr @b
  ret void
}
";

    fn has_writer(document: &Document, load: &str) -> bool {
        let hover = document.hover(TEXT.find(load).unwrap()).unwrap();
        !hover.text.to_string().contains("no writer")
    }

    #[test]
    fn each_function_has_its_own_callees() {
        let document = Document::new(TEXT.to_owned());
        assert!(!has_writer(&document, "%x"));
        assert!(!has_writer(&document, "%y"));
    }

    #[test]
    fn an_edit_to_a_callee_shows_in_its_version_alone() {
        let before = Document::new(TEXT.to_owned());
        assert!(!has_writer(&before, "%x"));
        let mut after = before.clone();
        let name = TEXT.find("ptr @b").unwrap() + "ptr @".len();
        after.edit(name..name + 1, "a");
        assert!(has_writer(&after, "%x"));
        assert!(!has_writer(&before, "%x"));
    }

    #[test]
    fn a_cancelled_request_leaves_no_gap_for_the_next() {
        let document = Document::new(TEXT.to_owned());
        let mut cancelled = document.clone();
        cancelled.cancel_on(Arc::new(AtomicBool::new(true)));
        cancelled.function_at(TEXT.find("%x").unwrap()).unwrap().summaries();
        assert!(!has_writer(&document, "%x"));
    }
}
