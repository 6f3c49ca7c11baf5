//! A remedy, and the changes that one can ask for. It is plain data, and outlives its IR.

use ir_grammar::ValueId;
use memssa_analysis::explain::Promise;
use memssa_document::markup::{Inline, compose, words};
use memssa_source::SourceFrame;
use serde::Serialize;

#[derive(Clone, Debug)]
pub struct Remedy {
    pub change: Change,
    /// What to write, and when that is right.
    pub title: Vec<Inline>,
    /// The loads that would go.
    pub(crate) removes: Vec<ValueId>,
    /// How many more would lose their writers, and stay behind a branch or a call.
    pub guarded: usize,
    /// `None` while it waits for the compiler. It is not shown then.
    pub tested: Option<Test>,
    /// What the compiler was given.
    pub edits: Vec<SourceEdit>,
}

/// What a remedy was tried on. The better proof is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Test {
    Ir,
    Compiler,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// In each of these declarations of one function.
    Qualify(Qualifier, Vec<SourceFrame>),
    Flag(Flag),
    /// For IR whose language we do not know.
    Attributes(Vec<Promise>),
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
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) column: u32,
    /// How many bytes it replaces.
    pub(super) length: u32,
    pub(super) text: String,
}

impl Remedy {
    /// Its title, and what it was found to gain.
    pub fn words(&self, is_in_loop: bool) -> Vec<Inline> {
        let mut gain = match (self.removes.len(), is_in_loop) {
            (1, true) => "1 load leaves the loop".to_owned(),
            (loads, true) => format!("{loads} loads leave the loop"),
            (_, false) => "the load goes".to_owned(),
        };
        if self.tested == Some(Test::Compiler) {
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
            Self::Flag(_) => "flag",
            Self::Attributes(_) => "attribute",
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
