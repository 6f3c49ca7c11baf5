//! `memssa why`.

use std::io::Write;
use std::path::Path;

use memssa_document::markup::printable;
use memssa_explain::{Compiler, Question, WhyError, WhyOptions, clobber_of_location, why};
use memssa_pipeline::functions_at_source;
use memssa_toolchain::is_source;

use super::compile::{self, Source};
use super::input::{Analyses, Input};
use super::place::{self, FileLine, IrPlace};
use super::{Failure, Format, Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa why brighten.ll:35
  memssa why brighten.ll --at brighten.c:5
  memssa why brighten.ll:35 --all
  memssa why brighten.ll:35 --location %len
  memssa why brighten.ll:35 --format json

With a compiler:
  memssa why brighten.c:5
  memssa why brighten.c:3:27 -- -O3")]
pub(super) struct Arguments {
    /// The line of an access, in IR or in a C, C++ or Rust file. In source a column may follow. In
    /// IR, `@f:%v` may stand for the line
    #[arg(value_name = "FILE:LINE", allow_hyphen_values = true)]
    place: String,
    /// Find the access by its debug location, which may be in a header. FILE then has no line
    #[arg(long, value_name = "SOURCE:LINE[:COLUMN]", value_parser = FileLine::parse)]
    at: Option<FileLine>,
    /// Give the walker's answer at this line for other memory: `%p`, or `i32, ptr %p` as in a load
    #[arg(long, value_name = "LOCATION", conflicts_with = "at")]
    location: Option<String>,
    /// List every writer and reader, and every write that was passed
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    analyses: Analyses,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The compiler's flags, instead of those of a compile_commands.json
    #[arg(last = true, conflicts_with = "at")]
    flags: Vec<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    if let Some(at) = &arguments.at {
        let input = Input::read(Path::new(&arguments.place))?.with(arguments.analyses);
        return answer(&input, at.in_source(), None, arguments);
    }
    if let Some(location) = &arguments.location {
        return answer_for_location(location, arguments);
    }
    if let Ok(place) = FileLine::parse(&arguments.place)
        && is_source(Path::new(&place.file))
    {
        return answer_from_source(place, arguments);
    }
    compile::refuse_flags(&arguments.flags)?;
    let place = IrPlace::parse(&arguments.place)?;
    let input = Input::read(place.path())?.with(arguments.analyses);
    answer(&input, Question::Line(place.line(&input)?), None, arguments)
}

fn answer_for_location(location: &str, arguments: &Arguments) -> Result<Status, Failure> {
    let place = IrPlace::parse(&arguments.place)?;
    let input = Input::read(place.path())?.with(arguments.analyses);
    let line = place.line(&input)?;
    let answer = clobber_of_location(&input.document, line, location, arguments.format.into())
        .map_err(|cause| place::refusal(&format!("{}:{}", input.name, line + 1), cause))?;
    writeln!(terminal::results(), "{answer}")?;
    Ok(Status::Success)
}

fn answer_from_source(place: FileLine, arguments: &Arguments) -> Result<Status, Failure> {
    let source = Source::of_file(Path::new(&place.file), &arguments.flags)?;
    let (input, compilation) = source.compile()?;
    let input = input.with(arguments.analyses);
    compilation.tell(&input.name);
    // Another file of the module may have the same name.
    let file = dunce::canonicalize(Path::new(&place.file))?.to_string_lossy().into_owned();
    let in_full = FileLine { file, ..place.clone() };
    if let Some(gap) = compilation.coverage.gap_at(Path::new(&in_full.file), place.line.get())
        && functions_at_source(&input.document, &in_full.file, place.line.get()).is_empty()
    {
        let message = format!("{}:{}: error: {gap}", printable(&place.file), place.line);
        return Err(Failure::Message(Status::WrongCall, message));
    }
    let found =
        memssa_source::accesses_at_source(&input.document, &in_full.file, place.line.get(), None);
    // The compiler may have reached it through a link.
    let place = if found.is_empty() { place } else { in_full };
    answer(&input, place.in_source(), Some(&source), arguments)
}

fn answer(
    input: &Input,
    question: Question<'_>,
    compiler: Option<&dyn Compiler>,
    arguments: &Arguments,
) -> Result<Status, Failure> {
    let options = WhyOptions { format: arguments.format.into(), all: arguments.all, compiler };
    let answer = why(&input.document, question, options);
    let line = match (&answer, question) {
        (&Ok((line, _)), _) | (_, Question::Line(line)) => Some(line),
        (Err(_), Question::Source { .. }) => None,
    };
    let status =
        line.map_or(Status::Success, |it| input.report(&input.document.function_diagnostics(it)));
    let (_, explanation) = answer.map_err(|error| {
        let status = if status == Status::Success { Status::WrongCall } else { status };
        Failure::Message(status, refusal(input, question, error, compiler.is_some()))
    })?;
    writeln!(terminal::results(), "{explanation}")?;
    Ok(status)
}

fn refusal(input: &Input, question: Question<'_>, error: WhyError, is_compiled: bool) -> String {
    match question {
        Question::Source { file, line, .. } if is_compiled => format!(
            "{}:{line}: error: the optimized code has no memory access from this line. The optimizer \
             has removed or moved it, or nothing uses its function",
            printable(file),
        ),
        Question::Line(line) => format!("{}:{}: error: {error}", input.name, line + 1),
        Question::Source { file, line, .. } => format!(
            "{}: error: no memory access has a debug location at {}:{line}. The optimizer may have \
             removed it; IR that was compiled without -g has no such locations",
            input.name,
            printable(file),
        ),
    }
}
