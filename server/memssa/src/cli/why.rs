//! `memssa why`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use memssa_ide::WhyFormat;

use super::input::Input;
use super::{Failure, Format, Status};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa why brighten.ll:35
  memssa why brighten.ll:35 --format json")]
pub(super) struct Arguments {
    /// A file of LLVM IR, or `-` for standard input, and the line of a load, a store or a call
    #[arg(value_name = "FILE:LINE", value_parser = parse_place, allow_hyphen_values = true)]
    place: (PathBuf, NonZeroUsize),
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn parse_place(text: &str) -> Result<(PathBuf, NonZeroUsize), &'static str> {
    let place =
        text.rsplit_once(':').and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
    place.ok_or("expected a file, a colon and a line counted from 1, as in `brighten.ll:35`")
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (file, line) = &arguments.place;
    let input = Input::read(file)?;
    let format = match arguments.format {
        Format::Text => WhyFormat::Text,
        Format::Json => WhyFormat::Json,
    };
    let status = input.report(&input.document.function_diagnostics(line.get() - 1));
    let explanation = input.document.why(line.get() - 1, format).map_err(|error| {
        let status = if status == Status::Success { Status::WrongCall } else { status };
        Failure::Message(status, format!("{}:{line}: error: {error}", input.name))
    })?;
    writeln!(io::stdout(), "{explanation}")?;
    Ok(status)
}
