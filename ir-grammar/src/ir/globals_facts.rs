//! What only a reading of the whole module can tell about the globals that a function names.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{GlobalId, ModRef, ValueId};

/// The results of LLVM's `globals-aa` for one function. They travel with the function, so that any
/// copy of it is analysed alike.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GlobalsFacts {
    /// The internal variables whose address is never taken.
    pub unescaped: FxHashSet<GlobalId>,
    /// Those of them that hold the only pointer to their allocation.
    pub owners: FxHashSet<GlobalId>,
    /// The calls that allocate for an owner.
    pub allocations: FxHashMap<ValueId, GlobalId>,
    /// All that a callee may do, where that is less than its attributes allow.
    pub effects: FxHashMap<GlobalId, ModRef>,
    /// What a callee may do to an unescaped variable, other than through its arguments. A pair
    /// that is left out is not known.
    pub accesses: FxHashMap<(GlobalId, GlobalId), ModRef>,
    /// Whether LLVM believes one of these without a proof.
    pub is_doubtful: bool,
}
