//! `memssa alias`.

use std::io::Write;
use std::path::PathBuf;

use memssa_explain::{AliasOperand, alias};

use super::input::{Analyses, Input};
use super::{Failure, Format, Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa alias brighten.ll 34 35
  memssa alias brighten.ll %bias %len --function brighten
  memssa alias brighten.ll 35 39 --format json")]
pub(super) struct Arguments {
    /// A file of LLVM IR, or `-` for standard input
    file: PathBuf,
    /// The line of a load, a store or a call; or a %value or @global, which is taken without
    /// metadata, and as wide as the widest load or store through it
    #[arg(value_name = "A")]
    first: AliasOperand,
    /// The other, in the same function
    #[arg(value_name = "B")]
    second: AliasOperand,
    /// The function that has them, if several have these values
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    analyses: Analyses,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (input, function) =
        (Input::read(&arguments.file)?.with(arguments.analyses), arguments.function.as_deref());
    input.require_function(function)?;
    let operands = [arguments.first.clone(), arguments.second.clone()];
    let answer = alias(&input.document, &operands, function, arguments.format.into());
    let (line, text) = answer.map_err(|error| {
        let line = error.line().map(|line| format!(":{}", line + 1)).unwrap_or_default();
        Failure::Message(Status::WrongCall, format!("{}{line}: error: {error}", input.name))
    })?;
    let status = input.report(&input.document.function_diagnostics(line));
    writeln!(terminal::results(), "{text}")?;
    Ok(status)
}
