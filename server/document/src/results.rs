//! What a document keeps of the analyses that read more than one function.

use std::sync::{Arc, Mutex, Weak};

use ir_grammar::Name;
use memssa_analysis::globals_aa::{GlobalsAa, Usage};
use memssa_analysis::points_to::PointsTo;
use memssa_analysis::summaries::{SharedSummaries, Summaries};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, Reads, Sketched};
use crate::cache::lock;

/// These last for one version of the text.
#[derive(Default)]
pub struct VersionResults {
    pub globals_aa: PerModule<GlobalsAa>,
    pub callers: PerModule<Callers>,
    /// By the first key of the module's part.
    pub(crate) summaries: Mutex<FxHashMap<u64, SharedSummaries>>,
    pub(crate) last_callees: LastCallees,
}

/// A function's summaries, and what they rest on.
pub struct Callees {
    pub summaries: Summaries,
    /// Every callee that was looked up. A thorough answer leaves out what another has read.
    pub names: Vec<Name>,
    pub bodies: Vec<Arc<Sketched>>,
}

/// The callees of the function that one version of the text was last asked about. An editor asks at
/// every step of the cursor, which mostly stays in one function.
#[derive(Default)]
pub(crate) struct LastCallees(pub Mutex<Option<(Weak<Analysis>, Arc<Callees>)>>);

/// What a whole module shows of its calls.
pub struct Callers {
    pub(crate) points_to: Option<PointsTo>,
    /// The numbers of the debug scopes from which some code was inlined.
    pub(crate) inlined_scopes: FxHashSet<u32>,
}

/// What one body contributes to `globals-aa`.
pub(crate) struct Surveyed {
    pub reads: Reads,
    pub(crate) usage: Arc<Usage>,
}

/// By the first key of the module's part.
pub struct PerModule<T>(Mutex<FxHashMap<u64, Arc<Slot<T>>>>);

/// Locked while it is worked out, so that requests which come together share the work.
type Slot<T> = Mutex<Option<Arc<T>>>;

impl<T> Default for PerModule<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> PerModule<T> {
    /// A failure is not kept.
    pub(crate) fn get_or_make(
        &self,
        key: u64,
        make: impl FnOnce() -> Option<Arc<T>>,
    ) -> Option<Arc<T>> {
        let slot = lock(&self.0).entry(key).or_default().clone();
        let mut result = lock(&slot);
        if result.is_none() {
            *result = make();
        }
        result.clone()
    }
}
