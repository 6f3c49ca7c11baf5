//! Code actions, gathered from the features that offer them.

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionOrCommand, CodeActionParams, CodeActionResponse, Command, WorkspaceEdit,
};

use super::checks;
use crate::server::{Server, Snapshot, refusal};

/// Carries the edit of a code action and any command that follows it, for a client that takes only commands.
pub(super) const APPLY_COMMAND: &str = "memssa.applyEdit";

type Provider = fn(&Snapshot, &CodeActionParams) -> Vec<CodeAction>;

/// VS Code puts "Refactor" in its context menu only if that kind is announced.
pub(super) const KINDS: &[&str] =
    &["quickfix", "refactor.move", "refactor.rewrite", "source.graph"];

const PROVIDERS: &[Provider] = &[
    super::explain::quick_fixes,
    super::motion::actions,
    checks::actions,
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
    let (name, arguments) = match (action.edit, action.command) {
        (None, Some(Command { command, arguments, .. })) => (command, arguments),
        (Some(edit), sequel) if snapshot.support.apply_edit => {
            let arguments = [json!(edit)].into_iter().chain(sequel.map(|it| json!(it)));
            (APPLY_COMMAND.to_owned(), Some(arguments.collect()))
        }
        _ => return None,
    };
    Some(Command::new(action.title, name, arguments).into())
}

#[derive(Deserialize)]
struct Application(WorkspaceEdit, #[serde(default)] Option<Command>);

/// Runs [`APPLY_COMMAND`].
pub(super) fn apply(
    server: &Server,
    arguments: Vec<Value>,
) -> BoxFuture<'_, Result<Option<Value>>> {
    Box::pin(async move {
        let Application(edit, sequel) = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("expected [edit]: {error}")))?;
        let outcome = server.client.apply_edit(edit).await?;
        if outcome.applied {
            return match sequel {
                Some(Command { command, arguments, .. }) if command == checks::WARN_COMMAND => {
                    checks::warn(server, arguments.unwrap_or_default()).await
                }
                _ => Ok(None),
            };
        }
        let cause = outcome.failure_reason.map_or(".".to_owned(), |it| format!(": {it}"));
        Err(refusal(format!("The editor did not apply the edit{cause}")))
    })
}
