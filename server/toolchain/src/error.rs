//! Why no IR came out, and what to do about it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// It displays as `path: error: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file or folder that could not be compiled.
    pub path: PathBuf,
    pub kind: ErrorKind,
    /// One line that says what to do. The compiler's own words may follow on more lines.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A program is not installed, or does not start.
    MissingProgram,
    /// The compiler refused the source or its flags, or a database cannot be read.
    Rejected,
    /// The request is at fault: there is no such file, nothing to compile, or no optimisation.
    WrongCall,
    /// The machine is at fault: a working file could not be written or read, or a program was killed.
    Io,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, path: &Path, message: impl Into<String>) -> Error {
        Error { path: path.to_owned(), kind, message: message.into() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Error {
        move |error| Error::new(ErrorKind::Io, path, format!("cannot use a working file: {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&printable(&format!("{}: error: {}", self.path.display(), self.message)))
    }
}

impl std::error::Error for Error {}

/// Names and compilers' messages come from the user's files, and must not steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "\u{fffd}")
}
