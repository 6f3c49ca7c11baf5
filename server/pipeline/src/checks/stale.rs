//! The checks of annotations that `opt` does not print.

use memssa_analysis::mssa::AccessId;
use memssa_document::markup::printable;
use memssa_document::{
    Diagnostic, Directive, Document, FunctionView, Kind, Severity, contain, holds_annotation,
    single_spaced,
};

use super::expected::annotations;
use super::runs::Run;
use super::{complaint, is_small_test};

/// Only the checks within functions are judged, and only those without a regular expression.
pub fn stale_checks(document: &Document) -> Vec<Diagnostic> {
    if !is_small_test(document) {
        return Vec::new();
    }
    let runs = Run::all(&document.text(0..document.len()));
    let mut stale = Vec::new();
    for definition in document.definitions_in(0..document.len()) {
        if holds_annotation(definition.code()) {
            stale.extend(
                contain(|| in_function(&FunctionView::transient(definition), &runs))
                    .unwrap_or_default(),
            );
        }
    }
    stale
}

fn in_function(function: &FunctionView<'_>, runs: &[Run]) -> Vec<Diagnostic> {
    let accesses = Vec::from_iter(function.ssa().accesses());
    let start = function.item.range().start;
    let mut stale: Vec<Diagnostic> = Vec::new();
    for run in runs.iter().filter(|_| !function.has_errors()) {
        let Some(printed) =
            run.printing.as_ref().ok().and_then(|&it| annotations(function.item, it))
        else {
            continue;
        };
        let prefixes = Vec::from_iter(run.prefixes.iter().map(String::as_str));
        let directives = Directive::all(function.item.code(), &prefixes);
        for (index, directive) in directives.iter().enumerate().filter(|it| it.1.kind != Kind::Not)
        {
            let Some(pattern) = directive.literal().filter(|it| holds_annotation(it)) else {
                continue;
            };
            let is_match = |line: &String| single_spaced(&format!("; {line}")).contains(&pattern);
            let subject = subject(function, &accesses, directive);
            // Without that, the check may be meant for any access of the function.
            let is_bound = subject
                .is_some_and(|it| is_echoed(function, accesses[it], &directives[index + 1..]));
            let message = match subject {
                Some(it) if is_match(&printed[it]) => continue,
                _ if !is_bound && printed.iter().any(is_match) => continue,
                Some(it) => format!("this check is stale: `opt` prints `{}` here", printed[it]),
                None => {
                    "this check is stale: `opt` prints no such line for this function".to_owned()
                }
            };
            let range = start + directive.comment.start..start + directive.comment.end;
            stale.push(complaint(range, Severity::Warning, printable(&message)));
        }
    }
    stale.sort_by_key(|it| it.range.start);
    stale.dedup_by_key(|it| it.range.start);
    stale
}

/// The index of the access beside which a check stands: the instruction below, or the label above.
fn subject(
    function: &FunctionView<'_>,
    accesses: &[AccessId],
    directive: &Directive<'_>,
) -> Option<usize> {
    let ir = function.ir();
    let below = ir
        .instructions()
        .find(|&it| ir.source.values[it].span.start as usize >= directive.comment.end)?;
    let block = ir[below].block?;
    let label = ir.source.labels[block];
    if !label.is_empty() && (label.start as usize) >= directive.comment.start {
        return None;
    }
    let access = if directive.is_of_phi() {
        function.ssa().phi(block)
    } else {
        function.ssa().access(below)
    };
    accesses.iter().position(|&it| Some(it) == access)
}

/// Whether the one check that follows, before the access, is a `-NEXT` that starts as its instruction does.
fn is_echoed(function: &FunctionView<'_>, access: AccessId, later: &[Directive<'_>]) -> bool {
    let Some(instruction) = function.ssa()[access].instruction() else { return false };
    let span = function.first_line(instruction);
    let between = &later[..later.partition_point(|it| it.comment.start < span.start as usize)];
    let [echo] = between else { return false };
    let word = echo.pattern.split_whitespace().next();
    echo.kind == Kind::Next && function.text(span).split_whitespace().any(|it| Some(it) == word)
}
