//! The code action that updates a test's checks.

use futures::future::BoxFuture;
use memssa_document::Diagnostic;
use memssa_pipeline::{ChecksAction, checks_update_at};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, Command, MessageType,
};

use crate::server::{Server, Snapshot};

/// Shows its arguments, once the edit is made.
pub(super) const WARN_COMMAND: &str = "memssa.showWarnings";

const TITLE: &str = "Update the MemorySSA checks of this file";

pub(super) fn actions(snapshot: &Snapshot, params: &CodeActionParams) -> Vec<CodeAction> {
    let document = &snapshot.document;
    let describe = |it: &Diagnostic| {
        format!("line {}: {}", document.line_number(it.range.start) + 1, it.message)
    };
    let mut action = CodeAction {
        title: TITLE.to_owned(),
        kind: Some(CodeActionKind::QUICKFIX),
        ..Default::default()
    };
    match checks_update_at(document, snapshot.offsets(params.range).start) {
        Some(Ok(ChecksAction { edits, warnings })) => {
            action.edit = Some(snapshot.edit(edits));
            if !warnings.is_empty() {
                let warnings = warnings.iter().map(|it| json!(describe(it))).collect();
                let command =
                    Command::new(TITLE.to_owned(), WARN_COMMAND.to_owned(), Some(warnings));
                action.command = Some(command);
            }
        }
        Some(Err(refusal)) if snapshot.support.disabled_actions => {
            action.disabled = Some(CodeActionDisabled { reason: describe(&refusal) });
        }
        Some(Err(_)) | None => return Vec::new(),
    }
    vec![action]
}

/// Runs [`WARN_COMMAND`].
pub(super) fn warn(server: &Server, arguments: Vec<Value>) -> BoxFuture<'_, Result<Option<Value>>> {
    Box::pin(async move {
        let warnings: Vec<String> = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("expected strings: {error}")))?;
        // VS Code makes a link of `[text](target)`, and a warning quotes the user's file.
        let message = warnings.join("\n").replace("](", "] (");
        server.client.show_message(MessageType::WARNING, message).await;
        Ok(None)
    })
}
