//! A function as a whole: its language, and its place in the source.

use ir_grammar::{DebugNode, Identifier, Name};

use super::SourceFrame;
use crate::base::demangle::demangle_path;
use crate::base::function::FunctionView;
use crate::base::names::short_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cxx,
    Rust,
    Fortran,
    Cuda,
    Other,
    /// The function has no debug metadata.
    Unknown,
}

/// How the symbols, or the demangled names, of the languages' own libraries start.
const RUNTIME_PREFIXES: [&str; 10] = [
    "llvm.",
    "std::",
    "core::",
    "alloc::",
    "hashbrown::",
    "operator new",
    "operator delete",
    "_Fortran",
    "_Unwind_",
    // C and C++ keep these names for the implementation.
    "__",
];

impl<'a> FunctionView<'a> {
    pub(crate) fn subprogram(&self) -> Option<&'a DebugNode> {
        let header = self.ir().source.header;
        let mentions = self.parsed.mentions.iter().take_while(|it| it.span.end <= header.end);
        let nodes = self.nodes();
        mentions.filter_map(|it| it.name(self.item.text())).find_map(|name| match name {
            Name::Metadata(number) => {
                nodes.get(Some(number)).filter(|it| it.kind == "DISubprogram")
            }
            _ => None,
        })
    }

    /// The language of the compile unit.
    pub(crate) fn language(&self) -> Language {
        let nodes = self.nodes();
        let Some(unit) = self.subprogram().and_then(|it| nodes.get(it.fields.unit)) else {
            return Language::Unknown;
        };
        let constant = unit.fields.constant.as_deref().unwrap_or_default();
        let name = constant.trim_start_matches("DW_LANG_").trim_start_matches("DW_LNAME_");
        let is_cuda =
            nodes.path(unit).is_some_and(|it| it.ends_with(".cu") || it.ends_with(".hip"));
        match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_') {
            "C_plus_plus" if is_cuda => Language::Cuda,
            "HIP" => Language::Cuda,
            "C_plus_plus" => Language::Cxx,
            "C" => Language::C,
            "Rust" => Language::Rust,
            "Fortran" => Language::Fortran,
            _ => Language::Other,
        }
    }

    /// Where the function is defined, under its short name.
    pub(crate) fn definition_source(&self) -> Option<SourceFrame> {
        self.nodes().frame(self.subprogram()?, |it| Some(short_name(it)))
    }

    /// Where a method's class declares it.
    pub(crate) fn member_source(&self) -> Option<SourceFrame> {
        let nodes = self.nodes();
        nodes.frame(nodes.get(self.subprogram()?.fields.declaration)?, |it| Some(short_name(it)))
    }

    /// Where a callee is defined or declared, under its short name.
    pub(crate) fn callee_source(&self, callee: &Identifier) -> Option<SourceFrame> {
        let nodes = self.nodes();
        let subprogram = nodes.subprogram_of(nodes.0.lookup(&Name::Global(callee.clone()))?)?;
        nodes.frame(subprogram, |it| Some(short_name(it)))
    }

    /// How the compile unit's language spells `restrict`, which C has had only since C99.
    pub(crate) fn restrict_keyword(&self) -> &'static str {
        if self.language() == Language::C && !self.is_c89() { "restrict" } else { "__restrict" }
    }

    fn is_c89(&self) -> bool {
        let unit = self.subprogram().and_then(|it| self.nodes().get(it.fields.unit));
        unit.is_some_and(|it| {
            matches!(it.fields.constant.as_deref(), Some("DW_LANG_C89" | "DW_LANG_C"))
        })
    }

    /// Whether a callee is declared in a standard library or a system header.
    pub(crate) fn is_library_function(&self, callee: &Identifier) -> bool {
        let symbol = callee.text().unwrap_or_default();
        let path = demangle_path(symbol).unwrap_or_else(|| symbol.to_owned());
        let nodes = self.nodes();
        let item = nodes.0.lookup(&Name::Global(callee.clone()));
        match item.and_then(|it| nodes.subprogram_of(it)) {
            Some(subprogram) => nodes.is_in_library(subprogram),
            None => {
                // A Rust method's path may start with its type: `<&alloc::vec::Vec<T>>::len`.
                let path = path.trim_start_matches(['<', '&']);
                RUNTIME_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
            }
        }
    }
}
