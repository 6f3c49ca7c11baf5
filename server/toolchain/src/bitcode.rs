//! Bitcode, which LLVM's own `llvm-dis` turns into text.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use crate::error::printable;
use crate::installed;

/// Names the program, where no setting of an editor does.
const VARIABLE: &str = "MEMSSA_LLVM_DIS";

/// Bare bitcode, or bitcode in the wrapper that Apple's targets use.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

/// The text of `bitcode`, or a message. `chosen` is the program that the user named, if any.
pub fn disassemble(bitcode: &[u8], chosen: Option<PathBuf>) -> Result<Vec<u8>, String> {
    let programs = match installed::chosen(chosen, VARIABLE) {
        Some(program) => vec![program],
        // The highest version comes first, since each reads the bitcode of older ones.
        None => installed::versions("llvm-dis").into_iter().map(|(_, path)| path).collect(),
    };
    let mut first_failure = None;
    for program in programs {
        match run(&program, bitcode) {
            Ok(text) => return Ok(text),
            Err(failure) => _ = first_failure.get_or_insert(failure),
        }
    }
    Err(first_failure.unwrap_or_else(|| {
        format!(
            "reading bitcode needs `llvm-dis`, which is not on PATH. Install LLVM \
             (`apt install llvm`, `brew install llvm`), or name the program in {VARIABLE} or, in \
             VS Code, in the setting memssa.llvmDis.path"
        )
    }))
}

fn run(program: &Path, bitcode: &[u8]) -> Result<Vec<u8>, String> {
    let name = program.display();
    let cannot_run = |error| format!("cannot run `{name}` to read bitcode: {error}");
    let mut command = Command::new(program);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(cannot_run)?;
    let stdin = child.stdin.take();
    let output = thread::scope(|scope| {
        // A program that ends early closes the pipe, and its status says why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(bitcode)));
        child.wait_with_output().map_err(cannot_run)
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = printable(&String::from_utf8_lossy(&output.stderr));
    let cause = complaint.lines().next().map_or(output.status.to_string(), |line| {
        line.split_once("error: ").map_or(line, |(_, cause)| cause).to_owned()
    });
    Err(format!(
        "`{name}` cannot read this bitcode, which may be damaged or too new for it: {cause}"
    ))
}
