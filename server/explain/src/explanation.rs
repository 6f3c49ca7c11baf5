//! All that is known about one access, as one value. Text, JSON, hover, graph and the report on
//! loops only render it.

use std::sync::Arc;

use ir_grammar::ValueId;
use memssa_analysis::alias::Rule;
use memssa_analysis::explain::{
    AnnotatedFix, Annotation, AttributeFix, Dependence, Derivation, LoopRead, LoopStore, Removal,
    Standing,
};
use memssa_analysis::motion::{Action, CopyVerdict};
use memssa_analysis::mssa::{AccessId, Clobber};
use memssa_analysis::semantics::Transfer;
use memssa_analysis::summaries::Site;
use memssa_document::FunctionView;
use memssa_source::SourceName;

use super::Remedy;
use super::dumped::Dumped;
use super::globals_aa::WithGlobalsAa;

/// So many of a callee's writes are enough to say what it writes, or that it writes much.
pub(super) const MOST_CALLEE_WRITES: usize = 8;

pub struct Explanation {
    pub access: AccessId,
    pub instruction: ValueId,
    pub name: Option<SourceName>,
    /// For a store, a memset or a copy.
    pub removal: Option<Removal>,
    /// For a store to one address in a loop.
    pub loop_store: Option<LoopStore>,
    /// For a `memcpy` or a `memmove`.
    pub(crate) copy: Option<CopyExplanation>,
    /// For a read in a loop.
    pub in_loop: Option<LoopRead>,
    /// What decides that verdict, if the optimizer has put it into another part of the source's loop.
    pub(crate) split_off_writer: Option<ValueId>,
    /// Whether it reads a variable that is declared in its loop, and so can never leave that.
    pub(crate) lives_one_iteration: bool,
    /// Those of the same iteration first, and otherwise the nearest.
    pub writers: Vec<Related>,
    /// Each writer is in exactly one. Those that hold the access in its loop come first.
    pub causes: Vec<Cause>,
    /// The Defs on the way that are no writers.
    pub passed: Vec<(AccessId, Rule)>,
    /// The rule by which the memory never changes.
    pub constant: Option<Rule>,
    pub reaches_entry: bool,
    /// If not, any other Def may be a writer too.
    pub is_complete: bool,
    /// The work that the search for writers took.
    pub steps: u32,
    pub readers: Option<Readers>,
    pub(crate) attribute_fixes: Vec<AttributeFix>,
    pub remedies: Vec<Remedy>,
    pub fixes: Vec<AnnotatedFix>,
    /// Those without which the writers, the readers or LLVM's answer would be others.
    pub(crate) annotations: Vec<Annotation>,
    /// `None` if it was not asked for, or the request was cancelled.
    pub llvm: Option<LlvmAnswer>,
    /// `None` unless the access is part of a dump.
    pub(crate) dumped: Option<Dumped>,
}

pub(crate) struct CopyExplanation {
    pub(crate) transfer: Transfer,
    pub(crate) source: Side,
    pub(crate) destination: Side,
    /// `None` if the copy is dead anyway, or nothing may move in the function.
    pub(crate) verdict: Option<CopyVerdict>,
    /// The call that keeps the copy, if that has a move which rests on this one.
    pub(crate) reader_move: Option<(ValueId, Action)>,
}

/// What a copy's source or destination holds just before it.
pub(crate) struct Side {
    pub(crate) writers: Vec<Related>,
    pub(crate) reaches_entry: bool,
    /// Then it is undefined at the function's entry.
    pub(crate) is_local: bool,
    pub(crate) is_complete: bool,
}

/// A writer of the access, or a reader.
pub struct Related {
    pub dependence: Dependence,
    pub instruction: ValueId,
    pub derivation: Derivation,
    /// Whether it holds the access in its loop.
    pub is_blocker: bool,
    /// At [`Depth::Loop`], further writers that it stands for.
    pub(crate) alike: Option<Arc<[ValueId]>>,
}

pub struct Readers {
    pub list: Vec<Related>,
    pub is_complete: bool,
}

/// Writers that are writers for one kind of reason.
pub struct Cause {
    /// Positions among the explanation's writers. There is at least one.
    pub writers: Vec<usize>,
    pub is_blocker: bool,
}

impl Cause {
    /// Those of its writers, and of the ones that they stand for.
    pub(crate) fn instructions<'a>(
        &'a self,
        all: &'a [Related],
    ) -> impl Iterator<Item = ValueId> + 'a {
        self.writers.iter().map(|&position| &all[position]).flat_map(|writer| {
            let alike = writer.alike.as_deref().unwrap_or_default();
            [writer.instruction].into_iter().chain(alike.iter().copied())
        })
    }
}

pub struct LlvmAnswer {
    /// What LLVM's passes get: a Use's operand, or the walker's answer for a Def.
    pub clobber: Clobber,
    pub standing: Standing,
    /// Where LLVM stops for a call whose body spares the memory: some of what that body does write.
    pub callee_writes: Vec<Site>,
    /// `None` unless `globals-aa` is off and may change the answer.
    pub(crate) with_globals_aa: Option<WithGlobalsAa>,
}

/// How much is worked out. Each has all of the one before, but for `Loop`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The writers, their reasons, and LLVM's standing.
    Writers,
    Remedies,
    /// Only the writers that hold a load in its loop, and the remedies.
    Loop,
    /// Readers and fixes too, each of which takes the whole function.
    Whole,
}

impl Depth {
    /// For an answer that follows the pointer or the cursor.
    pub fn at_a_glance(function: &FunctionView<'_>) -> Depth {
        if function.is_small() { Depth::Remedies } else { Depth::Writers }
    }
}
