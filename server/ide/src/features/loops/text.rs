//! The report for people: an entry for each loop of the source.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Cause, Load, Loop, Report, State};
use crate::SourceFrame;
use crate::base::markup::{Inline, compose, plain, printable, series, words};
use crate::base::names::count;
use crate::features::explain::MOST_REMEDIES;

/// What one entry tells of, unless everything is asked for.
const MOST_CAUSES: usize = 2;
const MOST_NAMES: usize = 4;

/// Its `Display` is the entry without a picture of the source. Nothing in it can steer a terminal.
pub struct Entry {
    /// It starts `file:line:column:`.
    pub heading: String,
    /// The loads of the first cause, and their writer.
    pub underlines: Vec<Underline>,
    /// Each is a word such as "cause", and its text.
    pub notes: Vec<(&'static str, String)>,
    /// If everything is asked for, a line for each load. It starts `file:line:column:`.
    pub loads: Vec<String>,
}

pub struct Underline {
    pub source: SourceFrame,
    pub label: String,
    pub is_writer: bool,
}

/// Spells the file of a place.
type FileNamer<'a> = &'a dyn Fn(&SourceFrame) -> String;

impl Report {
    /// Unless `all` is set, a loop that was compiled into several functions has one entry.
    pub fn entries(&self, all: bool, name_file: FileNamer<'_>) -> Vec<Entry> {
        let mut groups: Vec<Vec<&Loop>> = Vec::new();
        let mut positions = FxHashMap::default();
        for each in &self.loops {
            let start = each.source.as_ref().filter(|_| !all);
            let position = start.map_or(groups.len(), |it| {
                *positions.entry((it.path(), it.line, it.column)).or_insert(groups.len())
            });
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(each);
        }
        groups.iter().map(|copies| self.entry(copies, all, name_file)).collect()
    }

    /// The last line: what was found, and what was left out.
    pub fn summary(&self) -> String {
        let counts = self.loops.iter().map(|it| it.avoidable().count()).filter(|&it| it > 0);
        let mut text = match (counts.clone().sum(), counts.count()) {
            (0, _) => "No loop has an avoidable load.".to_owned(),
            (loads, loops) => {
                format!("{} in {}.", count(loads, "avoidable load"), count(loops, "loop"))
            }
        };
        let omitted = [
            (self.omitted.updated, "that their loop really updates"),
            (self.omitted.library, "in library code"),
        ];
        let omitted = omitted.iter().filter(|it| it.0 > 0).map(|it| format!("{} {}", it.0, it.1));
        let omitted = Vec::from_iter(omitted).join(" and ");
        if !omitted.is_empty() {
            text += &format!(" `--all` adds {omitted}.");
        }
        text
    }

