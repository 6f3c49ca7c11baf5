//! What LLVM's passes did to an access, read from a log of their dumps.
//!
//! `log` reads the banners, and `timeline` finds the dumps in which a function changes. Each such
//! `version` is analysed once. `matching` pairs the instructions of two versions, and from that
//! `fate` says what happened to one access. An event thus needs only two versions, so a hover can
//! look back a step where `follow` walks the whole log.

mod access_change;
mod dependence;
mod difference;
mod events;
mod follow;
mod inlining;
mod input;
mod log;
mod matching;
mod missed;
mod pairs;
mod prose;
mod render;
mod steps;
#[cfg(test)]
mod tests;
mod timeline;
mod version;

use std::fmt;
use std::iter::successors;

use ir_grammar::{Identifier, Kind, Name, ValueId};
use memssa_document::{Document, ItemRef};
use memssa_explain::Question;
use memssa_source::{comes_from, definitions_at_source};
use rustc_hash::FxHashSet;

pub use self::events::Event;
use self::follow::AccessHistory;
pub use self::input::history_of_input;
use self::log::Log;
pub(crate) use self::pairs::{Pair, pairs};
pub use self::steps::{Direction, describe_last_change, nearest_change};
use self::timeline::Timeline;
const GAPS: &str = "the log has dumps of only some passes, so a change may be the work of one \
    that ran before. Use `-print-changed`";
const EXCERPTS: &str = "the log has functions without their module, so it lacks debug locations, \
    types and the attributes of callees. Add `-print-module-scope`";

pub struct History<'a> {
    document: &'a Document,
    threads: Vec<AccessHistory>,
    /// What the reader should know of the log.
    pub notes: Vec<String>,
}

/// Which accesses to follow.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'q> {
    Place(Question<'q>),
    /// Every load of the functions that this name selects.
    Function(&'q str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HistoryError {
    NoLog,
    Diffs,
    NoSuchLine,
    NoAccess,
    NoLocation,
    NoLoads,
    Upgraded,
}

impl fmt::Display for HistoryError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NoLog => {
                "this is no log of passes. Make one with `-print-changed -print-module-scope`, add \
                 `--passes PIPELINE`, or name a line of the source file"
            }
            Self::Diffs => {
                "a log of `-print-changed=diff` lacks the functions' whole text. Make it with \
                 `-print-changed -print-module-scope`"
            }
            Self::NoSuchLine => "the file has no such line",
            Self::NoAccess => {
                "this line has no memory access in the dump of a whole function: name a load, a \
                 store or a call"
            }
            Self::NoLocation => {
                "no memory access in any dump has a debug location on this line. A log has \
                 locations only with `-g` and `-print-module-scope`"
            }
            Self::Upgraded => {
                "LLVM rewrites old instructions of this function as it reads them. Run `opt -S` on \
                 the file, and name the line in its output"
            }
            Self::NoLoads => "this function has no load in any dump",
        })
    }
}

pub fn history<'a>(
    document: &'a Document,
    subject: Subject<'_>,
) -> Result<History<'a>, HistoryError> {
    let log = Log::of(document);
    if log.runs.is_empty() {
        return Err(HistoryError::NoLog);
    }
    if log.has_diffs() {
        return Err(HistoryError::Diffs);
    }
    let threads = match subject {
        Subject::Place(Question::Line(line)) => vec![thread_on(document, line)?],
        Subject::Place(Question::Source { file, line, column }) => {
            let definitions = definitions_at_source(document, file, line);
            let threads = timelines(&log, definitions).flat_map(|timeline| {
                timeline.follow_all(|version, it| comes_from(version, it, file, line))
            });
            Some(choose(threads.collect(), line, column))
                .filter(|it| !it.is_empty())
                .ok_or(HistoryError::NoLocation)?
        }
        Subject::Function(name) => {
            let threads = timelines(&log, document.definitions_named(Some(name))).flat_map(|it| {
                it.follow_all(|version, it| matches!(version.ir()[it].kind, Kind::Load(_)))
            });
            let threads = Vec::from_iter(threads.filter(|it| !it.is_promoted()));
            Some(threads).filter(|it| !it.is_empty()).ok_or(HistoryError::NoLoads)?
        }
    };
    let notes = [(log.has_gaps(), GAPS), (log.has_excerpts(), EXCERPTS)];
    let notes = notes.iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect();
    Ok(History { document, threads, notes })
}

