//! Go to definition.

use tower_lsp::lsp_types::GotoDefinitionResponse;

use crate::server::Snapshot;

pub(super) fn definition(snapshot: &Snapshot, offset: usize) -> Option<GotoDefinitionResponse> {
    let targets = memssa_ide::definition(&snapshot.document, offset);
    let locations: Vec<_> = targets.into_iter().map(|range| snapshot.location(range)).collect();
    (!locations.is_empty()).then(|| locations.into())
}
