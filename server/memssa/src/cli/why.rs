//! `memssa why`.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;

use memssa_ide::internal::{Question, WhyOptions, printable, why};
use memssa_ide::{WhyError, WhyFormat};

use super::input::Input;
use super::{Failure, Format, Status};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa why brighten.ll:35
  memssa why brighten.ll --at brighten.c:5
  memssa why brighten.ll:35 --all
  memssa why brighten.ll:35 --format json")]
pub(super) struct Arguments {
    /// A file of LLVM IR, or `-` for standard input, and the line of a load, a store or a call
    #[arg(value_name = "FILE:LINE", allow_hyphen_values = true)]
    place: String,
    /// Find the access by its debug location. FILE then has no line
    #[arg(long, value_name = "SOURCE:LINE[:COLUMN]", value_parser = Place::parse)]
    at: Option<Place>,
    /// List every writer, and every write that was passed
    #[arg(long)]
    all: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// `FILE:LINE` or `FILE:LINE:COLUMN`.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) file: String,
    pub(super) line: NonZeroU32,
    pub(super) column: Option<NonZeroU32>,
}

impl Place {
    pub(super) fn parse(text: &str) -> Result<Place, &'static str> {
        let place = Place::parse_line(text)?;
        Ok(match Place::parse_line(&place.file) {
            Ok(outer) => Place { column: Some(place.line), ..outer },
            Err(_) => place,
        })
    }

    fn parse_line(text: &str) -> Result<Place, &'static str> {
        let place = text.rsplit_once(':').and_then(|(file, line)| {
            Some(Place { file: file.to_owned(), line: line.parse().ok()?, column: None })
        });
        place.ok_or("expected a file, a colon and a line counted from 1, as in `brighten.ll:35`")
    }

    fn in_source(&self) -> Question<'_> {
        Question::Source {
            file: &self.file,
            line: self.line.get(),
            column: self.column.map(NonZeroU32::get),
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    if let Some(at) = &arguments.at {
        return answer(&Input::read(&PathBuf::from(&arguments.place))?, at.in_source(), arguments);
    }
    let place = Place::parse_line(&arguments.place).map_err(|cause| {
        Failure::Message(
            Status::WrongCall,
            format!("{}: error: {cause}", printable(&arguments.place)),
        )
    })?;
    let input = Input::read(&PathBuf::from(&place.file))?;
    answer(&input, Question::Line(place.line.get() as usize - 1), arguments)
}

fn answer(input: &Input, question: Question<'_>, arguments: &Arguments) -> Result<Status, Failure> {
    let format = match arguments.format {
        Format::Text => WhyFormat::Text,
        Format::Json => WhyFormat::Json,
    };
    let answer = why(&input.document, question, WhyOptions { format, all: arguments.all });
    let line = match (&answer, question) {
        (&Ok((line, _)), _) | (_, Question::Line(line)) => Some(line),
        (Err(_), Question::Source { .. }) => None,
    };
    let status =
        line.map_or(Status::Success, |it| input.report(&input.document.function_diagnostics(it)));
    let (_, explanation) = answer.map_err(|error| {
        let status = if status == Status::Success { Status::WrongCall } else { status };
        Failure::Message(status, refusal(input, question, error))
    })?;
    writeln!(io::stdout(), "{explanation}")?;
    Ok(status)
}

fn refusal(input: &Input, question: Question<'_>, error: WhyError) -> String {
    match question {
        Question::Line(line) => format!("{}:{}: error: {error}", input.name, line + 1),
        Question::Source { file, line, .. } => format!(
            "{}: error: no memory access has a debug location at {}:{line}. The optimizer may have \
             removed it; IR that was compiled without -g has no such locations",
            input.name,
            printable(file),
        ),
    }
}
