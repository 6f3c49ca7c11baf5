//! What becomes of a store, a memset or a copy: whether it can go, and whether it can leave its loop.
//!
//! This is decided here alone. An explanation puts the verdict into words, and `motion` acts on it.

mod backward;
mod bytes;
mod forward;
pub(crate) mod promotion;
mod write;

use std::ops::Range;

use ir_grammar::{BlockId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::forward::{Sightings, Until};
pub(super) use self::write::is_copy;
pub use self::write::is_write;
use self::write::{Write, is_memset};
use super::Explainer;
use crate::alias::Rule;
use crate::cfg::PrecedingEvents;
use crate::legality::refusal::{Obstacle, Refusal};

/// Whether a write can go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Removal {
    /// Nothing can see it.
    Dead {
        /// What overwrites it or ends its object, the nearest first.
        by: Vec<ValueId>,
        /// The instruction that captures the object, if that alone comes too late to keep the write.
        escape: Option<ValueId>,
        /// What LLVM takes for a reader, with the rule that it lacks.
        mistaken: Option<(ValueId, Rule)>,
    },
    /// The memory has these bytes already, as these writes, allocations or this load show.
    Redundant { by: Vec<ValueId> },
    /// The blocker is the nearest instruction that may see it.
    Kept { refusal: Refusal, shortening: Option<Shortening> },
}

/// A memset or a copy of which only a part can be seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortening {
    /// The bytes to keep. They have the alignment of the whole.
    pub kept: Range<u64>,
    /// What overwrites the others or ends their object.
    pub by: Vec<ValueId>,
}

/// What has been worked out about writes.
#[derive(Default)]
pub(super) struct StoreCache {
    /// For a dereferenceable argument, what may free it.
    pub(super) frees: FxHashMap<ValueId, PrecedingEvents>,
    /// `None` where the search gave up.
    readers: FxHashMap<ValueId, Option<FxHashSet<ValueId>>>,
    /// The blocks from which some path leaves the function.
    leaving: Option<FxHashSet<BlockId>>,
}

impl Removal {
    /// `None` unless the instruction is a store, a memset or a copy, and can be reached.
    pub fn of(explainer: &mut Explainer<'_>, instruction: ValueId) -> Option<Self> {
        let Explainer { function, flow, .. } = *explainer;
        function[instruction].block.filter(|&it| flow.dominators().is_reachable(it))?;
        let write = explainer.write(instruction)?;
        if let Err(refusal) = write.check_removable(function) {
            return Some(Self::Kept { refusal, shortening: None });
        }
        let may_shorten = write.length.is_some()
            && matches!(function.intrinsic(instruction), Some("memset" | "memcpy" | "memmove"));
        let until = if may_shorten { Until::BothEndsAreSeen } else { Until::AnyByteIsSeen };
        let found = explainer.follow(&write, until);
        let Some(&refusal) = found.observers.first() else {
            return Some(explainer.dead(&write, found));
        };
        if let Some(by) = explainer.sources_of_contents(&write) {
            return Some(Self::Redundant { by });
        }
        let shortening = if may_shorten { explainer.shortening(&write, found) } else { None };
        Some(Self::Kept { refusal, shortening })
    }
}

impl Explainer<'_> {
    fn dead(&mut self, write: &Write, found: Sightings) -> Removal {
        let is_local = self.alias.is_local_object(write.object);
        let too_early = found.spared.iter().find(|it| it.1 == Rule::CapturedLater);
        let escape = too_early
            .and_then(|&(point, _)| self.beyond.telling_capture(&self.alias, write.object, point));
        // LLVM's pass minds where a local object escapes, which may spare a call without its body.
        let mistaken = found.spared.into_iter().find(|&(_, rule)| match rule {
            Rule::Induction | Rule::FixedAddresses => true,
            Rule::CalleeBody => !is_local,
            _ => false,
        });
        Removal::Dead { by: found.ends, escape, mistaken }
    }

    /// A copy keeps its start, or its source would need a new address too.
    fn shortening(&self, write: &Write, found: Sightings) -> Option<Shortening> {
        let function = self.function;
        let align = function.call(write.instruction)?.parameters[0].align.max(1);
        let (seen, length) = (found.seen.hull()?, write.length? as u64);
        let start = if is_memset(function, write.instruction) { seen.start as u64 } else { 0 };
        let kept = start / align * align..(seen.end as u64).next_multiple_of(align).min(length);
        (kept != (0..length)).then_some(Shortening { kept, by: found.ends })
    }

    /// Whether the search down from a write shows that `reader` sees none of it.
    pub(super) fn is_hidden_from(&mut self, writer: ValueId, reader: ValueId) -> bool {
        if !self.stores.readers.contains_key(&writer) {
            let found = self.write(writer).map(|it| self.follow(&it, Until::NoPathIsLeft));
            let readers = found.filter(Sightings::is_complete).map(|found| {
                let reads = |it: &&Refusal| it.obstacle != Obstacle::MayNotContinue;
                found.observers.iter().filter(reads).map(|it| it.blocker).collect()
            });
            self.stores.readers.insert(writer, readers);
        }
        self.stores.readers[&writer].as_ref().is_some_and(|it| !it.contains(&reader))
    }

    /// Whether no path from the block leaves the function.
    fn is_endless(&mut self, block: BlockId) -> bool {
        let cfg = self.flow.cfg();
        let leaving = self.stores.leaving.get_or_insert_with(|| {
            let mut pending: Vec<_> =
                cfg.blocks().filter(|&it| cfg.successors(it).is_empty()).collect();
            let mut leaving = FxHashSet::from_iter(pending.iter().copied());
            while let Some(block) = pending.pop() {
                pending
                    .extend(cfg.predecessors(block).iter().filter(|&&from| leaving.insert(from)));
            }
            leaving
        });
        !leaving.contains(&block)
    }
}
