//! The annotations that an answer rests on. A miscompile is often one of them that lies.
//!
//! Each is taken out of a copy of the function. It matters if a write that was passed then becomes
//! a writer, a store gains a reader, or LLVM's walker stops elsewhere.

use std::sync::Arc;

use ir_grammar::{
    AttachmentKind, Captures, Function, FunctionAttributes, GlobalKind, Kind, ParameterAttributes,
    ParameterFlags, ValueId,
};

use super::Explainer;
use crate::alias::{Iterations, Options};
use crate::mssa::{AccessId, MemorySsa, Walker};
use crate::semantics::{argument_flags, declared_effects, operand_captures, result_attributes};

/// The other instructions that an access is held against, and the annotations that are tried.
const MOST_OTHERS: usize = 64;
const MOST_ANNOTATIONS: usize = 48;

const METADATA: [AttachmentKind; 5] = [
    AttachmentKind::Tbaa,
    AttachmentKind::AliasScope,
    AttachmentKind::NoAlias,
    AttachmentKind::InvariantLoad,
    AttachmentKind::InvariantGroup,
];
const UNWRITTEN: ParameterFlags = ParameterFlags::READONLY.union(ParameterFlags::READNONE);

/// One that is about a call may stand at the call or on its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotation {
    NoAlias { argument: ValueId },
    Metadata { instruction: ValueId, kind: AttachmentKind },
    Captures { call: ValueId, position: usize },
    ReadOnly { call: ValueId, position: usize },
    NoAliasResult { call: ValueId },
    Memory { call: ValueId },
}

/// What is compared with and without an annotation. It outlives its MemorySSA.
#[derive(PartialEq)]
struct Outcome {
    /// For each of the other instructions, whether it may write what the access touches.
    writes: Vec<bool>,
    is_constant: bool,
    readers: usize,
    /// LLVM's answer: its instruction, or for a phi its block's first.
    clobber: Option<(bool, ValueId)>,
}

