//! Writing the checks of a test anew.
//!
//! Each function gets a label, and each access its annotation and a line for its instruction. They
//! replace the old checks, except for those that are sure to hold still where they stand.

use std::cmp::Reverse;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use ir_grammar::internal::{Token, tokens};
use ir_grammar::{Identifier, ValueId};

use super::expected::annotations;
use super::runs::{Printing, Run};
use super::{complaint, is_small_test};
use crate::base::directives::{Directive, Kind, erasure, escape, holds_annotation, single_spaced};
use crate::base::function::FunctionView;
use crate::base::markup::printable;
use crate::features::print::annotation_place;
use crate::{Diagnostic, Document, Severity};

/// FileCheck wants a check for each of its prefixes, and this one always holds.
const ANYTHING: &str = "{{.*}}";

type Edit = (Range<usize>, String);

pub struct ChecksUpdate {
    pub text: String,
    /// One for each old check that nothing new stands for.
    pub warnings: Vec<Diagnostic>,
}

/// The error says why the checks cannot be written.
pub fn update_checks(document: &Document) -> Result<ChecksUpdate, Diagnostic> {
    let text = document.text(0..document.len());
    let runs = Run::all(&text);
    let mut writer = Writer::new(&text, printing_runs(document, &runs)?);
    for definition in document.definitions_in(0..document.len()) {
        writer.add_function(&FunctionView::transient(definition))?;
    }
    Ok(writer.finish())
}

/// The edits that bring the checks up to date, if `offset` is on a line for lit or FileCheck.
pub fn checks_update_at(document: &Document, offset: usize) -> Option<Vec<Edit>> {
    is_small_test(document).then_some(())?;
    let (text, line) = (document.text(0..document.len()), document.line_at(offset));
    let runs = Run::all(&text);
    let prefixes = Vec::from_iter(runs.iter().flat_map(|it| &it.prefixes).map(String::as_str));
    let line = &text[line];
    (line.contains("RUN:") || !Directive::all(line, &prefixes).is_empty()).then_some(())?;
    let update = update_checks(document).ok().filter(|_| !document.is_cancelled())?;
    Some(changed_lines(&text, &update.text)).filter(|it| !it.is_empty())
}

fn changed_lines(old: &str, new: &str) -> Vec<Edit> {
    let [old_starts, new_starts] = [old, new].map(|text| {
        let ends = text.match_indices('\n').map(|(newline, _)| newline + 1);
        Vec::from_iter([0].into_iter().chain(ends).chain([text.len()]))
    });
    let bytes = |starts: &[usize], lines: Range<u32>| {
        starts[lines.start as usize]..starts[lines.end as usize]
    };
    let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(old, new));
    diff.hunks()
        .map(|it| (bytes(&old_starts, it.before), new[bytes(&new_starts, it.after)].to_owned()))
        .collect()
}

/// The runs whose output we know. None of them shares a prefix with any other kind.
fn printing_runs<'r>(
    document: &Document,
    runs: &'r [Run],
) -> Result<Vec<(&'r Run, Printing)>, Diagnostic> {
    let known =
        Vec::from_iter(runs.iter().filter_map(|run| Some((run, *run.printing.as_ref().ok()?))));
    let is_known = |prefix: &String| known.iter().any(|(run, _)| run.prefixes.contains(prefix));
    for run in runs {
        let Err(cause) = &run.printing else { continue };
        let consequence = match run.prefixes.iter().find(|it| is_known(it)) {
            Some(shared) => format!("so it needs other prefixes than `{shared}`"),
            None if known.is_empty() => "and no other line only prints MemorySSA".to_owned(),
            None => continue,
        };
        let message = format!("the output of this line is not known, since {cause}, {consequence}");
        return Err(complaint(run.range.clone(), Severity::Error, printable(&message)));
    }
    let advice = "no `RUN` line runs FileCheck. Add \
        `; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s`";
    let refusal = || complaint(document.line_at(0), Severity::Error, advice.to_owned());
    Some(known).filter(|it| !it.is_empty()).ok_or_else(refusal)
}

struct Writer<'t> {
    text: &'t str,
    newline: &'static str,
    runs: Vec<(&'t Run, Printing)>,
    /// Those that more runs share come first.
    prefixes: Vec<&'t str>,
    unused: Vec<&'t str>,
    /// The old checks. Those that are not kept go.
    old: Vec<Directive<'t>>,
    is_kept: Vec<bool>,
    edits: Vec<Edit>,
}

