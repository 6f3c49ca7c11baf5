//! Writers and readers as lists of places, for the call hierarchy and for references.

use std::ops::Range;

use memssa_analysis::explain::Dependence;
use memssa_analysis::mssa::AccessId;

use super::prose::label;
use super::{Depth, Explanation, Prose};
use crate::base::function::FunctionView;
use crate::base::names::global_name;
use crate::{Document, Occurrence};

/// A memory instruction in a list, or `liveOnEntry`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

impl Document {
    /// The memory instruction at `offset`.
    pub fn access_entry(&self, offset: usize) -> Option<AccessEntry> {
        let (function, access) = self.memory_instruction(offset)?;
        Some(function.entry(access, None))
    }

    /// The writers of the memory instruction at `offset`, then `liveOnEntry` if it may see that.
    pub fn writers(&self, offset: usize) -> Option<Vec<AccessEntry>> {
        let (function, access) = self.memory_instruction(offset)?;
        let function = function.thorough();
        let writers = function.explainer().writers(access);
        let entry = writers.reaches_entry.then(|| function.entry(AccessId::LIVE_ON_ENTRY, None));
        Some(
            writers
                .writers
                .iter()
                .map(|it| function.entry(it.access, Some(it)))
                .chain(entry)
                .collect(),
        )
    }

    /// The readers of the memory instruction at `offset`, in text order.
    pub fn readers(&self, offset: usize) -> Option<Vec<AccessEntry>> {
        let (function, access) = self.memory_instruction(offset)?;
        let function = function.thorough();
        let readers = function.explainer().readers(access).readers;
        Some(readers.iter().map(|it| function.entry(it.access, Some(it))).collect())
    }

    fn memory_instruction(&self, offset: usize) -> Option<(FunctionView<'_>, AccessId)> {
        let function = self.function_at(offset)?;
        let access = function.ssa().access(function.instruction_at(offset)?)?;
        Some((function, access))
    }
}

/// As [`Document::writers`], with each call followed by what writes inside it, and with a last entry
/// if the list is incomplete.
pub fn writer_hierarchy(document: &Document, offset: usize) -> Option<Vec<AccessEntry>> {
    let (function, access) = document.memory_instruction(offset)?;
    let function = function.thorough();
    let explanation =
        Explanation::of(&function, &mut function.explainer(), access, Depth::Writers)?;
    let (prose, mut entries) = (Prose::new(&function), Vec::new());
    for writer in &explanation.writers {
        entries.push(function.entry(writer.dependence.access, Some(&writer.dependence)));
        entries.extend(writer.account.via.iter().filter_map(|site| {
            let callee = prose.callee(&site.function)?;
            let entry = callee.entry(callee.ssa().access(site.instruction)?, None);
            let detail = format!("inside {} · {}", global_name(&site.function), entry.detail);
            Some(AccessEntry { name: format!("↳ {}", entry.name), detail, ..entry })
        }));
    }
    if !explanation.is_complete {
        entries.push(function.incomplete("writer"));
    } else if explanation.reaches_entry {
        entries.push(function.entry(AccessId::LIVE_ON_ENTRY, None));
    }
    Some(entries)
}

/// As [`Document::readers`], with a last entry if the list is incomplete.
pub fn reader_hierarchy(document: &Document, offset: usize) -> Option<Vec<AccessEntry>> {
    let (function, access) = document.memory_instruction(offset)?;
    let function = function.thorough();
    let readers = function.explainer().readers(access);
    let entries = readers.readers.iter().map(|it| function.entry(it.access, Some(it)));
    Some(entries.chain((!readers.is_complete).then(|| function.incomplete("reader"))).collect())
}

impl FunctionView<'_> {
    fn incomplete(&self, kind: &str) -> AccessEntry {
        let detail =
            format!("the search reached its limit, so any other access may be a {kind} too");
        AccessEntry {
            name: "This list is incomplete".to_owned(),
            detail,
            ..self.entry(AccessId::LIVE_ON_ENTRY, None)
        }
    }

    /// If `offset` is on a memory instruction's opcode: it, its writers and its readers.
    pub(crate) fn related_opcodes(&self, offset: usize) -> Option<Vec<Occurrence>> {
        let access = self.ssa().access(self.instruction_at(offset)?)?;
        self.touches(self.access_span(access), offset).then_some(())?;
        let mut explainer = self.explainer();
        let related =
            [explainer.writers(access).writers, explainer.readers(access).readers].concat();
        let mut accesses: Vec<_> = related.iter().map(|it| it.access).chain([access]).collect();
        accesses.sort_unstable();
        accesses.dedup();
        let occurrence = |access| Occurrence {
            range: self.access_range(access),
            is_definition: !self.ssa()[access].is_use(),
        };
        Some(accesses.into_iter().map(occurrence).collect())
    }

    fn entry(&self, access: AccessId, dependence: Option<&Dependence>) -> AccessEntry {
        let (source, focus) = (&self.ir().source, self.access_range(access));
        let Some(instruction) = self.ssa()[access].instruction() else {
            let detail = "memory as the function found it".to_owned();
            return AccessEntry {
                name: self.spell(access),
                detail,
                range: self.locate(source.header),
                focus,
            };
        };
        let details =
            [dependence.map(label), Some(self.spell(access)), self.describe_source(instruction)];
        AccessEntry {
            name: self.quote(instruction),
            detail: Vec::from_iter(details.into_iter().flatten()).join(" · "),
            range: self.locate(source.values[instruction].span),
            focus,
        }
    }
}
