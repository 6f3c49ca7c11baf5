//! The dumps in which one function differs from the dump before.
//!
//! Any change to a module renumbers its metadata and attribute groups, so equal functions seldom
//! have equal text. They are compared by a fingerprint, which takes no parsing.

use std::hash::Hasher;
use std::iter::successors;

use ir_grammar::{Name, TokenKind, tokens};
use memssa_document::{ItemRef, Part};
use rustc_hash::{FxHashMap, FxHasher};

use super::log::{DumpPoint, Log, Run, Survey};

/// In bytes. It keeps an unclosed quote from being read to the end, again and again.
const LONGEST_NAME: usize = 4096;

pub(super) struct Timeline<'l, 'a> {
    pub(super) log: &'l Log<'a>,
    pub(super) name: &'a Name,
    pub(super) symbol: &'a str,
}

/// The function in the dump of one run.
#[derive(Clone, Copy)]
pub(super) struct Dump<'a> {
    pub(super) run: usize,
    pub(super) definition: ItemRef<'a>,
    pub(super) fingerprint: u64,
    pub(super) survey: Option<Survey>,
}

impl Dump<'_> {
    fn has_same_answers(&self, other: &Dump<'_>) -> bool {
        (self.fingerprint, self.survey) == (other.fingerprint, other.survey)
    }
}

/// Who made a change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ChangedBy {
    /// A pass, or else when the change was seen.
    pub(super) pass: String,
    /// Earlier passes whose dumps are missing, so that the change may be theirs.
    pub(super) others: Vec<String>,
}

impl ChangedBy {
    /// For a change that any pass since the last dump may have made.
    pub(super) fn up_to(run: &Run<'_>) -> ChangedBy {
        ChangedBy { pass: format!("up to {}", run.pass), others: Vec::new() }
    }
}

impl<'l, 'a> Timeline<'l, 'a> {
    pub(super) fn of(log: &'l Log<'a>, definition: ItemRef<'a>) -> Option<Self> {
        let name = definition.name()?;
        let Name::Global(symbol) = name else { return None };
        Some(Timeline { log, name, symbol: symbol.text().unwrap_or_default() })
    }

