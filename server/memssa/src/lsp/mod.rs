//! The language server: a thin adapter from LSP to `memssa-ide`.
//!
//! `methods` is the table of methods. Each feature has a file that converts its parameters, calls
//! one method of the document, and converts the result.

mod accesses;
mod capabilities;
mod code_actions;
mod commands;
mod definition;
mod diagnostics;
mod disassemble;
mod explain;
#[cfg(debug_assertions)]
mod faults;
mod graph;
mod hints;
mod hover;
mod large_files;
mod methods;
mod motion;
mod outline;
mod progress;
mod references;
mod rename;
mod server;
mod settings;
mod snapshot;
mod transport;

use std::{io, process};

/// Serves standard input and output, then ends the process.
pub(crate) fn run() -> io::Result<std::convert::Infallible> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(crate::STACK_SIZE)
        .build()?;
    let (service, socket) = methods::service();
    let is_shut_down = runtime.block_on(transport::serve(service, socket));
    // Dropping the runtime would wait for every analysis that is still running.
    process::exit(i32::from(!is_shut_down))
}
