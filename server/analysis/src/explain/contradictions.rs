//! Annotations that the module itself contradicts.

use ir_grammar::{AttachmentKind, CaptureComponents, Kind, ModRef, ParameterFlags, ValueId};
use rustc_hash::FxHashMap;

use super::Explainer;
use crate::alias::{Iterations, Location, underlying_object};
use crate::legality::safety::declares_scope;
use crate::semantics::{argument_attributes, argument_flags};
use crate::summaries::{Base, Touch, TouchKind};

/// The earlier accesses through one pointer that an access is held against.
const MOST_EARLIER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contradiction {
    /// The store leaves an argument that is not to be captured where others can load it.
    Captured { argument: ValueId, store: ValueId },
    /// The call passes one pointer at both positions. The first is `noalias`, and the callee's body
    /// accesses the same bytes through each, writing them.
    Aliased { call: ValueId, positions: [usize; 2] },
    /// Scopes keep apart two accesses through one pointer, of which one writes.
    Scopes { earlier: ValueId, later: ValueId },
}

impl Explainer<'_> {
    pub fn contradictions(&mut self) -> Vec<Contradiction> {
        let Self { function, flow, ssa, .. } = *self;
        let (mut found, mut scoped) = (Vec::new(), FxHashMap::<_, Vec<ValueId>>::default());
        let accesses = flow.dominators().preorder().iter().flat_map(|&block| ssa.in_block(block));
        for instruction in accesses.filter_map(|it| ssa[it].instruction()) {
            found.extend(self.forbidden_capture(instruction));
            found.extend(self.aliased_arguments(instruction));
            let kinds = [AttachmentKind::AliasScope, AttachmentKind::NoAlias];
            if kinds.iter().all(|&it| function.attachment(instruction, it).is_none()) {
                continue;
            }
            for pointer in self.surely_accessed(instruction) {
                let earlier = scoped.entry(pointer).or_default();
                let mut nearest = earlier.iter().rev().take(MOST_EARLIER);
                if let Some(&earlier) =
                    nearest.find(|&&it| self.are_wrongly_parted(it, instruction))
                {
                    found.push(Contradiction::Scopes { earlier, later: instruction });
                }
                earlier.push(instruction);
            }
        }
        found
    }

    fn forbidden_capture(&self, store: ValueId) -> Option<Contradiction> {
        let function = self.function;
        let (Kind::Store(_), &[value, address]) = (&function[store].kind, function.operands(store))
        else {
            return None;
        };
        if !function[value].ty.is_pointer()
            || function.attachment(store, AttachmentKind::Captures).is_some()
        {
            return None;
        }
        let [argument, home] = [value, address].map(|it| underlying_object(function, it));
        let allowed = argument_attributes(function, argument)?.captures.other;
        // A function may lend the pointer for a while, and take it back before it returns.
        let is_taken_back = |other: ValueId| {
            other != store
                && function.pointer_operand(other) == Some(address)
                && matches!(function[other].kind, Kind::Store(_))
        };
        (!allowed.intersects(CaptureComponents::PROVENANCE)
            && home != argument
            && matches!(function[home].kind, Kind::Global(_) | Kind::Argument(_))
            && !function.instructions().any(is_taken_back))
        .then_some(Contradiction::Captured { argument, store })
    }

    fn aliased_arguments(&self, call: ValueId) -> Option<Contradiction> {
        let function = self.function;
        let arguments = function.call_arguments(call);
        let is_noalias = |position| {
            let flags = argument_flags(function, call, position);
            function[arguments[position]].ty.is_pointer()
                && flags.iter().any(|it| it.contains(ParameterFlags::NOALIAS))
                && !matches!(
                    function[arguments[position]].kind,
                    Kind::Null | Kind::Undef | Kind::Poison
                )
        };
        let pairs = (0..arguments.len()).filter(|&it| is_noalias(it)).flat_map(|first| {
            let twins = (0..arguments.len())
                .filter(move |&it| it != first && arguments[it] == arguments[first]);
            twins.map(move |second| [first, second])
        });
        let meet = |positions: &[usize; 2]| {
            let summary = self.summaries_for(call).and_then(|it| it.touches(function, call));
            let [first, second] = positions.map(|position| {
                summary.into_iter().flat_map(|it| it.0).filter(move |it: &&Touch| {
                    it.base == Base::Parameter(position)
                        && it.act == TouchKind::Access
                        && it.bytes.is_bounded()
                })
            });
            let mut pairs = first.flat_map(|one| second.clone().map(move |other| (one, other)));
            pairs.any(|(one, other)| {
                (one.access | other.access).contains(ModRef::WRITE)
                    && one.bytes.overlaps(other.bytes)
            })
        };
        let positions = { pairs }.find(meet)?;
        Some(Contradiction::Aliased { call, positions })
    }

    /// The pointers whose first byte an instruction is sure to read or write.
    fn surely_accessed(&mut self, instruction: ValueId) -> Vec<ValueId> {
        let function = self.function;
        let arguments = function.call_arguments(instruction).iter().enumerate();
        let is_copy = function.intrinsic(instruction).is_some_and(|it| it.starts_with("mem"))
            && self.alias.certain_write(instruction).is_some_and(|it| it.size.fixed() > Some(0));
        let copied = arguments.filter(|&(position, &argument)| {
            let flags = argument_flags(function, instruction, position);
            function[argument].ty.is_pointer()
                && (is_copy || flags.iter().any(|it| it.contains(ParameterFlags::BYVAL)))
        });
        let own = Location::of(function, instruction).filter(|it| it.size.fixed() > Some(0));
        copied.map(|(_, &argument)| argument).chain(own.map(|it| it.pointer)).collect()
    }

    fn are_wrongly_parted(&mut self, earlier: ValueId, later: ValueId) -> bool {
        let Self { function, flow, .. } = *self;
        // A copy only reads its source, and a call what it takes by value.
        let is_store = |it: ValueId| matches!(function[it].kind, Kind::Store(_));
        let is_declared_between = || {
            let block =
                function[later].block.map_or(&[][..], |it| &function.blocks[it].instructions);
            let between =
                block.iter().skip_while(|&&it| it != earlier).take_while(|&&it| it != later);
            between.copied().any(|it| declares_scope(function, it))
        };
        let is_same_block = function[earlier].block == function[later].block;
        let at = if is_same_block { Iterations::Same } else { Iterations::Across };
        (is_store(earlier) || is_store(later))
            && flow.dominates(function, earlier, later)
            && self.alias.are_parted_by_scopes(earlier, later, at)
            && !(is_same_block && is_declared_between())
    }
}
