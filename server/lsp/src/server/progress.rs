//! Progress of work that turns out to be long.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use crate::host::timeout;

/// Work that ends sooner shows nothing, or the editor's status bar would flicker.
const DELAY: Duration = Duration::from_millis(250);

/// A progress bar in the editor, which shows until this is dropped. The work never waits for it.
pub(crate) struct Progress(watch::Sender<Option<u32>>);

impl Progress {
    pub(crate) fn begin(client: &Client, title: &'static str) -> Progress {
        let (sender, percentage) = watch::channel(None);
        tokio::spawn(show(client.clone(), title, percentage));
        Progress(sender)
    }

    pub(crate) fn report(&self, percentage: u32) {
        // The protocol wants a figure that never falls.
        self.0.send_if_modified(|shown| {
            let rises = Some(percentage) > *shown;
            *shown = Some(percentage).max(*shown);
            rises
        });
    }
}

async fn show(client: Client, title: &str, mut percentage: watch::Receiver<Option<u32>>) {
    static NEXT_TOKEN: AtomicU64 = AtomicU64::new(0);
    if timeout(DELAY, percentage.wait_for(|_| false)).await.is_some() {
        return;
    }
    let token =
        ProgressToken::String(format!("memssa/{}", NEXT_TOKEN.fetch_add(1, Ordering::Relaxed)));
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        client.send_notification::<notification::Progress>(ProgressParams {
            token: token.clone(),
            value,
        })
    };
    let begin = WorkDoneProgressBegin {
        title: title.to_owned(),
        percentage: *percentage.borrow(),
        ..Default::default()
    };
    send(WorkDoneProgress::Begin(begin)).await;
    while percentage.changed().await.is_ok() {
        let percentage = *percentage.borrow_and_update();
        send(WorkDoneProgress::Report(WorkDoneProgressReport { percentage, ..Default::default() }))
            .await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
