//! An explanation in words. Nothing here decides anything: it looks up names, and joins them.
//!
//! A line of the source is cited with its file, as `deflate.c:12`. "Line 12" is a line of the IR.

mod annotations;
mod answer;
mod causes;
mod copies;
mod dump;
mod globals_aa;
mod nouns;
mod obstacles;
mod reasons;
mod remedies;
mod standing;
mod stores;
mod verdict;
mod whole;

use std::cell::RefCell;
use std::rc::Rc;

use ir_grammar::{Identifier, ValueId};
use memssa_document::FunctionView;
use memssa_source::Language;
use rustc_hash::FxHashMap;

pub use self::answer::{MOST_REMEDIES, remedy_paragraph};
pub use self::obstacles::{hazard_words, obstacle_words};
pub(crate) use self::whole::{certainty_name, label};

/// Some writers, each with whether it stands for others, and one of them all for each place.
type Distinct = (Vec<(ValueId, bool)>, Rc<[ValueId]>);

/// Speaks of the instructions of one function, and of its callees.
pub struct Prose<'v, 'a> {
    pub function: &'v FunctionView<'a>,
    language: Language,
    callees: RefCell<FxHashMap<Identifier, Option<Rc<FunctionView<'a>>>>>,
    last_cause: RefCell<Option<Distinct>>,
}

impl<'v, 'a> Prose<'v, 'a> {
    pub fn new(function: &'v FunctionView<'a>) -> Self {
        Self { language: Language::of(function), ..Self::without_source(function) }
    }

    /// For words that must not depend on debug information, and need not read it.
    pub(super) fn without_source(function: &'v FunctionView<'a>) -> Self {
        let (callees, last_cause) = Default::default();
        Self { function, language: Language::Unknown, callees, last_cause }
    }

    pub fn callee(&self, name: &Identifier) -> Option<Rc<FunctionView<'a>>> {
        let open = || self.function.definition_of(name).map(Rc::new);
        self.callees.borrow_mut().entry(name.clone()).or_insert_with(open).clone()
    }
}
