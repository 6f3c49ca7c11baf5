//! `memssa/disassemble`: the text of a file of bitcode, which no editor can show as it is.

use std::path::PathBuf;

use serde::Deserialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use super::server::Server;
use crate::source;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    uri: Url,
    llvm_dis: Option<PathBuf>,
}

pub(super) async fn disassemble(_: &Server, params: Params) -> Result<String> {
    let path = params.uri.to_file_path().map_err(|()| Error::invalid_params("not a local file"))?;
    let outcome = tokio::task::spawn_blocking(move || source::read(&path, params.llvm_dis)).await;
    outcome
        .map_err(|_| Error::internal_error())?
        .map_err(|error| Error::invalid_params(error.to_string()))
}
