//! Errors and warnings about the text.
//!
//! Each chunk is checked alone and gives a `Report`, which holds no absolute offsets and so
//! outlives edits elsewhere. The command line makes all reports at once; an editor's [`Checker`]
//! keeps them, and remakes those that an edit may have changed.

mod checker;
mod flaws;
mod report;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

pub use self::checker::Checker;
pub(crate) use self::report::Report;
use crate::Document;
use crate::document::ChunkKey;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub range: Range<usize>,
    pub severity: Severity,
    /// The kind of problem, such as `syntax` or `undefined-name`.
    pub code: &'static str,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Hint,
}

impl Document {
    /// Checks every item, on all cores. The result is in text order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let slots: Vec<_> = self.slots_in(0..self.len()).map(|(_, slot)| slot).collect();
        let reports: Vec<_> =
            slots.par_iter().map(|slot| (slot.key, Report::new(self, slot))).collect();
        self.gather(reports.iter().map(|(key, report)| (*key, report)))
    }

    /// Puts the diagnostics of reports, given in text order, at their places in the document.
    pub(crate) fn gather<'a>(
        &self,
        reports: impl IntoIterator<Item = (ChunkKey, &'a Report)>,
    ) -> Vec<Diagnostic> {
        let mut gathered = Vec::new();
        for (key, report) in reports.into_iter().filter(|(_, it)| !it.diagnostics.is_empty()) {
            let start = self.offset_of(key);
            gathered.extend(report.diagnostics.iter().map(|diagnostic| Diagnostic {
                range: start + diagnostic.range.start..start + diagnostic.range.end,
                ..diagnostic.clone()
            }));
        }
        gathered
    }
}
