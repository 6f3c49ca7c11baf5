//! Writers and readers as a call hierarchy, and tested fixes as quick fixes.

use memssa_document::Document;
use memssa_explain::{AccessEntry, reader_hierarchy, writer_hierarchy};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::server::{Server, Snapshot};

pub(super) fn prepare(snapshot: &Snapshot, offset: usize) -> Option<Vec<CallHierarchyItem>> {
    let entry =
        memssa_explain::access_entry(&snapshot.document, snapshot.document.nearest_code(offset))?;
    Some(vec![item(snapshot, entry)])
}

pub(super) async fn incoming(
    server: &Server,
    of: CallHierarchyItem,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let call = |from: CallHierarchyItem| CallHierarchyIncomingCall {
        from_ranges: vec![from.selection_range],
        from,
    };
    Ok(related(server, of, writer_hierarchy)
        .await?
        .map(|items| items.into_iter().map(call).collect()))
}

pub(super) async fn outgoing(
    server: &Server,
    of: CallHierarchyItem,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    // LSP means ranges in the caller. Editors jump to them, so we give the reader's own.
    let call = |to: CallHierarchyItem| CallHierarchyOutgoingCall {
        from_ranges: vec![to.selection_range],
        to,
    };
    Ok(related(server, of, reader_hierarchy)
        .await?
        .map(|items| items.into_iter().map(call).collect()))
}

async fn related(
    server: &Server,
    of: CallHierarchyItem,
    find: fn(&Document, usize) -> Option<Vec<AccessEntry>>,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    let place = TextDocumentPositionParams::new(
        TextDocumentIdentifier::new(of.uri),
        of.selection_range.start,
    );
    let job = server.query_at(place, move |snapshot, offset| {
        Some(
            find(&snapshot.document, offset)?
                .into_iter()
                .map(|entry| item(snapshot, entry))
                .collect(),
        )
    });
    job.await
}

fn item(snapshot: &Snapshot, entry: AccessEntry) -> CallHierarchyItem {
    CallHierarchyItem {
        name: entry.name,
        kind: SymbolKind::FIELD,
        tags: None,
        detail: Some(entry.detail),
        uri: snapshot.uri.clone(),
        range: snapshot.range(entry.range),
        selection_range: snapshot.range(entry.focus),
        data: None,
    }
}

pub(super) fn quick_fixes(snapshot: &Snapshot, params: &CodeActionParams) -> Vec<CodeAction> {
    let offset = snapshot.document.nearest_code(snapshot.offsets(params.range).start);
    let actions =
        memssa_explain::quick_fixes(&snapshot.document, offset).into_iter().map(|fix| CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(snapshot.edit(fix.edits)),
            ..Default::default()
        });
    actions.collect()
}
