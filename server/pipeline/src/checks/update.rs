//! Bringing the checks of a test up to date.
//!
//! A check that holds stays. One of an annotation that fails is replaced, and each function and access
//! that lacks a check gets one. The result is matched again, and if any check is in doubt, before or
//! after, the file is refused.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use memssa_document::markup::printable;
use memssa_document::{Diagnostic, Directive, Document, FunctionView, Severity};

use super::expected::annotations;
use super::matching::{Verdict, judge};
use super::output::{Output, Role};
use super::pipeline::RunOpt;
use super::runs::Run;
use super::writer::{Coverage, Edit, PLACEHOLDER, Writer};
use super::{complaint, is_small_test};

/// What a test cannot have if its checks are to be written, and why.
const OBSTACLES: [(&str, &str); 2] = [
    ("XFAIL:", "this test is expected to fail, and new checks could make it pass"),
    ("@LINE", "`@LINE` counts the file's lines, which new checks would move"),
];

pub struct ChecksUpdate {
    pub text: String,
    /// One for each label or quoted instruction that was removed because it fails.
    pub warnings: Vec<Diagnostic>,
}

/// A [`ChecksUpdate`] for an editor.
pub struct ChecksAction {
    pub edits: Vec<Edit>,
    pub warnings: Vec<Diagnostic>,
}

/// The error says why the checks cannot be written.
pub fn update_checks(document: &Document) -> Result<ChecksUpdate, Diagnostic> {
    update_checks_with(document, None)
}

/// With `run_opt`, a test may run other passes before it prints.
pub fn update_checks_with(
    document: &Document,
    run_opt: Option<RunOpt<'_>>,
) -> Result<ChecksUpdate, Diagnostic> {
    let text = document.text(0..document.len());
    let all_runs = Run::all(&text);
    let run_opt =
        run_opt.filter(|_| all_runs.iter().any(|it| it.printing.is_err() && it.pipeline.is_some()));
    let runs = printing_runs(document, &all_runs, run_opt.is_some())?;
    let mut prefixes = Vec::new();
    for prefix in runs.iter().flat_map(|run| &run.prefixes) {
        if !prefixes.contains(&prefix.as_str()) {
            prefixes.push(prefix.as_str());
        }
    }
    let old = Directive::all(&text, &prefixes);
    refuse_obstacles(&text, &prefixes, &old)?;
    let outputs = match run_opt {
        Some(run_opt) => outputs_of_opt(document, &runs, run_opt)?,
        None => outputs(document, &runs)?,
    };

    let runs = Vec::from_iter(runs.into_iter().zip(&outputs));
    let judged =
        Vec::from_iter(runs.iter().map(|&(run, output)| verdicts(&text, &old, run, output)));
    let (is_kept, warnings) = choose(&old, &judged)?;
    let coverages = Vec::from_iter(runs.iter().zip(judged).map(|(&(run, output), judged)| {
        let mut coverage = Coverage { run, output, kept: Vec::new(), tied: Default::default() };
        for (index, verdict) in judged {
            match verdict {
                Verdict::Holds(lines) if is_kept[index] => coverage.kept.push((&old[index], lines)),
                Verdict::Outdated { tied } => coverage.tied.extend(tied),
                _ => {}
            }
        }
        coverage
    }));

    let mut writer = Writer::new(&text, &coverages, &prefixes);
    old.iter().zip(is_kept).filter(|it| !it.1).for_each(|(check, _)| writer.remove(check));
    for (index, line) in outputs[0].lines.iter().enumerate() {
        let Some(wanted) = &line.wanted else { continue };
        if !writer.complete(index) && matches!(wanted.role, Role::Annotation { .. }) {
            let cause =
                "the `RUN` lines need a prefix each, or one for those that print the same here";
            return Err(refusal(document.line_at(line.source_end), cause));
        }
    }
    let updated = writer.finish();

    let new = Directive::all(&updated, &prefixes);
    for &(run, output) in &runs {
        let mut judged = verdicts(&updated, &new, run, output).into_iter();
        if let Some((index, _)) = judged.find(|it| !matches!(it.1, Verdict::Holds(_))) {
            let pattern = new[index].pattern;
            let cause =
                format!("the new checks do not fit among the old ones: `{pattern}` would fail");
            return Err(refusal(run.range.clone(), &cause));
        }
    }
    Ok(ChecksUpdate { text: updated, warnings })
}

