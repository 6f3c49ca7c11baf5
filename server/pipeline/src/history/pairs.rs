//! The matching of two versions of a function, for those who have no log.

use ir_grammar::ValueId;
use memssa_document::ItemRef;

use super::matching::Matching;
use super::timeline::Dump;
use super::version::Version;

/// One instruction, in two versions.
pub(crate) struct Pair {
    pub(crate) old: ValueId,
    pub(crate) new: ValueId,
    /// Whether it has left its old order, or lost its old marks.
    pub(crate) is_displaced: bool,
}

pub(crate) fn pairs(old: ItemRef<'_>, new: ItemRef<'_>) -> Vec<Pair> {
    let [old, new] = [old, new]
        .map(|definition| Version::new(Dump { run: 0, definition, fingerprint: 0, survey: None }));
    let matching = Matching::new(&old, &new);
    let pair = |old| {
        Some(Pair { old, new: matching.kept(old)?, is_displaced: matching.is_displaced(old) })
    };
    old.ir().instructions().filter_map(pair).collect()
}
