//! Remedies and fixes. Each says what must be true for it to be right.

use ir_grammar::{GlobalId, Kind, ValueId};
use memssa_analysis::explain::{Fix, Promise};

use super::Prose;
use super::nouns::sentence;
use crate::base::debug_info::Language;
use crate::base::markup::{Inline, code, compose, series, words};
use crate::base::names::count;
use crate::features::explain::{Change, Explanation, Flag, Local, Remedy, Test};

const MOST_CALLEES: usize = 3;

/// What a change was found to do.
pub(crate) struct Gain {
    pub(crate) test: Option<Test>,
    pub(crate) loads: usize,
    pub(crate) guarded: usize,
    pub(crate) is_in_loop: bool,
}

impl Gain {
    pub(crate) fn after(self, change: Vec<Inline>) -> Vec<Inline> {
        let mut gain = match (self.test, self.loads, self.is_in_loop) {
            (None, ..) | (_, 0, _) => return change,
            (_, 1, true) => "1 load leaves the loop".to_owned(),
            (_, loads, true) => format!("{loads} loads leave the loop"),
            (_, _, false) => "the load goes".to_owned(),
        };
        if self.test == Some(Test::Compiler) {
            gain += " (recompiled)";
        }
        if self.guarded > 0 {
            gain += &format!("; a branch or call holds {} more", self.guarded);
        }
        compose("{}: {}", [change, words(gain)])
    }
}

impl Prose<'_, '_> {
    /// What to write, and when that is right.
    pub(crate) fn change(&self, change: &Change) -> Vec<Inline> {
        let keyword = || code(self.function.restrict_keyword());
        let it = |value: &Local| value.expression.as_ref().map_or(words("the value"), code);
        let passed = |value: &Local| {
            value.reader.as_ref().map_or(Vec::new(), |it| compose(" (passed to {})", [code(it)]))
        };
        let copy =
            |value| compose("copy {} to a local{} before the loop", [it(value), passed(value)]);
        match change {
            Change::Restrict { parameter } => compose(
                "declare {} {}, if no other pointer reaches its memory",
                [code(parameter), keyword()],
            ),
            Change::RestrictThis { method } => compose(
                "define {}, if no other pointer reaches `*this`",
                [code(format!("{method}(…) __restrict"))],
            ),
            Change::RestrictParameters => compose(
                "pass the pointers to a function as {} parameters, if they never overlap",
                [keyword()],
            ),
            Change::InnerFunction { reference } => compose(
                "pass {} as `&mut` to an `#[inline(never)]` function that does this work, if nothing else reaches it",
                [code(reference)],
            ),
            Change::CopyToLocal { value, is_proved: true } => copy(value),
            Change::CopyToLocal { value, is_proved: false } => {
                compose("{}, if the loop never changes it", [copy(value)])
            }
            Change::LoadEarly { value } => compose("{}, if it can be read there", [copy(value)]),
            Change::KeepInLocal { value, around } => {
                let kept = compose("keep {} in a local{}", [it(value), passed(value)]);
                match around[..] {
                    [] => compose(
                        "{} and store it after the loop, if nothing else there uses it",
                        [kept],
                    ),
                    _ => compose(
                        "{}, stored and reloaded only around {}, if nothing else uses it",
                        [kept, self.callees(around)],
                    ),
                }
            }
            Change::Borrow { container } if self.language == Language::Rust => compose(
                "borrow the slice {} before the loop, if the loop never resizes it",
                [code(format!("{container}[..]"))],
            ),
            Change::Borrow { container } => compose(
                "copy {} and `size()` to locals before the loop, if the loop never resizes it",
                [code(match container.strip_prefix('*') {
                    Some(pointer) => format!("{pointer}->data()"),
                    None => format!("{container}.data()"),
                })],
            ),
            Change::RangeFor { container } => {
                compose("use a range-for over {}, if the loop never resizes it", [code(container)])
            }
            Change::Extend { container } if self.language != Language::Rust => compose(
                "`resize` {} before the loop and fill it through a pointer, if you can bound its size",
                [code(container)],
            ),
            Change::Extend { container } => compose(
                "fill {} with `extend` or `collect`, if an iterator can give its elements",
                [code(container)],
            ),
            Change::StaticConst { variable } => compose(
                "make {} `static const`, or read it by name, if it never changes",
                [code(variable)],
            ),
            Change::Pure { callees } => compose(
                "declare {} `__attribute__((pure))`, if that is free of side effects",
                [series(callees.iter().map(|&it| self.global(it)).collect(), "and")],
            ),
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
            Change::Attributes(promises) if self.language == Language::Unknown => {
                compose("add {}, if the program keeps that promise", [self.promises(promises)])
            }
            Change::Attributes(promises) => compose(
                "in IR, add {}, if the program keeps that promise",
                [self.promises(promises)],
            ),
        }
    }

