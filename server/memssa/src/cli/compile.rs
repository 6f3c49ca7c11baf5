//! Source that the user named, and the compiler that makes IR of it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, slice};

use memssa_document::Document;
use memssa_explain::{Compiler, CompilerOutput, Locals, NoIr, Qualifier, Remarks, Replacement};
use memssa_source::{SourceFrame, claim_files, is_library_file};
use memssa_toolchain::{
    Compiled, Error, ErrorKind, Options, Trial, Unit, clean_up_on_signals, plan,
};

use super::coverage::{self, Coverage};
use super::input::Input;
use super::terminal::shown;
use super::{Failure, Status, terminal};

/// With the flags that each of its compilations gets.
pub(super) struct Source(pub(super) Unit, pub(super) Vec<String>);

/// What the user should know of a compilation.
#[derive(Default)]
pub(super) struct Compilation {
    pub(super) command: String,
    pub(super) notes: Vec<String>,
    /// The user's files that were read, by their canonical paths.
    pub(super) dependencies: Vec<PathBuf>,
    pub(super) coverage: Coverage,
    pub(super) remarks: Remarks,
}

impl Source {
    /// One for each file or Cargo target that the paths stand for.
    pub(super) fn plan(paths: &[PathBuf], flags: &[String]) -> Vec<Result<Source, Failure>> {
        clean_up_on_signals();
        let options =
            Options { flags: flags.to_vec(), has_code: Some(coverage::has_code), clang: None };
        plan(paths, &options).into_iter().map(|unit| Ok(Source(unit?, Vec::new()))).collect()
    }

    pub(super) fn of_file(path: &Path, flags: &[String]) -> Result<Source, Failure> {
        let planned = Source::plan(slice::from_ref(&path.to_owned()), flags);
        let Ok([source]) = <[_; 1]>::try_from(planned) else {
            let message = format!("{}: error: this is a folder. Name a file in it", shown(path));
            return Err(Failure::Message(Status::WrongCall, message));
        };
        source
    }

    pub(super) fn name(&self) -> String {
        shown(self.0.source())
    }

    pub(super) fn compile(&self) -> Result<(Input, Compilation), Failure> {
        let Compiled { ir, remarks, command, notes, dependencies } = match self.1.is_empty() {
            true => self.0.compile()?,
            false => self.0.compile_with(&self.trial(&[], Vec::new()))?,
        };
        let files =
            dependencies.into_iter().filter_map(|it| Some([dunce::canonicalize(&it).ok()?, it]));
        let mut files = Vec::from_iter(files);
        let mut document = Document::new(ir);
        claim_files(
            &mut document,
            files.iter().filter(|[real, _]| self.0.owns(real)).flatten().cloned(),
        );
        files.retain(|[_, spelled]| !is_library_file(&document, &spelled.to_string_lossy()));
        let dependencies = Vec::from_iter(files.into_iter().map(|[real, _]| real));
        let coverage = Coverage::of(&self.0, &document, &dependencies);
        Ok((
            Input { name: self.name(), document },
            Compilation {
                command,
                notes,
                dependencies,
                coverage,
                remarks: Remarks::parse(&remarks),
            },
        ))
    }

    fn trial(&self, flags: &[&str], files: Vec<(PathBuf, Vec<u8>)>) -> Trial {
        Trial {
            flags: self.1.iter().cloned().chain(flags.iter().map(|&it| it.to_owned())).collect(),
            files,
        }
    }
}

impl Compiler for Source {
    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        read_source(file)
    }

    fn qualify(
        &self,
        source: &[u8],
        qualifier: &Qualifier,
        at: &SourceFrame,
    ) -> Option<Replacement> {
        memssa_tune::qualify(source, qualifier, at.line, at.function.as_deref().unwrap_or_default())
    }

    fn keep(&self, source: &[u8], locals: &Locals) -> Option<(Vec<Replacement>, Locals)> {
        memssa_tune::keep_in_locals(source, locals)
    }

    fn compile(
        &self,
        flags: &[&str],
        files: Vec<(PathBuf, Vec<u8>)>,
    ) -> Result<CompilerOutput, NoIr> {
        let Compiled { ir, remarks, .. } =
            self.0.compile_with(&self.trial(flags, files)).map_err(no_ir)?;
        Ok(CompilerOutput { ir, remarks: Remarks::parse(&remarks) })
    }

    fn compile_without_passes(&self) -> Result<String, NoIr> {
        self.0.compile_without_passes(&self.1).map(|it| it.ir).map_err(no_ir)
    }
}

fn no_ir(error: Error) -> NoIr {
    if error.kind == ErrorKind::Rejected { NoIr::Rejected } else { NoIr::Untried }
}

impl Compilation {
    pub(super) fn introduction(&self) -> String {
        format!("compiled with `{}`", self.command)
    }

    pub(super) fn tell(&self, name: &str) {
        note(name, &self.introduction());
        self.notes.iter().for_each(|it| note(name, it));
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match error.kind {
            ErrorKind::Rejected => Status::ErrorsInInput,
            ErrorKind::MissingProgram | ErrorKind::WrongCall | ErrorKind::Io => Status::WrongCall,
        };
        Failure::Message(status, Error { path: shown(&error.path).into(), ..error }.to_string())
    }
}

/// For a call that names no source, where flags would be ignored.
pub(super) fn refuse_flags(flags: &[String]) -> Result<(), Failure> {
    let message = "memssa: error: what follows `--` is for a compiler, and IR is not compiled";
    if flags.is_empty() { Ok(()) } else { Err(Failure::Message(Status::WrongCall, message.into())) }
}

pub(super) fn note(name: &str, text: &str) {
    // There is nowhere to say that standard error is closed.
    _ = writeln!(terminal::messages(), "{name}: note: {text}");
}

/// Debug information may name anything, such as a pipe that would never end.
pub(super) fn read_source(file: &Path) -> Option<Vec<u8>> {
    const LARGEST: u64 = 64 << 20;
    let is_plain = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST);
    is_plain.then(|| fs::read(file).ok())?
}
