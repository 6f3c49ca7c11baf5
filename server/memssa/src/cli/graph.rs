//! `memssa graph`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use memssa_graph::{GraphError, GraphFile, GraphFormat, GraphOptions, GraphView};

use super::input::{Analyses, Input};
use super::{Failure, Status, output, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa graph brighten.ll -o brighten.html
  memssa graph brighten.ll --focus 35 -o load.svg
  memssa graph brighten.ll --focus 35 --view slice -o slice.svg
  memssa graph brighten.ll --function brighten --view accesses -o brighten.dot")]
pub(super) struct Arguments {
    /// A file of LLVM IR, or `-` for standard input
    file: PathBuf,
    /// Take only the functions with this symbol, demangled name, or end of a path such as `brighten`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Draw the function at this line, and select the line's access
    #[arg(long, value_name = "LINE")]
    focus: Option<NonZeroUsize>,
    /// What to draw; a page holds every view, and starts with this one [default: blocks]
    #[arg(long, value_enum)]
    view: Option<View>,
    #[command(flatten)]
    analyses: Analyses,
    /// The form of the output [default: by the name of the output, or html]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to OUT.html, OUT.svg or OUT.dot. SVG and DOT hold one function
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum View {
    /// Control flow, with the memory accesses
    #[default]
    Blocks,
    /// Control flow, with every instruction
    Instructions,
    /// The def-use graph of the accesses
    Accesses,
    /// Only the access of --focus, and those that it depends on or that depend on it
    Slice,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Html,
    Svg,
    Dot,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let output = output::file(&arguments.output);
    if let Some(path) = output {
        output::protect(&[&arguments.file], path, "the graph would take its place")?;
    }
    let format = match arguments.format.map_or_else(|| format_of(output), Ok)? {
        Format::Html => GraphFormat::Html,
        Format::Svg => GraphFormat::Svg,
        Format::Dot => GraphFormat::Dot,
    };
    let view = match arguments.view.unwrap_or_default() {
        View::Blocks => GraphView::Blocks,
        View::Instructions => GraphView::Instructions,
        View::Accesses => GraphView::Accesses,
        View::Slice => GraphView::Slice,
    };
    let (keeps_view, function) = (arguments.view.is_some(), arguments.function.clone());
    let mut options =
        GraphOptions { format, view, keeps_view, function, ..GraphOptions::default() };

    let input = Input::read(&arguments.file)?.with(arguments.analyses);
    input.require_function(arguments.function.as_deref())?;
    if let Some(line) = arguments.focus {
        let range = input.document.line(line.get() - 1);
        let missing = || wrong_call(&input.name, &format!("there is no line {line}"));
        options.focus = Some(range.ok_or_else(missing)?.start);
    }
    let file = draw(&input, &options).map_err(|error| refusal(&input, arguments, &error))?;
    match output {
        Some(path) => output::write(path, file.text.as_bytes())?,
        None => terminal::results().write_all(file.text.as_bytes())?,
    }
    if let Some(line) = arguments.focus.filter(|_| file.selected.is_none()) {
        let name = &input.name;
        _ = writeln!(
            io::stderr(),
            "{name}:{line}: note: this line has no memory access, so nothing is selected"
        );
    }
    Ok(input.report(&file.diagnostics))
}

/// A terminal sees the progress on one line, which is blank again at the end.
fn draw(input: &Input, options: &GraphOptions) -> Result<GraphFile, GraphError> {
    let is_watched = io::stderr().is_terminal();
    let show = |text: &str| _ = is_watched.then(|| write!(io::stderr(), "\r{text:20}\r"));
    let progress = |percentage| show(&format!("Drawing: {percentage}%"));
    let file = memssa_graph::graph_file_with_progress(&input.document, options, progress);
    show("");
    file
}

fn format_of(output: Option<&Path>) -> Result<Format, Failure> {
    let Some(path) = output else { return Ok(Format::Html) };
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    Format::from_str(&extension, true).map_err(|_| {
        let remedy = "the name must end in .html, .svg or .dot, unless --format is given";
        wrong_call(&path.display().to_string(), remedy)
    })
}

fn refusal(input: &Input, arguments: &Arguments, error: &GraphError) -> Failure {
    let message = match (error, &arguments.function, arguments.focus) {
        (GraphError::NoFunction, Some(name), Some(line)) => {
            format!("line {line} is not in `{name}`")
        }
        (GraphError::NoFunction, None, Some(line)) => format!("line {line} is in no function"),
        (GraphError::SeveralFunctions(_), ..) => {
            format!("{error}; choose one with --function or --focus")
        }
        _ => error.to_string(),
    };
    wrong_call(&input.name, &message)
}

fn wrong_call(place: &str, message: &str) -> Failure {
    Failure::Message(Status::WrongCall, format!("{place}: error: {message}"))
}