/// The verdict on each check of a run, after its position among `checks`.
fn verdicts(
    text: &str,
    checks: &[Directive<'_>],
    run: &Run,
    output: &Output,
) -> Vec<(usize, Verdict)> {
    let own = checks.iter().enumerate().filter(|(_, it)| run.has(it.prefix));
    let (positions, own): (Vec<_>, Vec<_>) = own.unzip();
    positions.into_iter().zip(judge(&own, output, text, run.has_variable_scopes)).collect()
}

/// Whether each check stays, and the warnings about those that go.
fn choose(
    checks: &[Directive<'_>],
    judged: &[Vec<(usize, Verdict)>],
) -> Result<(Vec<bool>, Vec<Diagnostic>), Diagnostic> {
    let mut is_kept = Vec::from_iter(checks.iter().map(|it| it.pattern != PLACEHOLDER));
    let mut warnings = Vec::new();
    for (index, verdict) in judged.iter().flatten() {
        let Directive { comment, pattern, .. } = &checks[*index];
        match verdict {
            Verdict::Holds(_) => continue,
            Verdict::Outdated { .. } => {}
            Verdict::Obsolete => {
                let message = printable(&format!("this check fails, and was removed: `{pattern}`"));
                warnings.push(complaint(comment.clone(), Severity::Warning, message));
            }
            Verdict::Doubtful => {
                let cause = format!(
                    "this check is not known to hold, and no new one would stand for it: `{pattern}`. \
                    Change or remove it"
                );
                return Err(refusal(comment.clone(), &cause));
            }
        }
        is_kept[*index] = false;
    }
    warnings.sort_by_key(|it| it.range.start);
    warnings.dedup();
    Ok((is_kept, warnings))
}

fn refuse_obstacles(
    text: &str,
    prefixes: &[&str],
    checks: &[Directive<'_>],
) -> Result<(), Diagnostic> {
    for (word, cause) in OBSTACLES {
        if let Some(start) = text.find(word) {
            return Err(refusal(start..start + word.len(), cause));
        }
    }
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if let Some(check) = Directive::parse(text, start..start + line.len(), prefixes)
            && checks.binary_search_by_key(&check.start, |it| it.start).is_err()
        {
            let range = check.start..check.start + check.prefix.len();
            return Err(refusal(range, "FileCheck reads a check here, outside a `;` comment"));
        }
        start += line.len();
    }
    Ok(())
}

/// One for each run. They differ only in their annotations and their functions' titles.
fn outputs(document: &Document, runs: &[&Run]) -> Result<Vec<Output>, Diagnostic> {
    let mut outputs = Vec::from_iter(runs.iter().map(|_| Output::default()));
    for definition in document.definitions_in(0..document.len()) {
        let function = FunctionView::transient(definition);
        for (output, &printing) in outputs.iter_mut().zip(runs.iter().flat_map(|it| &it.printing)) {
            let printed = annotations(definition, printing).filter(|_| !function.has_errors());
            let Some(printed) = printed else {
                let name = function.locate(function.ir().source.name);
                return Err(refusal(name, "this function has errors: `memssa check` lists them"));
            };
            output.add(&function, printing.mode, &printed);
        }
    }
    if outputs[0].lines.is_empty() {
        return Err(refusal(runs[0].range.clone(), "the file defines no function to check"));
    }
    Ok(outputs)
}

fn outputs_of_opt(
    document: &Document,
    runs: &[&Run],
    run_opt: RunOpt<'_>,
) -> Result<Vec<Output>, Diagnostic> {
    let roles = |output: &Output| Vec::from_iter((0..output.lines.len()).map(|it| output.role(it)));
    let mut outputs: Vec<Output> = Vec::new();
    for (run, pipeline) in runs.iter().filter_map(|it| Some((it, it.pipeline.as_ref()?))) {
        let refuse = |cause: &str| refusal(run.range.clone(), cause);
        let options = Vec::from_iter(pipeline.options.iter().map(String::as_str));
        let printed = run_opt(&pipeline.passes, &options).map_err(|it| refuse(&it))?;
        let output = Output::of_opt(&printed, document);
        if !roles(&output).contains(&Some(Role::Label)) {
            return Err(refuse("this line prints no function to check"));
        }
        if outputs.first().is_some_and(|first| roles(first) != roles(&output)) {
            return Err(refuse(
                "this line prints other instructions than the first. Split the test",
            ));
        }
        outputs.push(output);
    }
    Ok(outputs)
}

fn refusal(range: Range<usize>, cause: &str) -> Diagnostic {
    complaint(range, Severity::Error, printable(cause))
}

/// `None` unless `offset` is on a line for lit or FileCheck, and there is something to change or to refuse.
pub fn checks_update_at(
    document: &Document,
    offset: usize,
) -> Option<Result<ChecksAction, Diagnostic>> {
    if !is_small_test(document) {
        return None;
    }
    let (text, line) = (document.text(0..document.len()), document.line_at(offset));
    let runs = Run::all(&text);
    let prefixes = Vec::from_iter(runs.iter().flat_map(|it| &it.prefixes).map(String::as_str));
    let is_for_tool =
        text[line.clone()].contains("RUN:") || Directive::parse(&text, line, &prefixes).is_some();
    if !is_for_tool || runs.iter().all(|it| it.printing.is_err()) {
        return None;
    }
    match update_checks(document) {
        _ if document.is_cancelled() => None,
        Ok(update) if update.text == text => None,
        Ok(ChecksUpdate { text: new, warnings }) => {
            Some(Ok(ChecksAction { edits: changed_lines(&text, &new), warnings }))
        }
        Err(refusal) => Some(Err(refusal)),
    }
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
    has_opt: bool,
) -> Result<Vec<&'r Run>, Diagnostic> {
    let has_output =
        |run: &&Run| if has_opt { run.pipeline.is_some() } else { run.printing.is_ok() };
    let known = Vec::from_iter(runs.iter().filter(has_output));
    // A substitution of lit's may stand for any prefix.
    let is_known = |prefix: &str| known.iter().any(|run| run.has(prefix) || prefix.contains('%'));
    for run in runs.iter().filter(|it| !has_output(it)) {
        let cause = run
            .printing
            .as_ref()
            .err()
            .map_or("it has a flag that `opt` is not given", String::as_str);
        let consequence = match run.prefixes.iter().find(|it| is_known(it)) {
            _ if run.pipeline.is_some()
                && (known.is_empty() || run.prefixes.iter().any(|it| is_known(it))) =>
            {
                "so it needs `memssa update-checks --opt opt`".to_owned()
            }
            Some(shared) => format!("so it needs other prefixes than `{shared}`"),
            None if known.is_empty() => "and no other line only prints MemorySSA".to_owned(),
            None => continue,
        };
        let message = format!("the output of this line is not known, since {cause}, {consequence}");
        return Err(refusal(run.range.clone(), &message));
    }
    let advice = "no `RUN` line runs FileCheck. Add \
        `; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s`";
    if known.is_empty() { Err(refusal(document.line_at(0), advice)) } else { Ok(known) }
}
