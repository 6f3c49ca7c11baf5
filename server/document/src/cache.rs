//! What was worked out last from pieces of text, shared by all snapshots of a document.
//!
//! An edit invalidates nothing here. Instead, a hit is checked against the snapshot that asks.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

/// What even the smallest text counts for.
const LEAST_WEIGHT: usize = 2 << 10;
/// So many stay whatever their size, for the functions on screen may exceed the budget.
const ALWAYS_KEPT: usize = 4;

/// A piece of text in its place.
pub trait Text: Clone {
    /// The same for every version of the piece.
    fn place(&self) -> u64;
    fn bytes(&self) -> usize;
    /// Whether no edit came between the two.
    fn has_same_text(&self, other: &Self) -> bool;
}

pub struct Cache<T, V>(Mutex<State<T, V>>);

struct State<T, V> {
    entries: FxHashMap<u64, Entry<T, V>>,
    /// In bytes of text.
    budget: usize,
    weight: usize,
    clock: u64,
}

struct Entry<T, V> {
    text: T,
    /// Locked while the value is made. An editor asks several things after each edit, and they then
    /// share one parse.
    value: Arc<Mutex<Option<Arc<V>>>>,
    last_used: u64,
}

impl<T: Text, V> Cache<T, V> {
    pub fn new(budget: usize) -> Self {
        Self(Mutex::new(State { entries: FxHashMap::default(), budget, weight: 0, clock: 0 }))
    }

    /// Neither stores anything nor counts as a use.
    pub fn get(&self, text: &T, is_current: impl Fn(&V) -> bool) -> Option<Arc<V>> {
        let state = lock(&self.0);
        let cell = state
            .entries
            .get(&text.place())
            .filter(|it| it.text.has_same_text(text))?
            .value
            .clone();
        drop(state);
        let value = lock(&cell).clone()?;
        is_current(&value).then_some(value)
    }

    pub(crate) fn get_or_make(
        &self,
        text: &T,
        is_current: impl Fn(&V) -> bool,
        make: impl FnOnce() -> V,
    ) -> Arc<V> {
        let cell = lock(&self.0).touch(text).value.clone();
        let mut value = lock(&cell);
        value.take_if(|it| !is_current(it));
        value.get_or_insert_with(|| Arc::new(make())).clone()
    }
}

/// A panic in the parser leaves its entry empty, so a poisoned lock guards nothing broken.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Text, V> Entry<T, V> {
    fn weight(&self) -> usize {
        self.text.bytes().max(LEAST_WEIGHT)
    }
}

impl<T: Text, V> State<T, V> {
    /// The entry for this very text, marked as just used.
    fn touch(&mut self, text: &T) -> &Entry<T, V> {
        let place = text.place();
        let old = self.remove(place).filter(|old| old.text.has_same_text(text));
        self.clock += 1;
        let value = old.map(|old| old.value).unwrap_or_default();
        let entry = Entry { text: text.clone(), value, last_used: self.clock };
        self.weight += entry.weight();
        self.entries.insert(place, entry);
        if self.weight > self.budget {
            self.evict();
        }
        &self.entries[&place]
    }

    fn remove(&mut self, place: u64) -> Option<Entry<T, V>> {
        self.entries.remove(&place).inspect(|entry| self.weight -= entry.weight())
    }

    /// Frees a quarter of the budget at once, so that the sorting is rare.
    fn evict(&mut self) {
        let mut by_age: Vec<_> =
            self.entries.iter().map(|(place, it)| (it.last_used, *place)).collect();
        by_age.sort_unstable_by_key(|&(last_used, _)| Reverse(last_used));
        for (_, place) in by_age.into_iter().skip(ALWAYS_KEPT).rev() {
            if self.weight <= self.budget / 4 * 3 {
                break;
            }
            self.remove(place);
        }
    }
}
