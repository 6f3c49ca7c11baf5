//! The task that keeps one document's diagnostics current in the background.
//!
//! It waits for a pause in the typing, then checks in short slices on one thread. An edit
//! cancels the slice under way. It holds no lock that a request needs.

use std::time::Duration;

use memssa_document::{Document, Severity};
use memssa_ide::Checker;
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
};

use crate::host::{host, timeout};
use crate::server::{CancelOnDrop, Progress, Snapshot, off_thread};

const PAUSE: Duration = Duration::from_millis(150);
const SLICE: Duration = Duration::from_millis(40);

/// Ends when the document is closed.
pub(super) async fn keep_current(
    client: Client,
    mut latest: watch::Receiver<Snapshot>,
) -> Option<()> {
    let mut checker = Checker::new(latest.borrow().document.clone());
    let mut published = Vec::new();
    loop {
        while let Some(change) = timeout(PAUSE, latest.changed()).await {
            change.ok()?;
        }
        let snapshot = latest.borrow_and_update().clone();
        let document = until_next_edit(snapshot.document.clone(), latest.clone());
        let affects_other_items;
        (checker, affects_other_items) = with_checker(checker, |it| it.update(document)).await?;
        if affects_other_items && snapshot.support.hint_refresh {
            let client = client.clone();
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }

        let progress = snapshot.support.progress.then(|| Progress::begin(&client, "Checking IR"));
        for slice in 0.. {
            if let Some(progress) = &progress {
                progress.report(checker.percent_done());
            }
            let version = snapshot.clone();
            let diagnostics;
            (checker, diagnostics) = with_checker(checker, move |checker| {
                let deadline = host().now() + SLICE;
                while checker.step() && host().now() < deadline {}
                // The first slice holds the edited items, which should not wait for the rest.
                (slice == 0 || checker.is_done()).then(|| convert(&version, checker))
            })
            .await?;
            if latest.has_changed().ok()? {
                break;
            }
            if let Some(diagnostics) =
                diagnostics.filter(|it| checker.is_done() || *it != published)
            {
                published.clone_from(&diagnostics);
                let version = Some(snapshot.version);
                client.publish_diagnostics(snapshot.uri.clone(), diagnostics, version).await;
            }
            if checker.is_done() {
                break;
            }
            // A host with one thread answers requests here.
            host().sleep(Duration::ZERO).await;
        }
        drop(progress);
        latest.changed().await.ok()?;
    }
}

/// Cancels `document` when a later version comes, or when it is closed.
fn until_next_edit(mut document: Document, mut latest: watch::Receiver<Snapshot>) -> Document {
    let guard = CancelOnDrop::new(&mut document);
    tokio::spawn(async move {
        _ = latest.changed().await;
        drop(guard);
    });
    document
}

/// Lends the checker to `job`, off the protocol's thread. `None` if that panics.
async fn with_checker<T: Send + 'static>(
    mut checker: Checker,
    job: impl FnOnce(&mut Checker) -> T + Send + 'static,
) -> Option<(Checker, T)> {
    let run = move || {
        let result = job(&mut checker);
        (checker, result)
    };
    off_thread(run).await.ok()
}

fn convert(snapshot: &Snapshot, checker: &Checker) -> Vec<Diagnostic> {
    let hidden = &snapshot.document.settings().hidden_diagnostics;
    let shown =
        checker.diagnostics().into_iter().filter(|it| !hidden.iter().any(|code| code == it.code));
    let diagnostics = shown.map(|diagnostic| Diagnostic {
        range: snapshot.range(diagnostic.range),
        severity: match diagnostic.severity {
            Severity::Error => Some(DiagnosticSeverity::ERROR),
            Severity::Warning => Some(DiagnosticSeverity::WARNING),
            Severity::Hint => Some(DiagnosticSeverity::HINT),
        },
        code: Some(NumberOrString::String(diagnostic.code.to_owned())),
        source: Some("memssa".to_owned()),
        related_information: diagnostic.cause.map(|cause| {
            let message =
                snapshot.document.text(snapshot.document.line_at(cause.start)).trim().to_owned();
            vec![DiagnosticRelatedInformation { location: snapshot.location(cause), message }]
        }),
        message: diagnostic.message,
        ..Default::default()
    });
    diagnostics.collect()
}
