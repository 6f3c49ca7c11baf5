//! A function as a whole: its language, and its place in the source.

use ir_grammar::{DebugNode, Name};

use super::SourceFrame;
use crate::base::function::FunctionView;
use crate::base::names::short_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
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
    pub(crate) fn is_c_family(self) -> bool {
        matches!(self, Self::C | Self::Cxx | Self::Cuda)
    }
}

impl<'a> FunctionView<'a> {
    pub(crate) fn subprogram(&self) -> Option<&'a DebugNode> {
        self.nodes().get(self.subprogram_number())
    }

    pub(crate) fn subprogram_number(&self) -> Option<u32> {
        let (header, nodes) = (self.ir().source.header, self.nodes());
        let mentions = self.parsed.mentions.iter().take_while(|it| it.span.end <= header.end);
        mentions.filter_map(|it| it.name(self.item.text())).find_map(|name| match name {
            Name::Metadata(number) if nodes.get(Some(number))?.kind == "DISubprogram" => {
                Some(number)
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

    /// Where the function is defined, under its short name.
    pub(crate) fn definition_source(&self) -> Option<SourceFrame> {
        self.nodes().frame(self.subprogram()?, |it| Some(short_name(it)))
    }

    /// Where a method's class declares it.
    pub(crate) fn member_source(&self) -> Option<SourceFrame> {
        let nodes = self.nodes();
        nodes.frame(nodes.get(self.subprogram()?.fields.declaration)?, |it| Some(short_name(it)))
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
}
