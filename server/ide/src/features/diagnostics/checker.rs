//! Diagnostics that follow edits, made in small steps.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::dependencies::{Dependents, Fact, Facts};
use super::{Diagnostic, Report};
use crate::Document;
use crate::base::document::{Aspect, ChunkKey};

/// Checks a document a little at a time, and after an edit checks only what that may have changed.
pub struct Checker {
    document: Document,
    /// A stale report still fits its chunk's text, so it is shown until it is remade.
    reports: FxHashMap<ChunkKey, (Report, Facts)>,
    dependents: Dependents,
    /// The chunks whose reports have diagnostics.
    flagged: BTreeSet<ChunkKey>,
    stale: FxHashSet<ChunkKey>,
    /// The order in which to check. It may also hold chunks that are no longer stale.
    queue: VecDeque<ChunkKey>,
}

impl Checker {
    pub fn new(document: Document) -> Checker {
        let queue: VecDeque<_> = document.slots_in(0..document.len()).map(|it| it.1.key).collect();
        let stale = queue.iter().copied().collect();
        let (reports, dependents, flagged) = Default::default();
        Checker { document, reports, dependents, flagged, stale, queue }
    }

    /// Moves on to a later version of the document. The edited items are checked first.
    ///
    /// Returns whether the change may affect functions other than the edited ones.
    pub fn update(&mut self, document: Document) -> bool {
        let changes = document.changes_since(&self.document);
        let has_same_limit = document.settings.check_limit == self.document.settings.check_limit;
        let names = changes.names.filter(|_| has_same_limit);
        self.document = document;
        for &key in &changes.removed {
            self.forget(key);
            self.stale.remove(&key);
        }
        for &key in changes.added.iter().rev() {
            self.stale.insert(key);
            self.queue.push_front(key);
        }
        let Some(names) = names else {
            self.queue.extend(self.reports.keys().filter(|&&key| self.stale.insert(key)));
            return true;
        };
        for (name, aspect) in &names {
            let fact = Fact::new(name, *aspect);
            let candidates = self.dependents.candidates(fact);
            let affected = candidates.filter(|key| self.reports[key].1.contains(fact));
            self.queue.extend(affected.filter(|&key| self.stale.insert(key)));
        }
        names.iter().any(|(_, aspect)| *aspect == Aspect::Meaning)
    }

    /// Checks one function, or a few small items. Returns whether to go on.
    ///
    /// If the document is cancelled meanwhile, the work is left for its next version.
    pub fn step(&mut self) -> bool {
        while let Some(key) = self.queue.pop_front() {
            if self.stale.contains(&key)
                && let Some(slot) = self.document.slot(key)
            {
                let (report, facts) = Report::with_facts(&self.document, slot);
                if self.document.is_cancelled() {
                    self.queue.push_front(key);
                    return false;
                }
                self.stale.remove(&key);
                self.forget(key);
                self.flagged.extend((!report.is_clean()).then_some(key));
                self.dependents.insert(key, &facts);
                self.reports.insert(key, (report, facts));
                break;
            }
        }
        !self.is_done()
    }

    pub fn is_done(&self) -> bool {
        self.stale.is_empty()
    }

    pub fn percent_done(&self) -> u32 {
        let chunks = self.document.chunk_count().max(1);
        (100 - self.stale.len() * 100 / chunks) as u32
    }

    /// What is known so far, in text order. Once done, it equals [`Document::diagnostics`].
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.document.gather(self.flagged.iter().map(|key| (*key, &self.reports[key].0)))
    }

    fn forget(&mut self, key: ChunkKey) {
        if let Some((_, facts)) = self.reports.remove(&key) {
            self.dependents.remove(key, &facts);
            self.flagged.remove(&key);
        }
    }
}
