//! Which checks of one `RUN` line hold, and on which lines of the output.
//!
//! They are matched as FileCheck matches them. Where that fails between two labels, each check of
//! an annotation is taken for the access that it was written for, so that the others are still judged.

use std::ops::Range;
use std::sync::LazyLock;

use ir_grammar::tokens;
use memssa_document::{Directive, Kind};
use regex_lite::Regex;

use super::output::{Output, Role};
use super::pattern::{Pattern, Variables};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// On these lines. A `-NOT` has the whole lines that it guards.
    Holds(Range<usize>),
    /// It fails, and is of an annotation. One that was tied to the line above has its line here.
    Outdated { tied: Option<usize> },
    /// It surely fails, and is a label or quotes the instruction below an annotation.
    Obsolete,
    /// It fails for another cause, or we cannot tell.
    Doubtful,
}

/// One verdict for each check. `has_scopes` says whether a label clears the variables.
pub(super) fn judge(
    checks: &[&Directive<'_>],
    output: &Output,
    file: &str,
    has_scopes: bool,
) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    let mut matcher = Matcher { output, cursor: 0, end: 0, variables: Variables::default() };
    let mut waiting = Vec::new();
    // The end of the output closes the last region.
    for index in 0..=checks.len() {
        let label = match checks.get(index) {
            Some(check) if check.kind == Kind::Label => {
                let rest = matcher.cursor..output.text.len();
                let pattern = Pattern::new(check, &Variables::default());
                let Some(found) =
                    pattern.and_then(|it| it.find(&output.text, rest, &mut Variables::default()))
                else {
                    let code = String::from_iter(tokens(file).flat_map(|it| [it.text(file), " "]));
                    let is_obsolete = surely_fails(check, [code.as_str()]);
                    verdicts.push(if is_obsolete { Verdict::Obsolete } else { Verdict::Doubtful });
                    continue;
                };
                verdicts.push(Verdict::Holds(matcher.lines_of(&found)));
                found
            }
            Some(_) => {
                waiting.push(index);
                verdicts.push(Verdict::Doubtful);
                continue;
            }
            None => output.text.len()..output.text.len(),
        };
        matcher.end = label.start;
        let region = Vec::from_iter(waiting.iter().map(|&it| checks[it]));
        for (index, verdict) in waiting.drain(..).zip(matcher.region(&region)) {
            verdicts[index] = verdict;
        }
        matcher.cursor = label.end;
        matcher.variables.retain(|name, _| !has_scopes || name.starts_with('$'));
    }
    verdicts
}

#[derive(Clone)]
struct Matcher<'o> {
    output: &'o Output,
    /// Where the last match ended, and where the next label's starts.
    cursor: usize,
    end: usize,
    variables: Variables,
}

/// What a check of an annotation leaves for the check below it.
struct Subject {
    is_outdated: bool,
    is_found: bool,
    /// The lines that it may be meant for.
    lines: Vec<usize>,
}

