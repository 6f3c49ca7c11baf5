//! `memssa update-checks`.

use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_pipeline::update_checks;

use super::input::Input;
use super::{Failure, Status, output, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa update-checks test.ll")]
pub(super) struct Arguments {
    /// Tests whose RUN lines pipe `opt -passes='print<memoryssa>'` into FileCheck. `-` is read
    /// from standard input, and written to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Status {
    let statuses = arguments.files.iter().map(|it| update(it).unwrap_or_else(Failure::report));
    statuses.max().unwrap_or(Status::Success)
}

fn update(path: &Path) -> Result<Status, Failure> {
    let input = Input::read_exactly(path)?;
    let update = match update_checks(&input.document) {
        Ok(update) => update,
        Err(refusal) => return Ok(input.report(&[refusal])),
    };
    if path == "-" {
        terminal::results().write_all(update.text.as_bytes())?;
    } else if update.text != input.document.text(0..input.document.len()) {
        output::write(path, update.text.as_bytes())?;
    }
    Ok(input.report(&update.warnings))
}
