//! A Rust file that is a crate of its own.

use std::fs;
use std::path::{Path, PathBuf};

use super::IF_MISSING;
use super::flags::{self, Flags};
use super::mirror::Mirror;
use crate::Options;
use crate::error::{Error, Result};
use crate::process::Invocation;
use crate::unit::{Compiled, Job, as_operand, canonical};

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
        let command = flags::for_ir(command, "1", job).with(["-Awarnings", "--emit=llvm-ir"]);
        let shown = command.clone().with([as_operand(&self.file)]);

        let mirror = (!job.files.is_empty())
            .then(|| Mirror::new(job.scratch.join("mirror"), &[], &job.files))
            .transpose()
            .map_err(Error::io(job.subject))?;
        let file = match &mirror {
            Some(mirror) => mirror.image(&canonical(&self.file)?),
            None => as_operand(&self.file),
        };
        let output = job.scratch.join("module.ll");
        let rule = job.scratch.join("module.d");
        let run = command
            .with([format!("--emit=llvm-ir={},dep-info={}", output.display(), rule.display())])
            .with([&file, Path::new("--out-dir"), job.scratch])
            .run(job.errand(IF_MISSING))?;
        if !run.is_success {
            let said = mirror.map(|it| it.restore_message(&run.complaint)).unwrap_or(run.complaint);
            return Err(job.rejection(&shown, &said, ADVICE));
        }
        let mut compiled = job.finish(&shown, &output, &run.complaint)?;
        compiled.dependencies = crate::depfile::read(&rule, &self.directory);
        if let Some(mirror) = mirror {
            compiled.ir = mirror.restore_ir(&compiled.ir);
        }
        Ok(compiled)
    }
}
