//! What compiles to one module of IR.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::clang::Clang;
use crate::cleanup::Scratch;
use crate::error::{Error, Result};
use crate::job::{Compiled, Job};
use crate::paths::canonical;
use crate::rust::{CargoTarget, Rustc};

/// A C or C++ file, a Rust file, or one target of a Cargo package, with the way to compile it.
#[derive(Debug)]
pub struct Unit {
    pub(crate) source: PathBuf,
    pub(crate) compiler: Compiler,
    /// What the user should know of how the flags were chosen.
    pub(crate) notes: Vec<String>,
    pub(crate) named_files: Vec<PathBuf>,
    /// If it had to be compiled to learn what it holds.
    pub(crate) compiled: Option<Arc<Compiled>>,
}

#[derive(Debug)]
pub(crate) enum Compiler {
    Clang(Box<Clang>),
    Rustc(Rustc),
    Cargo(Box<CargoTarget>),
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

impl Unit {
    pub(crate) fn new(source: &Path, compiler: Compiler, notes: Vec<String>) -> Unit {
        Unit { source: source.to_owned(), compiler, notes, named_files: Vec::new(), compiled: None }
    }

    /// The file that the compiler starts from: as the user named it, or else absolute.
    pub fn source(&self) -> &Path {
        &self.source
    }

    /// The canonical paths of the files for which it stands. There is none if a folder was named.
    pub fn named_files(&self) -> &[PathBuf] {
        &self.named_files
    }

    pub fn is_rust(&self) -> bool {
        match self.compiler {
            Compiler::Clang(_) => false,
            Compiler::Rustc(_) | Compiler::Cargo(_) => true,
        }
    }

    /// Whether one of its dependencies, by its canonical path, is surely part of the user's project.
    pub fn owns(&self, dependency: &Path) -> bool {
        match &self.compiler {
            Compiler::Clang(clang) => {
                clang.owns(dependency) || self.named_files.iter().any(|it| it == dependency)
            }
            // They list no file of the standard library or of a downloaded crate.
            Compiler::Rustc(_) | Compiler::Cargo(_) => true,
        }
    }

    /// Optimised IR, with the debug information that names need.
    pub fn compile(&self) -> Result<Compiled> {
        match &self.compiled {
            Some(compiled) => Ok(Compiled::clone(compiled)),
            None => self.compile_with(&Trial::default()),
        }
    }

    /// Trials may run at the same time. Those of one Cargo workspace take turns.
    pub fn compile_with(&self, trial: &Trial) -> Result<Compiled> {
        self.run(trial, &[])
    }

    /// The IR that LLVM's first pass is given. That of C and C++ describes the macros too.
    pub fn compile_without_passes(&self, further: &[String]) -> Result<Compiled> {
        let flags: &[&str] = match self.is_rust() {
            true => &["-Cno-prepopulate-passes"],
            false => &["-Xclang", "-disable-llvm-passes", "-Xclang", "-debug-info-macro"],
        };
        let flags = further.iter().cloned().chain(flags.iter().map(|&it| it.to_owned())).collect();
        self.compile_with(&Trial { flags, files: Vec::new() })
    }

    pub(crate) fn run(&self, trial: &Trial, log_options: &[String]) -> Result<Compiled> {
        self.in_job(trial, log_options, |job| match &self.compiler {
            Compiler::Clang(clang) => clang.compile(job),
            Compiler::Rustc(rustc) => rustc.compile(job),
            Compiler::Cargo(target) => target.compile(job),
        })
    }

    /// The files that it reads, where that is much cheaper to learn than by compiling.
    pub(crate) fn preprocess(&self) -> Option<Result<Vec<PathBuf>>> {
        let Compiler::Clang(clang) = &self.compiler else { return None };
        Some(self.in_job(&Trial::default(), &[], |job| clang.dependencies(job)))
    }

    fn in_job<T>(
        &self,
        trial: &Trial,
        log_options: &[String],
        work: impl FnOnce(&Job<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut files = Vec::new();
        for (path, contents) in &trial.files {
            files.push((canonical(path)?, contents.as_slice()));
        }
        let scratch = Scratch::new().map_err(Error::io(&self.source))?;
        work(&Job {
            subject: &self.source,
            flags: &trial.flags,
            files,
            log_options,
            scratch: scratch.path(),
            notes: &self.notes,
        })
    }
}
