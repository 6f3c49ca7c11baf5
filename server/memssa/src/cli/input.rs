//! A file that the user named, and messages about it.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use memssa_ide::{Diagnostic, Document, Encoding, Severity};

use super::{Failure, Status};

pub(super) struct Input {
    /// How messages name the file.
    pub(super) name: String,
    pub(super) document: Document,
}

impl Input {
    /// `-` is standard input.
    pub(super) fn read(path: &Path) -> Result<Input, Failure> {
        let (name, bytes) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), fs::read(path))
        };
        let bytes = bytes.map_err(|error| {
            Failure::Message(Status::WrongCall, format!("{name}: error: {error}"))
        })?;
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(Input { name, document: Document::new(text) })
    }

    /// Writes `file:line:column: severity: message` to standard error. Columns count bytes, as LLVM's do.
    pub(super) fn report(&self, diagnostics: &[Diagnostic]) -> Status {
        let mut out = BufWriter::new(io::stderr().lock());
        for Diagnostic { range, severity, message, .. } in diagnostics {
            let position = self.document.position(range.start, Encoding::Utf8);
            let (line, column) = (position.line + 1, position.column + 1);
            let severity = match severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Hint => "note",
            };
            // There is nowhere to say that standard error is closed.
            _ = writeln!(out, "{}:{line}:{column}: {severity}: {message}", self.name);
        }
        let has_errors = diagnostics.iter().any(|it| it.severity == Severity::Error);
        if has_errors { Status::ErrorsInInput } else { Status::Success }
    }
}
