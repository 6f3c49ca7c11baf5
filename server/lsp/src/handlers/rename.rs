//! Rename.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{PrepareRenameResponse, WorkspaceEdit};

use crate::server::{Snapshot, refusal};

pub(super) fn prepare(snapshot: &Snapshot, offset: usize) -> Option<Result<PrepareRenameResponse>> {
    let name = memssa_ide::prepare_rename(&snapshot.document, offset).map_err(refusal);
    Some(name.map(|name| PrepareRenameResponse::Range(snapshot.range(name))))
}

pub(super) fn rename(
    snapshot: &Snapshot,
    offset: usize,
    name: &str,
) -> Option<Result<WorkspaceEdit>> {
    Some(
        memssa_ide::rename(&snapshot.document, offset, name)
            .map_err(refusal)
            .map(|edits| snapshot.edit(edits)),
    )
}
