//! The `memssa` program: a command line and a language server over `memssa-ide`.

mod cli;
mod lsp;

use std::process::ExitCode;

/// For the threads that parse. The parser recurses over nested text, up to its limit.
const STACK_SIZE: usize = 16 << 20;

fn main() -> ExitCode {
    cli::run()
}
