//! The language server: a thin adapter from LSP to `memssa-ide`.
//!
//! `transport` carries messages to the `handlers`, which work on the documents that `server` holds.

mod handlers;
mod server;
mod transport;

use std::{io, process};

/// Serves standard input and output, then ends the process.
pub(crate) fn run() -> io::Result<std::convert::Infallible> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(server::MOST_JOBS)
        .thread_stack_size(crate::STACK_SIZE)
        .build()?;
    let (service, socket) = handlers::service();
    let is_shut_down = runtime.block_on(transport::serve(service, socket));
    // Dropping the runtime would wait for every analysis that is still running.
    process::exit(i32::from(!is_shut_down))
}
