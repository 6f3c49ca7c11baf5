//! From a file to the clang and the flags that compile it.

use std::path::{Path, PathBuf};

use super::database::Entry;
use super::directives::Modules;
use super::flags::{self, Flag, FlagSource};
use super::search::{Databases, Listing};
use super::{Clang, precompiled};
use crate::error::{Error, ErrorKind, Result};
use crate::language::is_module_interface;
use crate::paths::{canonical, may_be_project, text_of};
use crate::{Options, installed};

const VARIABLE: &str = "MEMSSA_CLANG";

impl Clang {
    /// With the notes that the user should read.
    pub(crate) fn plan(
        file: &Path,
        options: &Options,
        databases: &mut Databases,
    ) -> Result<(Clang, Vec<String>)> {
        let mut notes = Vec::new();
        if options.flags.is_empty() {
            match databases.find(&canonical(file)?)? {
                Listing::Listed(database, entry) => {
                    let mut planner = EntryPlanner { subject: file, options, databases, database };
                    let (mut clang, notes) = planner.clang(&entry)?;
                    if clang.flags.iter().any(Flag::allows_modules) {
                        planner.add_imports(
                            &clang.source(),
                            &mut Vec::new(),
                            &mut clang.imports,
                        )?;
                    }
                    return Ok((clang, notes));
                }
                Listing::Unlisted(database) => notes.push(format!(
                    "{} does not list it, so its only flag is -O2. Make the database again, or \
                     give the flags after `--`",
                    database.display()
                )),
                Listing::NoDatabase => {}
            }
        }
        let mut flags = flags::select(&options.flags, FlagSource::User);
        match flags::optimisation(&flags) {
            Some("-O0") => {
                let message =
                    "with -O0 the build is unoptimised, and no load leaves a loop. Use -O2";
                return Err(Error::new(ErrorKind::WrongCall, file, message));
            }
            Some(_) => {}
            None => flags.insert(0, Flag::new("-O2")),
        }
        let directory = canonical(Path::new("."))?;
        let clang = Clang {
            program: program(options, None),
            root: root(&canonical(file)?, &directory),
            flags: with_module_flags(precompiled::read_as_text(flags, &directory, &[]), file),
            directory,
            file: file.to_owned(),
            ..Clang::default()
        };
        Ok((clang, notes))
    }
}

struct EntryPlanner<'a> {
    subject: &'a Path,
    options: &'a Options,
    databases: &'a mut Databases,
    database: PathBuf,
}

impl EntryPlanner<'_> {
    fn clang(&mut self, entry: &Entry) -> Result<(Clang, Vec<String>)> {
        let database = self.database.display();
        let refuse =
            |cause| Error::new(ErrorKind::Rejected, self.subject, format!("{database} {cause}"));
        let command = entry.command().map_err(refuse)?;
        if !entry.directory.is_dir() {
            let folder = entry.directory.display();
            return Err(refuse(format!("builds it in {folder}, which is gone. Make it again")));
        }
        let known = &self.databases.index(&self.database)?.precompiled;
        let mut flags = precompiled::read_as_text(command.flags, &entry.directory, known);
        let mut notes = Vec::new();
        for (what, is_left_out) in [
            ("they add code of their own", &Flag::instruments as &dyn Fn(&Flag) -> bool),
            ("clang has no profile that it can read", &|it| it.lacks_profile(&entry.directory)),
        ] {
            let left_out = Vec::from_iter(flags.extract_if(.., |flag| is_left_out(flag)));
            if !left_out.is_empty() {
                notes.push(format!("left out, since {what}: {}", flags::spell(&left_out)));
            }
        }
        if !flags::is_optimised(&flags) {
            flags.retain(|flag| flag.word != "-O0");
            flags.push(Flag::new("-O2"));
            notes.push(format!(
                "{database} builds it unoptimised, so -O2 was added. For the flags that you ship, \
                 configure a release build, as with -DCMAKE_BUILD_TYPE=Release"
            ));
        }
        let program = program(self.options, command.clang.clone());
        if command.clang.as_ref() != Some(&program) {
            // Some of clang's warnings are errors even with `-w`, where other compilers accept the code.
            flags.push(Flag::new("-Wno-everything"));
        }
        let clang = Clang {
            program,
            root: root(&canonical(&entry.source())?, &canonical(&self.database)?),
            directory: entry.directory.clone(),
            file: entry.file.clone(),
            flags: with_module_flags(flags, &entry.file),
            database: Some(self.database.clone()),
            ..Clang::default()
        };
        Ok((clang, notes))
    }

    /// Adds the database's modules that `source` needs, each after those that it needs itself.
    fn add_imports(
        &mut self,
        source: &Path,
        seen: &mut Vec<String>,
        imports: &mut Vec<(String, Clang)>,
    ) -> Result<()> {
        for name in Modules::of(&text_of(source)).imported {
            let entry = self.databases.index(&self.database)?.provider_of(&name).cloned();
            if let Some(entry) = entry.filter(|_| !seen.contains(&name)) {
                seen.push(name.clone());
                self.add_imports(&entry.source(), seen, imports)?;
                imports.push((name, self.clang(&entry)?.0));
            }
        }
        Ok(())
    }
}

/// clang knows only some of the names of module interfaces, and none is valid in its default standard.
fn with_module_flags(mut flags: Vec<Flag>, file: &Path) -> Vec<Flag> {
    if is_module_interface(file) || flags.iter().any(|flag| flag.word == "-fmodules-ts") {
        flags.retain(|flag| !matches!(&*flag.word, "-fmodules-ts" | "-fmodules"));
        if !flags.iter().any(Flag::allows_modules) {
            flags.push(Flag::new("-std=c++20"));
        }
    }
    if is_module_interface(file) {
        flags.push(Flag::new("-xc++-module"));
    }
    flags
}

/// The project's folder: what a source shares with the `place` from which it is built, or else its own.
fn root(source: &Path, place: &Path) -> Option<PathBuf> {
    let shared = source.ancestors().find(|folder| place.starts_with(folder));
    shared.into_iter().chain(source.parent()).find(|it| may_be_project(it)).map(Path::to_owned)
}

/// The plain `clang` is the one that the user builds with, so it goes before the newest.
fn program(options: &Options, from_database: Option<PathBuf>) -> PathBuf {
    let on_path = || {
        let found = installed::versions("clang");
        let (_, path) = found.iter().find(|(version, _)| version.is_none()).or(found.first())?;
        path.file_name().map(PathBuf::from)
    };
    // The compiler may run in another folder.
    let anchored = |path: PathBuf| match path.components().count() {
        1 => path,
        _ => std::path::absolute(&path).unwrap_or(path),
    };
    let chosen = installed::chosen(options.clang.clone(), VARIABLE).map(anchored);
    chosen.or(from_database).or_else(on_path).unwrap_or_else(|| "clang".into())
}
