//! Adding checks among those that stay.
//!
//! No check that stays is moved, and a new one goes between those of the lines around its own. So each
//! still matches where it did. A new check divides the range of a `-NOT`, which is therefore repeated.

use std::cmp::Reverse;
use std::ops::Range;

use memssa_document::{Directive, Kind, erasure};
use rustc_hash::FxHashSet;

use super::output::{Output, Role};
use super::runs::Run;

/// FileCheck wants a check for each of its prefixes, and a `-NOT` of this disturbs no other.
pub(super) const PLACEHOLDER: &str = "this prefix is not needed";

pub(super) type Edit = (Range<usize>, String);

/// A `RUN` line, and what is checked of its output.
pub(super) struct Coverage<'t> {
    pub(super) run: &'t Run,
    pub(super) output: &'t Output,
    /// The checks that stay, in order, with their lines of the output.
    pub(super) kept: Vec<(&'t Directive<'t>, Range<usize>)>,
    /// The annotations whose outdated check was a `-NEXT`.
    pub(super) tied: FxHashSet<usize>,
}

impl Coverage<'_> {
    /// The kept checks that match or guard a line.
    fn on(&self, line: usize) -> Range<usize> {
        let first = self.kept.partition_point(|(_, lines)| lines.end <= line);
        first..first + self.kept[first..].iter().take_while(|it| it.1.start <= line).count()
    }

    fn is_matched(&self, line: usize) -> bool {
        self.kept[self.on(line)].iter().any(|it| it.0.kind != Kind::Not)
    }

    /// The suffix and the pattern of the check that a line lacks.
    fn lacking(&self, line: usize) -> Option<(&'static str, &str)> {
        let wanted = self.output.lines[line].wanted.as_ref()?;
        let suffix = match wanted.role {
            _ if self.is_matched(line) => return None,
            // The line above names the function too.
            Role::Label if self.is_matched(line - 1) => return None,
            Role::Label => "-LABEL",
            Role::Annotation { .. } if self.tied.contains(&line) => "-NEXT",
            Role::Annotation { .. } => "",
            // Its `{{.*}}` would hide a part of the line from a `-NOT`.
            Role::Echo if !self.on(line).is_empty() => return None,
            Role::Echo => "-NEXT",
        };
        Some((suffix, &wanted.pattern))
    }
}

pub(super) struct Writer<'t> {
    text: &'t str,
    newline: &'static str,
    coverages: &'t [Coverage<'t>],
    /// Those that more runs share come first.
    prefixes: Vec<&'t str>,
    used: FxHashSet<&'t str>,
    edits: Vec<Edit>,
}

impl<'t> Writer<'t> {
    pub(super) fn new(text: &'t str, coverages: &'t [Coverage<'t>], prefixes: &[&'t str]) -> Self {
        let mut prefixes = prefixes.to_vec();
        prefixes.sort_by_key(|prefix| {
            Reverse(coverages.iter().filter(|it| it.run.has(prefix)).count())
        });
        let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let newline = if is_crlf { "\r\n" } else { "\n" };
        let used = coverages.iter().flat_map(|it| &it.kept).map(|it| it.0.prefix).collect();
        Writer { text, newline, coverages, prefixes, used, edits: Vec::new() }
    }

    /// A remark before the check stays.
    pub(super) fn remove(&mut self, check: &Directive<'_>) {
        let remark = self.text[check.comment.start..check.start].trim_end();
        let range = if remark.contains(char::is_alphanumeric) {
            let end = check.comment.start + self.text[check.comment.clone()].trim_end().len();
            check.comment.start + remark.len()..end
        } else {
            erasure(self.text, check.comment.clone())
        };
        self.edits.push((range, String::new()));
    }

    /// Checks a line for each run that lacks that, and returns whether their prefixes allow it.
    pub(super) fn complete(&mut self, line: usize) -> bool {
        let coverages = self.coverages;
        let mut lacking = Vec::from_iter(coverages.iter().map(|it| it.lacking(line)));
        for prefix in self.prefixes.clone() {
            let users =
                Vec::from_iter((0..lacking.len()).filter(|&it| coverages[it].run.has(prefix)));
            let Some((suffix, pattern)) = lacking[users[0]] else { continue };
            if users.iter().all(|&it| lacking[it] == Some((suffix, pattern))) {
                users.iter().for_each(|&it| lacking[it] = None);
                self.add(line, &users, format!("{prefix}{suffix}: {pattern}"));
                self.used.insert(prefix);
            }
        }
        lacking.iter().all(Option::is_none)
    }

    fn add(&mut self, line: usize, users: &[usize], check: String) {
        let (mut earliest, mut latest, mut negatives) = (0, self.text.len(), Vec::new());
        for coverage in users.iter().map(|&it| &self.coverages[it]) {
            let (kept, on) = (&coverage.kept, coverage.on(line));
            if let Some((above, _)) = kept[..on.start].last() {
                let rest = &self.text[above.start..];
                earliest =
                    earliest.max(above.start + rest.find('\n').map_or(rest.len(), |it| it + 1));
            }
            if let Some((below, _)) = kept.get(on.end) {
                latest = latest.min(self.text[..below.start].rfind('\n').map_or(0, |it| it + 1));
            }
            negatives.extend(kept[on].iter().map(|it| it.0));
        }
        let wanted = self.coverages[users[0]].output.lines[line].wanted.as_ref();
        let offset = wanted.map_or(latest, |it| it.offset).min(latest).max(earliest);
        negatives.sort_by_key(|it| it.start);
        negatives.dedup_by_key(|it| it.start);
        // The copy guards the side on which the original is not.
        let (above, below) = negatives.split_at(negatives.partition_point(|it| it.start < offset));
        let copy = |it: &&Directive<'_>| self.text[it.start..it.comment.end].trim_end().to_owned();
        let lines = below.iter().map(copy).chain([check]).chain(above.iter().map(copy)).collect();
        self.insert(offset, lines);
    }

    fn insert(&mut self, offset: usize, lines: Vec<String>) {
        let text = lines.iter().map(|line| format!("; {line}{}", self.newline));
        self.edits.push((offset..offset, text.collect()));
    }

    pub(super) fn finish(mut self) -> String {
        let unused = self.prefixes.iter().filter(|it| !self.used.contains(*it));
        let lines = unused.map(|prefix| format!("{prefix}-NOT: {PLACEHOLDER}")).collect();
        self.insert(self.text.len(), lines);
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (range, new) in &self.edits {
            text += &self.text[copied..range.start.max(copied)];
            if !new.is_empty() && !text.is_empty() && !text.ends_with('\n') {
                text += self.newline;
            }
            text += new;
            copied = range.end.max(copied);
        }
        text + &self.text[copied..]
    }
}
