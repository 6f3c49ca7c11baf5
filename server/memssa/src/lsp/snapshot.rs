//! One version of an open document, and the conversions between its offsets and LSP's positions.

use std::ops;

use memssa_ide::Document;
use tower_lsp::lsp_types::{Location, Position, Range, Url};

use super::capabilities::ClientSupport;

#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) document: Document,
    pub(super) support: ClientSupport,
}

impl Snapshot {
    pub(super) fn offset(&self, position: Position) -> usize {
        let position = memssa_ide::Position { line: position.line, column: position.character };
        self.document.offset(position, self.support.encoding)
    }

    /// A range whose ends are the wrong way round means the text between them.
    pub(super) fn offsets(&self, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let position = self.document.position(offset, self.support.encoding);
        Position::new(position.line, position.column)
    }

    pub(super) fn range(&self, range: ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    pub(super) fn location(&self, range: ops::Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(range))
    }
}
