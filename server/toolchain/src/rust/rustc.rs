//! A Rust file that is a crate of its own.

use std::fs;
use std::path::{Path, PathBuf};

use super::IF_MISSING;
use super::copy::ProjectCopy;
use super::flags::{self, Flags};
use super::inventory::Inventory;
use super::remarks;
use crate::Options;
use crate::depfile;
use crate::error::{Error, Result};
use crate::job::{Compiled, Job};
use crate::paths::{as_operand, canonical};
use crate::process::Invocation;

const ADVICE: &str = "Mend the source, or give it the flags that it needs after `--`, such as \
    `--edition 2024`. If it is a module, name its crate's root";

#[derive(Debug)]
pub(crate) struct Rustc {
    /// The file as the user named it, from `directory`.
    file: PathBuf,
    directory: PathBuf,
    flags: Vec<String>,
}

impl Rustc {
    pub(crate) fn plan(file: &Path, options: &Options) -> Result<Rustc> {
        let typed = Flags::sort(&options.flags, false, file)?.rustc;
        let text = fs::read(file).map_err(Error::io(file))?;
        // As a library, a program has no function that anyone calls, and so no code.
        let is_main = |line: &str| line.trim_start_matches("pub ").starts_with("fn main(");
        let is_program = String::from_utf8_lossy(&text).lines().any(is_main);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let crate_name = stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_");

        let defaults = [
            // It takes both the older and the newer spelling of most things.
            ("--edition", "2021"),
            ("--crate-type", if is_program { "bin" } else { "lib" }),
            ("--crate-name", &crate_name),
            ("-Copt-level", "3"),
        ];
        let unset = defaults.iter().filter(|(name, _)| !flags::sets(&typed, name));
        let mut flags = Vec::from_iter(unset.map(|(name, value)| format!("{name}={value}")));
        flags.extend(typed);
        let directory = canonical(Path::new("."))?;
        Ok(Rustc { file: file.to_owned(), directory, flags })
    }

    pub(crate) fn compile(&self, job: &Job<'_>) -> Result<Compiled> {
        let tried = Flags::sort(job.flags, false, job.subject)?.rustc;
        let command = Invocation::new("rustc", &self.directory).with(&self.flags).with(tried);
        // The user may have named the crate otherwise, so all crates are allowed: there is one.
        let command = flags::for_ir(command, "1").with(["-Awarnings", "--emit=llvm-ir"]);
        let shown = command.clone().with([as_operand(&self.file)]);

        let copy = if job.files.is_empty() { None } else { Some(self.copy(job)?) };
        let file = match &copy {
            Some(copy) => copy.image(&self.directory.join(&self.file)),
            None => as_operand(&self.file),
        };
        let remarks = job.scratch.join("remarks");
        let command = command.with(flags::for_messages(job, &remarks));
        let command = command.with(["--emit=dep-info"]).with([&file, Path::new("-o")]);
        let mut run = command.with([job.scratch.join("module")]).run(job.purpose(IF_MISSING))?;
        if !run.status.success() {
            run.complaint =
                copy.map(|it| it.restore_message(&run.complaint)).unwrap_or(run.complaint);
            return Err(job.failure(&shown, &run, ADVICE));
        }
        let files = depfile::read(&job.scratch.join("module.d"), &self.directory).into_iter();
        let files =
            files.map(|file| copy.as_ref().and_then(|it| it.original(&file)).unwrap_or(file));
        let mut compiled =
            job.finish(&shown, &job.scratch.join("module.ll"), run, files.collect())?;
        compiled.remarks += &remarks::read(&remarks);
        if let Some(copy) = copy {
            compiled.ir = copy.restore_ir(&compiled.ir);
        }
        Ok(compiled)
    }

    /// Of just the files that rustc reads.
    fn copy(&self, job: &Job<'_>) -> Result<ProjectCopy> {
        let rule = job.scratch.join("files.d");
        let command = Invocation::new("rustc", &self.directory).with(&self.flags);
        let command =
            command.with(["--emit=dep-info", "-o"]).with([&rule, &as_operand(&self.file)]);
        // If it fails, so will the trial, which then says why.
        command.run(job.purpose(IF_MISSING))?;
        let mut files = depfile::read(&rule, &self.directory);
        files.push(self.directory.join(&self.file));
        ProjectCopy::update(&job.scratch.join("copy"), &Inventory::of_only(&files), &job.files)
            .map_err(Error::io(job.subject))
    }
}