impl<'t> Writer<'t> {
    fn new(text: &'t str, runs: Vec<(&'t Run, Printing)>) -> Self {
        let mut prefixes = Vec::new();
        for prefix in runs.iter().flat_map(|(run, _)| &run.prefixes).map(String::as_str) {
            prefixes.extend((!prefixes.contains(&prefix)).then_some(prefix));
        }
        prefixes.sort_by_key(|prefix| Reverse(runs.iter().filter(|it| uses(it.0, prefix)).count()));
        let old = Directive::all(text, &prefixes);
        let is_kept = old.iter().map(|it| it.kind == Kind::Not).collect();
        let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let newline = if is_crlf { "\r\n" } else { "\n" };
        Writer {
            text,
            newline,
            runs,
            unused: prefixes.clone(),
            prefixes,
            old,
            is_kept,
            edits: Vec::new(),
        }
    }

    fn add_function(&mut self, function: &FunctionView<'_>) -> Result<(), Diagnostic> {
        let name = function.locate(function.ir().source.name);
        let refusal = |range, message: &str| complaint(range, Severity::Error, message.to_owned());
        let printed = self.runs.iter().map(|run| annotations(function.item, run.1));
        let printed = printed.collect::<Option<Vec<_>>>().filter(|_| !function.has_errors());
        let printed = printed.ok_or_else(|| {
            refusal(name.clone(), "this function has errors: `memssa check` lists them")
        })?;
        let too_few =
            "the `RUN` lines need a prefix each, or one for those that print the same here";

        let symbol = function.ir().name.as_ref().map(|it| pattern_of('@', it)).unwrap_or_default();
        let label = format!("define {ANYTHING}{symbol}(");
        let prefixes = self.cover(|_| "").ok_or_else(|| refusal(name, too_few))?;
        let lines = prefixes.iter().map(|(prefix, _)| format!("{prefix}-LABEL: {label}"));
        self.insert(self.label_place(function, &symbol), lines.collect());

        for (index, access) in function.ssa().accesses().enumerate() {
            let prefixes = self.cover(|run| &printed[run][index]);
            let mut lines = Vec::new();
            for (prefix, run) in
                prefixes.ok_or_else(|| refusal(function.access_range(access), too_few))?
            {
                lines.push(format!("{prefix}: {}", escape(&printed[run][index])));
                let instruction = function.ssa()[access].instruction();
                lines
                    .extend(instruction.map(|it| format!("{prefix}-NEXT: {}", echo(function, it))));
            }
            let place = annotation_place(function, access, function.item.text());
            self.insert(function.item.range().start + place, lines);
        }
        self.keep_checks_of_other_instructions(function);
        Ok(())
    }

    /// One prefix for each run, shared only by runs that print the same. Each comes with a run of its own.
    fn cover<'p>(&mut self, printed: impl Fn(usize) -> &'p str) -> Option<Vec<(&'t str, usize)>> {
        let (mut chosen, mut is_covered) = (Vec::new(), vec![false; self.runs.len()]);
        for &prefix in &self.prefixes {
            let users =
                Vec::from_iter((0..self.runs.len()).filter(|&it| uses(self.runs[it].0, prefix)));
            if users.iter().all(|&it| !is_covered[it] && printed(it) == printed(users[0])) {
                users.iter().for_each(|&it| is_covered[it] = true);
                chosen.push((prefix, users[0]));
                self.unused.retain(|&it| it != prefix);
            }
        }
        is_covered.iter().all(|&it| it).then_some(chosen)
    }

    /// Where the old label is, so that a `-NOT` stays on its side of it; or else above the function.
    fn label_place(&self, function: &FunctionView<'_>, symbol: &str) -> usize {
        let ir = function.ir();
        let start = self.text[..function.locate(ir.source.header).start]
            .trim_end_matches([' ', '\t'])
            .len();
        let above = function
            .item
            .range()
            .start
            .checked_sub(1)
            .and_then(|it| function.item.document.item_at(it));
        let first = ir
            .instructions()
            .next()
            .map_or(start, |it| function.locate(ir.source.values[it].span).start);
        let near = &self.old[self.within(above.map_or(0, |it| it.code_range().end)..first)];
        let label = near.iter().find(|it| it.kind != Kind::Not && it.pattern.contains(symbol));
        label.map_or(start, |it| erasure(self.text, it.comment.clone()).start)
    }

    /// A check stays if it quotes the instruction below it, and that one has no check of ours.
    fn keep_checks_of_other_instructions(&mut self, function: &FunctionView<'_>) {
        let ir = function.ir();
        let start = |it: ValueId| function.locate(ir.source.values[it].span).start;
        let mut above = function.locate(ir.source.header).end;
        for instruction in ir.instructions() {
            let line = single_spaced(function.text(function.first_line(instruction)));
            // `opt` prints a typed pointer as `ptr`.
            let is_quotable = function.ssa().access(instruction).is_none() && !line.contains('*');
            let mut quoting = self.within(above..start(instruction)).filter(|&index| {
                let old = &self.old[index];
                let rest = tokens(&self.text[old.comment.end..]).next();
                old.kind == Kind::Plain
                    && rest.is_some_and(|Token { span, .. }| {
                        old.comment.end + span.start as usize == start(instruction)
                    })
                    && old.literal().is_some_and(|it| !it.is_empty() && line.contains(&it))
            });
            if let Some(index) = quoting.next().filter(|_| is_quotable) {
                self.is_kept[index] = true;
            }
            above = start(instruction);
        }
    }

    /// The indices of the old checks that start in `range`.
    fn within(&self, range: Range<usize>) -> Range<usize> {
        let before = |offset| self.old.partition_point(|it| it.comment.start < offset);
        before(range.start.min(range.end))..before(range.end)
    }

    fn insert(&mut self, offset: usize, lines: Vec<String>) {
        let starts_line = offset == 0 || self.text[..offset].ends_with('\n');
        let mut text = if starts_line { "" } else { self.newline }.to_owned();
        text.extend(lines.iter().map(|line| format!("; {line}{}", self.newline)));
        self.edits.push((offset..offset, text));
    }

    fn finish(mut self) -> ChecksUpdate {
        let mut warnings = Vec::new();
        let mut follows_annotation = false;
        for (old, &is_kept) in self.old.iter().zip(&self.is_kept) {
            let is_annotation = holds_annotation(old.pattern);
            let is_replaced = is_annotation
                || follows_annotation
                || old.kind == Kind::Label
                || old.pattern.starts_with("define ")
                || old.pattern == ANYTHING;
            follows_annotation = is_annotation && !old.is_of_phi();
            if is_kept {
                self.unused.retain(|&it| it != old.prefix);
                continue;
            }
            self.edits.push((erasure(self.text, old.comment.clone()), String::new()));
            if !is_replaced {
                let message =
                    format!("this check is of no access, and was removed: `{}`", old.pattern);
                warnings.push(complaint(
                    old.comment.clone(),
                    Severity::Warning,
                    printable(&message),
                ));
            }
        }
        if !self.unused.is_empty() {
            let lines = self.unused.iter().map(|prefix| format!("{prefix}: {ANYTHING}"));
            self.insert(self.text.len(), lines.collect());
        }
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (range, new) in &self.edits {
            text += &self.text[copied..range.start.max(copied)];
            text += new;
            copied = range.end.max(copied);
        }
        ChecksUpdate { text: text + &self.text[copied..], warnings }
    }
}

