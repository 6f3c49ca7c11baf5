//! Steps through a log of passes, from one change of an access to another.

use memssa_pipeline::{Direction, nearest_change};
use serde::Serialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, TextDocumentPositionParams as Cursor};

use crate::server::Server;

#[derive(Serialize)]
pub(super) struct Change {
    position: Position,
    pass: String,
    text: String,
    gone: bool,
}

pub(super) async fn next_change(server: &Server, place: Cursor) -> Result<Option<Change>> {
    step(server, place, Direction::Next).await
}

pub(super) async fn previous_change(server: &Server, place: Cursor) -> Result<Option<Change>> {
    step(server, place, Direction::Previous).await
}

async fn step(server: &Server, place: Cursor, direction: Direction) -> Result<Option<Change>> {
    let job = server.query_at(place, move |snapshot, offset| {
        let event = nearest_change(&snapshot.document, offset, direction)?;
        Some(Change {
            position: snapshot.position(event.offset),
            pass: event.passes(),
            text: event.text(),
            gone: event.is_gone,
        })
    });
    job.await
}
