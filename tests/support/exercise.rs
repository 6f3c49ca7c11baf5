//! Asks a document everything that an editor or the command line can ask.

use std::io;
use std::ops::Range;

use memssa_ide::{
    Diagnostic, Document, Encoding, GraphFormat, GraphOptions, OptimizeOptions, PrintMode,
    PrintOptions, Severity, WhyFormat,
};

/// Panics if a feature does, if it answers with a place that is not in the text, or if a change
/// that it offers puts an error into a text that had none.
pub(crate) fn exercise(document: &Document, cursors: impl IntoIterator<Item = usize>) {
    let was_valid = is_valid(document);
    for hint in document.hints(0..document.len()) {
        // A hint precedes its opcode only where the instruction's first line ends before that.
        let is_above = document.line_number(hint.offset) < document.line_number(hint.subject);
        let between = if is_above { hint.offset..hint.subject } else { hint.subject..hint.offset };
        locate(document, &between);
    }
    document.outline().iter().for_each(|entry| locate(document, &entry.range));

    let mut options = PrintOptions::default();
    options.mode = PrintMode::Walker;
    inspect(document, &document.print(&options, &mut io::sink()).unwrap());

    let mut optimized = Vec::new();
    inspect(document, &document.optimize(&OptimizeOptions::default(), &mut optimized).unwrap());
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
    document.hover(cursor).iter().for_each(|hover| locate(&hover.range));
    document.definition(cursor).iter().for_each(locate);
    document.references(cursor).iter().for_each(|found| locate(&found.range));
    let related = [document.writers(cursor), document.readers(cursor)];
    related.iter().flatten().flatten().for_each(|entry| locate(&entry.range));
    document.source_frame(cursor);
    for format in [WhyFormat::Text, WhyFormat::Json] {
        _ = document.why(document.line_number(cursor), format);
    }
    let mut options = GraphOptions::default();
    (options.focus, options.format) = (Some(cursor), GraphFormat::Dot);
    _ = document.graph_file(&options);
}

/// The document after each move, fix and rename that is offered at `cursor`.
fn changes(document: &Document, cursor: usize) -> impl Iterator<Item = Document> {
    let moves = document.moves(cursor).into_iter().filter_map(|it| it.edits.ok());
    let fixes = document.quick_fixes(cursor).into_iter().map(|it| it.edits);
    moves.chain(fixes).chain(document.rename(cursor, "new name")).map(|edits| {
        let mut changed = document.clone();
        edits.into_iter().rev().for_each(|(range, text)| changed.edit(range, &text));
        changed
    })
}

fn is_valid(document: &Document) -> bool {
    let diagnostics = document.diagnostics();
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
