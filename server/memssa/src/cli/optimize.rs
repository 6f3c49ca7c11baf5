//! `memssa optimize`.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use memssa_optimize::{OptimizeOptions, Pass};

use super::input::Input;
use super::{Failure, Status, output, terminal};
use crate::source;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa optimize brighten.ll --passes licm --refusals
  memssa optimize brighten.ll -o moved.ll")]
pub(super) struct Arguments {
    /// A file of LLVM IR, or `-` for standard input
    file: PathBuf,
    /// The passes to run, in order [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = pass_parser())]
    passes: Option<Vec<Pass>>,
    /// Take only the functions with this symbol, demangled name, or end of a path such as `brighten`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Also report each move that is not legal, and what stops it
    #[arg(long)]
    refusals: bool,
    /// Write to this file, which may be the input
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name())).try_map(|name| {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name).ok_or("no such pass")
    })
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let path = output::file(&arguments.output);
    match path {
        Some(path) if !output::is_same_file(&arguments.file, path) => {
            output::protect(&[&arguments.file], path, "the IR would replace it")?;
        }
        Some(path) if source::is_bitcode_file(&arguments.file) => {
            output::protect(&[&arguments.file], path, "its bitcode would become text")?;
        }
        Some(_) | None => {}
    }
    let input = Input::read_exactly(&arguments.file)?;
    input.require_function(arguments.function.as_deref())?;
    let mut options = OptimizeOptions::default();
    options.passes = arguments.passes.clone().unwrap_or(options.passes);
    options.function.clone_from(&arguments.function);
    options.refusals = arguments.refusals;

    let Some(path) = path else {
        let mut out = terminal::buffered_results();
        let diagnostics = memssa_optimize::optimize(&input.document, &options, &mut out)?;
        out.flush()?;
        return Ok(input.report(&diagnostics));
    };
    // The passes end before a file is made, so that an interrupt leaves none behind.
    let mut text = Vec::with_capacity(input.document.len());
    let diagnostics = memssa_optimize::optimize(&input.document, &options, &mut text)?;
    output::write(path, &text)?;
    Ok(input.report(&diagnostics))
}
