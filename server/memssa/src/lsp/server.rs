//! The open documents, and the way in which requests get at them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use memssa_ide::{Document, Settings};
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, TextDocumentItem, TextDocumentPositionParams, Url,
};

use super::capabilities::ClientSupport;
use super::diagnostics;
use super::progress::Progress;
use super::snapshot::Snapshot;

/// A clone is the same server, for a task that outlives its message.
#[derive(Clone)]
pub(super) struct Server {
    pub(super) client: Client,
    pub(super) support: Arc<OnceLock<ClientSupport>>,
    settings: watch::Sender<Settings>,
    /// The latest version of each document, which its task of diagnostics watches.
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

    pub(super) fn open(&self, item: TextDocumentItem) {
        let mut document = Document::new(item.text);
        document.set_settings(self.settings.borrow().clone());
        let (sender, receiver) = watch::channel(Snapshot {
            uri: item.uri.clone(),
            version: item.version,
            document,
            support: self.support.get().copied().unwrap_or_default(),
        });
        self.documents().insert(item.uri, sender);
        tokio::spawn(diagnostics::keep_current(self.client.clone(), receiver));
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

    /// Applies to the open documents and to later ones. Returns whether any open one changed.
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

/// A panic in `job` becomes the request's error.
pub(super) async fn off_thread<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(job).await;
    outcome.map_err(|panic| Error { message: panic.to_string().into(), ..Error::internal_error() })
}

/// LSP's `RequestFailed`: the request was sound, and the message tells the user why it was refused.
pub(super) fn refusal(message: String) -> Error {
    Error { code: (-32803).into(), message: message.into(), data: None }
}

/// tower-lsp cancels a request by dropping its future, which a blocking job would not notice.
pub(super) struct CancelOnDrop(Arc<AtomicBool>);

impl CancelOnDrop {
    pub(super) fn new(document: &mut Document) -> CancelOnDrop {
        let flag = Arc::default();
        document.cancel_on(Arc::clone(&flag));
        CancelOnDrop(flag)
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
