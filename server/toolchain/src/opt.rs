//! LLVM's `opt`, run on a text.

use std::env;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::installed;
use crate::process::{Invocation, LARGEST_RESULT, RunPurpose};

/// Names the program, where no option or setting does.
const VARIABLE: &str = "MEMSSA_OPT";
const IF_MISSING: &str = "Install LLVM (`apt install llvm`, `brew install llvm`), or name the \
    program with `--opt`, in MEMSSA_OPT or, in VS Code, in the setting memssa.opt.path";
/// Of what a failed run wrote, so many lines are shown.
const LONGEST_FAILURE: usize = 12;

#[derive(Clone, Debug)]
pub struct Opt {
    program: PathBuf,
}

#[derive(Debug)]
pub struct OptOutput {
    /// The module after the passes. It is empty with `-disable-output`.
    pub module: String,
    /// Standard error, where printers and `-print-changed` write.
    pub log: String,
    /// A line for a shell, less the input.
    pub command: String,
}

impl Opt {
    /// The program that the user chose. Or else, on `PATH`, `opt-N` for this version of LLVM, or the newest.
    pub fn find(chosen: Option<PathBuf>, version: u32) -> Opt {
        Opt { program: installed::nearest("opt", chosen, VARIABLE, version) }
    }

    /// Runs `opt -S -passes=PIPELINE OPTIONS` on `text`. Errors are about `subject`.
    pub fn run(
        &self,
        subject: &Path,
        text: &str,
        pipeline: &str,
        options: &[&str],
    ) -> Result<OptOutput> {
        let directory = env::current_dir().map_err(Error::io(subject))?;
        let invocation = Invocation::new(&self.program, &directory)
            .with(["-S", &format!("-passes={pipeline}")])
            .with(options);
        let purpose = RunPurpose {
            subject,
            if_missing: IF_MISSING,
            stdout_limit: LARGEST_RESULT,
            stderr_limit: LARGEST_RESULT,
        };
        let input = as_file(text).map_err(Error::io(subject))?;
        let finished = invocation.run_on(input.into(), purpose)?;
        let (module, mut log) = (finished.stdout, finished.complaint);
        if !finished.status.success() {
            let cause = failure(&log).replace("<stdin>", &subject.to_string_lossy());
            let message = format!("`{invocation}` failed:\n{cause}");
            return Err(Error::new(ErrorKind::Rejected, subject, message));
        }
        if module.len().max(log.len()) >= LARGEST_RESULT {
            let limit = LARGEST_RESULT >> 20;
            let message = format!("`{invocation}` wrote more than the limit of {limit} MiB");
            return Err(Error::new(ErrorKind::WrongCall, subject, message));
        }
        if log == finished.status.to_string() {
            log.clear();
        }
        Ok(OptOutput { module, log, command: invocation.to_string() })
    }
}

/// Read as standard input, it leaves no name of ours in the module.
fn as_file(text: &str) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// Dumps may come before the cause, and a stack trace after it.
pub(crate) fn failure(log: &str) -> String {
    let lines = Vec::from_iter(log.lines());
    let causes = [": error: ", "LLVM ERROR: ", "Assertion `", "UNREACHABLE ", "PLEASE submit"];
    let cause = lines.iter().position(|line| causes.iter().any(|it| line.contains(it)));
    let start = cause.unwrap_or(lines.len().saturating_sub(LONGEST_FAILURE));
    lines[start..lines.len().min(start + LONGEST_FAILURE)].join("\n")
}
