//! The report for people: an entry for each loop of the source.

use std::fmt;

use memssa_document::count;
use memssa_document::markup::{plain, printable};
use memssa_source::SourceFrame;
use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::{Group, by_holder};
use super::heat::Heat;
use super::names::some_of;
use super::report::{Load, Loop, Report, State};
use crate::{MOST_REMEDIES, Remedy};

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
    /// If not, only the heading is of use.
    pub is_explained: bool,
    pub has_patch: bool,
}

pub struct Underline {
    pub source: SourceFrame,
    pub label: String,
    pub is_writer: bool,
}

/// Spells the file of a place.
type FileNamer<'a> = &'a dyn Fn(&SourceFrame) -> String;

impl Report {
    pub fn entries(&self, all: bool, name_file: FileNamer<'_>) -> Vec<Entry> {
        let groups = self.copies(all);
        let shown = groups.iter().filter(|it| all || !it[0].is_cold());
        shown.map(|copies| self.entry(copies, all, name_file)).collect()
    }

    /// For each entry, its loops. Unless `all` is set, a loop that was compiled into several
    /// functions has one entry.
    fn copies(&self, all: bool) -> Vec<Vec<&Loop>> {
        let mut groups: Vec<Vec<&Loop>> = Vec::new();
        let mut positions = FxHashMap::default();
        for each in &self.loops {
            let start = each.place().filter(|_| !all);
            let position = start.map_or(groups.len(), |it| {
                *positions.entry((it.path(), it.line, it.column)).or_insert(groups.len())
            });
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(each);
        }
        groups
    }

    /// The last line: what was found, and what was left out.
    pub fn summary(&self, all: bool) -> String {
        let counts =
            self.copies(all).into_iter().map(|it| (it[0].stuck().count(), it[0].stores.len()));
        let (loads, stores): (Vec<_>, Vec<_>) = counts.filter(|&it| it != (0, 0)).unzip();
        let mut text = match loads.len() {
            0 if !self.unanalysed.is_empty() => {
                "The code that was analysed has no stuck load.".to_owned()
            }
            0 => "No load is stuck in a loop.".to_owned(),
            loops => {
                let stuck = stuck_counts(loads.iter().sum(), stores.iter().sum());
                format!("{stuck} in {}.", count(loops, "loop"))
            }
        };
        let omitted = [
            (self.omitted.updated, "that their loop really updates"),
            (self.omitted.library, "in library code"),
        ];
        let omitted = omitted.iter().filter(|it| it.0 > 0).map(|it| format!("{} {}", it.0, it.1));
        let omitted = Vec::from_iter(omitted).join(" and ");
        let updated = self.loops.iter().map(|it| it.loads.len() - it.stuck().count()).sum();
        if updated > 0 {
            text += &format!(" Also listed: {}.", count(updated, "updated load"));
        }
        if !omitted.is_empty() {
            text += &format!(" `--all` adds {omitted}.");
        }
        text
    }

    /// What the order of the entries rests on, and which loops it has left out.
    pub fn ranking(&self, all: bool) -> Option<String> {
        let groups = self.copies(all);
        let cold = Vec::from_iter(groups.iter().map(|it| it[0]).filter(|it| it.is_cold()));
        let is_guess = |it: &Loop| it.heat == Heat::Unknown && it.estimate.is_none();
        match cold.first().map(|it| it.heat) {
            Some(Heat::Unsampled) => {
                Some(format!("The profile has no sample of {}.", count(cold.len(), "loop")))
            }
            Some(_) => Some(format!("{} never ran.", count(cold.len(), "loop"))),
            None if groups.len() > 1 && self.loops.iter().all(is_guess) => {
                Some("The order is a guess. `--profile FILE` ranks the loops by a run.".to_owned())
            }
            None => None,
        }
    }

