//! The graph: in the panel of our own extension, and in a browser for other editors.

use futures::future::BoxFuture;
use memssa_graph::{Graph, GraphError, GraphOptions, GraphQuery, GraphView, graph_panel};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeLens, Command, MessageType, Position,
    ShowDocumentParams, TextDocumentIdentifier, Url,
};

use crate::host::host;
use crate::server::{Server, Snapshot, refusal};

pub(super) const OPEN_COMMAND: &str = "memssa.openGraphInBrowser";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GraphParams {
    text_document: TextDocumentIdentifier,
    position: Position,
    #[serde(default)]
    view: GraphView,
    access: Option<usize>,
    #[serde(default)]
    select: Vec<Position>,
    known: Option<String>,
}

#[derive(Serialize)]
pub(super) struct GraphResult {
    #[serde(flatten)]
    graph: Graph,
    selected: Option<Position>,
}

#[derive(Deserialize)]
pub(super) struct PageParams {
    nonce: String,
}

/// `memssa/graph`.
pub(super) async fn graph(server: &Server, params: GraphParams) -> Result<Option<GraphResult>> {
    let GraphParams { text_document, position, view, access, select, known } = params;
    let job = move |snapshot: &Snapshot| {
        let mut query = GraphQuery::default();
        (query.offset, query.view) = (snapshot.offset(position), view);
        (query.access, query.known) = (access, known);
        query.select = select.into_iter().map(|position| snapshot.offset(position)).collect();
        match memssa_graph::graph(&snapshot.document, &query) {
            Ok(graph) => {
                let selected = graph.selected().map(|offset| snapshot.position(offset));
                Some(Ok(GraphResult { graph, selected }))
            }
            Err(GraphError::NoFunction) => None,
            Err(error) => Some(Err(failure(error))),
        }
    };
    server.query(&text_document.uri, job).await?.transpose()
}

/// `memssa/graphPage`.
pub(super) async fn page(_: &Server, params: PageParams) -> Result<String> {
    Ok(graph_panel(&params.nonce))
}

pub(super) fn lenses(snapshot: &Snapshot) -> Option<Vec<CodeLens>> {
    let anchors = memssa_graph::graph_anchors(&snapshot.document, 0..snapshot.document.len());
    let lenses = anchors.into_iter().map(|anchor| {
        let range = snapshot.range(anchor);
        CodeLens { range, command: Some(command(snapshot, range.start)), data: None }
    });
    Some(lenses.collect())
}

/// Our own extension has a button and a command for it instead.
pub(super) fn code_actions(snapshot: &Snapshot, params: &CodeActionParams) -> Vec<CodeAction> {
    let offset = snapshot.offset(params.range.start);
    if snapshot.support.commands
        || memssa_graph::graph_anchors(&snapshot.document, offset..offset + 1).is_empty()
    {
        return Vec::new();
    }
    vec![CodeAction {
        title: "Open the MemorySSA graph in the browser".to_owned(),
        kind: Some(CodeActionKind::new("source.graph")),
        command: Some(command(snapshot, params.range.start)),
        ..CodeAction::default()
    }]
}

fn command(snapshot: &Snapshot, position: Position) -> Command {
    let name = if snapshot.support.commands { "memssa.showGraph" } else { OPEN_COMMAND };
    let arguments = vec![json!(snapshot.uri), json!(position)];
    Command::new("MemorySSA graph".to_owned(), name.to_owned(), Some(arguments))
}

/// Writes the page of a function, has the client show it, and answers with its URL.
pub(super) fn open(server: &Server, arguments: Vec<Value>) -> BoxFuture<'_, Result<Option<Value>>> {
    Box::pin(async move {
        let (uri, position): (Url, Position) = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("expected [uri, position]: {error}")))?;
        let job = move |snapshot: &Snapshot| {
            let focus = Some(snapshot.offset(position));
            let options = GraphOptions { focus, ..GraphOptions::default() };
            let file = memssa_graph::graph_file(&snapshot.document, &options).map_err(failure);
            Some(file.and_then(|file| host().save_page(&file.text).map_err(failure)))
        };
        let closed = || Error::invalid_params(format!("{uri} is not open"));
        let page = server.query(&uri, job).await?.ok_or_else(closed)??;

        let show = ShowDocumentParams {
            uri: page.clone(),
            external: Some(true),
            take_focus: Some(true),
            selection: None,
        };
        let can_show = server.support.get().is_some_and(|support| support.show_document);
        if !can_show || server.client.show_document(show).await != Ok(true) {
            server.client.show_message(MessageType::INFO, format!("The graph is in {page}")).await;
        }
        Ok(Some(json!(page)))
    })
}

fn failure(cause: impl ToString) -> Error {
    refusal(cause.to_string())
}
