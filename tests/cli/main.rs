//! The command line, run as a user runs it.

mod alias;
mod check;
mod diff;
mod graph;
mod help;
mod history;
mod input;
mod limits;
mod llvm;
mod loops;
mod names;
mod optimize;
#[cfg(unix)]
mod output;
mod places;
mod print;
mod reference;
mod released;
mod update_checks;
mod why;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn spawn(arguments: &[&str], input: impl AsRef<[u8]>) -> Child {
    let mut child = Command::new(env!("CARGO_BIN_EXE_memssa"))
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A refused call ends without reading its input.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child
}

/// Runs `memssa` with `input` on standard input.
pub(crate) fn memssa(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let output = spawn(arguments, input).wait_with_output().unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Writes a file under a name that no other test uses, and returns its path.
pub(crate) fn temporary_file(name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, contents).unwrap();
    path.to_str().unwrap().to_owned()
}

#[test]
fn a_wrong_call_has_status_2_and_prints_no_result() {
    for arguments in [
        &[][..],
        &["unknown"],
        &["check"],
        &["print", "no-such-file.ll"],
        &["print", "-", "--walker", "--unoptimized"],
        &["print", "-", "--check-limit", "many"],
        &["print", "-", "--function", "missing"],
    ] {
        let run = memssa(arguments, "define void @f() { ret void }");
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments:?}");
        assert_ne!(run.stderr, "", "{arguments:?}");
    }
}
