//! Progress of work that the server began by itself.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

/// Shows until it is dropped. The work never waits for the client.
pub(super) struct Progress(watch::Sender<u32>);

impl Progress {
    pub(super) fn begin(client: &Client, title: &str) -> Progress {
        let (sender, percentage) = watch::channel(0);
        tokio::spawn(show(client.clone(), title.to_owned(), percentage));
        Progress(sender)
    }

    pub(super) fn report(&self, percentage: u32) {
        // The protocol wants a figure that never falls.
        self.0.send_if_modified(|shown| {
            let rises = percentage > *shown;
            *shown = percentage.max(*shown);
            rises
        });
    }
}

async fn show(client: Client, title: String, mut percentage: watch::Receiver<u32>) {
    static NEXT_TOKEN: AtomicU64 = AtomicU64::new(0);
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
    let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
    send(WorkDoneProgress::Begin(begin)).await;
    while percentage.changed().await.is_ok() {
        let percentage = Some(*percentage.borrow_and_update());
        send(WorkDoneProgress::Report(WorkDoneProgressReport { percentage, ..Default::default() }))
            .await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
