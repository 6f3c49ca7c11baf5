//! `memssa/disassemble`: the text of a file of bitcode, which no editor can show as it is.

use std::path::PathBuf;

use serde::Deserialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use crate::host::host;
use crate::server::{Server, off_thread, refusal};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    uri: Url,
    llvm_dis: Option<PathBuf>,
}

pub(super) async fn disassemble(_: &Server, params: Params) -> Result<String> {
    off_thread(move || read_text(&params.uri, params.llvm_dis)).await?
}

/// Reads from disk, as the command line does.
pub(super) fn read_text(uri: &Url, llvm_dis: Option<PathBuf>) -> Result<String> {
    host().read(uri, llvm_dis).map_err(|error| refusal(error.to_string()))
}
