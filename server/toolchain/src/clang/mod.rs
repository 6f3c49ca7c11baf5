//! C and C++, through clang.

mod database;
mod directives;
mod flags;
mod plan;
mod precompiled;
mod search;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use self::database::Database;
use self::directives::without_line_directives;
use self::flags::{Flag, FlagSource};
pub(crate) use self::search::Databases;
use crate::depfile;
use crate::error::{Error, ErrorKind, Result, printable};
use crate::job::{Compiled, Job};
use crate::paths::as_operand;
use crate::process::{Finished, Invocation};

const IF_MISSING: &str = "Compiling C and C++ needs clang: install it (`apt install clang`, \
    `brew install llvm`), or name it in MEMSSA_CLANG. Files of IR need no compiler";

/// Without `-fstandalone-debug`, a class that another file defines has no names for its members.
const FOR_IR: [&str; 6] =
    ["-g", "-fstandalone-debug", "-fno-discard-value-names", "-w", "-S", "-emit-llvm"];
const FOR_REMARKS: [&str; 4] = [
    "-Rpass=loop-vectorize",
    "-Rpass-missed=loop-vectorize",
    "-Rpass-analysis=loop-vectorize",
    "-fno-color-diagnostics",
];
const FOR_MODULE: [&str; 5] = ["-g", "-fstandalone-debug", "-w", "-xc++-module", "--precompile"];

#[derive(Debug, Default)]
pub(crate) struct Clang {
    program: PathBuf,
    directory: PathBuf,
    file: PathBuf,
    flags: Vec<Flag>,
    /// The project's folder.
    root: Option<PathBuf>,
    /// The database that gave the flags, which may be another compiler's.
    database: Option<PathBuf>,
    /// The named modules to build first. The build's own may be missing, stale or another compiler's.
    imports: Vec<(String, Clang)>,
    /// Those of `flags` that clang refused, once a run has gone through without them.
    refused: OnceLock<Vec<Flag>>,
    /// The project's files that have a `#line`, once a compilation has shown which are read.
    renumbered: OnceLock<BTreeSet<PathBuf>>,
}

/// A run that went through.
struct Success {
    /// Without our working files.
    command: Invocation,
    run: Finished,
    dependencies: Vec<PathBuf>,
}

impl Clang {
    pub(crate) fn source(&self) -> PathBuf {
        self.directory.join(&self.file)
    }

