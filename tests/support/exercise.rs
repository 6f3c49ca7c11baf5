//! Asks a document everything that an editor or the command line can ask.

use std::io;
use std::ops::Range;

use memssa_ide::{Document, Encoding, PrintMode, PrintOptions};

/// Panics if a feature does, or if it answers with a place that is not in the text.
pub(crate) fn exercise(document: &Document, cursors: impl IntoIterator<Item = usize>) {
    let locate = |range: &Range<usize>| {
        assert!(range.start <= range.end && range.end <= document.len(), "{range:?}");
        for offset in [range.start, range.end] {
            document.position(offset, Encoding::Utf16);
        }
    };
    for diagnostic in document.diagnostics() {
        assert_ne!(diagnostic.code, "internal");
        locate(&diagnostic.range);
    }
    let hints = document.hints(0..document.len());
    hints.iter().for_each(|hint| locate(&(hint.subject..hint.offset)));
    document.outline().iter().for_each(|entry| locate(&entry.range));

    let mut options = PrintOptions::default();
    options.mode = PrintMode::Walker;
    let diagnostics = document.print(&options, &mut io::sink()).unwrap();
    assert!(diagnostics.iter().all(|diagnostic| diagnostic.code != "internal"));

    for cursor in cursors {
        document.hover(cursor).iter().for_each(|hover| locate(&hover.range));
        document.definition(cursor).iter().for_each(locate);
        document.references(cursor).iter().for_each(|found| locate(&found.range));
    }
}
