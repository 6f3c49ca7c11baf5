//! The code action that updates a test's checks.

use memssa_ide::internal::checks_update_at;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeActionParams};

use crate::lsp::server::Snapshot;

pub(super) fn actions(snapshot: &Snapshot, params: &CodeActionParams) -> Vec<CodeAction> {
    let edits = checks_update_at(&snapshot.document, snapshot.offsets(params.range).start);
    Vec::from_iter(edits.map(|edits| CodeAction {
        title: "Update the MemorySSA checks of this file".to_owned(),
        kind: Some(CodeActionKind::QUICKFIX),
        edit: Some(snapshot.edit(edits)),
        ..Default::default()
    }))
}
