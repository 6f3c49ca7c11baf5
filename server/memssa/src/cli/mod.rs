//! The command line. Each subcommand has a file with its `Arguments` and its `run`.

mod alias;
mod check;
mod compile;
mod completions;
mod coverage;
mod diff;
mod graph;
mod history;
mod input;
mod loops;
mod optimize;
mod output;
mod pass_log;
mod place;
mod print;
mod reduce;
mod terminal;
mod update_checks;
mod why;

use std::io::{self, Write};
use std::process::{self, ExitCode};

use clap::{Parser, Subcommand, ValueEnum};
use memssa_document::markup::printable;
use memssa_explain::WhyFormat;

/// Shows which write each memory access of LLVM IR depends on, and why.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  memssa loops brighten.ll
  memssa print brighten.ll
  memssa optimize brighten.ll --refusals
  memssa why brighten.ll:35
  memssa alias brighten.ll 34 35
  memssa graph brighten.ll -o brighten.html
  memssa check brighten.ll

With a compiler:
  memssa loops brighten.c
  memssa why brighten.c:5"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the loads and stores that are stuck in loops, with their causes and remedies
    Loops(loops::Arguments),
    /// Print each function with its MemorySSA, as `opt -passes='print<memoryssa>'` does
    Print(print::Arguments),
    /// Explain a memory access: its writers, their reasons, tested fixes, and how LLVM stands
    Why(why::Arguments),
    /// Say whether two accesses or pointers may alias: LLVM's answer, ours, and the rule
    Alias(alias::Arguments),
    /// Follow an access through LLVM's pipeline, and list the passes at which something happened to it
    History(history::Arguments),
    /// Check a dump of MemorySSA against a fresh one, or compare two modules, whatever the numbers
    Diff(diff::Arguments),
    /// Shrink a module for as long as an access keeps its answer and its standing
    Reduce(reduce::Arguments),
    /// Report the errors in IR files
    Check(check::Arguments),
    /// Draw functions with their MemorySSA, as an interactive page, SVG or DOT
    Graph(graph::Arguments),
    /// Move and remove memory operations where that is legal, and print the module
    Optimize(optimize::Arguments),
    /// Write the MemorySSA CHECK lines of lit tests, in place
    UpdateChecks(update_checks::Arguments),
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Print the script with which a shell completes memssa's arguments
    Completions(completions::Arguments),
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl From<Format> for WhyFormat {
    fn from(format: Format) -> WhyFormat {
        match format {
            Format::Text => WhyFormat::Text,
            Format::Json => WhyFormat::Json,
        }
    }
}

/// The exit status of a command that ran to its end. The worse one is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    ErrorsInInput = 1,
    WrongCall = 2,
}

/// Why a command stopped early.
enum Failure {
    /// The message starts with the place.
    Message(Status, String),
    Output(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Output(error)
    }
}

impl Failure {
    fn report(self) -> Status {
        let (status, message) = match self {
            Failure::Message(status, message) => (status, message),
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return Status::Success;
            }
            Failure::Output(error) => (Status::WrongCall, format!("memssa: error: {error}")),
        };
        _ = writeln!(terminal::messages(), "{message}");
        status
    }
}

/// clap's errors quote the arguments, which may be the names of files.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let text = error.render().to_string();
        if text.lines().all(|line| printable(line) == line) {
            error.exit();
        }
        _ = write!(terminal::messages(), "{text}");
        process::exit(error.exit_code())
    })
}

pub(crate) fn run() -> ExitCode {
    // This fails only if the pool exists already.
    _ = rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_SIZE).build_global();
    let outcome = match parse().command {
        Command::Loops(arguments) => loops::run(&arguments),
        Command::Print(arguments) => print::run(&arguments),
        Command::Why(arguments) => why::run(&arguments),
        Command::Alias(arguments) => alias::run(&arguments),
        Command::History(arguments) => history::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Check(arguments) => Ok(check::run(&arguments)),
        Command::Optimize(arguments) => optimize::run(&arguments),
        Command::UpdateChecks(arguments) => Ok(update_checks::run(&arguments)),
        Command::Completions(arguments) => completions::run(&arguments),
        Command::Graph(arguments) => graph::run(&arguments),
        Command::Lsp { stdio: _ } => {
            crate::lsp::run().map(|never| match never {}).map_err(Failure::from)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report) as u8)
}
