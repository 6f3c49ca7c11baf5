//! The FileCheck lines of a lit test that prints MemorySSA.
//!
//! `runs` reads the `RUN` lines, and `expected` says which annotations each of them prints. From
//! that, `stale` finds the checks that fail. To `update` them, `matching` tries each on the whole
//! `output`, and the `writer` adds those that are lacking. The output of a `pipeline` that
//! transforms the module comes from `opt`, which the caller runs.

mod expected;
mod matching;
mod output;
mod pattern;
mod pipeline;
mod runs;
mod spelling;
mod stale;
#[cfg(test)]
mod tests;
mod update;
mod writer;

use std::ops::Range;

use memssa_document::{Diagnostic, Document, Severity};

pub use self::pipeline::RunOpt;
pub use self::stale::stale_checks;
pub use self::update::{
    ChecksAction, ChecksUpdate, checks_update_at, update_checks, update_checks_with,
};

/// In bytes. An editor reads a test whole after each edit, so it leaves larger files alone.
const LARGEST_TEST: usize = 1 << 20;
/// In bytes: how near the top an editor looks for the first `RUN` line.
const HEAD: usize = 4 << 10;

/// Whether an editor should treat the document as a test. Only its start is looked at.
fn is_small_test(document: &Document) -> bool {
    let holds_run = |text: &str| text[..text.floor_char_boundary(HEAD)].contains("RUN:");
    document.len() <= LARGEST_TEST
        && document.items_in(0..document.len().min(HEAD)).any(|it| holds_run(it.text()))
}

fn complaint(range: Range<usize>, severity: Severity, message: String) -> Diagnostic {
    Diagnostic { range, severity, code: "stale-check", message, cause: None }
}
