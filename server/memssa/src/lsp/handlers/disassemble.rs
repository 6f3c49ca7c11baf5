//! `memssa/disassemble`: the text of a file of bitcode, which no editor can show as it is.

use std::path::PathBuf;

use serde::Deserialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use crate::lsp::server::{Server, off_thread, refusal};
use crate::source;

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
    // `to_file_path` ignores the scheme, and would take an old revision for the file on disk.
    let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
    let path = path.ok_or_else(|| refusal(format!("{uri} is not a local file.")))?;
    source::read(&path, llvm_dis).map_err(|error| refusal(format!("{}: {error}", path.display())))
}
