//! The analyses that were used last, shared by all snapshots of a document.
//!
//! An edit invalidates nothing here. Instead, a hit is checked against the snapshot that asks.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::base::analysis::Analysis;
use crate::base::document::{ChunkKey, ItemRef, Slot};

/// In bytes of IR text. An analysis is about ten times the size of its text, and quickly remade.
const BUDGET: usize = 1 << 20;
/// What even the smallest function counts for.
const LEAST_WEIGHT: usize = 2 << 10;
/// So many stay whatever their size, for the functions on screen may exceed the budget.
const ALWAYS_KEPT: usize = 4;

#[derive(Default)]
pub(crate) struct Cache(Mutex<State>);

#[derive(Default)]
struct State {
    entries: FxHashMap<ChunkKey, Entry>,
    weight: usize,
    clock: u64,
}

struct Entry {
    slot: Slot,
    /// Locked while the function is parsed. An editor asks several things after each edit, and
    /// they then share one parse.
    analysis: Arc<Mutex<Option<Arc<Analysis>>>>,
    last_used: u64,
}

impl Entry {
    fn weight(&self) -> usize {
        self.slot.bytes().max(LEAST_WEIGHT)
    }

    fn is_for(&self, definition: ItemRef<'_>) -> bool {
        self.slot.has_same_text(definition.slot)
    }
}

impl Cache {
    /// Neither stores anything nor counts as a use.
    pub(crate) fn get(&self, definition: ItemRef<'_>) -> Option<Arc<Analysis>> {
        let key = definition.slot.key;
        let cell =
            lock(&self.0).entries.get(&key).filter(|it| it.is_for(definition))?.analysis.clone();
        let analysis = lock(&cell).clone()?;
        analysis.is_current(definition).then_some(analysis)
    }

    pub(crate) fn get_or_analyse(&self, definition: ItemRef<'_>) -> Arc<Analysis> {
        let cell = lock(&self.0).touch(definition).analysis.clone();
        let mut analysis = lock(&cell);
        analysis.take_if(|it| !it.is_current(definition));
        analysis.get_or_insert_with(|| Arc::new(Analysis::new(definition))).clone()
    }
}

/// A panic in the parser leaves its entry empty, so a poisoned lock guards nothing broken.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    /// The entry for this very text, marked as just used.
    fn touch(&mut self, definition: ItemRef<'_>) -> &Entry {
        let key = definition.slot.key;
        let old = self.remove(key).filter(|old| old.is_for(definition));
        self.clock += 1;
        let entry = Entry {
            slot: definition.slot.clone(),
            analysis: old.map(|old| old.analysis).unwrap_or_default(),
            last_used: self.clock,
        };
        self.weight += entry.weight();
        self.entries.insert(key, entry);
        if self.weight > BUDGET {
            self.evict();
        }
        &self.entries[&key]
    }

    fn remove(&mut self, key: ChunkKey) -> Option<Entry> {
        self.entries.remove(&key).inspect(|entry| self.weight -= entry.weight())
    }

    /// Frees a quarter of the budget at once, so that the sorting is rare.
    fn evict(&mut self) {
        let mut by_age: Vec<_> =
            self.entries.iter().map(|(key, it)| (it.last_used, *key)).collect();
        by_age.sort_unstable_by_key(|&(last_used, _)| Reverse(last_used));
        for (_, key) in by_age.into_iter().skip(ALWAYS_KEPT).rev() {
            if self.weight <= BUDGET / 4 * 3 {
                break;
            }
            self.remove(key);
        }
    }
}
