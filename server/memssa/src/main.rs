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
    cli::run()
}