    /// A hidden folder holds what a package manager has installed.
    pub(crate) fn owns(&self, file: &Path) -> bool {
        let below = self.root.as_ref().and_then(|root| file.strip_prefix(root).ok());
        below.is_some_and(|it| it.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
            || dunce::canonicalize(self.source()).is_ok_and(|source| source == file)
    }

    /// The files that it includes.
    pub(crate) fn dependencies(&self, job: &Job<'_>) -> Result<Vec<PathBuf>> {
        Ok(self.run(job, &["-w", "-M"], &[], &job.scratch.join("unused"))?.dependencies)
    }

    /// A `#line` would make debug locations name other lines than the code's, so it is ignored.
    pub(crate) fn compile(&self, job: &Job<'_>) -> Result<Compiled> {
        if let Some(renumbered) = self.renumbered.get() {
            return self.compile_ignoring_lines(job, renumbered);
        }
        let compiled = self.compile_ignoring_lines(job, &BTreeSet::new())?;
        let files = compiled.dependencies.iter().flat_map(dunce::canonicalize);
        let has_line =
            |file: &Path| fs::read(file).is_ok_and(|it| without_line_directives(&it).is_some());
        let renumbered = self
            .renumbered
            .get_or_init(|| files.filter(|it| self.owns(it) && has_line(it)).collect());
        if renumbered.is_empty() {
            Ok(compiled)
        } else {
            self.compile_ignoring_lines(job, renumbered)
        }
    }

    fn compile_ignoring_lines(
        &self,
        job: &Job<'_>,
        renumbered: &BTreeSet<PathBuf>,
    ) -> Result<Compiled> {
        let mut working_files = substitutes(job, renumbered)?;
        let mut imported = Vec::new();
        for (index, (name, module)) in self.imports.iter().enumerate() {
            let output = job.scratch.join(format!("import-{index}.pcm"));
            imported.extend(module.run(job, &FOR_MODULE, &working_files, &output)?.dependencies);
            // Of two files for one module, the last counts.
            working_files.push(format!("-fmodule-file={name}={}", output.display()).into());
        }
        if self.flags.iter().any(|flag| flag.value_of("-x") == Some("c++-module")) {
            // It would go into the current folder.
            working_files
                .push(format!("-fmodule-output={}", job.scratch.join("own.pcm").display()).into());
        }
        if job.log_options.is_empty() {
            working_files.extend(FOR_REMARKS.map(OsString::from));
        }
        // What else clang writes, it writes beside this.
        let output = job.scratch.join("module.ll");
        working_files.extend(job.log_options.iter().flat_map(|it| ["-mllvm".into(), it.into()]));
        let Success { command, run, mut dependencies } =
            self.run(job, &FOR_IR, &working_files, &output)?;
        dependencies.extend(imported);
        dependencies.retain(|file| !file.starts_with(job.scratch));
        let mut compiled = job.finish(&command, &output, run, dependencies)?;
        let mut note = |text: String| compiled.notes.push(printable(&text));
        if let Some(refused) = self.refused.get().filter(|it| !it.is_empty()) {
            note(format!("left out, since clang refuses them: {}", flags::spell(refused)));
        }
        for name in renumbered.iter().filter_map(|file| file.file_name()) {
            let name = name.display();
            note(format!(
                "each `#line` of {name} was ignored, so that places are lines of that file"
            ));
        }
        Ok(compiled)
    }

    /// Runs again without the flags of a database that clang complains of.
    fn run(
        &self,
        job: &Job<'_>,
        action: &[&str],
        working_files: &[OsString],
        output: &Path,
    ) -> Result<Success> {
        let rule = output.with_extension("d");
        let tried = flags::select(job.flags, FlagSource::User);
        let mut refused = self.refused.get().cloned().unwrap_or_default();
        loop {
            let flags = self.flags.iter().filter(|flag| !refused.contains(flag));
            let command = Invocation::new(&self.program, &self.directory)
                .with(flags.clone().chain(&tried).flat_map(Flag::words))
                .with(action)
                .with([as_operand(&self.file)]);
            let run = (command.clone().with(working_files))
                .with(["-fno-crash-diagnostics", "-MD", "-MF"])
                .with([&rule, Path::new("-o"), output])
                .run(job.purpose(IF_MISSING))?;
            if run.status.success() {
                // Some flags are refused only when code is generated.
                if !action.contains(&"-M") {
                    _ = self.refused.set(refused);
                }
                let dependencies = depfile::read(&rule, &self.directory);
                return Ok(Success { command, run, dependencies });
            }
            let blamed =
                Vec::from_iter(flags.filter(|it| it.is_blamed_in(&run.complaint)).cloned());
            if self.database.is_none() || blamed.is_empty() {
                return Err(job.failure(&command, &run, &self.advice()));
            }
            refused.extend(blamed);
        }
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

/// The arguments that make clang read a trial's files, and the `renumbered` ones, from copies. It
/// knows each file by its identity, however an `#include` spells it, and keeps its name.
fn substitutes(job: &Job<'_>, renumbered: &BTreeSet<PathBuf>) -> Result<Vec<OsString>> {
    let io = Error::io(job.subject);
    let mut files = BTreeMap::new();
    for path in renumbered {
        files.insert(path, fs::read(path).map_err(&io)?);
    }
    files.extend(job.files.iter().map(|(path, contents)| (path, contents.to_vec())));
    let mut arguments = Vec::new();
    for (index, (path, contents)) in files.into_iter().enumerate() {
        if path.as_os_str().as_encoded_bytes().contains(&b';') {
            let message = "clang cannot read a changed copy of a file with `;` in its path";
            return Err(Error::new(ErrorKind::WrongCall, path, message));
        }
        let copy = job.scratch.join(format!("edited-{index}"));
        fs::write(&copy, without_line_directives(&contents).unwrap_or(contents)).map_err(&io)?;
        arguments.extend(["-Xclang", "-remap-file", "-Xclang"].map(OsString::from));
        arguments.push([path.as_os_str(), copy.as_os_str()].join(";".as_ref()));
    }
    Ok(arguments)
}
