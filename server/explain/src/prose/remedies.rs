//! Remedies and fixes. Each says what must be true for it to be right.

use ir_grammar::{GlobalId, Kind, ValueId};
use memssa_analysis::explain::{AnnotatedFix, Promise};
use memssa_document::count;
use memssa_document::markup::{Inline, code, compose, words};
use memssa_source::Language;

use super::Prose;
use super::nouns::sentence;
use crate::edits::no_capture_spelling;
use crate::{Change, Explanation, Flag, Qualifier};

impl Prose<'_, '_> {
    /// What to write, and when that is right.
    pub fn change(&self, change: &Change) -> Vec<Inline> {
        match change {
            Change::Qualify(Qualifier::Restrict { parameter, keyword }, _) => {
                let words = match self.language {
                    Language::Zig => compose("write {}", [code(format!("{keyword} {parameter}"))]),
                    _ => compose("declare {} {}", [code(parameter), code(*keyword)]),
                };
                compose("{}, if no other pointer reaches its memory", [words])
            }
            Change::Qualify(Qualifier::RestrictThis, places) => {
                let method = places[0].function.as_deref().unwrap_or_default();
                let both = match &places[..] {
                    [declaration, definition] => compose(
                        " in both its declaration ({}) and its definition ({})",
                        [declaration, definition].map(|it| words(it.place())),
                    ),
                    _ => Vec::new(),
                };
                compose(
                    "write {}{}, if no other pointer reaches `*this`",
                    [code(format!("{method}(…) __restrict")), both],
                )
            }
            Change::Qualify(Qualifier::Reference { parameter, is_mutable }, _) => {
                let template = match is_mutable {
                    true => {
                        "pass {} as `&mut` in place of `*mut`, if it is always valid and no other pointer reaches its memory"
                    }
                    false => {
                        "pass {} as `&` in place of `*const`, if it is always valid and nothing changes its memory during the call"
                    }
                };
                compose(template, [code(parameter)])
            }
            Change::Locals(locals) => locals.title(),
            Change::Flag(flag) => {
                let condition = match flag {
                    Flag::NoMathErrno => compose("nothing reads `errno` after mathematics", []),
                    Flag::StrictVtablePointers => {
                        words("no object is replaced in place by one of another class")
                    }
                    Flag::StructPathTbaa => words("no index leaves its array"),
                };
                compose("compile with {}, if {}", [code(flag.arguments().join(" ")), condition])
            }
            Change::Attributes(promises) => {
                let place = words(if self.language == Language::Unknown { "" } else { "in IR, " });
                compose(
                    "{}add {}, if the program keeps that promise",
                    [place, self.promises(promises)],
                )
            }
        }
    }

    /// The promise that a user would try first, where it would not be enough.
    pub(super) fn futile(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        let (argument, guard) = explanation.attribute_fixes.iter().find_map(|attribute_fix| {
            let [Promise::NoAlias { argument }] = attribute_fix.promises[..] else { return None };
            Some((
                argument,
                attribute_fix.guarded.iter().find(|it| it.0 == explanation.instruction)?.1,
            ))
        })?;
        let attribute = match self.language {
            Language::C | Language::Cxx | Language::Cuda => "restrict",
            Language::Unknown | Language::Other | Language::Zig => "noalias",
            Language::Rust | Language::Fortran => return None,
        };
        let pointer = self.pointer(self.function.ir().arguments[argument], explanation.instruction);
        Some(sentence(compose(
            "with {} on {} it would still stay behind {}",
            [code(attribute), pointer, self.cite(guard)],
        )))
    }

    /// Such as "`noalias` on `%b`: frees 3 loads in this loop".
    pub fn fix(&self, fix: &AnnotatedFix) -> Vec<Inline> {
        let is_load = |load: ValueId| matches!(self.function.ir()[load].kind, Kind::Load(_));
        let noun = if fix.freed.iter().all(|it| is_load(it.load)) { "load" } else { "read" };
        let parts = [self.promises(&fix.promises), words(count(fix.freed.len(), noun))];
        compose(
            if fix.frees_from_loop {
                "{}: frees {} in this loop"
            } else {
                "{}: frees {} from a clobber"
            },
            parts,
        )
    }

    fn promises(&self, promises: &[Promise]) -> Vec<Inline> {
        let promises = Vec::from_iter(promises.iter().map(|&promise| self.promise(promise)));
        let alike = promises.chunk_by(|left, right| left.0 == right.0).map(|alike| {
            let places = Vec::from_iter(alike.iter().map(|(_, place)| place.clone()));
            compose("{} on {}", [code(&alike[0].0), places.join(&Inline::from(", "))])
        });
        Vec::from_iter(alike).join(&Inline::from(" and "))
    }

    /// The attribute, and what it goes on.
    fn promise(&self, promise: Promise) -> (String, Vec<Inline>) {
        let function = self.function;
        let argument = |index: usize| vec![function.value(function.ir().arguments[index])];
        let parameter_of = |callee, index: usize| {
            compose("parameter {} of {}", [words((index + 1).to_string()), self.global(callee)])
        };
        match promise {
            Promise::NoAlias { argument: index } => ("noalias".to_owned(), argument(index)),
            Promise::Dereferenceable { argument: index, bytes, .. } => {
                (format!("dereferenceable({bytes})"), argument(index))
            }
            Promise::CapturesNone { callee, parameter } => {
                (no_capture_spelling(function).to_owned(), parameter_of(callee, parameter))
            }
            Promise::ReadOnly { callee, parameter } => {
                ("readonly".to_owned(), parameter_of(callee, parameter))
            }
            Promise::Memory { callee, effects } => (effects.to_string(), self.global(callee)),
        }
    }

    fn global(&self, callee: GlobalId) -> Vec<Inline> {
        self.function_name(&self.function.ir().globals[callee].name)
    }
}