impl Matcher<'_> {
    fn region(&mut self, checks: &[&Directive<'_>]) -> Vec<Verdict> {
        let before = self.clone();
        self.walk(checks, false).unwrap_or_else(|| {
            *self = before;
            self.walk(checks, true).unwrap_or_default()
        })
    }

    /// `None` at the first check that fails, unless `is_lenient`.
    fn walk(&mut self, checks: &[&Directive<'_>], is_lenient: bool) -> Option<Vec<Verdict>> {
        let mut verdicts = vec![Verdict::Doubtful; checks.len()];
        let (mut negatives, mut subject) = (Vec::new(), None);
        for (index, &check) in checks.iter().enumerate() {
            if check.kind == Kind::Not {
                negatives.push(index);
                continue;
            }
            let start = self.cursor;
            let (verdict, taken) = if is_lenient && is_of_annotation(check) {
                let (verdict, taken, found) = self.annotation(&checks[index..]);
                subject = Some(found).filter(|_| check.kind != Kind::Unordered);
                (verdict, taken)
            } else if let Some(found) = self.find(check, subject.as_ref()) {
                subject = subject.filter(|_| check.kind == Kind::Same);
                (Verdict::Holds(self.lines_of(&found)), Some(found))
            } else if is_lenient {
                self.failure(check, &mut subject)
            } else {
                return None;
            };
            verdicts[index] = verdict;
            if let Some(taken) = taken {
                for negative in negatives.drain(..) {
                    verdicts[negative] = self.negative(checks[negative], start..taken.start);
                }
                self.cursor = taken.end;
            }
        }
        for negative in negatives {
            verdicts[negative] = self.negative(checks[negative], self.cursor..self.end);
        }
        Some(verdicts)
    }

    /// The next match of a check, if it lies where the check's kind wants it.
    fn find(&mut self, check: &Directive<'_>, subject: Option<&Subject>) -> Option<Range<usize>> {
        let text = &self.output.text;
        let line_end = |from: usize| Some(from + text.get(from..)?.find('\n')?);
        let (start, end) = match check.kind {
            Kind::Plain => (self.cursor, self.end),
            // FileCheck wants another check above the others.
            _ if self.cursor == 0 => return None,
            Kind::Same if subject.is_some_and(|it| it.is_outdated) => return None,
            Kind::Same => (self.cursor, line_end(self.cursor)?),
            Kind::Next | Kind::Empty => {
                let start = line_end(self.cursor)? + 1;
                (start, line_end(start)?)
            }
            Kind::Label | Kind::Not | Kind::Unordered => return None,
        };
        if check.kind == Kind::Empty {
            return (start == end).then_some(start..end);
        }
        let pattern = Pattern::new(check, &self.variables)?;
        let found = pattern.find(text, self.cursor..end.min(self.end), &mut self.variables)?;
        (found.start >= start).then_some(found)
    }

    fn negative(&self, check: &Directive<'_>, range: Range<usize>) -> Verdict {
        let guarded = self.output.text.get(range.clone()).unwrap_or_default();
        if Pattern::new(check, &self.variables).is_none_or(|it| it.is_in(guarded)) {
            return Verdict::Doubtful;
        }
        let first = if range.start == 0 { 0 } else { self.output.line_at(range.start) + 1 };
        Verdict::Holds(first..self.output.line_at(range.end).max(first))
    }

    /// Judges the first of `checks` on the line that it is meant for, and gives the text that it takes.
    fn annotation(
        &mut self,
        checks: &[&Directive<'_>],
    ) -> (Verdict, Option<Range<usize>>, Subject) {
        let (check, output) = (checks[0], self.output);
        let (line, lines) = self.meant_line(checks);
        let Some(line) = line else {
            let subject = Subject { is_outdated: true, is_found: false, lines };
            return (Verdict::Outdated { tied: None }, None, subject);
        };
        let whole = output.lines[line].range.clone();
        let is_tied = check.kind == Kind::Next && output.line_at(self.cursor) + 1 == line;
        let pattern = Pattern::new(check, &self.variables);
        let found = pattern
            .filter(|_| check.kind == Kind::Plain || is_tied)
            .and_then(|it| it.find(&output.text, whole.clone(), &mut self.variables));
        let subject = Subject { is_outdated: found.is_none(), is_found: true, lines: vec![line] };
        match found {
            Some(found) => (Verdict::Holds(line..line + 1), Some(found), subject),
            None => (Verdict::Outdated { tied: is_tied.then_some(line) }, Some(whole), subject),
        }
    }

    /// The annotation that the first of `checks` is meant for, and all that it could be meant for.
    /// The instruction that it quotes tells the most, then its place, then its own text.
    fn meant_line(&self, checks: &[&Directive<'_>]) -> (Option<usize>, Vec<usize>) {
        let (check, output) = (checks[0], self.output);
        let home = output.line_beside(check.start);
        let together = checks.partition_point(|it| output.line_beside(it.start) == home);
        let limit = checks.get(together).map_or(usize::MAX, |it| output.line_beside(it.start));
        let role = Some(Role::Annotation { is_phi: check.is_of_phi() });
        let lines = output.line_at(self.cursor) + 1..output.line_at(self.end).min(limit);
        let lines = Vec::from_iter(lines.filter(|&it| output.role(it) == role));

        let is_rival =
            |it: &&Directive<'_>| is_of_annotation(it) && it.is_of_phi() == check.is_of_phi();
        let is_alone = !checks[1..together].iter().any(is_rival);
        let echo = checks.get(1).filter(|it| it.kind == Kind::Next && !is_of_annotation(it));
        let [own, quoted] =
            [Some(&check), echo].map(|it| it.and_then(|it| Pattern::new(it, &self.variables)));
        let is_in = |pattern: &Option<Pattern>, line| {
            pattern.as_ref().is_some_and(|it| it.is_in(output.line_text(line)))
        };
        let signs = |line: usize| {
            let is_beside = output.line_beside(output.lines[line].source_end) == home;
            let is_match = is_in(&own, line) && (is_alone || echo.is_none());
            let is_tied = check.kind == Kind::Next && output.line_at(self.cursor) + 1 == line;
            [is_in(&quoted, line + 1), is_tied, is_beside && is_alone, is_match]
        };
        let likely = lines.iter().rev().map(|&it| (signs(it), it)).max_by_key(|it| it.0);
        let likely = likely.filter(|it| it.0.contains(&true) && check.kind != Kind::Unordered);
        (likely.map(|it| it.1), lines)
    }

    /// For a check that is of no annotation, and has no match.
    fn failure(
        &self,
        check: &Directive<'_>,
        subject: &mut Option<Subject>,
    ) -> (Verdict, Option<Range<usize>>) {
        let output = self.output;
        if check.kind == Kind::Same && subject.as_ref().is_some_and(|it| it.is_outdated) {
            return (Verdict::Outdated { tied: None }, None);
        }
        let Some(Subject { is_found, lines, .. }) = subject.take() else {
            return (Verdict::Doubtful, None);
        };
        match check.kind {
            Kind::Next if surely_fails(check, lines.iter().map(|it| output.line_text(it + 1))) => {
                let below = lines.first().filter(|_| is_found).map(|it| &output.lines[it + 1]);
                (Verdict::Obsolete, below.map(|it| it.range.clone()))
            }
            Kind::Plain if has_typed_pointer(check) => (Verdict::Obsolete, None),
            _ => (Verdict::Doubtful, None),
        }
    }

    fn lines_of(&self, found: &Range<usize>) -> Range<usize> {
        self.output.line_at(found.start)..self.output.line_at(found.end) + 1
    }
}

fn is_of_annotation(check: &Directive<'_>) -> bool {
    check.kind != Kind::Same
        && ["MemoryDef", "MemoryUse", "MemoryPhi"].iter().any(|it| check.pattern.contains(it))
}

fn has_typed_pointer(check: &Directive<'_>) -> bool {
    static POINTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\{\{.*?\}\}|\[\[.*?\]\]|"[^"]*"|\*"#).unwrap());
    POINTER.find_iter(check.pattern).any(|it| it.as_str() == "*")
}

/// Whether a check has a typed pointer, or each line lacks a word of it that `opt` never makes up.
fn surely_fails<'t>(check: &Directive<'_>, lines: impl IntoIterator<Item = &'t str>) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let keywords = "load|store|call|invoke|fence|cmpxchg|atomicrmw|va_arg|volatile|atomic";
        let names = r"%[\w.]+|@llvm\.\w+|@[a-zA-Z_][\w.]*";
        Regex::new(&format!(r"{names}|\b({keywords}|i\d+( \d+)?)\b")).unwrap()
    });
    let literals = Pattern::new(check, &Variables::default()).map_or(Vec::new(), |it| it.literals);
    let words = literals.iter().flat_map(|it| WORD.find_iter(it)).map(|it| it.as_str());
    // A label may be meant for any line, so only a global that the file lacks tells.
    let words = Vec::from_iter(words.filter(|it| check.kind != Kind::Label || it.starts_with('@')));
    has_typed_pointer(check)
        || lines.into_iter().all(|line| words.iter().any(|word| !line.contains(word)))
}
