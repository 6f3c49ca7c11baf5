//! A file that the user named, and messages about it.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use memssa_document::markup::printable;
use memssa_document::{Diagnostic, Document, Encoding, Llvm, Settings, Severity};

use super::{Failure, Status};
use crate::source;

/// Which LLVM a command answers for, and with which of its options.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct Analyses {
    /// Answer with `globals-aa` too, as LLVM's -O2 pipeline does
    #[arg(long)]
    globals_aa: bool,
    /// Answer as this release of LLVM, 22 or 23. By default, the file's producer decides
    #[arg(long, value_name = "N", value_parser = parse_llvm)]
    llvm: Option<Llvm>,
    /// How many writes the walker looks past, as LLVM's `-memssa-check-limit`
    #[arg(long, value_name = "N", default_value_t = Settings::default().check_limit)]
    check_limit: u32,
}

impl Analyses {
    /// The same choice as flags. `llvm` is the release that applies.
    pub(super) fn as_flags(self, llvm: Llvm) -> Vec<String> {
        let mut flags = vec![format!("--llvm={}", llvm as u32)];
        if self.globals_aa {
            flags.push("--globals-aa".to_owned());
        }
        if self.check_limit != Settings::default().check_limit {
            flags.push(format!("--check-limit={}", self.check_limit));
        }
        flags
    }
}

fn parse_llvm(text: &str) -> Result<Llvm, &'static str> {
    text.parse().ok().and_then(Llvm::with_number).ok_or("expected 22 or 23")
}

pub(super) struct Input {
    /// How messages name the file.
    pub(super) name: String,
    pub(super) document: Document,
}

impl Input {
    /// `-` is standard input.
    pub(super) fn read(path: &Path) -> Result<Input, Failure> {
        Input::read_with(path, |path| source::read(path, None))
    }

    /// Refuses a file that is not UTF-8, which could not be written back unharmed.
    pub(super) fn read_exactly(path: &Path) -> Result<Input, Failure> {
        Input::read_with(path, source::read_exactly)
    }

    fn read_with(path: &Path, read: fn(&Path) -> io::Result<String>) -> Result<Input, Failure> {
        let is_piped = path == Path::new("-");
        let name = if is_piped { "<stdin>".to_owned() } else { printable(&path.to_string_lossy()) };
        let refuse = |status, cause: &dyn Display| {
            Failure::Message(status, format!("{name}: error: {cause}"))
        };
        let text = read(path).map_err(|error| match error.kind() {
            ErrorKind::InvalidData => refuse(Status::ErrorsInInput, &error),
            _ => refuse(Status::WrongCall, &error),
        })?;
        let document = Document::new(text);
        match document.foreign() {
            Some(foreign) => Err(refuse(Status::ErrorsInInput, &foreign)),
            None => Ok(Input { name, document }),
        }
    }

    pub(super) fn with(mut self, analyses: Analyses) -> Input {
        let mut settings = self.document.settings().clone();
        settings.globals_aa = analyses.globals_aa;
        settings.llvm = analyses.llvm;
        settings.check_limit = analyses.check_limit;
        self.document.set_settings(settings);
        self
    }

    /// Refuses a `--function` that names nothing.
    pub(super) fn require_function(&self, name: Option<&str>) -> Result<(), Failure> {
        let Some(name) = name.filter(|name| !self.document.has_function(name)) else {
            return Ok(());
        };
        let mut message = format!("{}: error: no function named `{name}` is defined", self.name);
        let near = self.document.functions_near(name);
        if !near.is_empty() {
            let quoted = near.iter().map(|it| format!("`{}`", printable(it)));
            message += &format!("; did you mean {}?", Vec::from_iter(quoted).join(", "));
        }
        Err(Failure::Message(Status::WrongCall, message))
    }

    /// Writes `file:line:column: severity: message` to standard error. Columns count bytes, as LLVM's do.
    pub(super) fn report(&self, diagnostics: &[Diagnostic]) -> Status {
        let mut out = BufWriter::new(io::stderr().lock());
        for Diagnostic { range, severity, message, .. } in diagnostics {
            let position = self.document.position(range.start, Encoding::Utf8);
            let (line, column) = (position.line + 1, position.column + 1);
            let message = printable(message);
            // There is nowhere to say that standard error is closed.
            _ = writeln!(out, "{}:{line}:{column}: {severity}: {message}", self.name);
        }
        let has_errors = diagnostics.iter().any(|it| it.severity == Severity::Error);
        if has_errors { Status::ErrorsInInput } else { Status::Success }
    }
}
