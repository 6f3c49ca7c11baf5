//! `memssa print`.

use std::io::Write;
use std::path::PathBuf;

use memssa_pipeline::{PrintFormat, PrintMode, PrintOptions};

use super::input::{Analyses, Input};
use super::{Failure, Format, Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa print brighten.ll --function brighten --walker
  clang -O2 -S -emit-llvm brighten.c -o - | memssa print -")]
pub(super) struct Arguments {
    /// A file of LLVM IR, or `-` for standard input
    file: PathBuf,
    /// Take only the functions with this symbol, demangled name, or end of a path such as `brighten`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Add the clobber of every access, as `print<memoryssa-walker>` does
    #[arg(long, conflicts_with = "unoptimized")]
    walker: bool,
    /// Give each MemoryUse the nearest write, as `print<memoryssa><no-ensure-optimized-uses>` does
    #[arg(long)]
    unoptimized: bool,
    #[command(flatten)]
    analyses: Analyses,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let input = Input::read(&arguments.file)?.with(arguments.analyses);
    input.require_function(arguments.function.as_deref())?;
    let mut options = PrintOptions::default();
    options.function.clone_from(&arguments.function);
    options.mode = match (arguments.walker, arguments.unoptimized) {
        (true, _) => PrintMode::Walker,
        (_, true) => PrintMode::Unoptimized,
        _ => PrintMode::Optimized,
    };
    options.format = match arguments.format {
        Format::Text => PrintFormat::Text,
        Format::Json => PrintFormat::Json,
    };

    let mut out = terminal::buffered_results();
    let diagnostics = memssa_pipeline::print(&input.document, &options, &mut out)?;
    out.flush()?;
    let status = input.report(&diagnostics);
    // The process ends next, which frees it faster.
    std::mem::forget(input);
    Ok(status)
}
