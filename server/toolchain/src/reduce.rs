//! LLVM's `llvm-reduce`, run on a text.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cleanup::Scratch;
use crate::error::{Error, ErrorKind, Result};
use crate::installed;
use crate::opt::failure;
use crate::process::{Invocation, LONGEST_COMPLAINT, RunPurpose, into_text};

const VARIABLE: &str = "MEMSSA_LLVM_REDUCE";
const IF_MISSING: &str = "Install LLVM (`apt install llvm`, `brew install llvm`), or name the \
    program in MEMSSA_LLVM_REDUCE";

/// The smallest form of `text` for which `test ARGUMENTS FILE` succeeds. Errors are about `subject`.
pub fn reduce(
    subject: &Path,
    text: &str,
    version: u32,
    test: PathBuf,
    arguments: &[String],
) -> Result<String> {
    let program = installed::nearest("llvm-reduce", None, VARIABLE, version);
    let scratch = Scratch::new().map_err(Error::io(subject))?;
    let [input, output] = ["input.ll", "reduced.ll"].map(|it| scratch.path().join(it));
    // It writes no output if nothing can go.
    for file in [&input, &output] {
        fs::write(file, text).map_err(Error::io(subject))?;
    }
    let mut invocation = Invocation::new(program, scratch.path())
        .with([Path::new("--test"), &test])
        .with(arguments.iter().map(|it| format!("--test-arg={it}")))
        .with(["-o", "reduced.ll", "input.ll"]);
    invocation.environment.push(("TMPDIR", scratch.path().to_string_lossy().into_owned()));
    let limit = LONGEST_COMPLAINT;
    let purpose =
        RunPurpose { subject, if_missing: IF_MISSING, stdout_limit: 0, stderr_limit: limit };
    let finished = invocation.run(purpose)?;
    if !finished.status.success() {
        let cause = failure(&finished.complaint).replace("input.ll", &subject.to_string_lossy());
        let message = format!("`{}` failed:\n{cause}", invocation.program.display());
        return Err(Error::new(ErrorKind::Rejected, subject, message));
    }
    fs::read(output).map(into_text).map_err(Error::io(subject))
}
