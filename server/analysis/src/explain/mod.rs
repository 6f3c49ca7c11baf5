//! What LLVM cannot say: every write that an access may see, how LLVM's answer stands against
//! those, and the promises that would free a load.
//!
//! These answers ask the same alias rules as LLVM's do, without its limits and flaws, and then the
//! rules and summaries that LLVM lacks. None depends on what was asked before it.

mod annotations;
mod attribute_fixes;
mod candidates;
mod conflicts;
mod contradictions;
mod fixes;
mod hoist_verdict;
mod pairs;
mod promise;
mod readers;
mod reasons;
mod refine;
mod search;
mod skipped;
mod standing;
pub(crate) mod stores;
mod suspects;
#[cfg(test)]
mod tests;
mod updates;
mod writers;

use std::sync::Arc;

use ir_grammar::{Arena, BlockId, Function, MetadataId, ValueId};
use rustc_hash::FxHashMap;

pub use self::annotations::Annotation;
pub use self::attribute_fixes::AttributeFix;
pub use self::contradictions::Contradiction;
pub use self::fixes::{AnnotatedFix, Freed};
pub use self::hoist_verdict::{Blocker, HoistVerdict, LoopRead};
pub use self::pairs::{Memory, Operand, Pair, PairResult, Relation};
pub use self::promise::Promise;
pub use self::readers::Readers;
pub use self::reasons::{Derivation, Reach, Reason, Types};
pub(crate) use self::skipped::SkippedWriters;
pub use self::standing::{OverlapEvidence, Standing};
pub use self::stores::promotion::LoopStore;
pub use self::stores::{Removal, Shortening, is_write};
pub(crate) use self::writers::Screen;
pub use self::writers::{Certainty, Dependence, Iteration, Writers};
use crate::alias::{AliasAnalysis, Beyond, Options};
use crate::cancel::Cancellation;
use crate::cfg::Flow;
use crate::legality::speculation::Speculation;
use crate::mssa::{MemorySsa, Translator, Walker};
use crate::summaries::{CalleesOf, Summaries, SummarySource};

/// The accesses that one question may visit. LLVM's walker stops at a hundred.
pub const SEARCH_LIMIT: u32 = 250_000;

pub struct Explainer<'a> {
    function: &'a Function,
    flow: &'a Flow,
    ssa: &'a MemorySsa,
    alias: AliasAnalysis<'a>,
    beyond: Beyond<'a>,
    summaries: Option<&'a dyn SummarySource>,
    /// [`Summaries::is_other_type`] of the tags compared so far. Few pairs come up, very often.
    other_types: FxHashMap<(MetadataId, MetadataId), bool>,
    translator: Translator<'a>,
    /// LLVM's walker with its limits lifted. Most functions never need it.
    lifted: Option<Walker<'a>>,
    search_limit: u32,
    steps_left: u32,
    loop_cache: hoist_verdict::LoopCache,
    stores: stores::StoreCache,
    pub(crate) speculation: Speculation<'a>,
    trials: attribute_fixes::Trials,
    /// A block, and whether each block can reach it.
    leading_to: Option<(BlockId, Arena<BlockId, bool>)>,
    has_barrier: Option<bool>,
}

impl<'a> Explainer<'a> {
    /// It knows a callee by its attributes alone.
    pub fn new(function: &'a Function, flow: &'a Flow, ssa: &'a MemorySsa) -> Self {
        Self {
            function,
            flow,
            ssa,
            alias: AliasAnalysis::new(function, flow, Options::OURS),
            beyond: Beyond::default(),
            summaries: None,
            other_types: FxHashMap::default(),
            translator: Translator::new(function, flow),
            lifted: None,
            search_limit: SEARCH_LIMIT,
            steps_left: SEARCH_LIMIT,
            loop_cache: hoist_verdict::LoopCache::default(),
            stores: stores::StoreCache::default(),
            speculation: Speculation::new(function, flow),
            trials: attribute_fixes::Trials::default(),
            leading_to: None,
            has_barrier: None,
        }
    }

    /// Spares the work of finding all of a loop's writers, where one is enough to refuse a move.
    pub(crate) fn stop_at_first_writer(&mut self) {
        self.loop_cache.stops_at_first_writer = true;
    }

    /// It then knows the callees by their bodies too.
    pub fn read_callees(&mut self, summaries: &'a dyn SummarySource) {
        self.summaries = Some(summaries);
        self.beyond = Beyond::with(Arc::new(CalleesOf { function: self.function, summaries }));
    }

    /// Its answers are incomplete from then on.
    pub fn cancel_on(&mut self, cancellation: &Cancellation) {
        self.alias.cancel_on(cancellation);
    }

    /// Lowers the steps that a search for writers may take.
    pub fn limit_searches(&mut self, steps: u32) {
        self.search_limit = steps.min(SEARCH_LIMIT);
    }

    /// The steps that the last search for writers took.
    pub fn steps_spent(&self) -> u32 {
        self.search_limit.saturating_sub(self.steps_left)
    }

    /// The steps that all questions about loops and about what becomes of a write have taken.
    pub fn loop_steps_spent(&self) -> usize {
        self.loop_cache.steps
    }

    /// The rules behind these answers, for questions about two given instructions.
    pub(crate) fn alias(&mut self) -> &mut AliasAnalysis<'a> {
        &mut self.alias
    }

    /// `None` where no body could bear on the call, so that none is read for it.
    fn summaries_for(&self, call: ValueId) -> Option<&'a Summaries> {
        let is_named = self.function.callee_prototype(call).is_some();
        (is_named && self.function.intrinsic(call).is_none())
            .then(|| Some(self.summaries?.summaries()))?
    }
}
