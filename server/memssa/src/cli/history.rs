//! `memssa history`.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_explain::{Question, WhyError, subject_on};
use memssa_pipeline::{History, HistoryError, Subject, history, history_of_input};
use memssa_toolchain::{Opt, clean_up_on_signals, is_source};

use super::compile::{self, Compilation, Source};
use super::input::Input;
use super::pass_log::{self, PassLog};
use super::place::{FileLine, IrPlace, refusal};
use super::{Failure, Format, Status, output, terminal};

const LOSS: &str = "the log would replace it";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa history scale.log:12
  memssa history scale.log --function scale --format json

With opt or a compiler:
  memssa history brighten.ll:35 --passes 'default<O2>'
  memssa history brighten.c:5
  memssa history brighten.c:3:27 --keep-log log.ll -- -O3
  memssa history log.ll --at brighten.c:5")]
pub(super) struct Arguments {
    /// The line of an access, as for `why`, or in a log of `-print-changed` or `-print-after-all`
    #[arg(value_name = "FILE:LINE", allow_hyphen_values = true)]
    place: String,
    /// Find the access by its debug location, which may be in a header. FILE then has no line
    #[arg(long, value_name = "SOURCE:LINE[:COLUMN]", value_parser = FileLine::parse)]
    at: Option<FileLine>,
    /// Follow every load of this function through a log. FILE then has no line
    #[arg(long, value_name = "NAME", conflicts_with = "at")]
    function: Option<String>,
    /// Run `opt` with this pipeline on FILE, which is a module of IR
    #[arg(long, value_name = "PIPELINE", conflicts_with_all = ["at", "function"])]
    passes: Option<String>,
    /// The `opt` to run, such as your own build
    #[arg(long, value_name = "PATH", requires = "passes")]
    opt: Option<PathBuf>,
    /// Write the log that is made, and give each event its line in it
    #[arg(long, value_name = "FILE", conflicts_with = "function")]
    keep_log: Option<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The compiler's flags, instead of those of a compile_commands.json; or more flags for `opt`
    #[arg(last = true, conflicts_with = "function")]
    flags: Vec<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let file = Path::new(&arguments.place);
    if let Some(pipeline) = &arguments.passes {
        return answer_from_opt(pipeline, arguments);
    }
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
    let place = IrPlace::parse(&arguments.place)?;
    let input = read_log(place.path(), arguments)?;
    let line = Question::Line(place.line(&input)?);
    answer_from_log(input, Subject::Place(line), arguments)
}

fn answer_from_opt(pipeline: &str, arguments: &Arguments) -> Result<Status, Failure> {
    let place = IrPlace::parse(&arguments.place)?;
    if is_source(place.path()) {
        return Err(refusal(
            &arguments.place,
            "`--passes` is for a file of IR, and this is source",
        ));
    }
    let input = Input::read(place.path())?;
    let (document, line) = (&input.document, place.line(&input)?);
    let refuse = |cause: &dyn Display| refusal(&format!("{}:{}", input.name, line + 1), cause);
    let (function, access) = subject_on(document, line).map_err(|it| refuse(&it))?;
    let instruction = function.ssa()[access].instruction().ok_or_else(|| refuse(&WhyError::Phi))?;
    if let Some(kept) = &arguments.keep_log {
        output::protect(&[place.path()], kept, LOSS)?;
    }
    // The filter is a list with commas, and knows no function that is only numbered.
    let symbol =
        function.ir().name.as_ref().and_then(|it| it.text()).filter(|it| !it.contains(','));
    let filter = symbol.map(|it| format!("-filter-print-funcs={it}"));
    let mut options = vec!["-disable-output", "-print-changed", "-print-module-scope"];
    options.extend(filter.iter().chain(&arguments.flags).map(String::as_str));
    clean_up_on_signals();
    let opt = Opt::find(arguments.opt.clone(), function.ir().llvm as u32);
    let ran =
        opt.run(Path::new(&input.name), &document.text(0..document.len()), pipeline, &options)?;
    if let Some(kept) = &arguments.keep_log {
        output::write(kept, ran.log.as_bytes())?;
    }
    let log = Document::new(ran.log);
    let history = history_of_input(&log, &function, instruction).map_err(|it| refuse(&it))?;
    compile::note(&input.name, &format!("ran `{}`", ran.command));
    show(&input.name, &history, arguments.keep_log.is_some(), arguments)
}

fn read_log(path: &Path, arguments: &Arguments) -> Result<Input, Failure> {
    compile::refuse_flags(&arguments.flags)?;
    if arguments.keep_log.is_some() {
        return Err(refusal(
            &terminal::shown(path),
            "`--keep-log` is for a source file or `--passes`, and this is a log",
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
    if let Some(kept) = &arguments.keep_log {
        output::protect(&[path], kept, LOSS)?;
    }
    let source = Source::of_file(path, &arguments.flags)?;
    let PassLog { document, file, command, notes, dependencies } =
        pass_log::make(&source.0, Path::new(&place.file), place.line.get())?;
    let name = terminal::shown(path);
    Compilation { command, notes, ..Compilation::default() }.tell(&name);
    if let Some(kept) = &arguments.keep_log {
        output::protect(&dependencies, kept, LOSS)?;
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
    show(name, &history(log, subject).map_err(refuse)?, with_lines, arguments)
}

fn show(
    name: &str,
    history: &History<'_>,
    with_lines: bool,
    arguments: &Arguments,
) -> Result<Status, Failure> {
    history.notes.iter().for_each(|note| compile::note(name, note));
    match arguments.format {
        Format::Text => write!(terminal::results(), "{}", history.to_text(with_lines))?,
        Format::Json => writeln!(terminal::results(), "{}", history.to_json())?,
    }
    Ok(Status::Success)
}