    fn entry(&self, copies: &[&Loop], all: bool, name_file: FileNamer<'_>) -> Entry {
        let each = copies[0];
        let place = |source: Option<&SourceFrame>, line: usize| match source {
            Some(it) => format!("{}:{}:{}", name_file(it), it.line, it.column.max(1)),
            None => format!("{}:{line}:1", self.origins[each.origin].file),
        };
        let heading = format!("{}: {}", place(each.source.as_ref(), each.line), title(copies));
        let groups = by_cause(each);
        let (most_causes, most_remedies) =
            if all { (usize::MAX, usize::MAX) } else { (MOST_CAUSES, MOST_REMEDIES) };
        let mut notes = Vec::new();
        for (cause, loads) in groups.iter().take(most_causes) {
            notes.push((if loads.len() == 1 { "load" } else { "loads" }, plain(names(loads))));
            notes.push(("cause", plain(cause.text.clone())));
        }
        let others = Vec::from_iter(groups.iter().skip(most_causes).flat_map(|it| it.1.clone()));
        notes.extend((!others.is_empty()).then(|| ("also", plain(names(&others)))));
        let mut removed = FxHashSet::default();
        // A further remedy is worth its line only if it helps a further load.
        let remedies = each.remedies.iter().filter(|advice| {
            let known = removed.len();
            removed.extend(advice.removes.iter().copied());
            all || removed.len() > known
        });
        notes.extend(remedies.take(most_remedies).map(|it| ("remedy", plain(it.words()))));
        let loads = each.loads.iter().filter(|_| all).map(|load| {
            let place = place(load.source.as_ref(), load.copies[0].line);
            printable(&format!("{place}: {}: {}", load.state.name(), plain(load.title.clone())))
        });
        Entry {
            heading: printable(&heading),
            underlines: groups.first().map_or(Vec::new(), |it| underlines(it.0, &it.1)),
            notes,
            loads: loads.collect(),
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.heading)?;
        self.notes.iter().try_for_each(|(word, text)| write!(out, "\n  {word}: {text}"))?;
        self.loads.iter().try_for_each(|line| write!(out, "\n{line}"))
    }
}

/// Such as "slide_hash, inlined into fill_window: 3 avoidable loads".
fn title(copies: &[&Loop]) -> String {
    let each = copies[0];
    let own = each.source.as_ref().and_then(|it| it.function.as_ref()).unwrap_or(&each.function);
    let mut text = own.clone();
    if *own != each.function {
        text += &format!(", inlined into {}", each.function);
    }
    let avoidable = each.avoidable().count();
    text += &format!(": {}", count(avoidable, "avoidable load"));
    if each.loads.len() > avoidable {
        text += &format!(", {} updated", each.loads.len() - avoidable);
    }
    if each.is_fallback {
        text += ", only in the vectorized loop's scalar fallback";
    }
    if let Some(iterations) = each.iterations {
        text += &format!(", {iterations:.0} iterations in the profile");
    }
    if copies.len() > 1 {
        text += &format!(" (and {})", count(copies.len() - 1, "more inlined loop"));
    }
    text
}

/// The avoidable loads, each under one cause. The causes that hold the most come first.
fn by_cause(each: &Loop) -> Vec<(&Cause, Vec<&Load>)> {
    let mut holders: Vec<(&Cause, Vec<&Load>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for load in each.loads.iter().filter(|it| it.state != State::Updated) {
        for cause in &load.causes {
            let position = *positions.entry(&cause.key).or_insert_with(|| {
                holders.push((cause, Vec::new()));
                holders.len() - 1
            });
            holders[position].1.push(load);
        }
    }
    // A writer tells more than a branch, and of two that hold as many the first is the nearer.
    holders.sort_by_key(|(cause, loads)| (cause.writer.is_none(), std::cmp::Reverse(loads.len())));
    let mut told = FxHashSet::default();
    let groups = holders.into_iter().filter_map(|(cause, mut loads)| {
        loads.retain(|load| told.insert(load.id));
        // The sentence may name its own load, so it must be that of one that is left.
        let own = loads.first()?.causes.iter().find(|it| it.key == cause.key)?;
        Some((own, loads))
    });
    groups.collect()
}

/// Such as "`s->a` (3 times), `s->b` and 2 more".
fn names(loads: &[&Load]) -> Vec<Inline> {
    let mut distinct: Vec<(&Vec<Inline>, usize)> = Vec::new();
    for load in loads {
        let named = distinct.len();
        match distinct.iter_mut().find(|it| *it.0 == load.title) {
            Some(known) => known.1 += 1,
            None => distinct.extend((named < MOST_NAMES).then_some((&load.title, 1))),
        }
    }
    let rest = loads.len() - distinct.iter().map(|it| it.1).sum::<usize>();
    let named = distinct.into_iter().map(|(title, times)| match times {
        1 => title.clone(),
        _ => compose("{} ({} times)", [title.clone(), words(times.to_string())]),
    });
    series(named.chain((rest > 0).then(|| words(format!("{rest} more")))).collect(), "and")
}

fn underlines(cause: &Cause, loads: &[&Load]) -> Vec<Underline> {
    let mut seen = FxHashSet::default();
    let loads = loads.iter().filter_map(|load| {
        let (source, label) = (load.source.clone()?, plain(load.title.clone()));
        seen.insert(label.clone()).then_some(Underline { source, label, is_writer: false })
    });
    let writer = cause.writer.as_ref().and_then(|it| {
        Some(Underline { source: it.source.clone()?, label: it.title.clone(), is_writer: true })
    });
    loads.take(MOST_NAMES).chain(writer).collect()
}
