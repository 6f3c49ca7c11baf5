//! Alias analysis: whether two accesses can meet in memory, and the rule that says so.
//!
//! One set of rules serves two askers. With `Options::LLVM` it answers as the function's release of LLVM does, limits,
//! flaws and query order included. With `Options::OURS`, and told which `Iterations` a question
//! spans, every "no" is a proof.
//!
//! A question about two pointers passes these layers, and the first to know decides: `targets`
//! (NVPTX), `pointers` (with `offsets` and `merges` below it), `scopes`, `tbaa`, `globals`,
//! `targets` (AMDGPU). `instructions` and `calls` turn questions about instructions into such questions.

mod answer;
mod beyond;
mod cache;
mod calls;
mod capture;
mod constant;
mod decompose;
mod facts;
mod flaws;
mod globals;
mod instructions;
mod iterations;
mod limits;
mod location;
mod merges;
mod objects;
mod offsets;
mod options;
mod pointers;
mod rule;
mod scopes;
mod sizes;
mod targets;
mod tbaa;
mod threads;
mod uses;

use ir_grammar::{BlockId, Function, MetadataId, ValueId};
use rustc_hash::FxHashMap;

pub(crate) use answer::{Answer, Effect, Overlap, Verdict};
pub(crate) use beyond::{
    ArgumentEscape, Beyond, Callees, Intent, LentArgument, Offsets, ProofBasis, UnderlyingObject,
    UnderlyingObjects,
};
pub use flaws::Flaw;
pub(crate) use instructions::Query;
pub(crate) use iterations::{Apart, Iterations};
pub use limits::Limit;
pub(crate) use location::Location;
pub use objects::underlying_object;
pub(crate) use objects::{llvm_object, strip_casts};
pub(crate) use options::Options;
pub use rule::{Missing, Rule};
pub(crate) use tbaa::separate_tags;
pub(crate) use uses::{Use, Uses};

use crate::cancel::Cancellation;
use crate::cfg::Flow;
pub(crate) use crate::semantics::Size;

pub(crate) struct AliasAnalysis<'a> {
    function: &'a Function,
    flow: &'a Flow,
    limits: limits::Limits,
    algorithms: options::Algorithms,
    flaws: flaws::Flaws,
    cancellation: Cancellation,
    target: targets::Target,
    facts: facts::Facts<'a>,
    cache: cache::Cache,
    /// The first limit that the current question ran into.
    limit_hit: Option<Limit>,
    captures: FxHashMap<ValueId, capture::Capture>,
    decompositions: FxHashMap<ValueId, decompose::Decomposition>,
    looping_blocks: FxHashMap<BlockId, bool>,
    scopes: scopes::Scopes,
    tbaa: FxHashMap<(MetadataId, MetadataId), Option<Rule>>,
}

impl<'a> AliasAnalysis<'a> {
    pub(crate) fn new(function: &'a Function, flow: &'a Flow, options: Options) -> Self {
        let Options { limits, algorithms, flaws } = options;
        Self {
            function,
            flow,
            limits,
            algorithms,
            flaws,
            cancellation: Cancellation::default(),
            target: targets::Target::of(&function.triple),
            facts: facts::Facts::new(function, flow),
            cache: cache::Cache::default(),
            limit_hit: None,
            captures: FxHashMap::default(),
            decompositions: FxHashMap::default(),
            looping_blocks: FxHashMap::default(),
            scopes: scopes::Scopes::default(),
            tbaa: FxHashMap::default(),
        }
    }

    /// Once that is set, every query that would take further ones answers "may alias".
    pub(crate) fn cancel_on(&mut self, cancellation: &Cancellation) {
        self.cancellation = cancellation.clone();
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    pub(crate) fn alias(&mut self, first: &Location, second: &Location, at: Iterations) -> Answer {
        self.overlap(first, second, at.into())
    }

    pub(crate) fn overlap(&mut self, first: &Location, second: &Location, apart: Apart) -> Answer {
        self.begin_question();
        let answer = self.ask_layers(first, second, apart, None);
        let is_open = answer.overlap == Overlap::May;
        Answer { rule: if is_open { self.blame(answer.rule) } else { answer.rule }, ..answer }
    }

    /// Drops all that could make an answer depend on the questions before it.
    pub(crate) fn forget_questions(&mut self) {
        self.cache.clear();
    }

    /// `context` is the instruction that accesses `first`, if there is one.
    fn ask_layers(
        &mut self,
        first: &Location,
        second: &Location,
        apart: Apart,
        context: Option<ValueId>,
    ) -> Answer {
        if self.are_apart_on_nvptx(first.pointer, second.pointer) {
            return Answer::no(Rule::AddressSpaces);
        }
        let answer = self.compare_pointers(first.into(), second.into(), apart.values, context);
        if answer.overlap != Overlap::May {
            return answer;
        }
        self.separate_by_tags(first.tags, second.tags, apart.scopes)
            .or_else(|| self.separate_by_globals(first.pointer, second.pointer, context.is_some()))
            .or_else(|| self.separate_on_amdgpu(first.pointer, second.pointer))
            .map_or(answer, Answer::no)
    }

    fn separate_by_tags(
        &mut self,
        first: location::Tags,
        second: location::Tags,
        at: Iterations,
    ) -> Option<Rule> {
        self.separate_by_scopes(first, second, at)
            .or_else(|| self.separate_by_types(first.tbaa?, second.tbaa?))
    }

    fn begin_question(&mut self) {
        self.limit_hit = None;
        self.cache.refill(self.limits.steps);
    }

    /// A limit that was hit on the way is a better account of a "may" than what was missing.
    fn blame(&self, rule: Rule) -> Rule {
        self.limit_hit.filter(|_| rule.is_doubt()).map_or(rule, Rule::Limit)
    }

    fn hit(&mut self, limit: Limit) {
        self.limit_hit.get_or_insert(limit);
    }
}
