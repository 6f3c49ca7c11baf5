//! Code actions, gathered from the features that offer them.

use futures::future::BoxFuture;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionOrCommand, CodeActionParams, CodeActionResponse, Command, WorkspaceEdit,
};

use crate::lsp::server::{Server, Snapshot, refusal};

/// Carries the edit of a code action, for a client that takes only commands.
pub(super) const APPLY_COMMAND: &str = "memssa.applyEdit";

type Provider = fn(&Snapshot, &CodeActionParams) -> Vec<CodeAction>;

/// VS Code puts "Refactor" in its context menu only if that kind is announced.
pub(super) const KINDS: &[&str] =
    &["quickfix", "refactor.move", "refactor.rewrite", "source.graph"];

const PROVIDERS: &[Provider] = &[
    super::explain::quick_fixes,
    super::motion::actions,
    super::checks::actions,
    super::graph::code_actions,
];

pub(super) fn code_actions(
    snapshot: &Snapshot,
    params: &CodeActionParams,
) -> Option<CodeActionResponse> {
    // Kinds form a hierarchy: `refactor` asks for `refactor.move` too.
    let is_wanted = |action: &CodeAction| {
        let kind = action.kind.as_ref().map_or("", |kind| kind.as_str());
        params.context.only.as_ref().is_none_or(|only| {
            only.iter()
                .any(|wanted| format!("{kind}.").starts_with(&format!("{}.", wanted.as_str())))
        })
    };
    // An editor asks at every step of the cursor, and cancels what it asked before.
    let providers = PROVIDERS.iter().take_while(|_| !snapshot.document.is_cancelled());
    let actions = providers.flat_map(|provider| provider(snapshot, params));
    Some(actions.filter(is_wanted).filter_map(|action| for_client(snapshot, action)).collect())
}

/// `None` if the client has no way to run the action.
fn for_client(snapshot: &Snapshot, mut action: CodeAction) -> Option<CodeActionOrCommand> {
    // Our prose marks code with backticks, which a menu would show as they are.
    action.title.retain(|character| character != '`');
    if let Some(disabled) = &mut action.disabled {
        disabled.reason.retain(|character| character != '`');
    }
    if snapshot.support.action_literals {
        return Some(action.into());
    }
    let (name, arguments) = match action.command {
        Some(Command { command, arguments, .. }) => (command, arguments),
        None => {
            let edit = action.edit.filter(|_| snapshot.support.apply_edit)?;
            (APPLY_COMMAND.to_owned(), Some(vec![json!(edit)]))
        }
    };
    Some(Command::new(action.title, name, arguments).into())
}

/// Runs [`APPLY_COMMAND`].
pub(super) fn apply(
    server: &Server,
    arguments: Vec<Value>,
) -> BoxFuture<'_, Result<Option<Value>>> {
    Box::pin(async move {
        let [edit]: [WorkspaceEdit; 1] = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("expected [edit]: {error}")))?;
        let outcome = server.client.apply_edit(edit).await?;
        if outcome.applied {
            return Ok(None);
        }
        let cause = outcome.failure_reason.map_or(".".to_owned(), |it| format!(": {it}"));
        Err(refusal(format!("The editor did not apply the edit{cause}")))
    })
}
