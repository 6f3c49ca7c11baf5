//! The custom requests behind the editor's commands. Each is about the line of a position, and
//! answers `null` if that has no memory access.

use std::ops::Range;

use memssa_document::Document;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, TextDocumentPositionParams};

use crate::server::Server;

type Cursor = TextDocumentPositionParams;
type Locations = Result<Option<Vec<Location>>>;

pub(super) async fn defining_access(server: &Server, place: Cursor) -> Locations {
    locate(server, place, memssa_ide::defining_accesses).await
}

/// A phi has no one clobber, so it leads to its incoming accesses.
pub(super) async fn clobber(server: &Server, place: Cursor) -> Locations {
    let find = |document: &Document, offset| match memssa_ide::clobber(document, offset) {
        Some(clobber) => Some(vec![clobber]),
        None => memssa_ide::defining_accesses(document, offset),
    };
    locate(server, place, find).await
}

pub(super) async fn writers(server: &Server, place: Cursor) -> Locations {
    let find = |document: &Document, offset| {
        Some(memssa_explain::writers(document, offset)?.into_iter().map(|it| it.focus).collect())
    };
    locate(server, place, find).await
}

pub(super) async fn annotated_function(server: &Server, place: Cursor) -> Result<Option<String>> {
    server
        .query_at(place, |snapshot, offset| {
            memssa_pipeline::annotated_function(&snapshot.document, offset)
        })
        .await
}

async fn locate(
    server: &Server,
    place: Cursor,
    find: fn(&Document, usize) -> Option<Vec<Range<usize>>>,
) -> Locations {
    let job = server.query_at(place, move |snapshot, offset| {
        let ranges = find(&snapshot.document, snapshot.document.nearest_code(offset))?;
        Some(ranges.into_iter().map(|range| snapshot.location(range)).collect())
    });
    job.await
}
