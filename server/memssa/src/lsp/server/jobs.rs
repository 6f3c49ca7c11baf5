//! Work that runs off the protocol's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use memssa_ide::Document;
use tower_lsp::jsonrpc::{Error, Result};

/// A panic in `job` becomes the request's error.
pub(crate) async fn off_thread<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(job).await;
    outcome.map_err(|panic| Error { message: panic.to_string().into(), ..Error::internal_error() })
}

/// tower-lsp cancels a request by dropping its future, which a blocking job would not notice.
pub(crate) struct CancelOnDrop(Arc<AtomicBool>);

impl CancelOnDrop {
    pub(crate) fn new(document: &mut Document) -> CancelOnDrop {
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
