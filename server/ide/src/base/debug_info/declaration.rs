//! A function as a whole: its language, its place in the source, and the places of its loops.

use ir_grammar::{AttachmentKind, BlockId, DebugNode, Identifier, Name};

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

    /// Whether the compile unit is in a C that has no `restrict`.
    pub(crate) fn is_c89(&self) -> bool {
        let unit = self.subprogram().and_then(|it| self.nodes().get(it.fields.unit));
        unit.is_some_and(|it| {
            matches!(it.fields.constant.as_deref(), Some("DW_LANG_C89" | "DW_LANG_C"))
        })
    }

    /// Where the loop with this header starts, in the user's own code.
    pub(crate) fn loop_source(&self, header: BlockId) -> Option<SourceFrame> {
        let (ir, flow, nodes) = (self.ir(), self.flow(), self.nodes());
        let id = flow.loops().innermost(header)?;
        let latches = flow.cfg().predecessors(header).iter().copied();
        let blocks = latches.filter(|&it| flow.loops().contains(id, it)).chain([header]);
        let branches = Vec::from_iter(blocks.filter_map(|it| ir.blocks[it].instructions.last()));
        let attachments = branches.iter().flat_map(|&&branch| ir.attachments(branch));
        let stated = attachments.filter(|it| it.kind == AttachmentKind::Other).find_map(|it| {
            nodes.list(it.number).flatten().find(|node| node.kind == "DILocation" && node.line > 0)
        });
        // Without `!llvm.loop`, the branch that is least inlined and highest up is the loop's own.
        let start = nodes.own_location(stated).or_else(|| {
            let own = branches.iter().filter_map(|&&it| nodes.own_location(nodes.location(ir, it)));
            own.min_by_key(|&it| (nodes.inlining(Some(it)).count(), it.line, it.column))
        });
        nodes.frame(start?, |it| Some(short_name(it)))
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
