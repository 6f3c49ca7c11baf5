//! The changes to a source that a remedy can ask for.

use ir_grammar::{GlobalId, ValueId};
use memssa_analysis::explain::Promise;

use crate::features::explain::SourceEdit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Remedy {
    pub(crate) change: Change,
    /// The loads that would go.
    pub(crate) removes: Vec<ValueId>,
    /// How many more would lose their writers, and stay behind a branch or a call.
    pub(crate) guarded: usize,
    /// Whether `removes` was found by trying the change on the IR.
    pub(crate) is_tested: bool,
    /// If the compiler has tried it too: the edits that it was given.
    pub(crate) recompiled: Option<Vec<SourceEdit>>,
}

/// What a remedy was tried on. The better proof is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Test {
    Ir,
    Compiler,
}

impl Test {
    /// As JSON names it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ir => "ir",
            Self::Compiler => "compiler",
        }
    }
}

impl Remedy {
    pub(crate) fn test(&self) -> Option<Test> {
        let test = if self.recompiled.is_some() { Test::Compiler } else { Test::Ir };
        self.is_tested.then_some(test)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Restrict {
        parameter: String,
    },
    /// `__restrict` on a method, for `this`.
    RestrictThis {
        method: String,
    },
    /// Where clang would refuse or drop `restrict`: the pointers as parameters of their own.
    RestrictParameters,
    /// Rust gives `noalias` only to a parameter.
    InnerFunction {
        reference: String,
    },
    CopyToLocal {
        value: Local,
        is_proved: bool,
    },
    /// For a load that only its guard holds.
    LoadEarly {
        value: Local,
    },
    /// For a value that the loop updates, as the calls `around` may in some iterations.
    KeepInLocal {
        value: Local,
        around: Vec<ValueId>,
    },
    /// The buffer and length of a container, as locals or as a slice.
    Borrow {
        container: String,
    },
    RangeFor {
        container: String,
    },
    /// Instead of pushing one element at a time.
    Extend {
        container: String,
    },
    StaticConst {
        variable: String,
    },
    Pure {
        callees: Vec<GlobalId>,
    },
    Flag(Flag),
    /// For IR that has no source.
    Attributes(Vec<Promise>),
}

/// What a remedy puts into a local variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Local {
    /// As it can be typed before the loop. `None` where only the user knows how.
    pub(crate) expression: Option<String>,
    /// The inlined function that reads it, and has to be given the local.
    pub(crate) reader: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    NoMathErrno,
    StrictVtablePointers,
    StructPathTbaa,
}

impl Flag {
    pub(crate) fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::NoMathErrno => &["-fno-math-errno"],
            Self::StrictVtablePointers => &["-fstrict-vtable-pointers"],
            Self::StructPathTbaa => &["-Xclang", "-new-struct-path-tbaa"],
        }
    }
}

impl Change {
    /// As JSON names it.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Restrict { .. } | Self::RestrictThis { .. } => "restrict",
            Self::RestrictParameters | Self::InnerFunction { .. } => "parameters",
            Self::CopyToLocal { .. }
            | Self::LoadEarly { .. }
            | Self::KeepInLocal { .. }
            | Self::Borrow { .. } => "local",
            Self::RangeFor { .. } | Self::Extend { .. } => "iterate",
            Self::StaticConst { .. } => "const",
            Self::Pure { .. } | Self::Attributes(_) => "attribute",
            Self::Flag(_) => "flag",
        }
    }
}
