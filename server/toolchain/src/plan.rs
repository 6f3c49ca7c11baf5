//! From the files and folders that a user names to the units that compile them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashSet;

use crate::clang::{Clang, Databases};
use crate::error::{Error, ErrorKind, Result};
use crate::language::Language;
use crate::rust::{CargoTarget, Rustc, Workspace};
use crate::unit::{Compiler, Unit, canonical};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What followed `--`. If there is any, no database has a say in the flags.
    pub flags: Vec<String>,
    /// The clang to run. `MEMSSA_CLANG` comes next, then the database's, then one on `PATH`.
    pub clang: Option<PathBuf>,
    /// Setting it ends the running compilers and all that they started. With it, they no longer get
    /// a terminal's Ctrl-C, so a command line leaves it out.
    pub cancelled: Option<Arc<AtomicBool>>,
}

/// The units of `paths`, each once, and an error for each path that has none. It compiles nothing.
///
/// A folder stands for its Cargo packages, or else the files in it that a database lists, or else
/// its source files. A Rust file in a package stands for the target that it belongs to.
pub fn plan(paths: &[PathBuf], options: &Options) -> Vec<Result<Unit>> {
    let mut planner = Planner { options, databases: Databases::default() };
    let mut planned = Vec::new();
    for path in paths {
        match planner.path(path) {
            Ok(units) => planned.extend(units),
            Err(error) => planned.push(Err(error)),
        }
    }
    let mut seen = FxHashSet::default();
    planned.retain(|unit| unit.as_ref().map_or(true, |it| seen.insert(canonical(&it.source).ok())));
    planned
}

struct Planner<'a> {
    options: &'a Options,
    databases: Databases,
}

impl Planner<'_> {
    fn path(&mut self, path: &Path) -> Result<Vec<Result<Unit>>> {
        if canonical(path)?.is_dir() { self.folder(path) } else { Ok(vec![self.file(path)]) }
    }

    fn file(&mut self, path: &Path) -> Result<Unit> {
        let refuse = |message| Err(Error::new(ErrorKind::WrongCall, path, message));
        match Language::of(path) {
            Some(Language::C) => self.c_file(path),
            Some(Language::Rust) => self.rust_file(path),
            Some(Language::Header) => refuse(
                "a header has no code of its own. Name a source file that uses it, or its folder",
            ),
            None => refuse("this is no C, C++ or Rust file by its name. Compile it to IR first"),
        }
    }

    fn c_file(&mut self, path: &Path) -> Result<Unit> {
        let (clang, notes) = Clang::plan(path, self.options, &mut self.databases)?;
        Ok(self.unit(path, Compiler::Clang(clang), notes))
    }

    fn rust_file(&self, path: &Path) -> Result<Unit> {
        let file = canonical(path)?;
        let mut notes = Vec::new();
        if let Some(workspace) = Workspace::around(&file, path, self.options)? {
            if let Some(target) = workspace.target_of(&file) {
                return Ok(self.cargo_unit(target));
            }
            notes.push("no target of its Cargo package holds it, so it is compiled alone".into());
        }
        Ok(self.unit(path, Compiler::Rustc(Rustc::plan(path, self.options)?), notes))
    }

    fn folder(&mut self, path: &Path) -> Result<Vec<Result<Unit>>> {
        let folder = canonical(path)?;
        let is_package = folder.join("Cargo.toml").is_file();
        let mut files = if is_package { Vec::new() } else { self.databases.files_in(&folder)? };
        if files.is_empty() && !is_package {
            files = sources_in(path);
        }
        let is_rust = |file: &PathBuf| Language::of(file) == Some(Language::Rust);
        let mut units = Vec::new();
        if (is_package || files.iter().any(is_rust))
            && let Some(workspace) = Workspace::around(&folder, path, self.options)?
        {
            let targets = workspace.targets_in(&folder);
            if !targets.is_empty() {
                files.retain(|file| !is_rust(file));
            }
            units.extend(targets.into_iter().map(|target| Ok(self.cargo_unit(target))));
        }
        units.extend(files.iter().map(|file| self.file(file)));
        if units.is_empty() {
            let message = "there is nothing to compile in this folder. Name a C, C++ or Rust \
                           file, or the folder of a Cargo package or of a compile_commands.json";
            return Err(Error::new(ErrorKind::WrongCall, path, message));
        }
        Ok(units)
    }

    fn cargo_unit(&self, target: CargoTarget) -> Unit {
        let root_file = target.root_file().to_owned();
        self.unit(&root_file, Compiler::Cargo(target), Vec::new())
    }

    fn unit(&self, source: &Path, compiler: Compiler, notes: Vec<String>) -> Unit {
        let cancelled = self.options.cancelled.clone();
        Unit { source: source.to_owned(), compiler, notes, cancelled }
    }
}

/// The C and C++ files at any depth, outside hidden folders and what build tools made. Rust files
/// count only at the top, since those below are likely their modules.
fn sources_in(top: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let is_made =
                || ["CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|it| path.join(it).exists());
            let is_wanted = match Language::of(&path) {
                Some(Language::C) => true,
                Some(Language::Rust) => folder == top,
                Some(Language::Header) | None => false,
            };
            // A link to a folder is not followed, since it may lead in a circle.
            if entry.file_type().is_ok_and(|it| it.is_dir()) && !is_made() {
                pending.push(path);
            } else if is_wanted && path.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
