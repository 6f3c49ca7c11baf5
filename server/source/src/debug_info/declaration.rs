//! A function as a whole: its language, and its place in the source.

use ir_grammar::{DebugNode, Name};
use memssa_document::{FunctionView, short_name};

use super::SourceFrame;
use crate::debug_info::nodes::Nodes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Rust,
    Fortran,
    Cuda,
    Zig,
    Other,
    /// The function has no debug metadata.
    Unknown,
}

impl Language {
    /// The language of the compile unit.
    pub fn of(function: &FunctionView<'_>) -> Language {
        let nodes = Nodes::of(function);
        let Some(unit) = subprogram(function).and_then(|it| nodes.get(it.fields.unit)) else {
            return Language::Unknown;
        };
        let constant = unit.fields.constant.as_deref().unwrap_or_default();
        let name = constant.trim_start_matches("DW_LANG_").trim_start_matches("DW_LNAME_");
        let producer = unit.name.as_deref().unwrap_or_default().to_ascii_lowercase();
        let is_cuda =
            nodes.path(unit).is_some_and(|it| it.ends_with(".cu") || it.ends_with(".hip"));
        match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_') {
            _ if producer.starts_with("zig") => Language::Zig,
            // Other languages' compilers call their output C too, for the debuggers' sake.
            "C" | "C_plus_plus" if !producer.is_empty() && !producer.contains("clang") => {
                Language::Other
            }
            "C_plus_plus" if is_cuda => Language::Cuda,
            "HIP" => Language::Cuda,
            "C_plus_plus" => Language::Cxx,
            "C" => Language::C,
            "Rust" => Language::Rust,
            "Fortran" => Language::Fortran,
            _ => Language::Other,
        }
    }

    pub fn is_c_family(self) -> bool {
        matches!(self, Self::C | Self::Cxx | Self::Cuda)
    }
}

pub(crate) fn subprogram<'a>(function: &FunctionView<'a>) -> Option<&'a DebugNode> {
    Nodes::of(function).get(subprogram_number(function))
}

pub fn subprogram_number(function: &FunctionView<'_>) -> Option<u32> {
    let (header, nodes) = (function.ir().source.header, Nodes::of(function));
    let mentions = function.parsed.mentions.iter().take_while(|it| it.span.end <= header.end);
    mentions.filter_map(|it| it.name(function.item.text())).find_map(|name| match name {
        Name::Metadata(number) if nodes.get(Some(number))?.kind == "DISubprogram" => Some(number),
        _ => None,
    })
}

/// Where the function is defined, under its short name.
pub fn definition_source(function: &FunctionView<'_>) -> Option<SourceFrame> {
    Nodes::of(function).frame(subprogram(function)?, |it| Some(short_name(it)))
}

/// Where a method's class declares it.
pub fn member_source(function: &FunctionView<'_>) -> Option<SourceFrame> {
    let nodes = Nodes::of(function);
    nodes.frame(nodes.get(subprogram(function)?.fields.declaration)?, |it| Some(short_name(it)))
}

/// How the compile unit's language spells `restrict`, which C has had only since C99.
pub fn restrict_keyword(function: &FunctionView<'_>) -> &'static str {
    if Language::of(function) == Language::C && !is_c89(function) {
        "restrict"
    } else {
        "__restrict"
    }
}

fn is_c89(function: &FunctionView<'_>) -> bool {
    let unit = subprogram(function).and_then(|it| Nodes::of(function).get(it.fields.unit));
    unit.is_some_and(|it| {
        matches!(it.fields.constant.as_deref(), Some("DW_LANG_C89" | "DW_LANG_C"))
    })
}
