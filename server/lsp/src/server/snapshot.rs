//! One version of an open document, and the conversions between its offsets and LSP's positions.

use std::ops;
use std::sync::Arc;

use memssa_document::Document;
use tower_lsp::lsp_types::{
    DocumentChanges, Location, OneOf, OptionalVersionedTextDocumentIdentifier, Position, Range,
    TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::ClientSupport;

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) uri: Url,
    pub(crate) version: i32,
    pub(crate) document: Document,
    pub(crate) support: Arc<ClientSupport>,
}

impl Snapshot {
    pub(crate) fn offset(&self, position: Position) -> usize {
        let position =
            memssa_document::Position { line: position.line, column: position.character };
        self.document.offset(position, self.support.encoding)
    }

    /// A range whose ends are the wrong way round means the text between them.
    pub(crate) fn offsets(&self, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let position = self.document.position(offset, self.support.encoding);
        Position::new(position.line, position.column)
    }

    pub(crate) fn range(&self, range: ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// The edit names this version if the client allows that, so that it refuses a stale edit.
    pub(crate) fn edit(&self, edits: Vec<(ops::Range<usize>, String)>) -> WorkspaceEdit {
        let edits = edits.into_iter().map(|(range, text)| TextEdit::new(self.range(range), text));
        if !self.support.versioned_edits {
            return WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into());
        }
        let text_document =
            OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.version);
        let edit = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(vec![edit])),
            ..Default::default()
        }
    }

    pub(crate) fn location(&self, range: ops::Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(range))
    }
}
