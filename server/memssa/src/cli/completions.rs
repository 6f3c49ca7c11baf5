//! `memssa completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Failure, Status};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa completions bash > ~/.local/share/bash-completion/completions/memssa
  memssa completions fish > ~/.config/fish/completions/memssa.fish")]
pub(super) struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    // `generate` panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "memssa", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Success)
}
