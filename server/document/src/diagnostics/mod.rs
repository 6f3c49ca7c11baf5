//! Errors and warnings about the text.
//!
//! Each chunk is checked alone and gives a `ChunkReport`, which holds no absolute offsets and so
//! outlives edits elsewhere. Which reports to remake after an edit is told by their [`Facts`].

mod dependencies;
mod differences;
mod flaws;
mod foreign;
mod missing;
mod report;

use std::ops::Range;
use std::{fmt, mem};

use ir_grammar::DiagnosticKind;

pub use self::dependencies::{Dependents, Fact, Facts};
pub use self::differences::DumpRemark;
pub use self::foreign::NotIr;
pub use self::report::ChunkReport;
pub use self::report::Finding;
use crate::function::FunctionView;
use crate::store::{ChunkKey, Document};

/// How many errors a file shows, and as many warnings and hints. An editor chokes on more.
pub const MOST_SHOWN: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub range: Range<usize>,
    pub severity: Severity,
    /// The kind of problem, such as `syntax` or `undefined-name`.
    pub code: &'static str,
    pub message: String,
    /// Another place that the message names.
    pub cause: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Hint,
}

/// The word that a compiler would put before the message.
impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "note",
        })
    }
}

impl Document {
    /// What is wrong with the text of the function or loop dump that holds a line, counted from 0.
    pub fn function_diagnostics(&self, line: usize) -> Vec<Diagnostic> {
        let item = self.line(line).and_then(|it| self.item_at(self.nearest_code(it.start)));
        let Some(item) = item else { return Vec::new() };
        let report = match item.definition() {
            Some(definition) => ChunkReport::of_text(&FunctionView::new(definition)),
            None if foreign::unusable_dump(item).is_some() => ChunkReport::of_heading(item),
            None => ChunkReport::default(),
        };
        self.gather([(item.slot.key, &report)])
    }

    /// Puts the diagnostics of reports, given in text order, at their places in the document.
    pub fn gather<'a>(
        &self,
        reports: impl IntoIterator<Item = (ChunkKey, &'a ChunkReport)>,
    ) -> Vec<Diagnostic> {
        if let Some(foreign) = self.foreign() {
            return Vec::from_iter(foreign.diagnostic(self));
        }
        let (mut gathered, mut has_warned_of_dumps) = (Vec::new(), false);
        let mut reports = reports.into_iter().filter(|(_, report)| !report.is_clean()).peekable();
        while let Some(&(first, _)) = reports.peek() {
            let part = self.part_of(first);
            let hidden = part.admits_other_text().then_some(DiagnosticKind::StrayText.code());
            let (mut missing, mut found) = (Vec::new(), Vec::new());
            while let Some((key, report)) = reports.next_if(|(key, _)| part.contains(*key)) {
                let start = self.offset_of(key);
                let shown = report.diagnostics.iter().filter(|it| Some(it.code) != hidden);
                found.extend(shown.map(|diagnostic| Diagnostic {
                    range: start + diagnostic.range.start..start + diagnostic.range.end,
                    ..diagnostic.clone()
                }));
                let remarks = report.remarks.iter();
                found.extend(remarks.map(|(item, remark)| remark.diagnostic(self, start + item)));
                missing.push((start, &report.missing));
            }
            found.extend(missing::judge(&part, &missing));
            // One flag mends all the dumps of a log.
            if part.is_dump() {
                found.retain(|it| {
                    it.code != "incomplete" || !mem::replace(&mut has_warned_of_dumps, true)
                });
            }
            gathered.append(&mut found);
        }
        gathered.sort_by_key(|diagnostic| diagnostic.range.start);
        for severity in [Severity::Error, Severity::Warning, Severity::Hint] {
            curtail(&mut gathered, severity);
        }
        gathered
    }
}

/// Replaces the diagnostics past [`MOST_SHOWN`] by one that says that there are more.
fn curtail(diagnostics: &mut Vec<Diagnostic>, severity: Severity) {
    let mut count = 0;
    diagnostics.retain_mut(|diagnostic| {
        if diagnostic.severity != severity {
            return true;
        }
        count += 1;
        if count == MOST_SHOWN + 1 {
            diagnostic.code = "limit";
            diagnostic.message =
                format!("more {severity}s follow: only the first {MOST_SHOWN} are shown");
        }
        count <= MOST_SHOWN + 1
    });
}
