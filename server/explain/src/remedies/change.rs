//! A remedy, and the changes that one can ask for. It is plain data, and outlives its IR.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use ir_grammar::ValueId;
use memssa_analysis::explain::Promise;
use memssa_document::count;
use memssa_document::markup::{Inline, code, compose, plain, series, words};
use memssa_source::{Language, Macros, SourceFrame};
use serde::Serialize;

#[derive(Clone, Debug)]
pub struct Remedy {
    pub change: Change,
    /// What to write, and when that is right.
    pub title: Vec<Inline>,
    /// The loads that would go.
    pub(crate) removes: Vec<ValueId>,
    /// The stores that would go.
    pub(crate) stores: Vec<ValueId>,
    /// How many more would lose their writers, and stay behind a branch or a call.
    pub guarded: usize,
    /// `None` while it waits for the compiler. It is not shown then.
    pub tested: Option<Test>,
    /// What the compiler was given.
    pub edits: Vec<SourceEdit>,
    /// Whether the loop is vectorized with it, and not without.
    pub vectorizes: bool,
    pub measured: Option<Measured>,
}

/// The counts of the user's run, before a change and after.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measured {
    pub instructions: [u64; 2],
    pub memory_accesses: [u64; 2],
}

impl Measured {
    /// The shares of the instructions and of the memory accesses that are gone.
    pub fn savings(self) -> [f64; 2] {
        [self.instructions, self.memory_accesses]
            .map(|[before, after]| 1.0 - after as f64 / before.max(1) as f64)
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = |saving: f64| {
            format!("{:.1}% {}", saving.abs() * 100.0, if saving < 0.0 { "more" } else { "fewer" })
        };
        let ([instructions, accesses], [before, after]) =
            (self.savings().map(change), self.instructions);
        write!(
            out,
            "{instructions} instructions ({before} to {after}) and {accesses} memory accesses"
        )
    }
}

/// What a remedy was tried on. The better proof is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Test {
    Ir,
    Compiler,
    Run,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// In each of these declarations of one function.
    Qualify(Qualifier, Vec<SourceFrame>),
    Locals(Locals),
    Flag(Flag),
    /// For IR whose language we do not know.
    Attributes(Vec<Promise>),
}

/// A line and a column, as in a [`SourceEdit`].
pub type Position = (u32, u32);

/// Values to keep in locals for the length of one loop, with what the IR knows and the text hides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Locals {
    pub file: PathBuf,
    pub language: Language,
    /// Of the loop's keyword. In Rust, of anything in the loop.
    pub start: Position,
    /// In Rust the text tells what can be kept, and these are only known to be worth it.
    pub values: Vec<Kept>,
    /// Where it may be left by a `return` or a `goto`.
    pub jumps: Vec<Position>,
    /// Where it may have a `break` or a `continue`.
    pub breaks: Vec<Position>,
    /// If its test is one `<` of integers, whether that is signed.
    pub has_signed_test: Option<bool>,
    /// Whether its test can be made twice, unlike `n--`.
    pub has_pure_test: bool,
    /// Whether control may go on below it.
    pub may_end: bool,
    /// What no local may be called, such as a global that its function uses through a macro.
    pub taken_names: Vec<String>,
    /// Those of the whole translation unit.
    pub macros: Arc<Macros>,
    /// What speaks against the condition. Such an edit is only measured, and never offered.
    pub doubt: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    /// The value, or its container.
    pub expression: String,
    pub kind: KeptKind,
    pub c_type: Option<String>,
    pub accesses: Vec<Position>,
    /// The calls that must find it in memory, and may change it.
    pub observers: Vec<Position>,
    /// Whether it may be read only once the loop's test has passed.
    pub needs_guard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeptKind {
    Invariant,
    Updated,
    /// Of a container.
    Size,
    /// A container's pointer to its elements.
    Data,
    /// Rust's, of all the elements.
    Slice,
}

/// How a language says `noalias` of a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Qualifier {
    /// The keyword is Zig's `noalias` too.
    Restrict {
        parameter: String,
        keyword: &'static str,
    },
    RestrictThis,
    /// Rust's reference, in place of a raw pointer.
    Reference {
        parameter: String,
        is_mutable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    NoMathErrno,
    StrictVtablePointers,
    StructPathTbaa,
}

/// Lines and columns count from 1, and columns and lengths count bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceEdit {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// How many bytes it replaces.
    pub length: u32,
    pub text: String,
}

impl Remedy {
    /// It is yet to be tested.
    pub(super) fn new(change: Change, title: Vec<Inline>, removes: Vec<ValueId>) -> Remedy {
        Remedy {
            change,
            title,
            removes,
            stores: Vec::new(),
            guarded: 0,
            tested: None,
            edits: Vec::new(),
            vectorizes: false,
            measured: None,
        }
    }

    /// The loads and the stores that would go.
    pub fn accesses(&self) -> impl Iterator<Item = ValueId> {
        self.removes.iter().chain(&self.stores).copied()
    }

