//! C and C++, through clang.

mod database;
mod flags;
mod search;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use self::database::Database;
use self::database::Entry;
use self::flags::{Flag, Origin};
pub(crate) use self::search::Databases;
use self::search::Listing;
use crate::error::{Error, ErrorKind, Result, printable};
use crate::process::Invocation;
use crate::unit::{Compiled, Job, as_operand, canonical};
use crate::{Options, depfile, installed};

const VARIABLE: &str = "MEMSSA_CLANG";
const IF_MISSING: &str = "Compiling C and C++ needs clang: install it (`apt install clang`, \
    `brew install llvm`), or name it in MEMSSA_CLANG. Files of IR need no compiler";

/// Without `-fstandalone-debug`, a class that another file defines has no names for its members.
const FOR_IR: [&str; 6] =
    ["-g", "-fstandalone-debug", "-fno-discard-value-names", "-w", "-S", "-emit-llvm"];

#[derive(Debug)]
pub(crate) struct Clang {
    program: PathBuf,
    directory: PathBuf,
    file: PathBuf,
    flags: Vec<Flag>,
    /// The database that gave the flags, which may be another compiler's.
    database: Option<PathBuf>,
    /// Those of `flags` that clang refused, once a compilation has gone through without them.
    refused: OnceLock<Vec<Flag>>,
}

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
                    return Clang::from_entry(file, options, database, &entry);
                }
                Listing::Unlisted(database) => notes.push(format!(
                    "{} does not list it, so its only flag is -O2. Make the database again, or \
                     give the flags after `--`",
                    database.display()
                )),
                Listing::NoDatabase => {}
            }
        }
        let mut flags = flags::select(&options.flags, Origin::User);
        match flags::optimisation(&flags) {
            Some("-O0") => {
                let message =
                    "with -O0 the build is unoptimised, and no load leaves a loop. Use -O2";
                return Err(Error::new(ErrorKind::WrongCall, file, message));
            }
            Some(_) => {}
            None => flags.insert(0, Flag::new("-O2")),
        }
        let clang = Clang {
            program: program(options, None),
            directory: canonical(Path::new("."))?,
            file: file.to_owned(),
            flags,
            database: None,
            refused: OnceLock::new(),
        };
        Ok((clang, notes))
    }

    fn from_entry(
        file: &Path,
        options: &Options,
        database: PathBuf,
        entry: &Entry,
    ) -> Result<(Clang, Vec<String>)> {
        let refuse = |cause: String| {
            Error::new(ErrorKind::Rejected, file, format!("{} {cause}", database.display()))
        };
        let command = entry.command().map_err(refuse)?;
        if !entry.directory.is_dir() {
            let folder = entry.directory.display();
            return Err(refuse(format!("builds it in {folder}, which is gone. Make it again")));
        }
        let (mut flags, mut notes) = (command.flags, Vec::new());
        if !flags::is_optimised(&flags) {
            flags.retain(|flag| flag.word != "-O0");
            flags.push(Flag::new("-O2"));
            notes.push(format!(
                "{} builds it unoptimised, so -O2 was added. For the flags that you ship, \
                 configure a release build, as with -DCMAKE_BUILD_TYPE=Release",
                database.display()
            ));
        }
        let clang = Clang {
            program: program(options, command.clang),
            directory: entry.directory.clone(),
            file: entry.file.clone(),
            flags,
            database: Some(database),
            refused: OnceLock::new(),
        };
        Ok((clang, notes))
    }

    pub(crate) fn compile(&self, job: &Job<'_>) -> Result<Compiled> {
        // What else clang writes, it writes beside this.
        let output = job.scratch.join("module.ll");
        let mut working_files = substitutes(job)?;
        working_files.extend(["-o".into(), output.clone().into()]);
        let rule = job.scratch.join("module.d");
        working_files.extend(["-MD".into(), "-MF".into(), rule.clone().into()]);
        let mut refused = self.refused.get().cloned().unwrap_or_default();
        let (command, said) = loop {
            let command = self.command(job, &refused);
            let run = command.clone().with(&working_files).run(job.errand(IF_MISSING))?;
            if run.is_success {
                break (command, run.complaint);
            }
            let known = refused.len();
            if self.database.is_some() {
                let blamed = self.flags.iter().filter(|flag| flag.is_blamed_in(&run.complaint));
                refused.extend(Vec::from_iter(blamed.filter(|it| !refused.contains(it)).cloned()));
            }
            if refused.len() == known {
                return Err(job.rejection(&command, &run.complaint, &self.advice()));
            }
        };
        let mut compiled = job.finish(&command, &output, &said)?;
        compiled.dependencies = depfile::read(&rule, &self.directory);
        if !refused.is_empty() {
            let words = Vec::from_iter(refused.iter().flat_map(Flag::words)).join(" ");
            compiled.notes.push(printable(&format!("left out, since clang refuses them: {words}")));
        }
        _ = self.refused.set(refused);
        Ok(compiled)
    }

    fn command(&self, job: &Job<'_>, refused: &[Flag]) -> Invocation {
        let tried = flags::select(job.flags, Origin::User);
        let flags = self.flags.iter().filter(|flag| !refused.contains(flag)).chain(&tried);
        Invocation::new(&self.program, &self.directory)
            .with(flags.flat_map(Flag::words))
            .with(job.log_options.iter().flat_map(|option| ["-mllvm", option]))
            .with(FOR_IR)
            .with([as_operand(&self.file)])
    }

    fn advice(&self) -> String {
        match &self.database {
            Some(database) => format!(
                "Mend the source, or build the project once if it makes headers. The flags are \
                 from {}; others may follow `--`",
                database.display()
            ),
            None => "Mend the source, or give it the flags that it needs: after `--`, or in a \
                     compile_commands.json (CMake: -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)"
                .to_owned(),
        }
    }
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

/// The arguments that make clang read a trial's files from copies. It knows each file by its
/// identity, however an `#include` spells it, and keeps its name.
fn substitutes(job: &Job<'_>) -> Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    for (index, (path, contents)) in job.files.iter().enumerate() {
        if path.as_os_str().as_encoded_bytes().contains(&b';') {
            let message = "clang cannot try an edit of a file with `;` in its path";
            return Err(Error::new(ErrorKind::WrongCall, path, message));
        }
        let copy = job.scratch.join(format!("edited-{index}"));
        fs::write(&copy, contents).map_err(Error::io(job.subject))?;
        arguments.extend(["-Xclang", "-remap-file", "-Xclang"].map(OsString::from));
        arguments.push([path.as_os_str(), copy.as_os_str()].join(";".as_ref()));
    }
    Ok(arguments)
}
