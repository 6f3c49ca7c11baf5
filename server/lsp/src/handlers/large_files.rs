//! Files that the editor will not hand over for their size. The server reads them from disk.

use memssa_document::Document;
use memssa_ide::OutlineKind;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::disassemble::read_text;
use crate::server::{Server, off_thread, refusal};

#[derive(Deserialize)]
pub(super) struct ListParams {
    uri: Url,
}

#[derive(Deserialize)]
pub(super) struct ExtractParams {
    uri: Url,
    name: String,
    /// Chooses among the parts that define the name.
    #[serde(default)]
    line: usize,
}

#[derive(Serialize)]
pub(super) struct Function {
    name: String,
    demangled: Option<String>,
    part: Option<String>,
    line: usize,
}

pub(super) async fn list_functions(_: &Server, params: ListParams) -> Result<Vec<Function>> {
    let job = off_thread(move || {
        let document = read(&params.uri)?;
        let items = memssa_ide::search(&document, "").into_iter();
        let functions =
            items.filter(|it| it.entry.kind == OutlineKind::Definition).map(|it| Function {
                line: document.line_number(it.entry.range.start),
                name: it.entry.name,
                demangled: it.entry.demangled,
                part: it.part,
            });
        Ok(functions.collect())
    });
    job.await?
}

pub(super) async fn extract_function(_: &Server, params: ExtractParams) -> Result<String> {
    let job = off_thread(move || {
        let excerpt = memssa_ide::excerpt(&read(&params.uri)?, &params.name, params.line);
        excerpt.ok_or_else(|| refusal(format!("The file defines no function {}.", params.name)))
    });
    job.await?
}

fn read(uri: &Url) -> Result<Document> {
    read_text(uri, None).map(Document::new)
}
