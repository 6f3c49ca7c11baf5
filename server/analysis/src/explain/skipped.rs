//! A writer between an access and the clobber that a dump gives it.
//!
//! A dump alone lacks declarations, metadata and the data layout. Any of them could part two accesses,
//! so there a writer counts only if the instructions themselves leave no room for that.

use ir_grammar::{AttachmentKind, Function, Kind, Type, ValueId};
use rustc_hash::FxHashSet;

use super::search::{State, Step};
use super::writers::Finding;
use super::{Certainty, Explainer, SEARCH_LIMIT};
use crate::alias::{Iterations, Missing, Rule, underlying_object};
use crate::cancel::Cancellation;
use crate::cfg::Flow;
use crate::dump::{Knowledge, Proof};
use crate::mssa::{AccessId, MemorySsa};
use crate::semantics::certain_write;

/// How many searches' worth of steps all the accesses of one function may take.
const SEARCHES: u32 = 80;

pub(crate) struct SkippedWriters<'a> {
    explainer: Explainer<'a>,
    knowledge: Knowledge,
    /// The underlying objects of the function's certain writes.
    written: FxHashSet<ValueId>,
}

impl<'a> SkippedWriters<'a> {
    pub(crate) fn new(
        function: &'a Function,
        flow: &'a Flow,
        ssa: &'a MemorySsa,
        knowledge: Knowledge,
        cancellation: &Cancellation,
    ) -> Self {
        let mut explainer = Explainer::new(function, flow, ssa);
        explainer.cancel_on(cancellation);
        explainer.steps_left = SEARCHES * SEARCH_LIMIT;
        let objects =
            ssa.accesses().filter_map(|it| written_object(function, ssa[it].instruction()?));
        Self { explainer, knowledge, written: objects.collect() }
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.explainer.steps_left == 0
    }

    pub(crate) fn is_constant_load(&mut self, instruction: ValueId) -> bool {
        self.explainer.alias.is_constant_load(instruction).is_some()
    }

    /// Whether a Def spares an access by a rule that no data layout bears on.
    pub(crate) fn is_apart_on_any_target(&mut self, def: AccessId, reader: ValueId) -> bool {
        let Some(def) = self.explainer.ssa[def].instruction() else { return false };
        let verdict = self.explainer.alias.may_write(def, reader, Iterations::Same);
        !verdict.clobbers && matches!(verdict.rule, Rule::DistinctObjects | Rule::ArgumentVsLocal)
    }

    /// The surest writer that may run after the last time that `answer` did.
    pub(crate) fn below(&mut self, access: AccessId, answer: AccessId) -> Option<(ValueId, Proof)> {
        let function = self.explainer.function;
        let reader = self.explainer.ssa[access].instruction()?;
        let has_module = self.knowledge == Knowledge::Module;
        if self.is_constant_load(reader) || !has_module && !self.may_be_shown(reader) {
            return None;
        }
        let is_doubted =
            !has_module && answer == AccessId::LIVE_ON_ENTRY && may_be_constant(function, reader);
        let mut surest: Option<(ValueId, Proof)> = None;
        self.explainer.search(access, answer, |this, def, writer, state| {
            if !has_module && !is_candidate(this, writer, state) {
                return Step::Continue;
            }
            let (Finding::Writes(found), step) = this.examine(def, writer, state) else {
                return Step::Continue;
            };
            let proof = match found.certainty {
                // LLVM does not count an allocation as a write.
                _ if found.rule == Rule::FreshAllocation => return step,
                Certainty::May => Proof::MayWrite,
                Certainty::Must | Certainty::Partial if is_doubted => Proof::UnlessConstant,
                Certainty::Must | Certainty::Partial => Proof::Writes,
            };
            let is_shown = || {
                holds_without_module(this, writer, state, found.rule)
                    && !(is_doubted && proof == Proof::MayWrite)
            };
            if (has_module || is_shown()) && surest.is_none_or(|it| proof < it.1) {
                surest = Some((writer, proof));
            }
            if surest.is_some_and(|it| it.1 < Proof::MayWrite) { Step::EndSearch } else { step }
        });
        surest
    }

