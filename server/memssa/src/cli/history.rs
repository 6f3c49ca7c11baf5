//! `memssa history`.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_document::markup::printable;
use memssa_explain::Question;
use memssa_pipeline::{HistoryError, Subject, history};
use memssa_toolchain::is_source;

use super::compile::{self, Compilation, Source};
use super::input::Input;
use super::pass_log::{self, PassLog};
use super::why::FileLine;
use super::{Failure, Format, Status, output, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa history scale.log:12
  memssa history scale.log --function scale --format json

With a compiler:
  memssa history brighten.c:5
  memssa history brighten.c:3:27 --keep-log log.ll -- -O3
  memssa history log.ll --at brighten.c:5")]
pub(super) struct Arguments {
    /// The line of a load, a store or a call: in a log of `-print-changed` or `-print-after-all`,
    /// or in a C, C++ or Rust file, which is compiled. In source a column may follow
    #[arg(value_name = "FILE:LINE", allow_hyphen_values = true)]
    place: String,
    /// Find the access by its debug location, which may be in a header. FILE then has no line
    #[arg(long, value_name = "SOURCE:LINE[:COLUMN]", value_parser = FileLine::parse)]
    at: Option<FileLine>,
    /// Follow every load of this function through a log. FILE then has no line
    #[arg(long, value_name = "NAME", conflicts_with = "at")]
    function: Option<String>,
    /// Write the log that is made of a source file, and give each event its line in it
    #[arg(long, value_name = "FILE", conflicts_with = "function")]
    keep_log: Option<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The compiler's flags, instead of those of a compile_commands.json
    #[arg(last = true, conflicts_with = "function")]
    flags: Vec<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let file = Path::new(&arguments.place);
    if let Some(at) = &arguments.at {
        if is_source(file) {
            return answer_from_source(file, at.clone(), arguments);
        }
        return answer_from_log(
            read_log(file, arguments)?,
            Subject::Place(at.in_source()),
            arguments,
        );
    }
    if let Some(name) = &arguments.function {
        let input = read_log(file, arguments)?;
        input.require_function(Some(name))?;
        return answer_from_log(input, Subject::Function(name), arguments);
    }
    if let Ok(place) = FileLine::parse(&arguments.place)
        && is_source(Path::new(&place.file))
    {
        return answer_from_source(&PathBuf::from(&place.file), place, arguments);
    }
    let place =
        FileLine::parse_line(&arguments.place).map_err(|it| refusal(&arguments.place, it))?;
    let line = Question::Line(place.line.get() as usize - 1);
    answer_from_log(read_log(Path::new(&place.file), arguments)?, Subject::Place(line), arguments)
}

fn read_log(path: &Path, arguments: &Arguments) -> Result<Input, Failure> {
    compile::refuse_flags(&arguments.flags)?;
    if arguments.keep_log.is_some() {
        return Err(refusal(
            &terminal::shown(path),
            "`--keep-log` is for a source file, and this is none",
        ));
    }
    Input::read(path)
}

fn answer_from_log(
    input: Input,
    subject: Subject<'_>,
    arguments: &Arguments,
) -> Result<Status, Failure> {
    let status = answer(&input.name, &input.document, subject, true, arguments, |error| {
        match (subject, error) {
            (
                Subject::Place(Question::Line(line)),
                HistoryError::NoSuchLine | HistoryError::NoAccess,
            ) => refusal(&format!("{}:{}", input.name, line + 1), error),
            _ => refusal(&input.name, error),
        }
    });
    // The process ends next, which frees it faster.
    std::mem::forget(input);
    status
}

/// `place` is in the file at `path`, or in one that it includes.
fn answer_from_source(
    path: &Path,
    place: FileLine,
    arguments: &Arguments,
) -> Result<Status, Failure> {
    let loss = "the log would replace it";
    if let Some(kept) = &arguments.keep_log {
        output::protect(&[path], kept, loss)?;
    }
    let source = Source::of_file(path, &arguments.flags)?;
    let PassLog { document, file, command, notes, dependencies } =
        pass_log::make(&source.0, Path::new(&place.file), place.line.get())?;
    let name = terminal::shown(path);
    Compilation { command, notes, ..Compilation::default() }.tell(&name);
    if let Some(kept) = &arguments.keep_log {
        output::protect(&dependencies, kept, loss)?;
        output::write(kept, document.text(0..document.len()).as_bytes())?;
    }
    let asked = format!("{}:{}", place.file, place.line);
    let place = FileLine { file, ..place };
    let subject = Subject::Place(place.in_source());
    answer(&name, &document, subject, arguments.keep_log.is_some(), arguments, |_| {
        refusal(&asked, "this line has no memory access at any pass")
    })
}

fn answer(
    name: &str,
    log: &Document,
    subject: Subject<'_>,
    with_lines: bool,
    arguments: &Arguments,
    refuse: impl FnOnce(HistoryError) -> Failure,
) -> Result<Status, Failure> {
    let history = history(log, subject).map_err(refuse)?;
    history.notes.iter().for_each(|note| compile::note(name, note));
    match arguments.format {
        Format::Text => write!(terminal::results(), "{}", history.to_text(with_lines))?,
        Format::Json => writeln!(terminal::results(), "{}", history.to_json())?,
    }
    Ok(Status::Success)
}

fn refusal(place: &str, cause: impl Display) -> Failure {
    Failure::Message(Status::WrongCall, format!("{}: error: {cause}", printable(place)))
}
