//! Writers and readers as lists of places, for the call hierarchy and for references.

use std::ops::Range;

use memssa_analysis::explain::Dependence;
use memssa_analysis::mssa::AccessId;
use memssa_document::{Document, FunctionView, global_name};
use memssa_source::describe_source;

use super::prose::label;
use super::{Depth, Explanation, Prose};

/// A memory instruction in a list, or `liveOnEntry`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccessEntry {
    /// The instruction, in short.
    pub name: String,
    /// How it relates to the access in question, its annotation, and its source line.
    pub detail: String,
    /// The whole instruction, or the function's header.
    pub range: Range<usize>,
    /// The opcode, or the function's name.
    pub focus: Range<usize>,
}

/// The memory instruction at `offset`.
pub fn access_entry(document: &Document, offset: usize) -> Option<AccessEntry> {
    let (function, access) = memory_instruction(document, offset)?;
    Some(entry(&function, access, None))
}

/// The writers of the memory instruction at `offset`, then `liveOnEntry` if it may see that.
pub fn writers(document: &Document, offset: usize) -> Option<Vec<AccessEntry>> {
    let (function, access) = memory_instruction(document, offset)?;
    let function = function.thorough();
    let writers = function.explainer().writers(access);
    let on_entry = writers.reaches_entry.then(|| entry(&function, AccessId::LIVE_ON_ENTRY, None));
    Some(
        writers
            .writers
            .iter()
            .map(|it| entry(&function, it.access, Some(it)))
            .chain(on_entry)
            .collect(),
    )
}

/// The readers of the memory instruction at `offset`, in text order.
pub fn readers(document: &Document, offset: usize) -> Option<Vec<AccessEntry>> {
    let (function, access) = memory_instruction(document, offset)?;
    let function = function.thorough();
    let readers = function.explainer().readers(access).readers;
    Some(readers.iter().map(|it| entry(&function, it.access, Some(it))).collect())
}

fn memory_instruction(document: &Document, offset: usize) -> Option<(FunctionView<'_>, AccessId)> {
    let function = document.function_at(offset)?;
    let access = function.ssa().access(function.instruction_at(offset)?)?;
    Some((function, access))
}

/// As [`Document::writers`], with each call followed by what writes inside it, and with a last entry
/// if the list is incomplete.
pub fn writer_hierarchy(document: &Document, offset: usize) -> Option<Vec<AccessEntry>> {
    let (function, access) = memory_instruction(document, offset)?;
    let function = function.thorough();
    let explanation =
        Explanation::of(&function, &mut function.explainer(), access, Depth::Writers)?;
    let (prose, mut entries) = (Prose::new(&function), Vec::new());
    for writer in &explanation.writers {
        entries.push(entry(&function, writer.dependence.access, Some(&writer.dependence)));
        entries.extend(writer.derivation.via.iter().filter_map(|site| {
            let callee = prose.callee(&site.function)?;
            let entry = entry(&callee, callee.ssa().access(site.instruction)?, None);
            let detail = format!("inside {} · {}", global_name(&site.function), entry.detail);
            Some(AccessEntry { name: format!("↳ {}", entry.name), detail, ..entry })
        }));
    }
    if !explanation.is_complete {
        entries.push(incomplete(&function, "writer"));
    } else if explanation.reaches_entry {
        entries.push(entry(&function, AccessId::LIVE_ON_ENTRY, None));
    }
    Some(entries)
}

/// As [`Document::readers`], with a last entry if the list is incomplete.
pub fn reader_hierarchy(document: &Document, offset: usize) -> Option<Vec<AccessEntry>> {
    let (function, access) = memory_instruction(document, offset)?;
    let function = function.thorough();
    let readers = function.explainer().readers(access);
    let entries = readers.readers.iter().map(|it| entry(&function, it.access, Some(it)));
    Some(entries.chain((!readers.is_complete).then(|| incomplete(&function, "reader"))).collect())
}

fn incomplete(function: &FunctionView<'_>, kind: &str) -> AccessEntry {
    let detail = format!("the search reached its limit, so any other access may be a {kind} too");
    AccessEntry {
        name: "This list is incomplete".to_owned(),
        detail,
        ..entry(function, AccessId::LIVE_ON_ENTRY, None)
    }
}

fn entry(
    function: &FunctionView<'_>,
    access: AccessId,
    dependence: Option<&Dependence>,
) -> AccessEntry {
    let (source, focus) = (&function.ir().source, function.access_range(access));
    let Some(instruction) = function.ssa()[access].instruction() else {
        let detail = "memory as the function found it".to_owned();
        return AccessEntry {
            name: function.spell(access),
            detail,
            range: function.locate(source.header),
            focus,
        };
    };
    let details = [
        dependence.map(label),
        Some(function.spell(access)),
        describe_source(function, instruction),
    ];
    AccessEntry {
        name: function.quote(instruction),
        detail: Vec::from_iter(details.into_iter().flatten()).join(" · "),
        range: function.locate(source.values[instruction].span),
        focus,
    }
}

/// The accesses that name a Def or a phi as their operand, as LLVM prints them.
pub fn users(function: &FunctionView<'_>, access: AccessId) -> Vec<AccessId> {
    let ssa = function.ssa();
    if ssa[access].is_use() {
        return Vec::new();
    }
    let uses = |&user: &AccessId| {
        function.defining_access(user) == Some(access)
            || ssa[user].incoming().iter().any(|edge| edge.1 == access)
    };
    ssa.accesses().filter(uses).collect()
}
