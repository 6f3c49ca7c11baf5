//! The flags of rustc and Cargo.

use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::process::Invocation;
use crate::unit::Job;

const FOR_CARGO: [&str; 2] = ["--all-features", "--no-default-features"];
const FOR_CARGO_WITH_VALUE: [&str; 4] = ["--features", "-F", "--target", "--profile"];
const OUTPUTS: [&str; 3] = ["-o", "--out-dir", "--emit"];

/// The flags that the user typed, by who takes them.
#[derive(Clone, Debug, Default)]
pub(super) struct Flags {
    pub(super) cargo: Vec<String>,
    pub(super) rustc: Vec<String>,
}

impl Flags {
    /// Leaves out those that name an output.
    pub(super) fn sort(words: &[String], has_cargo: bool, subject: &Path) -> Result<Flags> {
        let mut flags = Flags::default();
        let mut words = words.iter().cloned();
        while let Some(mut word) = words.next() {
            if word == "-C" || word == "--codegen" {
                word = format!("-C{}", words.next().unwrap_or_default());
            }
            let name = word.split('=').next().unwrap_or_default();
            let takes_value = OUTPUTS.contains(&name) || FOR_CARGO_WITH_VALUE.contains(&name);
            let value = (takes_value && name == word).then(|| words.next()).flatten();
            if word == "-Copt-level=0" {
                let message = "with opt-level=0 the build is unoptimised, and no load leaves a \
                               loop. Leave that flag out";
                return Err(Error::new(ErrorKind::WrongCall, subject, message));
            }
            if OUTPUTS.contains(&name) || name == "-Cincremental" {
                continue;
            }
            let is_for_cargo = FOR_CARGO.contains(&name) || FOR_CARGO_WITH_VALUE.contains(&name);
            let list = if has_cargo && is_for_cargo { &mut flags.cargo } else { &mut flags.rustc };
            list.extend([word].into_iter().chain(value));
        }
        Ok(flags)
    }
}

/// Whether one of `words` sets the option `name`.
pub(super) fn sets(words: &[String], name: &str) -> bool {
    words.iter().any(|word| word.split('=').next() == Some(name))
}

/// Adds what makes rustc put all of a crate's functions into one module, with their names.
///
/// rustc leaves a small function for its callers' crates to compile, so that it would be missing.
/// Only an unstable flag stops that, which the variable allows for the crate named, or with `1` for all.
pub(super) fn for_ir(mut command: Invocation, crate_name: &str, job: &Job<'_>) -> Invocation {
    command.environment.push(("RUSTC_BOOTSTRAP", crate_name.to_owned()));
    command
        .with(["-Cdebuginfo=2", "-Ccodegen-units=1", "-Zcross-crate-inline-threshold=never"])
        .with(job.log_options.iter().map(|option| format!("-Cllvm-args={option}")))
}
