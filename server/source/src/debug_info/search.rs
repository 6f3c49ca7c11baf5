//! From a line of the source to the accesses that came from it.
//!
//! A file has far more locations than can be parsed in time. So the text is searched for the
//! line's number, and only the functions to which those locations lead are read.

use std::ptr;

use ir_grammar::{DebugNode, Item, MetadataSyntax, ValueId};
use memchr::memmem::Finder;
use memssa_document::{Document, FunctionView, ItemRef};
use rustc_hash::FxHashSet;

use super::{Nodes, SourceFrame};

/// The offsets of the memory instructions that come from a line of the source, or from a
/// function that is inlined there.
///
/// `file` is any path whose end agrees with the one in the debug metadata. A `column` keeps
/// the instructions that are nearest to it. Those written on the line itself come first.
pub fn accesses_at_source(
    document: &Document,
    file: &str,
    line: u32,
    column: Option<u32>,
) -> Vec<usize> {
    let mut found = Vec::new();
    for definition in definitions_at_source(document, file, line) {
        let nodes = Nodes(definition.part());
        let function = FunctionView::transient(definition);
        let ssa = function.ssa();
        for instruction in ssa.accesses().filter_map(|access| ssa[access].instruction()) {
            let innermost = nodes.location(function.ir(), instruction);
            let Some(location) = nodes.inlining(innermost).find(|it| nodes.is_at(it, file, line))
            else {
                continue;
            };
            let is_own = nodes.own_location(innermost).is_some_and(|it| ptr::eq(it, location));
            let distance = column.map(|column| location.column.abs_diff(column));
            let opcode = function.ir().source.values[instruction].opcode;
            found.push((!is_own, function.locate(opcode).start, distance));
        }
    }
    let nearest = found.iter().map(|it| it.2).min();
    found.retain(|it| Some(it.2) == nearest);
    found.sort_unstable();
    found.into_iter().map(|it| it.1).collect()
}

/// The definitions that may hold code of a line of the source. None of them is parsed.
pub fn definitions_at_source<'f>(
    document: &'f Document,
    file: &str,
    line: u32,
) -> impl Iterator<Item = ItemRef<'f>> + use<'f> {
    let subprograms = subprograms_with(document, file, line);
    document.definitions_in(0..document.len()).filter(move |&definition| {
        let subprogram = Nodes(definition.part()).subprogram_of(definition);
        subprogram.is_some_and(|it| subprograms.contains(&ptr::from_ref(it)))
    })
}

fn subprograms_with(document: &Document, file: &str, line: u32) -> FxHashSet<*const DebugNode> {
    let needle = format!("line: {line},");
    let finder = Finder::new(&needle);
    let items = document.items_in(0..document.len()).filter(|it| it.definition().is_none());
    let subprograms = items.filter_map(|item| {
        finder.find(item.text().as_bytes())?;
        let Item::Metadata(MetadataSyntax::Debug(node)) = &**item.parsed() else { return None };
        let nodes = Nodes(item.part());
        if node.kind != "DILocation" || !nodes.is_at(node, file, line) {
            return None;
        }
        nodes.subprogram(nodes.inlining(Some(node)).last()?).map(ptr::from_ref)
    });
    subprograms.collect()
}

impl Nodes<'_> {
    fn is_at(&self, location: &DebugNode, file: &str, line: u32) -> bool {
        location.line == line && self.path(location).is_some_and(|it| is_same_file(&it, file))
    }
}

/// Whether an instruction comes from a line of the source, or from a function inlined there.
pub fn comes_from(
    function: &FunctionView<'_>,
    instruction: ValueId,
    file: &str,
    line: u32,
) -> bool {
    let nodes = Nodes::of(function);
    nodes.inlining(nodes.location(function.ir(), instruction)).any(|it| nodes.is_at(it, file, line))
}

/// Whether the shorter path is the end of the longer. What stands before a `..` says nothing.
fn is_same_file(first: &str, second: &str) -> bool {
    fn from_end(path: &str) -> impl Iterator<Item = &str> {
        path.rsplit(['/', '\\']).filter(|it| !matches!(*it, "" | ".")).take_while(|&it| it != "..")
    }
    from_end(second).next().is_some() && from_end(first).zip(from_end(second)).all(|(a, b)| a == b)
}

/// Where each function starts that has code in the module, if only inlined.
pub fn compiled_functions(document: &Document) -> Vec<SourceFrame> {
    let finder = Finder::new("DISPFlagDefinition");
    let items = document.items_in(0..document.len()).filter(|it| it.definition().is_none());
    let frames = items.filter_map(|item| {
        finder.find(item.text().as_bytes())?;
        let Item::Metadata(MetadataSyntax::Debug(node)) = &**item.parsed() else { return None };
        Nodes(item.part()).frame(node, |_| None)
    });
    frames.collect()
}
