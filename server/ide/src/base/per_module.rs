//! Results that rest on a whole module, and so last for one version of the text.

use std::sync::{Arc, Mutex};

use memssa_analysis::internal::GlobalsAa;
use rustc_hash::FxHashMap;

use crate::base::cache::lock;
use crate::base::callers::Callers;
use crate::base::document::{ChunkKey, Part};
use crate::base::function::contain;

#[derive(Default)]
pub(crate) struct ModuleResults {
    pub(super) globals_aa: PerModule<GlobalsAa>,
    pub(super) callers: PerModule<Callers>,
}

/// By the first key of the module's part.
pub(super) struct PerModule<T>(Mutex<FxHashMap<ChunkKey, Arc<Slot<T>>>>);

/// Locked while it is worked out, so that requests which come together share the work.
type Slot<T> = Mutex<Option<Arc<T>>>;

impl<T> Default for PerModule<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> PerModule<T> {
    /// `None` if the request was cancelled, or we failed on an item.
    pub(super) fn get_or_make(
        &self,
        part: &Part<'_>,
        make: impl FnOnce() -> Arc<T>,
    ) -> Option<Arc<T>> {
        let slot = lock(&self.0).entry(part.keys.start).or_default().clone();
        let mut result = lock(&slot);
        if result.is_none() {
            *result = contain(make).filter(|_| !part.document.is_cancelled());
        }
        result.clone()
    }
}
