//! All the diagnostics of a document: of its text, of LLVM's answers, and of a lit test's checks.
//!
//! The command line makes all reports at once. An editor's [`Checker`] keeps them, and remakes those
//! that an edit may have changed.

mod checker;
#[cfg(test)]
mod tests;

use memssa_document::{ChunkReport, Diagnostic, Document, MOST_SHOWN};
use memssa_explain::standing_diagnostics;
use memssa_pipeline::stale_checks;
use rayon::prelude::*;

pub use self::checker::Checker;

/// Checks every item, on all cores. The result is in text order.
pub fn diagnostics(document: &Document) -> Vec<Diagnostic> {
    let slots: Vec<_> = document.slots_in(0..document.len()).map(|(_, slot)| slot).collect();
    let check = |slot| ChunkReport::new(document, slot, standing_diagnostics);
    let reports: Vec<_> = slots.par_iter().map(|slot| (slot.key, check(slot))).collect();
    with_stale_checks(document, document.gather(reports.iter().map(|(key, report)| (*key, report))))
}

/// These rest on the `RUN` lines, which may be anywhere, so no chunk's report holds them.
fn with_stale_checks(document: &Document, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.extend(stale_checks(document).into_iter().take(MOST_SHOWN));
    diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
    diagnostics
}
