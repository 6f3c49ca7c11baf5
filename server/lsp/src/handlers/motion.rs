//! Moves as code actions.

use memssa_optimize::{Move, Pass};
use tower_lsp::lsp_types::{CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams};

use crate::server::Snapshot;

pub(super) fn actions(snapshot: &Snapshot, params: &CodeActionParams) -> Vec<CodeAction> {
    let action = |Move { title, pass, edits, .. }| {
        let kind = Some(match pass {
            Pass::Forward | Pass::Memcpy | Pass::Dse => CodeActionKind::REFACTOR_REWRITE,
            Pass::Licm | Pass::GvnHoist | Pass::SinkStores => CodeActionKind::new("refactor.move"),
        });
        let action = CodeAction { title, kind, ..Default::default() };
        match edits {
            Ok(edits) => Some(CodeAction { edit: Some(snapshot.edit(edits)), ..action }),
            // This client would offer a disabled action as one that does nothing.
            Err(_) if !snapshot.support.disabled_actions => None,
            Err(reason) => Some(CodeAction {
                // VS Code's menu shows the title alone.
                title: format!("{} — {reason}", action.title),
                disabled: Some(CodeActionDisabled { reason }),
                ..action
            }),
        }
    };
    let moves = memssa_optimize::moves(&snapshot.document, snapshot.offsets(params.range).start);
    moves.into_iter().filter_map(action).collect()
}
