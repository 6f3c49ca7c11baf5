//! Asks a document everything that an editor or the command line can ask.

use std::io;
use std::ops::Range;

use memssa_document::{Diagnostic, Document, Encoding, Severity};
use memssa_explain::{Question, WhyFormat};
use memssa_graph::{GraphFormat, GraphOptions};
use memssa_optimize::OptimizeOptions;
use memssa_pipeline::{PrintMode, PrintOptions};

/// Panics if a feature does, if it answers with a place that is not in the text, or if a change
/// that it offers puts an error into a text that had none.
pub(crate) fn exercise(document: &Document, cursors: impl IntoIterator<Item = usize>) {
    let was_valid = is_valid(document);
    for hint in memssa_ide::hints(document, 0..document.len()) {
        // A hint precedes its opcode only where the instruction's first line ends before that.
        let is_above = document.line_number(hint.offset) < document.line_number(hint.subject);
        let between = if is_above { hint.offset..hint.subject } else { hint.subject..hint.offset };
        locate(document, &between);
    }
    memssa_ide::outline(document).iter().for_each(|entry| locate(document, &entry.range));

    let options = PrintOptions { mode: PrintMode::Walker, ..PrintOptions::default() };
    inspect(document, &memssa_pipeline::print(document, &options, &mut io::sink()).unwrap());

    let mut optimized = Vec::new();
    inspect(
        document,
        &memssa_optimize::optimize(document, &OptimizeOptions::default(), &mut optimized).unwrap(),
    );
    let mut changed = vec![Document::new(String::from_utf8(optimized).unwrap())];

    for cursor in cursors {
        navigate(document, cursor);
        changed.extend(changes(document, cursor));
    }
    for changed in changed.iter().filter(|_| was_valid) {
        assert!(is_valid(changed), "{}", changed.text(0..changed.len()));
    }
}

fn navigate(document: &Document, cursor: usize) {
    let locate = |range: &Range<usize>| locate(document, range);
    memssa_ide::hover(document, cursor).iter().for_each(|hover| locate(&hover.range));
    memssa_ide::definition(document, cursor).iter().for_each(locate);
    memssa_ide::references(document, cursor).iter().for_each(|found| locate(&found.range));
    let related =
        [memssa_explain::writers(document, cursor), memssa_explain::readers(document, cursor)];
    related.iter().flatten().flatten().for_each(|entry| locate(&entry.range));
    memssa_source::source_frame(document, cursor);
    for format in [WhyFormat::Text, WhyFormat::Json] {
        _ = memssa_explain::why(
            document,
            Question::Line(document.line_number(cursor)),
            format.into(),
        )
        .map(|it| it.1);
    }
    let mut options = GraphOptions::default();
    (options.focus, options.format) = (Some(cursor), GraphFormat::Dot);
    _ = memssa_graph::graph_file(document, &options);
}

/// The document after each move, fix and rename that is offered at `cursor`.
fn changes(document: &Document, cursor: usize) -> impl Iterator<Item = Document> {
    let moves = memssa_optimize::moves(document, cursor).into_iter().filter_map(|it| it.edits.ok());
    let fixes = memssa_explain::quick_fixes(document, cursor).into_iter().map(|it| it.edits);
    moves.chain(fixes).chain(memssa_ide::rename(document, cursor, "new name")).map(|edits| {
        let mut changed = document.clone();
        edits.into_iter().rev().for_each(|(range, text)| changed.edit(range, &text));
        changed
    })
}

fn is_valid(document: &Document) -> bool {
    let diagnostics = memssa_ide::diagnostics(document);
    inspect(document, &diagnostics);
    document.foreign().is_none() && diagnostics.iter().all(|it| it.severity != Severity::Error)
}

fn inspect(document: &Document, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        assert_ne!(diagnostic.code, "internal");
        locate(document, &diagnostic.range);
    }
}

fn locate(document: &Document, range: &Range<usize>) {
    assert!(range.start <= range.end && range.end <= document.len(), "{range:?}");
    for offset in [range.start, range.end] {
        document.position(offset, Encoding::Utf16);
    }
}
