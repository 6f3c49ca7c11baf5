//! Handlers that misbehave on request, with which the protocol tests show that the server
//! survives them. Release builds leave them out.

use std::time::Duration;

use serde::Deserialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use crate::server::Server;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", tag = "fault")]
pub(super) enum Fault {
    Panic,
    PanicInJob {
        uri: Url,
    },
    /// Says on standard error when it starts and when it stops.
    WorkUntilCancelled {
        uri: Url,
    },
    AwaitClient,
}

pub(super) async fn provoke(server: &Server, fault: Fault) -> Result<Option<()>> {
    match fault {
        Fault::Panic => panic!("asked to panic"),
        Fault::PanicInJob { uri } => server.query(&uri, |_| panic!("asked to panic")).await,
        Fault::WorkUntilCancelled { uri } => {
            let work = server.query(&uri, |snapshot| {
                eprintln!("started");
                while !snapshot.document.is_cancelled() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                eprintln!("stopped");
                None
            });
            work.await
        }
        Fault::AwaitClient => server.client.inlay_hint_refresh().await.map(Some),
    }
}

pub(super) async fn panic_in_notification(_: &Server) {
    panic!("asked to panic");
}
