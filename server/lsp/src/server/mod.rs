//! The open documents, and the way in which requests get at them. Nothing here knows a handler.

mod jobs;
mod progress;
mod snapshot;
mod support;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use memssa_document::{Document, Settings};
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, TextDocumentItem, TextDocumentPositionParams, Url,
};

pub use self::jobs::MOST_JOBS;
pub(super) use self::jobs::{CancelOnDrop, off_thread};
pub(super) use self::progress::Progress;
pub(super) use self::snapshot::Snapshot;
pub(super) use self::support::{ClientSupport, SymbolKinds};

/// Clones share their state, so that a background task can hold one.
#[derive(Clone)]
pub(crate) struct Server {
    pub(super) client: Client,
    pub(super) support: Arc<OnceLock<Arc<ClientSupport>>>,
    settings: watch::Sender<Settings>,
    /// The latest version of each document.
    documents: Arc<Mutex<HashMap<Url, watch::Sender<Snapshot>>>>,
}

impl Server {
    pub(super) fn new(client: Client) -> Server {
        Server {
            client,
            support: Arc::default(),
            settings: Default::default(),
            documents: Arc::default(),
        }
    }

    /// Before the handshake, the client supports nothing.
    pub(super) fn supports(&self, feature: impl FnOnce(&ClientSupport) -> bool) -> bool {
        self.support.get().is_some_and(|support| feature(support))
    }

    /// Returns the document's versions, which end when it is closed.
    pub(super) fn open(&self, item: TextDocumentItem) -> watch::Receiver<Snapshot> {
        let mut document = Document::for_editing(item.text);
        document.set_settings(self.settings.borrow().clone());
        let (sender, receiver) = watch::channel(Snapshot {
            uri: item.uri.clone(),
            version: item.version,
            document,
            support: self.support.get().cloned().unwrap_or_default(),
        });
        self.documents().insert(item.uri, sender);
        receiver
    }

    pub(super) fn change(&self, params: &DidChangeTextDocumentParams) {
        let documents = self.documents();
        let Some(latest) = documents.get(&params.text_document.uri) else { return };
        latest.send_modify(|snapshot| {
            snapshot.version = params.text_document.version;
            for change in &params.content_changes {
                let whole = 0..snapshot.document.len();
                let range = change.range.map_or(whole, |range| snapshot.offsets(range));
                snapshot.document.edit(range, &change.text);
            }
        });
    }

    pub(super) async fn close(&self, uri: &Url) {
        self.documents().remove(uri);
        self.client.publish_diagnostics(uri.clone(), Vec::new(), None).await;
    }

    /// Sets them for open and future documents. Returns whether an open document is affected.
    pub(super) fn set_settings(&self, settings: &Settings) -> bool {
        if self.settings.send_replace(settings.clone()) == *settings {
            return false;
        }
        let documents = self.documents();
        for latest in documents.values() {
            latest.send_modify(|snapshot| snapshot.document.set_settings(settings.clone()));
        }
        !documents.is_empty()
    }

    pub(super) fn open_uris(&self) -> Vec<Url> {
        self.documents().keys().cloned().collect()
    }

    pub(super) fn snapshot(&self, uri: &Url) -> Option<Snapshot> {
        Some(self.documents().get(uri)?.borrow().clone())
    }

    /// Runs `job` on the document as it is now, off the protocol's thread.
    ///
    /// The answer is `None` if the document is not open. Cancelling the request cancels the snapshot.
    pub(super) async fn query<T: Send + 'static>(
        &self,
        uri: &Url,
        job: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(mut snapshot) = self.snapshot(uri) else { return Ok(None) };
        let _guard = CancelOnDrop::new(&mut snapshot.document);
        let _progress =
            snapshot.support.progress.then(|| Progress::begin(&self.client, "Analysing IR"));
        off_thread(move || job(&snapshot)).await
    }

    /// A [`query`](Self::query) about the offset of a position.
    pub(super) async fn query_at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        job: impl FnOnce(&Snapshot, usize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.query(&place.text_document.uri, move |it| job(it, it.offset(place.position))).await
    }

    fn documents(&self) -> MutexGuard<'_, HashMap<Url, watch::Sender<Snapshot>>> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// LSP's `RequestFailed`: the request was sound, and the message tells the user why it was refused.
pub(super) fn refusal(message: String) -> Error {
    Error { code: (-32803).into(), message: message.into(), data: None }
}
