//! The help, whose examples must run, and the completions.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::memssa;

fn section(help: &str, heading: &str) -> Vec<String> {
    let lines = help.lines().skip_while(|line| *line != heading).skip(1);
    lines.take_while(|line| !line.is_empty()).map(|line| line.trim().to_owned()).collect()
}

pub(crate) fn subcommands() -> Vec<String> {
    let lines = section(&memssa(&["--help"], "").stdout, "Commands:");
    let names = lines.iter().map(|line| line.split(' ').next().unwrap().to_owned());
    names.filter(|name| name != "help").collect()
}

#[test]
fn every_command_has_examples_that_run() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("help");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("brighten.ll"), include_str!("../../docs/examples/brighten.ll")).unwrap();
    fs::write(folder.join("scale.log"), include_str!("../../docs/examples/scale.log")).unwrap();
    fs::write(folder.join("test.ll"), include_str!("../../docs/examples/test.ll")).unwrap();
    let names = subcommands();
    // An editor runs the server, not a person. `reduce` needs LLVM, so the oracle's suite runs it.
    let pages = names
        .iter()
        .filter(|name| !["lsp", "reduce"].contains(&name.as_str()))
        .map(|name| vec![name, "--help"]);
    for page in pages.chain([vec!["--help"]]) {
        let examples = section(&memssa(&page, "").stdout, "Examples:");
        assert!(!examples.is_empty(), "{page:?} shows no examples");
        for example in examples {
            let call = example.rsplit("| ").next().unwrap().strip_prefix("memssa ").unwrap();
            let arguments = call.split(' ').take_while(|word| !["", ">"].contains(word));
            let mut command = Command::new(env!("CARGO_BIN_EXE_memssa"));
            let input = fs::File::open(folder.join("brighten.ll")).unwrap();
            let output =
                command.args(arguments).current_dir(&folder).stdin(input).output().unwrap();
            assert!(output.status.success(), "{example}: {output:?}");
        }
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = memssa(&["completions", shell], "").stdout;
        for word in subcommands().iter().map(String::as_str).chain(["check-limit"]) {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}