/// The symbols of the functions of a module that hold code of a line of the source.
pub fn functions_at_source(document: &Document, file: &str, line: u32) -> Vec<String> {
    definitions_at_source(document, file, line).filter_map(symbol).collect()
}

/// The names of a function's blocks that lie in a loop with no code of a line of the source.
pub fn blocks_of_other_loops(
    document: &Document,
    symbol: &str,
    file: &str,
    line: u32,
) -> Vec<String> {
    let Some(function) = document.function_named(&Identifier::Text(symbol.into())) else {
        return Vec::new();
    };
    let (ir, loops) = (function.ir(), function.flow().loops());
    let own = ir.instructions().filter(|&it| comes_from(&function, it, file, line));
    let around = |it: ValueId| {
        successors(ir[it].block.and_then(|it| loops.innermost(it)), |&it| loops.parent(it))
    };
    let holders = FxHashSet::from_iter(own.flat_map(around));
    let blocks = ir
        .blocks
        .iter()
        .filter(|it| loops.innermost(it.0).is_some_and(|it| !holders.contains(&it)));
    // A number is another block's after the next pass.
    blocks.filter_map(|it| it.1.name.text().map(str::to_owned)).collect()
}

/// The symbols of the functions of a module that name one of `callees`, which are among them.
pub fn callers(document: &Document, callees: &[String]) -> Vec<String> {
    let spelled = callees.iter().map(|it| format!("@{}(", Identifier::Text(it.into())));
    let spelled = Vec::from_iter(spelled);
    let calls = |caller: &ItemRef<'_>| spelled.iter().any(|it| caller.text().contains(it));
    document.definitions_in(0..document.len()).filter(calls).filter_map(symbol).collect()
}

fn symbol(definition: ItemRef<'_>) -> Option<String> {
    let Name::Global(name) = definition.name()? else { return None };
    name.text().map(str::to_owned)
}

fn thread_on(document: &Document, line: usize) -> Result<AccessHistory, HistoryError> {
    let line = document.line(line).ok_or(HistoryError::NoSuchLine)?;
    let follow = || {
        let offset = document.nearest_code(line.start);
        let function = document.function_at(offset)?;
        steps::with_access(&function, function.instruction_at(offset)?, |timeline, version, it| {
            Some(timeline.follow_one(version, it))
        })
    };
    follow().ok_or(HistoryError::NoAccess)
}

/// One for each name among `definitions`.
fn timelines<'l, 'a>(
    log: &'l Log<'a>,
    definitions: impl Iterator<Item = ItemRef<'a>>,
) -> impl Iterator<Item = Timeline<'l, 'a>> {
    let mut seen = FxHashSet::default();
    definitions.filter(move |it| seen.insert(it.name())).filter_map(|it| Timeline::of(log, it))
}

/// Of all that a line does, what the user most likely means.
fn choose(mut threads: Vec<AccessHistory>, line: u32, column: Option<u32>) -> Vec<AccessHistory> {
    let rank = |thread: &AccessHistory| {
        let own = thread.source.as_ref().filter(|it| it.line == line);
        let distance = column.zip(own).map(|(column, own)| own.column.abs_diff(column));
        (thread.is_promoted(), own.is_none(), distance, !thread.is_load)
    };
    let best = threads.iter().map(rank).min();
    threads.retain(|it| Some(rank(it)) == best);
    threads
}