    /// Spares the search where it could find no writer that holds without the module.
    fn may_be_shown(&self, reader: ValueId) -> bool {
        let function = self.explainer.function;
        function.pointer_operand(reader).is_some_and(|pointer| {
            let object = underlying_object(function, pointer);
            self.written.contains(&object)
                || matches!(function[object].kind, Kind::Phi | Kind::Argument(_))
        })
    }
}

fn written_object(function: &Function, instruction: ValueId) -> Option<ValueId> {
    Some(underlying_object(function, certain_write(function, instruction)?.0))
}

/// A cheap test that every writer which [`holds_without_module`] passes.
fn is_candidate(explainer: &Explainer<'_>, writer: ValueId, state: &State) -> bool {
    let function = explainer.function;
    let read = state.query.location.map(|it| underlying_object(function, it.pointer));
    written_object(function, writer).zip(read).is_some_and(|(written, read)| {
        written == read || [written, read].iter().all(|&it| is_plain_argument(explainer, it))
    })
}

fn holds_without_module(
    explainer: &Explainer<'_>,
    writer: ValueId,
    state: &State,
    rule: Rule,
) -> bool {
    let (function, reader) = (explainer.function, state.query.instruction);
    let (Some((written, _)), Some(read)) = (certain_write(function, writer), state.query.location)
    else {
        return false;
    };
    let is_store = matches!(function[writer].kind, Kind::Store(_));
    let tags_may_part = has_tags(function, writer) && has_tags(function, reader);
    let counts_bytes = || [written, read.pointer].iter().all(|&it| adds_only_bytes(function, it));
    match rule {
        // LLVM asks the tags of a call even where the addresses are equal.
        _ if tags_may_part && !is_store => false,
        Rule::SamePointer => true,
        Rule::SameOffset => counts_bytes(),
        _ if tags_may_part => false,
        Rule::OverlappingOffsets => {
            counts_bytes()
                && [writer, reader].iter().all(|&it| has_same_size_anywhere(function, it))
        }
        Rule::Unknown(Missing::Identity(one, other)) => {
            is_store && [one, other].iter().all(|&it| is_plain_argument(explainer, it))
        }
        _ => false,
    }
}

fn is_plain_argument(explainer: &Explainer<'_>, value: ValueId) -> bool {
    let argument = &explainer.function[value];
    matches!(argument.kind, Kind::Argument(_))
        && argument.ty == Type::Pointer(0)
        && !explainer.alias.is_local_object(value)
}

fn has_tags(function: &Function, instruction: ValueId) -> bool {
    let tags = [AttachmentKind::Tbaa, AttachmentKind::AliasScope, AttachmentKind::NoAlias];
    function.attachments(instruction).iter().any(|it| tags.contains(&it.kind))
}

/// By a global's definition, an immutable tag, or the target's address spaces.
fn may_be_constant(function: &Function, reader: ValueId) -> bool {
    let is_plain = |pointer| {
        let object = &function[underlying_object(function, pointer)];
        object.ty == Type::Pointer(0)
            && matches!(
                object.kind,
                Kind::Argument(_) | Kind::Alloca { .. } | Kind::Load(_) | Kind::Call(_)
            )
    };
    function.attachment(reader, AttachmentKind::Tbaa).is_some()
        || !function.pointer_operand(reader).is_some_and(is_plain)
}

/// Whether a pointer's offset from its object is the same in any data layout.
fn adds_only_bytes(function: &Function, mut pointer: ValueId) -> bool {
    // Unreachable code may hold a cycle.
    const MOST_STEPS: usize = 6;
    for _ in 0..MOST_STEPS {
        let Kind::GetElementPtr { source } = &function[pointer].kind else {
            return underlying_object(function, pointer) == pointer;
        };
        if source.integer_width() != Some(8) {
            return false;
        }
        pointer = function.operands(pointer)[0];
    }
    false
}

fn has_same_size_anywhere(function: &Function, access: ValueId) -> bool {
    match function[access].kind {
        Kind::Load(_) => function[access].ty.integer_width().is_some(),
        Kind::Store(_) => function[function.operands(access)[0]].ty.integer_width().is_some(),
        Kind::Call(_) => true,
        _ => false,
    }
}