fn uses(run: &Run, prefix: &str) -> bool {
    run.prefixes.iter().any(|it| it == prefix)
}

/// A pattern for an instruction. `opt` respells types, constants, numbered values and the names of
/// intrinsics, so it has only the opcode and the names.
fn echo(function: &FunctionView<'_>, instruction: ValueId) -> String {
    let ir = function.ir();
    let local = |value: ValueId| match &ir.source.values[value].name {
        Some(name @ Identifier::Text(_)) => Some(pattern_of('%', name)),
        Some(Identifier::Number(_)) | None => None,
    };
    let global = |value: ValueId| {
        let name = &ir.global(value)?.name;
        Some(match name.text()?.strip_prefix("llvm.") {
            Some(intrinsic) => format!("@llvm.{}", escape(intrinsic.split('.').next()?)),
            None => pattern_of('@', name),
        })
    };
    let mut pattern = local(instruction).map(|name| format!("{name} = ")).unwrap_or_default();
    // The opcode may follow a word such as `tail`.
    let opcode = function.text(ir.source.values[instruction].opcode);
    let has_marker = ir.call(instruction).is_some() && !pattern.is_empty();
    pattern.extend([if has_marker { ANYTHING } else { "" }, opcode]);
    let operand = ir.pointer_operand(instruction).or(ir.callee(instruction));
    pattern.extend(
        operand
            .and_then(|it| global(it).or_else(|| local(it)))
            .map(|it| format!(" {ANYTHING}{it}")),
    );
    pattern
}

/// A name as `opt` spells it, with more quotes and escapes than it reads.
fn pattern_of(sigil: char, name: &Identifier) -> String {
    let is_bare = |text: &str| {
        !text.starts_with(|it: char| it.is_ascii_digit())
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._".contains(&it))
    };
    let Some(text) = name.text().filter(|it| !is_bare(it)) else { return format!("{sigil}{name}") };
    let spell = |byte: u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    escape(&format!("{sigil}\"{}\"", String::from_iter(text.bytes().map(spell))))
}
