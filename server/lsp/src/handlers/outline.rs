//! The outline, workspace symbols and folding.

#![expect(deprecated, reason = "symbols cannot be built without their field `deprecated`")]

use memssa_ide::{OutlineEntry, OutlineKind, short_name_of};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::server::{Server, Snapshot, SymbolKinds};

/// How many symbols a search lists from one document. An editor asks again as the query grows.
const MOST_RESULTS: usize = 500;

pub(super) fn outline(snapshot: &Snapshot) -> Option<DocumentSymbolResponse> {
    let entries = memssa_ide::outline(&snapshot.document);
    if snapshot.support.nested_outline {
        return Some(nested(snapshot, entries).into());
    }
    let mut symbols = Vec::new();
    flatten(snapshot, &entries, None, &mut symbols);
    Some(symbols.into())
}

pub(super) async fn search(
    server: &Server,
    query: String,
) -> Result<Option<Vec<SymbolInformation>>> {
    let mut symbols = Vec::new();
    for uri in server.open_uris() {
        let query = query.clone();
        let job = server.query(&uri, move |snapshot| {
            let mut results = memssa_ide::search(&snapshot.document, &query);
            // A long mangled name holds the letters of nearly any query, somewhere.
            results.sort_by_cached_key(|it| (!holds(&it.entry, &query), it.entry.name.len()));
            let symbols = results.into_iter().take(MOST_RESULTS).map(|it| {
                let symbol =
                    flat(snapshot, &snapshot.support.search_kinds, &it.entry, it.part.as_deref());
                // The editor filters again, by the name alone.
                let name =
                    it.entry.demangled.map(|demangled| format!("{demangled} {}", symbol.name));
                SymbolInformation { name: name.unwrap_or(symbol.name), ..symbol }
            });
            Some(Vec::from_iter(symbols))
        });
        symbols.extend(job.await?.unwrap_or_default());
    }
    Ok(Some(symbols))
}

/// Whether `query` is part of the entry's name in one piece.
fn holds(entry: &OutlineEntry, query: &str) -> bool {
    entry.demangled.iter().chain([&entry.name]).any(|name| name.contains(query))
}

pub(super) fn folds(snapshot: &Snapshot) -> Option<Vec<FoldingRange>> {
    let folds = memssa_ide::folds(&snapshot.document).into_iter().map(|[first, last]| {
        FoldingRange { start_line: first as u32, end_line: last as u32, ..Default::default() }
    });
    Some(folds.collect())
}

fn nested(snapshot: &Snapshot, entries: Vec<OutlineEntry>) -> Vec<DocumentSymbol> {
    let symbols = entries.into_iter().map(|entry| DocumentSymbol {
        name: match snapshot.support.demangled_outline {
            true => searchable_name(&entry),
            false => entry.name,
        },
        detail: entry.demangled,
        kind: kind(&snapshot.support.outline_kinds, entry.kind),
        tags: None,
        deprecated: None,
        range: snapshot.range(entry.range),
        selection_range: snapshot.range(entry.focus),
        children: (!entry.children.is_empty()).then(|| nested(snapshot, entry.children)),
    });
    symbols.collect()
}

/// Such as `Image::tally @_ZN5Image5tallyEv`, so that a search finds it by either name.
fn searchable_name(entry: &OutlineEntry) -> String {
    match short_name_of(entry) {
        Some(short) => format!("{short} {}", entry.name),
        None => entry.name.clone(),
    }
}

fn flatten(
    snapshot: &Snapshot,
    entries: &[OutlineEntry],
    container: Option<&str>,
    symbols: &mut Vec<SymbolInformation>,
) {
    for entry in entries {
        symbols.push(flat(snapshot, &snapshot.support.outline_kinds, entry, container));
        flatten(snapshot, &entry.children, Some(&entry.name), symbols);
    }
}

fn flat(
    snapshot: &Snapshot,
    known: &SymbolKinds,
    entry: &OutlineEntry,
    container: Option<&str>,
) -> SymbolInformation {
    SymbolInformation {
        name: entry.name.clone(),
        kind: kind(known, entry.kind),
        tags: None,
        deprecated: None,
        location: snapshot.location(entry.range.clone()),
        container_name: container.map(str::to_owned),
    }
}

fn kind(known: &SymbolKinds, kind: OutlineKind) -> SymbolKind {
    known.choose(match kind {
        OutlineKind::Part => &[SymbolKind::MODULE],
        OutlineKind::Definition => &[SymbolKind::FUNCTION],
        OutlineKind::Declaration => &[SymbolKind::INTERFACE, SymbolKind::FUNCTION],
        OutlineKind::Global => &[SymbolKind::VARIABLE],
        OutlineKind::Type => &[SymbolKind::STRUCT, SymbolKind::CLASS],
        OutlineKind::Block => &[SymbolKind::NAMESPACE],
    })
}
