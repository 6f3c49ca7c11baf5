//! What the page is told once about each line of a function. It searches this, and draws the Slice
//! view from it, so a selection needs only the indices of its accesses.

use ir_grammar::{AttachmentKind, Id, Kind, Span, ValueId};
use memssa_analysis::mssa::AccessId;
use memssa_source::{access_name, own_frame};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::rows::{RowKind, Rows};
use super::selection::Slice;
use super::text::{cut_end, one_line, unmarked};

/// A `switch` or a phi may be as long as its function.
const LONGEST_WHOLE: usize = 2000;
const LONGEST_TEXT: usize = 120;

#[derive(Debug, Hash, Serialize)]
pub(super) struct Index {
    /// In the order of the text.
    pub(super) entries: Vec<Entry>,
    /// The slice of no selection.
    pub(super) overview: Slice,
}

/// A label, an instruction, a MemoryPhi or `liveOnEntry`.
#[derive(Debug, Default, Hash, Serialize)]
pub(super) struct Entry {
    kind: RowKind,
    line: usize,
    text: String,
    /// As it is written, with its annotation.
    whole: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    access: Option<usize>,
    /// The `3` of `3 = MemoryDef(2)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

impl Index {
    pub(super) fn new(rows: &Rows<'_>, overview: Slice) -> Index {
        let (ir, ssa) = (rows.function.ir(), rows.function.ssa());
        let mut entries = vec![annotation_only(rows, AccessId::LIVE_ON_ENTRY, ir.source.header)];
        // Many instructions share a location, and each has a chain of scopes to follow.
        let mut sources = FxHashMap::default();
        for (id, block) in ir.blocks.iter() {
            let label = ir.source.labels[id];
            let text = format!("{}:", rows.block_name(id));
            let (kind, line, whole) = (RowKind::Label, rows.line(label), written(rows, label));
            entries.extend((!label.is_empty()).then(|| Entry {
                kind,
                line,
                text,
                whole,
                ..Entry::default()
            }));
            entries.extend(
                ssa.phi(id)
                    .map(|phi| annotation_only(rows, phi, Span { end: label.start, ..label })),
            );
            for &value in
                block.instructions.iter().filter(|&&it| !matches!(ir[it].kind, Kind::Dropped))
            {
                let location = ir.attachment(value, AttachmentKind::Debug).and_then(|it| it.number);
                let source = sources.entry(location).or_insert_with(|| source_line(rows, value));
                entries.push(Entry { source: source.clone(), ..instruction(rows, value) });
            }
        }
        Index { entries, overview }
    }
}

fn instruction(rows: &Rows<'_>, value: ValueId) -> Entry {
    let span = rows.function.ir().source.values[value].span;
    let text = cut_end(rows.text(value), LONGEST_TEXT);
    let entry = Entry { kind: RowKind::Plain, line: rows.line(span), text, ..Entry::default() };
    match rows.function.ssa().access(value) {
        Some(access) => {
            Entry { name: source_name(rows, value), ..with_access(rows, access, span, entry) }
        }
        None => Entry { whole: written(rows, span), ..entry },
    }
}

/// A MemoryPhi or `liveOnEntry`, whose annotation is all that there is to show.
fn annotation_only(rows: &Rows<'_>, access: AccessId, span: Span) -> Entry {
    let row = rows.access(access);
    let entry = Entry { line: row.line.unwrap_or(0), text: row.annotation, ..Entry::default() };
    with_access(rows, access, span, entry)
}

fn with_access(rows: &Rows<'_>, access: AccessId, span: Span, entry: Entry) -> Entry {
    let annotation = cut_end(&rows.annotation(access), LONGEST_WHOLE);
    Entry {
        kind: rows.kind(access),
        whole: format!("{annotation}\n{}", written(rows, span)),
        access: Some(access.index()),
        number: rows.function.ssa().number(access),
        ..entry
    }
}

fn written(rows: &Rows<'_>, span: Span) -> String {
    cut_end(&one_line(rows.function.text(span)), LONGEST_WHOLE)
}

/// Such as `brighten.c:5`.
pub(super) fn source_line(rows: &Rows<'_>, instruction: ValueId) -> Option<String> {
    Some(one_line(&own_frame(rows.function, instruction)?.place()))
}

/// Such as `s->window[i]`.
pub(super) fn source_name(rows: &Rows<'_>, instruction: ValueId) -> Option<String> {
    // Without debug information a name only repeats the instruction.
    rows.function.ir().attachment(instruction, AttachmentKind::Debug)?;
    Some(unmarked(access_name(rows.function, instruction)?.inlines()))
}
