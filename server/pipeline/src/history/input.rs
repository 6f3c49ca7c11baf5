//! The history of an access of the file that `opt` was given. Its events cite that file's lines,
//! since the user need never see the log.

use ir_grammar::{Arena, Kind, ValueId};
use memssa_document::markup::Inline;
use memssa_document::{Document, FunctionView};

use super::log::Log;
use super::matching::Matching;
use super::timeline::Timeline;
use super::version::Version;
use super::{History, HistoryError};

/// `log` is what `-print-changed -print-module-scope` wrote for the module of `input`.
pub fn history_of_input<'a>(
    document: &'a Document,
    input: &FunctionView<'_>,
    access: ValueId,
) -> Result<History<'a>, HistoryError> {
    let log = Log::of(document);
    let definition =
        input.item.name().filter(|_| !log.runs.is_empty()).and_then(|it| log.definition(0, it));
    let timeline = definition.and_then(|it| Timeline::of(&log, it)).ok_or(HistoryError::NoLog)?;
    let start = || timeline.first().map(Version::new).ok_or(HistoryError::NoLog);
    let first = start()?;
    let (written, read) = (instructions(input), instructions(&first));
    let position = written.iter().position(|&it| it == access).ok_or(HistoryError::NoAccess)?;
    if written.len() != read.len() {
        return Err(HistoryError::Upgraded);
    }
    let mut lines = Arena::filled(first.ir().values.len(), None);
    for (&written, &read) in written.iter().zip(&read) {
        let offset = input.locate(input.ir().source.values[written].opcode).start;
        lines[read] = Some(input.item.document.line_number(offset) + 1);
    }
    let mut thread = timeline.follow_one(first, read[position]);
    let inlines = thread.events.iter_mut().flat_map(|it| &mut it.text);
    cite_input(&timeline, start()?, lines, inlines);
    Ok(History { document, threads: vec![thread], notes: Vec::new() })
}

/// LLVM turns calls of `llvm.dbg.*` into records, and drops some others.
fn instructions(function: &FunctionView<'_>) -> Vec<ValueId> {
    let ir = function.ir();
    let is_debug = |it| ir.intrinsic(it).is_some_and(|name| name.starts_with("dbg."));
    ir.instructions().filter(|&it| ir[it].kind != Kind::Dropped && !is_debug(it)).collect()
}

/// Carries each instruction's line from version to version, and puts it in the links to that one.
fn cite_input<'a, 'i>(
    timeline: &Timeline<'_, 'a>,
    mut version: Version<'a>,
    mut lines: Arena<ValueId, Option<usize>>,
    inlines: impl Iterator<Item = &'i mut Inline>,
) {
    let mut links = Vec::from_iter(inlines.filter_map(|inline| match inline {
        Inline::Link { text, offset } if text.starts_with("line ") => Some((text, *offset)),
        _ => None,
    }));
    links.sort_by_key(|it| it.1);
    for (text, offset) in links {
        while version.item.range().end <= offset
            && let Some(next) = timeline.next_change(version.dump).map(Version::new)
        {
            let matching = Matching::new(&version, &next);
            let mut carried = Arena::filled(next.ir().values.len(), None);
            for instruction in next.ir().instructions() {
                carried[instruction] = matching.origin(instruction).and_then(|it| lines[it]);
            }
            (version, lines) = (next, carried);
        }
        *text = match version.instruction_at(offset).and_then(|it| lines[it]) {
            Some(line) => format!("line {line}"),
            None => "made by a pass".to_owned(),
        };
    }
}