    /// The remedies, and what a run made of them.
    fn remedy_notes<'a>(
        &self,
        each: &Loop,
        remedies: impl Iterator<Item = &'a Remedy>,
    ) -> Vec<(&'static str, String)> {
        let mut notes = Vec::new();
        for remedy in remedies {
            let word = if remedy.measured.is_some() { "patch" } else { "remedy" };
            notes.push((word, plain(remedy.words(true))));
            notes.extend(remedy.measured.map(|it| ("measured", format!("{it} in the run"))));
        }
        if self.conclusion.is_some() && each.remedies.iter().all(|it| it.measured.is_none()) {
            notes.extend(each.rejections.iter().map(|it| ("no patch", it.clone())));
            if notes.is_empty() && each.heat.is_hot() && each.has_accesses() {
                let obstacles = &each.obstacles[..each.obstacles.len().min(MOST_CAUSES)];
                let reason = match obstacles {
                    [] => "no safe edit is known that takes a load or a store out of the loop"
                        .to_owned(),
                    _ => printable(&obstacles.join("; ")),
                };
                notes.push(("no patch", reason));
            }
        }
        notes
    }

    fn entry(&self, copies: &[&Loop], all: bool, name_file: FileNamer<'_>) -> Entry {
        let each = copies[0];
        let origin = &self.origins[each.origin];
        // The user has not seen the IR of a source, so there its lines are the last resort.
        let (nearest, prefix) =
            origin.command.as_ref().map_or((None, ""), |_| (each.place(), "IR of "));
        let place = |source: Option<&SourceFrame>, line: usize| match source.or(nearest) {
            Some(it) => format!("{}:{}:{}", name_file(it), it.line, it.column.max(1)),
            None => format!("{prefix}{}:{line}:1", origin.file),
        };
        let heading = format!("{}: {}", place(each.place(), each.line), title(copies, all));
        let groups = by_holder(&each.loads);
        let [most_causes, most_remedies, most_names] =
            if all { [usize::MAX; 3] } else { [MOST_CAUSES, MOST_REMEDIES, MOST_NAMES] };
        let names = |loads: &[&Load]| plain(some_of(loads.iter().map(|it| &it.title), most_names));
        let mut notes = Vec::new();
        for group in groups.iter().take(most_causes) {
            let word = match group.loads[..] {
                [first, ..] if first.state == State::Updated => "updated",
                [_] => "load",
                _ => "loads",
            };
            notes.extend([(word, names(&group.loads)), ("cause", group.cause())]);
        }
        let others =
            Vec::from_iter(groups.iter().skip(most_causes).flat_map(|it| it.loads.clone()));
        notes.extend((!others.is_empty()).then(|| ("also", names(&others))));
        let stores = by_holder(&each.stores);
        for group in
            stores.iter().take(if groups.is_empty() { most_causes } else { most_causes / 2 })
        {
            let word = if group.loads.len() == 1 { "store" } else { "stores" };
            notes.extend([(word, names(&group.loads)), ("cause", group.cause())]);
        }
        let vectorization =
            each.vectorization.as_ref().filter(|_| !each.is_fallback || each.loads.is_empty());
        notes.extend(vectorization.map(|it| ("vectorized", it.words())));
        let mut removed = FxHashSet::default();
        // A further remedy is worth its line only if it helps a further load.
        let remedies = each.remedies.iter().filter(|remedy| {
            let known = removed.len();
            removed.extend(remedy.accesses());
            all || removed.len() > known
        });
        notes.extend(self.remedy_notes(each, remedies.take(most_remedies)));
        let loads = each.loads.iter().chain(&each.stores).filter(|_| all).map(|load| {
            let place = place(load.source.as_ref(), load.copies[0].line);
            printable(&format!("{place}: {}: {}", load.state.name(), plain(load.title.clone())))
        });
        Entry {
            heading: printable(&heading),
            underlines: groups.first().or(stores.first()).map_or(Vec::new(), underlines),
            notes,
            loads: loads.collect(),
            is_explained: each.is_explained,
            has_patch: each.remedies.iter().any(|it| it.measured.is_some()),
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

fn stuck_counts(loads: usize, stores: usize) -> String {
    match (loads, stores) {
        (_, 0) => count(loads, "stuck load"),
        (0, _) => count(stores, "stuck store"),
        _ => format!("{} and {}", count(loads, "stuck load"), count(stores, "store")),
    }
}

/// Such as "slide_hash: 3 stuck loads".
fn title(copies: &[&Loop], all: bool) -> String {
    let each = copies[0];
    let own = each.source.as_ref().and_then(|it| it.function.as_ref()).unwrap_or(&each.function);
    let mut text = own.clone();
    if all && *own != each.function {
        text += &format!(", inlined into {}", each.function);
    }
    let stuck = each.stuck().count();
    text += &match (stuck + each.stores.len(), each.loads.len() - stuck) {
        (0, 0) => ": no stuck load".to_owned(),
        (_, 0) => format!(": {}", stuck_counts(stuck, each.stores.len())),
        (0, updated) => format!(": {}", count(updated, "updated load")),
        (_, updated) => format!(": {}, {updated} updated", stuck_counts(stuck, each.stores.len())),
    };
    if each.is_fallback && each.has_accesses() {
        text += ", only in the vectorized loop's scalar fallback";
    }
    if let Heat::Share(share) = each.heat {
        text += &format!(", {:.1}% of the run", share * 100.0);
    }
    if let Some(iterations) = each.iterations {
        text += &format!(", {iterations:.0} iterations in the profile");
    }
    if copies.len() > 1 {
        text += &format!(", in the first of {} copies", copies.len());
    }
    text
}

fn underlines(group: &Group<'_>) -> Vec<Underline> {
    let mut seen = FxHashSet::default();
    let loads = group.loads.iter().filter_map(|load| {
        let (source, label) = (load.source.clone()?, plain(load.title.clone()));
        seen.insert(label.clone()).then_some(Underline { source, label, is_writer: false })
    });
    let writer = group.writer().and_then(|it| {
        Some(Underline { source: it.source.clone()?, label: it.title.clone(), is_writer: true })
    });
    loads.take(MOST_NAMES).chain(writer).collect()
}
