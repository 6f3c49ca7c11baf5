//! The commands that the server runs for `workspace/executeCommand`.

use futures::future::BoxFuture;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::{checks, code_actions, graph};
use crate::server::Server;

/// Takes the command's arguments.
type Handler = for<'a> fn(&'a Server, Vec<Value>) -> BoxFuture<'a, Result<Option<Value>>>;

pub(super) const COMMANDS: &[(&str, Handler)] = &[
    (graph::OPEN_COMMAND, graph::open),
    (code_actions::APPLY_COMMAND, code_actions::apply),
    (checks::WARN_COMMAND, checks::warn),
];

pub(super) async fn execute(
    server: &Server,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    match COMMANDS.iter().find(|(name, _)| *name == params.command) {
        Some((_, handler)) => handler(server, params.arguments).await,
        None => Err(Error::invalid_params(format!("unknown command `{}`", params.command))),
    }
}
