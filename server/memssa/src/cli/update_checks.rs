//! `memssa update-checks`.

use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_document::Llvm;
use memssa_pipeline::{RunOpt, update_checks_with};
use memssa_toolchain::{Opt, clean_up_on_signals};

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
    /// Run this `opt` for the RUN lines that run other passes before they print
    #[arg(long, value_name = "PATH")]
    opt: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Status {
    let statuses =
        arguments.files.iter().map(|it| update(it, arguments).unwrap_or_else(Failure::report));
    statuses.max().unwrap_or(Status::Success)
}

fn update(path: &Path, arguments: &Arguments) -> Result<Status, Failure> {
    let input = Input::read_exactly(path)?;
    let text = input.document.text(0..input.document.len());
    let run_opt = |passes: &str, options: &[&str]| {
        clean_up_on_signals();
        let opt = Opt::find(arguments.opt.clone(), Llvm::default() as u32);
        let output = opt.run(Path::new(&input.name), &text, passes, options);
        output.map(|it| it.log + &it.module).map_err(|it| it.message.replace('\n', " "))
    };
    let run_opt: Option<RunOpt<'_>> = if arguments.opt.is_some() { Some(&run_opt) } else { None };
    let update = match update_checks_with(&input.document, run_opt) {
        Ok(update) => update,
        Err(refusal) => return Ok(input.report(&[refusal])),
    };
    if path == "-" {
        terminal::results().write_all(update.text.as_bytes())?;
    } else if update.text != text {
        output::write(path, update.text.as_bytes())?;
    }
    Ok(input.report(&update.warnings))
}
