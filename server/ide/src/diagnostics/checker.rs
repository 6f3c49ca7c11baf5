//! Diagnostics that follow edits, made in small steps.

use std::collections::{BTreeSet, VecDeque};

use ir_grammar::Module;
use ir_grammar::Name;
use memssa_document::{
    Aspect, ChunkKey, ChunkReport, Dependents, Diagnostic, Document, Fact, Facts, ItemRef, contain,
};
use memssa_explain::standing_diagnostics;
use rustc_hash::{FxHashMap, FxHashSet};

use super::with_stale_checks;

/// Checks a document a little at a time, and after an edit checks only what that may have changed.
pub struct Checker {
    document: Document,
    /// A stale report still fits its chunk's text, so it is shown until it is remade.
    reports: FxHashMap<ChunkKey, (ChunkReport, Facts)>,
    dependents: Dependents,
    /// The chunks whose reports have diagnostics.
    flagged: BTreeSet<ChunkKey>,
    /// The chunks whose reports rest on what their callers pass.
    watching_callers: BTreeSet<ChunkKey>,
    stale: FxHashSet<ChunkKey>,
    /// The order in which to check. It may also hold chunks that are no longer stale.
    queue: VecDeque<ChunkKey>,
}

impl Checker {
    pub fn new(document: Document) -> Checker {
        let queue: VecDeque<_> = document.slots_in(0..document.len()).map(|it| it.1.key).collect();
        let stale = queue.iter().copied().collect();
        let (reports, dependents, flagged, watching_callers) = Default::default();
        Checker { document, reports, dependents, flagged, watching_callers, stale, queue }
    }

    /// Moves on to a later version of the document. The edited items are checked first.
    ///
    /// Returns whether the change may affect functions other than the edited ones.
    pub fn update(&mut self, document: Document) -> bool {
        let changes = document.changes_since(&self.document);
        let edited = changes.removed.iter().chain(&changes.added).copied();
        let names = changes.names.filter(|_| answers_alike(&self.document, &document, edited));
        let old = std::mem::replace(&mut self.document, document);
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
        let mut affected =
            Vec::from_iter(names.iter().flat_map(|(name, aspect)| self.resting_on(name, *aspect)));
        let versions = [(&old, &changes.removed), (&self.document, &changes.added)];
        for (version, keys) in versions {
            let slots = keys.iter().filter_map(|&key| version.slot(key));
            for definition in
                slots.flat_map(|slot| version.items_of(slot)).filter_map(ItemRef::definition)
            {
                affected.extend(self.affected_by(definition, &old));
            }
        }
        self.queue.extend(affected.into_iter().filter(|&key| self.stale.insert(key)));
        names.iter().any(|(_, aspect)| *aspect == Aspect::Meaning)
    }

    fn resting_on(&self, name: &Name, aspect: Aspect) -> Vec<ChunkKey> {
        let fact = Fact::new(name, aspect);
        self.dependents.candidates(fact).filter(|key| self.reports[key].1.contains(fact)).collect()
    }

    /// The callees and callers of an edited definition whose reports have read it. A caller is
    /// spared if the body does to it what it did before.
    fn affected_by(&self, definition: ItemRef<'_>, old: &Document) -> Vec<ChunkKey> {
        let is_named = |key: &ChunkKey| {
            self.reports[key]
                .0
                .callers_of
                .as_deref()
                .is_some_and(|it| definition.text().contains(it))
        };
        let mut affected = Vec::from_iter(self.watching_callers.iter().copied().filter(is_named));
        let Some(name) = definition.name() else { return affected };
        let callers = self.resting_on(name, Aspect::Body);
        let sketch = |version: &Document| {
            let definition = version.part_of(definition.slot.key).lookup(name)?.definition()?;
            contain(|| definition.sketched().sketch.clone())
        };
        if !callers.is_empty() && sketch(old) != sketch(&self.document) {
            affected.extend(callers);
        }
        affected
    }

    /// Checks one function, or a few small items. Returns whether to go on.
    ///
    /// If the document is cancelled meanwhile, the work is left for its next version.
    pub fn step(&mut self) -> bool {
        while let Some(key) = self.queue.pop_front() {
            if self.stale.contains(&key)
                && let Some(slot) = self.document.slot(key)
            {
                let (report, facts) =
                    ChunkReport::with_facts(&self.document, slot, standing_diagnostics);
                if self.document.is_cancelled() {
                    self.queue.push_front(key);
                    return false;
                }
                self.stale.remove(&key);
                self.forget(key);
                self.flagged.extend((!report.is_clean()).then_some(key));
                self.watching_callers.extend(report.callers_of.as_ref().map(|_| key));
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
        let reports = self.flagged.iter().map(|key| (*key, &self.reports[key].0));
        with_stale_checks(&self.document, self.document.gather(reports))
    }

    fn forget(&mut self, key: ChunkKey) {
        if let Some((_, facts)) = self.reports.remove(&key) {
            self.dependents.remove(key, &facts);
            self.flagged.remove(&key);
            self.watching_callers.remove(&key);
        }
    }
}

/// Whether LLVM's answers rest on the same settings, and on the same facts about whole modules.
fn answers_alike(
    old: &Document,
    new: &Document,
    mut edited: impl Iterator<Item = ChunkKey>,
) -> bool {
    let choice =
        |it: &Document| (it.settings.check_limit, it.settings.globals_aa, it.settings.llvm);
    let has_same_facts = |key| old.part_of(key).globals_aa() == new.part_of(key).globals_aa();
    let has_same_llvm = |key| old.part_of(key).llvm() == new.part_of(key).llvm();
    choice(old) == choice(new)
        && edited.all(|key| has_same_llvm(key) && (!new.settings.globals_aa || has_same_facts(key)))
}
