//! The flags of rustc and Cargo.

use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::job::Job;
use crate::process::Invocation;

pub(super) const BOOTSTRAP: &str = "RUSTC_BOOTSTRAP";

const FOR_CARGO: &str = "--all-features --no-default-features --locked --offline --frozen \
    --ignore-rust-version --features -F --target --profile --config";
const WITH_VALUE: &str = "--features -F --target --profile --config -o --out-dir --emit \
    --remap-path-prefix";

/// Flags that name an output, or change the module or the debug information that we read.
const SPOILERS: &str = "-o --out-dir --emit -Cincremental -g -Cdebuginfo -Ccodegen-units -Clto \
    -Clinker-plugin-lto --remap-path-prefix -Cinstrument-coverage -Cprofile-generate";

/// The flags that the user typed, by who takes them. Each is one word with its value.
#[derive(Clone, Debug, Default)]
pub(super) struct Flags {
    pub(super) cargo: Vec<String>,
    pub(super) rustc: Vec<String>,
}

impl Flags {
    pub(super) fn sort(words: &[String], has_cargo: bool, subject: &Path) -> Result<Flags> {
        let mut words = join_values(words);
        if optimisation(&words) == Some("0") {
            let message = "with opt-level=0 the build is unoptimised, and no load leaves a loop. \
                           Leave that flag out";
            return Err(Error::new(ErrorKind::WrongCall, subject, message));
        }
        words.retain(|word| !spoils_ir(word) && word != "--release");
        let (cargo, rustc) =
            words.into_iter().partition(|it| has_cargo && is_one_of(it, FOR_CARGO));
        Ok(Flags { cargo, rustc })
    }
}

/// Makes one word of `-C name` and of `--flag value`, for the flags that we look at.
pub(super) fn join_values(words: &[String]) -> Vec<String> {
    let mut joined = Vec::new();
    let mut words = words.iter().map(|it| it.replacen("--codegen=", "-C", 1));
    while let Some(word) = words.next() {
        joined.push(if word == "-C" || word == "--codegen" {
            format!("-C{}", words.next().unwrap_or_default())
        } else if is_one_of(&word, WITH_VALUE) && !word.contains('=') {
            format!("{word}={}", words.next().unwrap_or_default())
        } else {
            word
        });
    }
    joined
}

fn is_one_of(word: &str, names: &str) -> bool {
    names.split(' ').any(|name| word.split('=').next() == Some(name))
}

pub(super) fn spoils_ir(word: &str) -> bool {
    is_one_of(word, SPOILERS)
}

/// Whether one of `words` sets the option `name`.
pub(super) fn sets(words: &[String], name: &str) -> bool {
    words.iter().any(|word| is_one_of(word, name))
}

/// The value that the option `name` is given last.
pub(super) fn value<'a>(words: &'a [String], name: &str) -> Option<&'a str> {
    words.iter().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

pub(super) fn optimisation(words: &[String]) -> Option<&str> {
    value(words, "-Copt-level")
}

/// Adds what makes rustc put all of a crate's functions into one module, with their names.
///
/// rustc leaves a small function for its callers' crates to compile, so that it would be missing.
/// Only an unstable flag stops that, which the variable allows for the `crates`, or with `1` for all.
pub(super) fn for_ir(mut command: Invocation, crates: &str) -> Invocation {
    command.environment.push((BOOTSTRAP, crates.to_owned()));
    command.with(["-Cdebuginfo=2", "-Ccodegen-units=1", "-Zcross-crate-inline-threshold=never"])
}

/// Makes rustc tell of its passes, or else write its vectorizer's remarks into a folder.
pub(super) fn for_messages(job: &Job<'_>, remarks: &Path) -> Vec<String> {
    match job.log_options {
        [] => vec!["-Cremark=loop-vectorize".into(), format!("-Zremark-dir={}", remarks.display())],
        options => options.iter().map(|option| format!("-Cllvm-args={option}")).collect(),
    }
}
