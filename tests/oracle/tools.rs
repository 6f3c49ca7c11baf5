//! Running LLVM's tools and ours on a module's text.

use std::io::Write;
use std::process::{Command, Output, Stdio};

pub(crate) const MEMSSA: &str = env!("CARGO_BIN_EXE_memssa");

pub(crate) struct Printed {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Runs a program with `input` as its standard input, whatever its status.
pub(crate) fn output(program: &str, arguments: &[&str], input: &str) -> Output {
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A program that ends early closes the pipe, and its status says why.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    })
}

/// As [`output`], for a program that must succeed.
pub(crate) fn run(program: &str, arguments: &[&str], input: &str) -> Printed {
    let Output { status, stdout, stderr } = output(program, arguments, input);
    let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert!(status.success(), "{program} {arguments:?}: {status}\n{stderr}");
    Printed { stdout, stderr }
}

/// How many random programs a test tries. `MEMSSA_PROGRAMS` sets it.
pub(crate) fn programs() -> u64 {
    std::env::var("MEMSSA_PROGRAMS").map_or(300, |count| count.parse().unwrap())
}

/// How many of Csmith's programs a test tries. `MEMSSA_CSMITH` sets it.
pub(crate) fn csmith_programs() -> usize {
    std::env::var("MEMSSA_CSMITH").map_or(2, |count| count.parse().unwrap())
}

/// Saves a module on which a test may fail, and returns its path.
pub(crate) fn keep(name: &str, module: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, module).unwrap();
    path
}