    pub(super) fn dump(&self, run: usize) -> Option<Dump<'a>> {
        let definition = self.log.definition(run, self.name)?;
        let fingerprint = Fingerprints::new(definition.part()).of(definition.code(), true);
        (!definition.document.is_cancelled()).then_some(Dump {
            run,
            definition,
            fingerprint,
            survey: self.log.survey(run),
        })
    }

    pub(super) fn first(&self) -> Option<Dump<'a>> {
        (0..self.log.runs.len()).find_map(|run| self.dump(run))
    }

    pub(super) fn next_change(&self, from: Dump<'a>) -> Option<Dump<'a>> {
        let mut later = (from.run + 1..self.log.runs.len()).filter_map(|run| self.dump(run));
        later.find(|it| !it.has_same_answers(&from))
    }

    pub(super) fn before(&self, dump: Dump<'a>) -> Option<Dump<'a>> {
        (0..dump.run).rev().find_map(|run| self.dump(run))
    }

    /// The first of the dumps in a row that equal this one.
    pub(super) fn earliest_like(&self, dump: Dump<'a>) -> Dump<'a> {
        let equal = |it: &Dump<'a>| self.before(*it).filter(|it| it.has_same_answers(&dump));
        successors(Some(dump), equal).last().unwrap_or(dump)
    }

    /// The first run after `dump` whose module lacks the function.
    pub(super) fn deletion(&self, dump: Dump<'a>) -> Option<usize> {
        let later = dump.run + 1..self.log.runs.len();
        let mut modules = later.take_while(|&run| self.log.runs[run].moment != DumpPoint::Start);
        modules.find(|&run| {
            self.log.dumps_module(run) && self.log.definition(run, self.name).is_none()
        })
    }

    /// The runs since the function was last dumped, before `run`, in order.
    pub(super) fn unseen(&self, run: usize) -> &'l [Run<'a>] {
        let seen = (0..run).rev().find(|&it| self.log.definition(it, self.name).is_some());
        &self.log.runs[seen.map_or(run, |it| it + 1)..run]
    }

    /// Who made the changes that show in the dump of `run`.
    pub(super) fn author(&self, run: usize) -> ChangedBy {
        let (own, unseen) = (&self.log.runs[run], self.unseen(run));
        let mut passes = Vec::new();
        let mut is_own_turn = true;
        for it in unseen {
            // A banner that names no unit is about the function of the banner above.
            is_own_turn = it.may_change(self.symbol) && (is_own_turn || it.names(self.symbol));
            let is_hidden = matches!(it.moment, DumpPoint::After | DumpPoint::Invalidated);
            if is_own_turn && is_hidden && !passes.iter().any(|pass| pass == it.pass) {
                passes.push(it.pass.to_owned());
            }
        }
        let is_filtered = |it: &Run<'_>| it.moment == DumpPoint::Filtered && it.names(self.symbol);
        if unseen.iter().any(is_filtered) {
            return ChangedBy::up_to(own);
        }
        let pass = match own.moment {
            DumpPoint::Start => "at the start".to_owned(),
            DumpPoint::Before => self.pass_before(run),
            _ if own.may_change(self.symbol) || passes.is_empty() => own.pass.to_owned(),
            _ => passes.pop().unwrap_or_default(),
        };
        passes.retain(|it| *it != pass);
        ChangedBy { pass, others: passes }
    }

    /// In a log of `-print-before-all`, a change shows under the next pass's banner.
    fn pass_before(&self, run: usize) -> String {
        let above = run.checked_sub(1).map(|it| &self.log.runs[it]);
        match above.filter(|it| it.moment == DumpPoint::Before && !self.log.has_gaps()) {
            Some(above) => above.pass.to_owned(),
            None => format!("before {}", self.log.runs[run].pass),
        }
    }
}

struct Fingerprints<'a> {
    part: Part<'a>,
    known: FxHashMap<&'a str, u64>,
}

impl<'a> Fingerprints<'a> {
    fn new(part: Part<'a>) -> Self {
        Self { part, known: FxHashMap::default() }
    }

    /// Leaves out the numbers of metadata, and puts a group's attributes in place of its number.
    /// `with_globals` adds the first line of each global, where a callee has its attributes.
    fn of(&mut self, text: &'a str, with_globals: bool) -> u64 {
        let (mut hasher, mut hashed) = (FxHasher::default(), 0);
        for at in memchr::memchr3_iter(b'!', b'#', b'@', text.as_bytes()) {
            let sigil = text.as_bytes()[at];
            let digits = text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
            if sigil == b'@' {
                let line = &text[at..text.floor_char_boundary(at + LONGEST_NAME)];
                let name = tokens(line).next().filter(|it| it.kind == TokenKind::Global);
                if let Some(name) = name.filter(|_| with_globals) {
                    hasher.write_u64(self.of_item(name.text(line)));
                }
            } else if digits > 0 {
                hasher.write(&text.as_bytes()[hashed..=at]);
                hashed = at + 1 + digits;
                if sigil == b'#' {
                    hasher.write_u64(self.of_item(&text[at..hashed]));
                }
            }
        }
        hasher.write(&text.as_bytes()[hashed..]);
        hasher.finish()
    }

    fn of_item(&mut self, spelling: &'a str) -> u64 {
        if let Some(&known) = self.known.get(spelling) {
            return known;
        }
        let item = Name::from_spelling(spelling).and_then(|name| self.part.lookup(&name));
        let line = item.and_then(|it| it.text().lines().next()).unwrap_or_default();
        let line = if spelling.starts_with('#') { line.split('#').next_back() } else { Some(line) };
        let line = line.unwrap_or_default().trim_start_matches(|it: char| it.is_ascii_digit());
        let fingerprint = self.of(line, false);
        self.known.insert(spelling, fingerprint);
        fingerprint
    }
}
