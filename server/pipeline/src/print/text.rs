//! A function's own text, with `opt`'s header and annotation lines put in.

use std::fmt::Write;
use std::ops::Range;

use ir_grammar::{Span, comments, tokens_in};
use memssa_analysis::mssa::{AccessId, Mode};
use memssa_document::{FunctionView, erasure, holds_annotation, may_hold_directive};

pub(super) fn render(function: &FunctionView<'_>, mode: Mode) -> String {
    let source = &function.ir().source;
    let text = function.item.text();
    let end = if source.end.is_empty() { text.trim_end().len() } else { source.end.end as usize };
    let text = &text[..end];

    let printer = function.printer(mode);
    let mut out = printer.header() + "\n";
    out.reserve(text.len() + text.len() / 2);
    let mut left_out = misleading_comments(text).into_iter().peekable();
    let mut copied = source.header.start as usize;
    let mut copy_up_to = |end: usize, out: &mut String| {
        while let Some(comment) = left_out.next_if(|comment| comment.start < end) {
            *out += &text[copied..comment.start.max(copied)];
            copied = comment.end.max(copied);
        }
        *out += &text[copied..end.max(copied)];
        copied = end.max(copied);
        if !out.ends_with('\n') {
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
    };
    for access in function.ssa().accesses() {
        copy_up_to(annotation_place(function, access, text), &mut out);
        _ = writeln!(out, "; {}", printer.annotation(access));
    }
    copy_up_to(end, &mut out);
    if memchr::memchr(b'\r', text.as_bytes()).is_some() { out.replace("\r\n", "\n") } else { out }
}

/// Where an annotation goes: above its instruction, or below its label. If those share a line
/// with more IR, the place is inside that line.
pub(crate) fn annotation_place(function: &FunctionView<'_>, access: AccessId, text: &str) -> usize {
    let span = match function.ssa()[access].instruction() {
        Some(instruction) => function.ir().source.values[instruction].span,
        None => function.access_span(access),
    };
    if function.ssa()[access].is_phi() && !span.is_empty() {
        let rest = Span { start: span.end, end: text.len() as u32 };
        let next = tokens_in(text, rest).next().map_or(rest.end, |token| token.span.start);
        let gap = &text[Span { end: next, ..rest }.range()];
        let mut place = gap.find('\n').map_or(gap.len(), |newline| newline + 1);
        // An annotation within a block comment would be lost to a reader of the IR.
        if let Some(comment) = comments(gap).find(|comment| comment.range().contains(&place)) {
            place = place.min(comment.start as usize);
        }
        return span.end as usize + place;
    }
    let start = text.len().min(span.start as usize);
    let before = text[..start].trim_end_matches([' ', '\t']);
    if before.ends_with('\n') { before.len() } else { start }
}

/// The comments that a reader would take for our annotations, and those in which FileCheck would
/// find its own lines.
fn misleading_comments(text: &str) -> Vec<Range<usize>> {
    let misleads = |text: &str| holds_annotation(text) || may_hold_directive(text);
    // Most functions hold none, and need no lexing.
    if !misleads(text) {
        return Vec::new();
    }
    let found = comments(text).map(Span::range).filter(|it| misleads(&text[it.clone()]));
    found.map(|it| erasure(text, it)).collect()
}
