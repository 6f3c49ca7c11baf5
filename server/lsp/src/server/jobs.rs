//! Work that runs off the protocol's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use memssa_document::Document;
use tokio::sync::{Semaphore, oneshot};
use tower_lsp::jsonrpc::{Error, Result};

use crate::host::host;

/// How many jobs run at once. Each takes a thread with a large stack. It exceeds most machines'
/// cores, so that a quick request need not wait for a few slow ones.
pub const MOST_JOBS: usize = 12;

/// Runs `job` when its turn comes. A panic in it becomes the request's error.
pub(crate) async fn off_thread<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    // Waiting here, not in tokio's queue, lets a cancelled request drop its job and its snapshot.
    static TURNS: Semaphore = Semaphore::const_new(MOST_JOBS);
    let turn = TURNS.acquire().await;
    let (sender, answer) = oneshot::channel();
    let run = move || {
        let _turn = turn;
        _ = sender.send(job());
    };
    let outcome = host().run(Box::new(run)).await;
    outcome
        .map_err(|panic| Error { message: panic.to_string().into(), ..Error::internal_error() })?;
    answer.await.map_err(|_| Error::internal_error())
}

/// Cancels the work on a document when it is dropped.
///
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
