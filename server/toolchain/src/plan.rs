//! From the files and folders that a user names to the units that compile them.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::options::Options;
use crate::clang::{Clang, Databases};
use crate::error::{Error, ErrorKind, Result};
use crate::holder::Holders;
use crate::language::Language;
use crate::paths::{canonical, is_build_folder, may_be_project, mentions, repository_of};
use crate::rust::{CargoTarget, Rustc, Workspace};
use crate::unit::{Compiler, Unit};

/// How many source files are preprocessed in search of one that includes a header.
const MOST_INCLUDERS: usize = 100;

/// The units of `paths`, each once, and an error for each path that has none.
///
/// A folder stands for its Cargo packages, or else the files in it that a database lists, or else
/// its source files. A header or a module stands for a unit that holds it, which is compiled here.
pub fn plan(paths: &[PathBuf], options: &Options) -> Vec<Result<Unit>> {
    let mut planner =
        Planner { options, databases: Databases::default(), holders: Holders::default() };
    let mut planned: Vec<Result<Unit>> = Vec::new();
    let mut positions = FxHashMap::default();
    for unit in paths.iter().flat_map(|it| planner.path(it).unwrap_or_else(|it| vec![Err(it)])) {
        if let Ok(unit) = &unit {
            let position = *positions.entry(canonical(&unit.source).ok()).or_insert(planned.len());
            if let Some(Ok(earlier)) = planned.get_mut(position) {
                earlier.named_files.extend_from_slice(&unit.named_files);
                continue;
            }
        }
        planned.push(unit);
    }
    planned
}

struct Planner<'a> {
    options: &'a Options,
    databases: Databases,
    holders: Holders,
}

impl Planner<'_> {
    fn path(&mut self, path: &Path) -> Result<Vec<Result<Unit>>> {
        let named = canonical(path)?;
        if named.is_dir() {
            return self.folder(path);
        }
        Ok(vec![Ok(Unit { named_files: vec![named], ..self.file(path)? })])
    }

    fn file(&mut self, path: &Path) -> Result<Unit> {
        match Language::of(path) {
            Some(Language::C) => self.c_file(path),
            Some(Language::Header) => self.header(path),
            Some(Language::Rust) => self.rust_file(path),
            None => {
                refuse(path, "this is no C, C++ or Rust file by its name. Compile it to IR first")
            }
        }
    }

    /// One that a database lacks may be included by another, and need its flags.
    fn c_file(&mut self, path: &Path) -> Result<Unit> {
        let file = canonical(path)?;
        if self.options.flags.is_empty() && !self.databases.lists(&file) {
            let mut sources = self.databases.files_around(&file);
            sources.retain(|source| mentions(source, &file));
            if let Ok(Some(unit)) = self.includer(&file, sources) {
                return Ok(unit);
            }
        }
        clang_unit(path, self.options, &mut self.databases)
    }

    fn header(&mut self, path: &Path) -> Result<Unit> {
        let file = canonical(path)?;
        let mut sources = self.databases.files_around(&file);
        if sources.is_empty() {
            let current = canonical(Path::new("."))?;
            let folder = file.parent().unwrap_or(&file);
            let current = Some(&*current).filter(|it| file.starts_with(it) && may_be_project(it));
            sources = sources_in(repository_of(folder).or(current).unwrap_or(folder));
            sources.retain(|source| Language::of(source) == Some(Language::C));
        }
        let searched = match sources.len() {
            ..=MOST_INCLUDERS => "no source file".to_owned(),
            _ => format!("none of the {MOST_INCLUDERS} nearest source files"),
        };
        match self.includer(&file, sources) {
            Ok(Some(unit)) => Ok(unit),
            Ok(None) => {
                let advice = "Name a source file that uses it";
                refuse(
                    path,
                    &format!("{searched} includes this header, so it was not analysed. {advice}"),
                )
            }
            Err(error) => {
                let message = format!("{searched} that compiles includes this header\n{error}");
                Err(Error::new(error.kind, path, message))
            }
        }
    }

    /// Tries first the sources that name `file`, then its namesake, then those that lie near it.
    fn includer(&mut self, file: &Path, mut sources: Vec<PathBuf>) -> Result<Option<Unit>> {
        sources.sort_by_cached_key(|source| {
            let nearness = source.iter().zip(file).take_while(|(own, other)| own == other).count();
            Reverse((mentions(source, file), source.file_stem() == file.file_stem(), nearness))
        });
        sources.truncate(MOST_INCLUDERS);
        let units = sources.iter().map(|it| clang_unit(it, self.options, &mut self.databases));
        self.holders.choose(file, units, self.options.has_code)
    }

    fn rust_file(&mut self, path: &Path) -> Result<Unit> {
        let file = canonical(path)?;
        let workspace = Workspace::around(&file, path, self.options)?;
        let mut targets = workspace.as_ref().map_or(Vec::new(), |it| it.targets_near(&file));
        let current = canonical(Path::new("."))?;
        // A package's paths may lead out of its folder. A fault in that package is none of this file.
        if workspace.is_none()
            && let Ok(Some(here)) = Workspace::around(&current, path, self.options)
        {
            targets = here.targets_near(&file);
        }
        if targets.is_empty() {
            let note = "no target of its Cargo package holds it, so it is compiled alone";
            let notes = Vec::from_iter(workspace.map(|_| note.to_owned()));
            return Ok(Unit::new(path, Compiler::Rustc(Rustc::plan(path, self.options)?), notes));
        }
        if targets[0].root_file() == file {
            return Ok(cargo_unit(targets.swap_remove(0)));
        }
        let units = targets.into_iter().map(|target| Ok(cargo_unit(target)));
        let unheld = "no target of its Cargo package holds this file, so it was not analysed. Name \
                      it in a `mod`, or give the features that it needs after `--`";
        self.holders
            .choose(&file, units, self.options.has_code)?
            .map_or_else(|| refuse(path, unheld), Ok)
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
            units.extend(targets.into_iter().map(|target| Ok(cargo_unit(target))));
        }
        units.extend(files.iter().map(|file| self.file(file)));
        if units.is_empty() {
            let message = "there is nothing to compile in this folder. Name a C, C++ or Rust \
                           file, or the folder of a Cargo package or of a compile_commands.json";
            return refuse(path, message);
        }
        Ok(units)
    }
}

fn refuse<T>(path: &Path, message: &str) -> Result<T> {
    Err(Error::new(ErrorKind::WrongCall, path, message))
}

fn clang_unit(path: &Path, options: &Options, databases: &mut Databases) -> Result<Unit> {
    let (clang, notes) = Clang::plan(path, options, databases)?;
    // In a unity build it is another file.
    let source = canonical(&clang.source())?;
    let source = if source == canonical(path)? { path } else { &source };
    Ok(Unit::new(source, Compiler::Clang(Box::new(clang)), notes))
}

fn cargo_unit(target: CargoTarget) -> Unit {
    let root_file = target.root_file().to_owned();
    Unit::new(&root_file, Compiler::Cargo(Box::new(target)), Vec::new())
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
            let is_wanted = match Language::of(&path) {
                Some(Language::C) => true,
                Some(Language::Rust) => folder == top,
                Some(Language::Header) | None => false,
            };
            // A link to a folder is not followed, since it may lead in a circle.
            if entry.file_type().is_ok_and(|it| it.is_dir()) && !is_build_folder(&path) {
                pending.push(path);
            } else if is_wanted && path.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
