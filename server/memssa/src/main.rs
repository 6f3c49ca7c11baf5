//! The `memssa` program: the command line, and a process for `memssa-lsp` to run in.

mod cli;
mod lsp;
mod source;

use std::process::ExitCode;

/// Parsing makes many small allocations on several threads, where the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For the threads that parse. The parser recurses over nested text, up to its limit.
const STACK_SIZE: usize = 16 << 20;

fn main() -> ExitCode {
    // The main thread has a stack of only 1 MiB on Windows.
    if cfg!(windows) {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(cli::run);
        let outcome = thread.expect("a thread can be started").join();
        return outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    cli::run()
}