    pub fn doubt(&self) -> Option<&str> {
        let Change::Locals(locals) = &self.change else { return None };
        locals.doubt.as_deref()
    }

    /// What to write, without its condition.
    pub(crate) fn edit(&self) -> String {
        plain(self.title.clone()).split(", if ").next().unwrap_or_default().to_owned()
    }

    /// Its title, and what it was found to gain.
    pub fn words(&self, is_in_loop: bool) -> Vec<Inline> {
        let counts = [(self.removes.len(), "load"), (self.stores.len(), "store")];
        let counts = counts.iter().filter(|it| it.0 > 0).map(|it| count(it.0, it.1));
        let counts = Vec::from_iter(counts).join(" and ");
        let mut gain = match (self.accesses().count(), is_in_loop) {
            (1, true) => format!("{counts} leaves the loop"),
            (_, true) => format!("{counts} leave the loop"),
            (_, false) => "the load goes".to_owned(),
        };
        if self.vectorizes {
            gain += ", which is then vectorized";
        }
        if self.tested >= Some(Test::Compiler) {
            gain += " (recompiled)";
        }
        if self.guarded > 0 {
            gain += &format!("; a branch or call holds {} more", self.guarded);
        }
        compose("{}: {}", [self.title.clone(), words(gain)])
    }
}

impl Change {
    /// As JSON names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Qualify(Qualifier::Reference { .. }, _) => "parameters",
            Self::Qualify(Qualifier::Restrict { .. } | Qualifier::RestrictThis, _) => "restrict",
            Self::Locals(_) => "locals",
            Self::Flag(_) => "flag",
            Self::Attributes(_) => "attribute",
        }
    }
}

impl Locals {
    pub(super) fn new(start: &SourceFrame, language: Language, values: Vec<Kept>) -> Locals {
        Locals {
            file: start.path(),
            language,
            start: (start.line, start.column),
            values,
            jumps: Vec::new(),
            breaks: Vec::new(),
            has_signed_test: None,
            has_pure_test: false,
            may_end: true,
            taken_names: Vec::new(),
            macros: Arc::default(),
            doubt: None,
        }
    }

    /// What to write, and when that is right.
    pub(crate) fn title(&self) -> Vec<Inline> {
        let names =
            |values: &[&Kept]| series(values.iter().map(|it| code(it.read())).collect(), "and");
        let (slices, all): (Vec<_>, Vec<_>) =
            self.values.iter().partition(|it| it.kind == KeptKind::Slice);
        let updated = Vec::from_iter(self.values.iter().filter(|it| it.kind == KeptKind::Updated));
        let (locals, them) = if all.len() == 1 { ("a local", "it") } else { ("locals", "them") };
        let [locals, them] = [locals, them].map(words);
        if self.language == Language::Rust {
            // The borrow checker proves what C has to promise.
            let noun = words(if slices.len() == 1 { "a slice" } else { "slices" });
            let steps = [
                (!slices.is_empty()).then(|| compose("borrow {} as {}", [names(&slices), noun])),
                (!all.is_empty()).then(|| compose("copy {} to {}", [names(&all), locals])),
            ];
            return compose(
                "{} before the loop",
                [series(steps.into_iter().flatten().collect(), "and")],
            );
        }
        if updated.is_empty() {
            let template = match all.iter().all(|it| it.observers.is_empty()) {
                true => "keep {} in {}, if nothing changes {} during the loop",
                false => "keep {} in {}, if nothing else changes or frees {} during the loop",
            };
            return compose(template, [names(&all), locals, them]);
        }
        let stored = if updated.len() == all.len() { them.clone() } else { names(&updated) };
        compose(
            "keep {} in {} and store {} back, if that is writable and nothing else touches or frees {} \
             during the loop",
            [names(&all), locals, stored, them],
        )
    }
}

impl Kept {
    pub fn new(expression: String, kind: KeptKind) -> Kept {
        let (accesses, observers) = (Vec::new(), Vec::new());
        Kept { expression, kind, c_type: None, accesses, observers, needs_guard: false }
    }

    /// The expression that gives the local its value.
    pub fn read(&self) -> String {
        let method = match self.kind {
            KeptKind::Invariant | KeptKind::Updated | KeptKind::Slice => {
                return self.expression.clone();
            }
            KeptKind::Size => "size()",
            KeptKind::Data => "data()",
        };
        match self.expression.strip_prefix('*') {
            Some(pointer) if !pointer.starts_with('*') => format!("{pointer}->{method}"),
            Some(_) => format!("({}).{method}", self.expression),
            None => format!("{}.{method}", self.expression),
        }
    }
}

impl Flag {
    pub fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::NoMathErrno => &["-fno-math-errno"],
            Self::StrictVtablePointers => &["-fstrict-vtable-pointers"],
            Self::StructPathTbaa => &["-Xclang", "-new-struct-path-tbaa"],
        }
    }
}
