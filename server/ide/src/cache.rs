//! The analyses that were used last, shared by all snapshots of a document.
//!
//! An edit invalidates nothing here. Instead, a hit is checked against the snapshot that asks.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::document::{ChunkKey, ItemRef};

/// In bytes of IR text, to which the size of an analysis is roughly proportional.
const BUDGET: usize = 4 << 20;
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
    analysis: Arc<Analysis>,
    weight: usize,
    last_used: u64,
}

impl Cache {
    pub(crate) fn get(&self, definition: ItemRef<'_>) -> Option<Arc<Analysis>> {
        let analysis = self.state().entries.get(&definition.slot.key)?.analysis.clone();
        analysis.is_current(definition).then_some(analysis)
    }

    /// Stores an analysis, or marks it as just used.
    pub(crate) fn keep(&self, definition: ItemRef<'_>, analysis: Arc<Analysis>) {
        let weight = definition.slot.bytes().max(LEAST_WEIGHT);
        let mut state = self.state();
        state.clock += 1;
        let entry = Entry { analysis, weight, last_used: state.clock };
        let replaced = state.entries.insert(definition.slot.key, entry);
        state.weight = state.weight + weight - replaced.map_or(0, |entry| entry.weight);
        if state.weight > BUDGET {
            state.evict();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Frees a quarter of the budget at once, so that the sorting is rare.
    fn evict(&mut self) {
        let mut by_age: Vec<_> =
            self.entries.iter().map(|(key, it)| (it.last_used, *key)).collect();
        by_age.sort_unstable_by_key(|&(last_used, _)| Reverse(last_used));
        for (_, key) in by_age.into_iter().skip(ALWAYS_KEPT).rev() {
            if self.weight <= BUDGET / 4 * 3 {
                break;
            }
            self.weight -= self.entries.remove(&key).map_or(0, |entry| entry.weight);
        }
    }
}
