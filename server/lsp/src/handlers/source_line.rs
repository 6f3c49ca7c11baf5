//! From an instruction to the line of source that it comes from.

use memssa_ide::source_line;
use memssa_source::SourceFrame;
use serde::Serialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, Position, Range, TextDocumentPositionParams};

use crate::host::host;
use crate::server::Server;

/// The place as the compiler recorded it, for a client that looks for the file itself.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum SourcePosition {
    Known { file: String, directory: String, position: Position },
    Unknown { reason: &'static str },
}

/// `memssa/sourceOrigin`.
pub(super) async fn origin(
    server: &Server,
    place: TextDocumentPositionParams,
) -> Result<Option<SourcePosition>> {
    let job = server.query_at(place, |snapshot, offset| {
        Some(match source_line(&snapshot.document, offset) {
            Ok(frame) => SourcePosition::Known {
                position: position(&frame),
                file: frame.file,
                directory: frame.directory,
            },
            Err(reason) => SourcePosition::Unknown { reason },
        })
    });
    job.await
}

/// `memssa/sourceLine`.
pub(super) async fn location(
    server: &Server,
    place: TextDocumentPositionParams,
) -> Result<Option<Vec<Location>>> {
    let job = server.query_at(place, |snapshot, offset| {
        let frame = source_line(&snapshot.document, offset).ok()?;
        let uri = host().locate_source(&snapshot.uri, &frame.directory, &frame.file)?;
        Some(vec![Location::new(uri, Range::new(position(&frame), position(&frame)))])
    });
    job.await
}

fn position(frame: &SourceFrame) -> Position {
    Position::new(frame.line - 1, frame.column.saturating_sub(1))
}
