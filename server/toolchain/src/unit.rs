//! What compiles to one module of IR.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::clang::Clang;
use crate::error::{Error, ErrorKind, Result, printable};
use crate::process::{Errand, Invocation, scratch_folder};
use crate::rust::{CargoTarget, Rustc};

/// How many lines of a compiler's complaint a message repeats.
const MOST_LINES: usize = 20;

/// A C or C++ file, a Rust file, or one target of a Cargo package, with the way to compile it.
#[derive(Debug)]
pub struct Unit {
    pub(crate) source: PathBuf,
    pub(crate) compiler: Compiler,
    /// What the user should know of how the flags were chosen.
    pub(crate) notes: Vec<String>,
    pub(crate) cancelled: Option<Arc<AtomicBool>>,
}

#[derive(Debug)]
pub(crate) enum Compiler {
    Clang(Clang),
    Rustc(Rustc),
    Cargo(CargoTarget),
}

/// A change to try out. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// For clang or rustc, after all the others.
    pub flags: Vec<String>,
    /// Sources or headers, each with the contents that the compiler shall see in it. A relative path
    /// starts at the current folder. The files stay as they are, and debug locations name them.
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub ir: String,
    /// What ran, as a line for a shell, without the arguments that name our working files.
    pub command: String,
    /// Sentences for the user, such as that a database's build is unoptimised.
    pub notes: Vec<String>,
    /// Every file that the compiler read, a library's too. Absolute, but otherwise as it spells them.
    pub dependencies: Vec<PathBuf>,
}

/// One compilation, as a compiler's module sees it.
pub(crate) struct Job<'a> {
    pub(crate) subject: &'a Path,
    pub(crate) flags: &'a [String],
    /// As in [`Trial`], with canonical paths.
    pub(crate) files: Vec<(PathBuf, &'a [u8])>,
    /// If there are any, they make LLVM write a log of its passes, which is then the result.
    pub(crate) log_options: &'a [String],
    pub(crate) scratch: &'a Path,
    cancelled: Option<&'a AtomicBool>,
    notes: &'a [String],
}

impl Unit {
    /// The file that the compiler starts from: as the user named it, or else absolute.
    pub fn source(&self) -> &Path {
        &self.source
    }

    pub fn is_rust(&self) -> bool {
        match self.compiler {
            Compiler::Clang(_) => false,
            Compiler::Rustc(_) | Compiler::Cargo(_) => true,
        }
    }

    /// Optimised IR, with the debug information that names need.
    pub fn compile(&self) -> Result<Compiled> {
        self.compile_with(&Trial::default())
    }

    /// Trials may run at the same time. Those of one Cargo workspace take turns.
    pub fn compile_with(&self, trial: &Trial) -> Result<Compiled> {
        self.run(trial, &[])
    }

    /// The IR that LLVM's first pass is given.
    pub fn compile_without_passes(&self) -> Result<Compiled> {
        let flags: &[&str] = match self.is_rust() {
            true => &["-Cno-prepopulate-passes"],
            false => &["-Xclang", "-disable-llvm-passes"],
        };
        let flags = flags.iter().map(|&it| it.to_owned()).collect();
        self.compile_with(&Trial { flags, files: Vec::new() })
    }

    /// In place of IR, the whole module after each pass that changes a function of these symbols.
    pub fn log_passes(&self, symbols: &[String]) -> Result<Compiled> {
        let filter = format!("-filter-print-funcs={}", symbols.join(","));
        self.run(
            &Trial::default(),
            &["-print-changed".into(), "-print-module-scope".into(), filter],
        )
    }

    fn run(&self, trial: &Trial, log_options: &[String]) -> Result<Compiled> {
        let mut files = Vec::new();
        for (path, contents) in &trial.files {
            files.push((canonical(path)?, contents.as_slice()));
        }
        let scratch = scratch_folder(&self.source)?;
        let job = Job {
            subject: &self.source,
            flags: &trial.flags,
            files,
            log_options,
            scratch: scratch.path(),
            cancelled: self.cancelled.as_deref(),
            notes: &self.notes,
        };
        match &self.compiler {
            Compiler::Clang(clang) => clang.compile(&job),
            Compiler::Rustc(rustc) => rustc.compile(&job),
            Compiler::Cargo(target) => target.compile(&job),
        }
    }
}

impl Job<'_> {
    pub(crate) fn errand(&self, if_missing: &'static str) -> Errand<'_> {
        Errand { subject: self.subject, if_missing, cancelled: self.cancelled }
    }

    /// The result of a `command` that says it has written `output`, and has said `complaint`.
    pub(crate) fn finish(
        &self,
        command: &Invocation,
        output: &Path,
        complaint: &str,
    ) -> Result<Compiled> {
        let log = || Vec::from(&complaint[complaint.find("*** IR ").unwrap_or(complaint.len())..]);
        let bytes = if self.log_options.is_empty() { fs::read(output) } else { Ok(log()) };
        let bytes = bytes.map_err(|error| {
            let advice = "Leave out any flag that stops it early";
            self.rejection(command, &format!("it wrote no IR: {error}"), advice)
        })?;
        let ir = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let notes = self.notes.iter().map(|note| printable(note)).collect();
        Ok(Compiled { ir, command: command.to_string(), notes, dependencies: Vec::new() })
    }

    pub(crate) fn rejection(&self, command: &Invocation, complaint: &str, advice: &str) -> Error {
        let mut error = rejection(self.subject, command, complaint, advice);
        error.message.extend(self.notes.iter().map(|note| format!("\nnote: {note}")));
        error
    }
}

/// The error for a `command` that failed: what to do, its own words, and the command itself.
pub(crate) fn rejection(path: &Path, command: &Invocation, complaint: &str, advice: &str) -> Error {
    let name = command.program.file_name().unwrap_or_default().display();
    let mut lines = Vec::from_iter(complaint.trim_end().lines().take(MOST_LINES + 1));
    if let Some(rest) = lines.get_mut(MOST_LINES) {
        *rest = "...";
    }
    let said = lines.join("\n");
    let message = format!("`{name}` failed. {advice}\n{said}\nThe command: {command}");
    Error::new(ErrorKind::Rejected, path, printable(&message))
}

pub(crate) fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| Error::new(ErrorKind::WrongCall, path, error.to_string()))
}

/// A path as an argument, which no compiler takes for a flag or for a file of flags.
pub(crate) fn as_operand(path: &Path) -> PathBuf {
    let is_misread = matches!(path.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@'));
    if is_misread { Path::new(".").join(path) } else { path.to_owned() }
}
