//! `memssa check`.

use std::path::PathBuf;

use super::input::{Analyses, Input};
use super::{Failure, Status};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa check brighten.ll")]
pub(super) struct Arguments {
    /// Files of LLVM IR, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    analyses: Analyses,
}

pub(super) fn run(arguments: &Arguments) -> Status {
    let statuses = arguments.files.iter().map(|path| {
        Input::read(path)
            .map(|input| input.with(arguments.analyses))
            .map_or_else(Failure::report, |input| {
                input.report(&memssa_ide::diagnostics(&input.document))
            })
    });
    statuses.max().unwrap_or(Status::Success)
}
