//! The custom requests behind the editor's commands. Each is about the line of a position, and
//! answers `null` if that has no memory access.

use std::ops::Range;

use memssa_ide::Document;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{self, Location, Position, TextDocumentPositionParams, Url};

use crate::lsp::server::Server;

type Place = TextDocumentPositionParams;
type Locations = Result<Option<Vec<Location>>>;

pub(super) async fn defining_access(server: &Server, place: Place) -> Locations {
    locate(server, place, Document::defining_accesses).await
}

/// A phi has no one clobber, so it leads to its incoming accesses.
pub(super) async fn clobber(server: &Server, place: Place) -> Locations {
    let find = |document: &Document, offset| match document.clobber(offset) {
        Some(clobber) => Some(vec![clobber]),
        None => document.defining_accesses(offset),
    };
    locate(server, place, find).await
}

pub(super) async fn writers(server: &Server, place: Place) -> Locations {
    let find = |document: &Document, offset| {
        Some(document.writers(offset)?.into_iter().map(|it| it.focus).collect())
    };
    locate(server, place, find).await
}

pub(super) async fn source_line(server: &Server, place: Place) -> Locations {
    let job = server.query_at(place, |snapshot, offset| {
        let frame = snapshot.document.source_frame(snapshot.document.nearest_code(offset))?;
        // A relative path starts where the compiler ran, which is most often where the IR lies.
        let folder = snapshot.uri.to_file_path().ok().and_then(|it| Some(it.parent()?.to_owned()));
        let path = folder.unwrap_or_default().join(&frame.directory).join(&frame.file);
        // `Url::parse` resolves each `..`, which `from_file_path` keeps.
        let uri = Url::parse(Url::from_file_path(path).ok()?.as_str()).ok()?;
        let start = Position::new(frame.line - 1, frame.column.saturating_sub(1));
        Some(vec![Location::new(uri, lsp_types::Range::new(start, start))])
    });
    job.await
}

pub(super) async fn annotated_function(server: &Server, place: Place) -> Result<Option<String>> {
    server.query_at(place, |snapshot, offset| snapshot.document.annotated_function(offset)).await
}

async fn locate(
    server: &Server,
    place: Place,
    find: fn(&Document, usize) -> Option<Vec<Range<usize>>>,
) -> Locations {
    let job = server.query_at(place, move |snapshot, offset| {
        let ranges = find(&snapshot.document, snapshot.document.nearest_code(offset))?;
        Some(ranges.into_iter().map(|range| snapshot.location(range)).collect())
    });
    job.await
}
