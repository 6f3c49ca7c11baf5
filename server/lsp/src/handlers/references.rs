//! References and highlights.

use tower_lsp::lsp_types::{DocumentHighlight, DocumentHighlightKind, Location, ReferenceContext};

use crate::server::Snapshot;

pub(super) fn references(
    snapshot: &Snapshot,
    offset: usize,
    context: ReferenceContext,
) -> Option<Vec<Location>> {
    let found = memssa_ide::references(&snapshot.document, offset).into_iter();
    let wanted = found.filter(|it| context.include_declaration || !it.is_definition);
    Some(wanted.map(|it| snapshot.location(it.range)).collect())
}

pub(super) fn highlights(snapshot: &Snapshot, offset: usize) -> Option<Vec<DocumentHighlight>> {
    let highlights = memssa_ide::highlights(&snapshot.document, offset).into_iter().map(|it| {
        DocumentHighlight {
            range: snapshot.range(it.range),
            kind: Some(if it.is_definition {
                DocumentHighlightKind::WRITE
            } else {
                DocumentHighlightKind::READ
            }),
        }
    });
    Some(highlights.collect())
}