    fn callees(&self, calls: &[ValueId]) -> Vec<Inline> {
        let mut names: Vec<Vec<Inline>> = Vec::new();
        for name in calls.iter().map(|&call| self.callee_name(call)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if names.len() > MOST_CALLEES {
            let more = names.drain(MOST_CALLEES - 1..).count();
            names.push(words(format!("{more} other callees")));
        }
        series(names, "and")
    }

    /// A change, and what it was found to gain.
    pub(crate) fn remedy(&self, remedy: &Remedy, is_in_loop: bool) -> Vec<Inline> {
        let (test, loads, guarded) = (remedy.test(), remedy.removes.len(), remedy.guarded);
        Gain { test, loads, guarded, is_in_loop }.after(self.change(&remedy.change))
    }

    /// The promise that a user would try first, where it would not be enough.
    pub(super) fn futile(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        let (argument, guard) = explanation.cures.iter().find_map(|cure| {
            let [Promise::NoAlias { argument }] = cure.promises[..] else { return None };
            Some((argument, cure.guarded.iter().find(|it| it.0 == explanation.instruction)?.1))
        })?;
        let attribute = match self.language {
            Language::C | Language::Cxx | Language::Cuda => "restrict",
            Language::Unknown | Language::Other => "noalias",
            Language::Rust | Language::Fortran => return None,
        };
        let pointer = self.pointer(self.function.ir().arguments[argument], explanation.instruction);
        Some(sentence(compose(
            "with {} on {} it would still stay behind {}",
            [code(attribute), pointer, self.cite(guard)],
        )))
    }

    /// Such as "`noalias` on `%b`: frees 3 loads in this loop".
    pub(crate) fn fix(&self, fix: &Fix) -> Vec<Inline> {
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
        let promises = Vec::from_iter(promises.iter().filter_map(|&promise| self.promise(promise)));
        let alike = promises.chunk_by(|left, right| left.0 == right.0).map(|alike| {
            let places = Vec::from_iter(alike.iter().map(|(_, place)| place.clone()));
            compose("{} on {}", [code(&alike[0].0), places.join(&Inline::from(", "))])
        });
        Vec::from_iter(alike).join(&Inline::from(" and "))
    }

    /// The attribute, and what it goes on.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn promise(&self, promise: Promise) -> Option<(String, Vec<Inline>)> {
        let function = self.function;
        let argument = |index: usize| vec![function.value(function.ir().arguments[index])];
        let parameter_of = |callee, index: usize| {
            compose("parameter {} of {}", [words((index + 1).to_string()), self.global(callee)])
        };
        Some(match promise {
            Promise::NoAlias { argument: index } => ("noalias".to_owned(), argument(index)),
            Promise::Dereferenceable { argument: index, bytes, .. } => {
                (format!("dereferenceable({bytes})"), argument(index))
            }
            Promise::CapturesNone { callee, parameter } => {
                (function.no_capture_spelling().to_owned(), parameter_of(callee, parameter))
            }
            Promise::ReadOnly { callee, parameter } => {
                ("readonly".to_owned(), parameter_of(callee, parameter))
            }
            Promise::Memory { callee, effects } => (effects.to_string(), self.global(callee)),
            _ => return None,
        })
    }

    fn global(&self, callee: GlobalId) -> Vec<Inline> {
        self.function_name(&self.function.ir().globals[callee].name)
    }
}