impl Explainer<'_> {
    /// `passed` are the Defs that the search for writers went by.
    pub fn rests_on(
        &mut self,
        access: AccessId,
        passed: &[AccessId],
        limit: u32,
    ) -> Vec<Annotation> {
        let Self { function, flow, ssa, .. } = *self;
        let Some(own) = ssa[access].instruction() else { return Vec::new() };
        let passed = passed.iter().filter_map(|&it| ssa[it].instruction());
        let passed = Vec::from_iter(passed.take(MOST_OTHERS));
        // A call that is said to write nothing is no Def, and so was not even passed.
        let is_silent = |&it: &ValueId| {
            function.call(it).is_some() && ssa.access(it).is_none_or(|it| ssa[it].is_use())
        };
        let above = function.instructions().rev().filter(is_silent);
        let above = above.filter(|&it| flow.dominates(function, it, own));
        let below = ssa.accesses().filter(|_| !ssa[access].is_use());
        let below = below.filter_map(|it| ssa[it].instruction());
        let below = below.filter(|&it| flow.dominates(function, own, it));
        let others =
            passed.iter().copied().chain(above.take(MOST_OTHERS)).chain(below.take(MOST_OTHERS));
        let mut candidates = Vec::new();
        for instruction in [own].into_iter().chain(others) {
            for annotation in self.annotations_of(instruction) {
                if candidates.len() < MOST_ANNOTATIONS && !candidates.contains(&annotation) {
                    candidates.push(annotation);
                }
            }
        }
        if candidates.is_empty() {
            return candidates;
        }
        let (before, mut copy) =
            (self.outcome(function, ssa, own, &passed, limit), function.clone());
        candidates.retain(|&annotation| {
            let value = annotation.remove(&mut copy);
            let rebuilt = matches!(annotation, Annotation::Memory { .. })
                .then(|| MemorySsa::new(&copy, flow));
            let after = self.outcome(&copy, rebuilt.as_ref().unwrap_or(ssa), own, &passed, limit);
            copy.values[value] = function[value].clone();
            copy.prototype.clone_from(&function.prototype);
            copy.globals.clone_from(&function.globals);
            after != before
        });
        candidates
    }

    fn outcome(
        &self,
        function: &Function,
        ssa: &MemorySsa,
        own: ValueId,
        others: &[ValueId],
        limit: u32,
    ) -> Option<Outcome> {
        let (access, mut explainer) = (ssa.access(own)?, Explainer::new(function, self.flow, ssa));
        if let Some(summaries) = self.summaries {
            explainer.read_callees(summaries);
        }
        let clobber =
            Walker::new(function, self.flow, ssa, Options::LLVM, limit).clobber_afresh(access);
        let writes = |&it: &ValueId| explainer.may_write(it, own, Iterations::Same).clobbers;
        Some(Outcome {
            writes: others.iter().map(writes).collect(),
            is_constant: explainer.alias.is_constant_load(own).is_some(),
            readers: if ssa[access].is_use() { 0 } else { explainer.readers(access).readers.len() },
            clobber: match ssa[clobber.access].instruction() {
                Some(instruction) => Some((false, instruction)),
                None if clobber.access == AccessId::LIVE_ON_ENTRY => None,
                None => {
                    Some((true, *function.blocks[ssa.block(clobber.access)].instructions.first()?))
                }
            },
        })
    }

    /// Its own, and those of the objects that it touches.
    fn annotations_of(&mut self, instruction: ValueId) -> Vec<Annotation> {
        let function = self.function;
        let is_declared = |call| function.call(call).is_some_and(|it| it.intrinsic.is_none());
        let kinds =
            METADATA.into_iter().filter(|&it| function.attachment(instruction, it).is_some());
        let mut found =
            Vec::from_iter(kinds.map(|kind| Annotation::Metadata { instruction, kind }));
        if is_declared(instruction) {
            let call = instruction;
            if declared_effects(function, call) != FunctionAttributes::default().effects() {
                found.push(Annotation::Memory { call });
            }
            for position in 0..function.call_arguments(call).len() {
                if argument_flags(function, call, position)
                    .iter()
                    .any(|it| it.intersects(UNWRITTEN))
                {
                    found.push(Annotation::ReadOnly { call, position });
                }
            }
        }
        for object in self.objects(instruction) {
            let is_noalias = |it: &ParameterAttributes| it.flags.contains(ParameterFlags::NOALIAS);
            match function[object].kind {
                Kind::Argument(index)
                    if function
                        .prototype
                        .parameters
                        .get(index as usize)
                        .is_some_and(is_noalias) =>
                {
                    found.push(Annotation::NoAlias { argument: object });
                }
                _ if is_declared(object) && result_attributes(function, object).any(is_noalias) => {
                    found.push(Annotation::NoAliasResult { call: object });
                }
                _ => {}
            }
            if self.alias.is_local_object(object) {
                self.alias.trace_uses(object, |call, position, _| {
                    if is_declared(call)
                        && position < function.call_arguments(call).len()
                        && operand_captures(function, call, position) != Captures::default()
                    {
                        found.push(Annotation::Captures { call, position });
                    }
                    false
                });
            }
        }
        found
    }
}

impl Annotation {
    /// Returns the value that it has changed, beside the prototype and the globals.
    fn remove(self, function: &mut Function) -> ValueId {
        let call = match self {
            Self::NoAlias { argument } => {
                if let Kind::Argument(index) = function[argument].kind {
                    function.prototype.parameters[index as usize].flags -= ParameterFlags::NOALIAS;
                }
                return argument;
            }
            Self::Metadata { instruction, kind } => {
                function.retain_attachments(instruction, |it| it.kind != kind);
                return instruction;
            }
            Self::Captures { call, .. }
            | Self::ReadOnly { call, .. }
            | Self::NoAliasResult { call }
            | Self::Memory { call } => call,
        };
        if let Some(callee) = function.callee(call).and_then(|it| function.global_id(it))
            && let GlobalKind::Function(it) = &mut Arc::make_mut(&mut function.globals[callee]).kind
        {
            self.clear(&mut it.attributes, &mut it.result, &mut it.parameters);
        }
        if let Kind::Call(it) = &mut function.values[call].kind {
            self.clear(&mut it.attributes, &mut it.result, &mut it.parameters);
        }
        call
    }

    fn clear(
        self,
        attributes: &mut FunctionAttributes,
        result: &mut ParameterAttributes,
        parameters: &mut [ParameterAttributes],
    ) {
        match self {
            Self::Captures { position, .. } if let Some(it) = parameters.get_mut(position) => {
                it.captures = Captures::default();
            }
            Self::ReadOnly { position, .. } if let Some(it) = parameters.get_mut(position) => {
                it.flags -= UNWRITTEN;
            }
            Self::NoAliasResult { .. } => result.flags -= ParameterFlags::NOALIAS,
            Self::Memory { .. } => attributes.memory = None,
            _ => {}
        }
    }
}
