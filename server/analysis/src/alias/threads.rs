//! What other threads can do to this function's memory.
//!
//! Their accesses race with ours unless something synchronises. So all that they write counts as
//! written by the instruction that does, and all that they read as read there. They can reach any
//! memory but a local object that was never captured.

use ir_grammar::{GlobalKind, Kind, Llvm, MemoryEffects, MemoryKind, ModRef, Ordering, ValueId};
use smallvec::{SmallVec, smallvec};

use super::calls::touches_only_arguments;
use super::capture::Capture;
use super::location::Tags;
use super::{AliasAnalysis, Apart, Effect, Flaw, Location, Rule};
use crate::semantics::{self, Class, call_effects, holds_pointers, operand_effect};

/// The objects behind one pointer that are looked at. With more, it counts as shared.
const MOST_OBJECTS: usize = 64;

impl AliasAnalysis<'_> {
    /// Why an instruction other than a call counts as touching all memory, if it does.
    pub(super) fn ordering_rule(&self, instruction: ValueId) -> Option<Rule> {
        let is_ordered = match Class::of(self.function, instruction) {
            Class::Load(_) | Class::Store(_) if self.function.llvm >= Llvm::V23 => {
                semantics::may_synchronise(self.function, instruction)
            }
            Class::Load(access) | Class::Store(access) => access.ordering > Ordering::Unordered,
            Class::Update(access) if self.flaws.has(Flaw::FailureOrdering) => {
                access.ordering > Ordering::Monotonic
            }
            Class::Update(_) => semantics::may_synchronise(self.function, instruction),
            Class::Fence | Class::Catch => return Some(Rule::Fence),
            Class::Unknown => return Some(Rule::Unreadable),
            Class::Scalar | Class::Inert | Class::VaArg | Class::CatchSwitch | Class::Call(_) => {
                false
            }
        };
        is_ordered.then_some(Rule::AtomicOrdering)
    }

    /// What a fence or an ordered access lets other threads do to a location. Since LLVM 23, they
    /// cannot reach a local object that never escapes, and a fence has scopes.
    pub(super) fn effect_of_ordering(
        &mut self,
        instruction: ValueId,
        rule: Rule,
        location: &Location,
        apart: Apart,
    ) -> Effect {
        let (function, all) = (self.function, Effect::new(ModRef::all(), rule));
        let is_fence = Class::of(function, instruction) == Class::Fence;
        if function.llvm < Llvm::V23 || !is_fence && rule != Rule::AtomicOrdering {
            return all;
        }
        let tags = Tags::of(function, instruction);
        if is_fence && let Some(rule) = self.separate_by_scopes(location.tags, tags, apart.scopes) {
            return Effect::none(rule);
        }
        let own = Location::of(function, instruction);
        let object = self.underlying_object(location.pointer);
        if own.is_some_and(|own| !self.ask_layers(&own, location, apart, Some(instruction)).is_no())
            || !self.is_local_object(object)
        {
            return all;
        }
        match self.capture(object) {
            Capture::By(_) | Capture::TooManyUses => all,
            _ if self.is_returned(object) => all,
            Capture::ReadOnly => Effect::new(ModRef::READ, Rule::ReadOnlyCapture),
            Capture::None => Effect::none(Rule::NotCaptured),
        }
    }

    /// Whether a call does more than its `memory(...)` says, by way of other threads.
    pub(super) fn is_synchronising_call(&self, call: ValueId) -> bool {
        !self.flaws.has(Flaw::CallSynchronises)
            && self.function.call(call).is_some()
            && semantics::may_synchronise(self.function, call)
    }

    /// What other threads may do to a location while a call synchronises with them.
    pub(super) fn effect_of_threads(&mut self, call: ValueId, location: &Location) -> Effect {
        let synchronises = self.is_synchronising_call(call);
        let access = if synchronises { self.sharing(location.pointer) } else { ModRef::empty() };
        self.spare_constant(Effect::new(access, Rule::Synchronises), location)
    }

    /// Whether a call may read memory that another thread can write.
    pub(crate) fn reads_shared_memory(&mut self, call: ValueId) -> bool {
        let function = self.function;
        let read = call_effects(function, call) & MemoryEffects::everywhere(ModRef::READ);
        // Each thread has an `errno` of its own.
        let read = read.with(MemoryKind::Errno, ModRef::empty());
        let is_shared = |(index, &argument): (usize, &ValueId)| {
            holds_pointers(function, &function[argument].ty)
                && operand_effect(function, call, index).contains(ModRef::READ)
                && self.sharing(argument).contains(ModRef::WRITE)
        };
        let is_marker = function.intrinsic(call).is_some_and(|it| it.starts_with("lifetime."));
        !is_marker
            && read != MemoryEffects::NONE
            && (!touches_only_arguments(read)
                || function.call_arguments(call).iter().enumerate().any(is_shared))
    }

    /// What other threads can do to the memory behind a pointer.
    fn sharing(&mut self, pointer: ValueId) -> ModRef {
        let function = self.function;
        let mut pending: SmallVec<[ValueId; 8]> = smallvec![pointer];
        let mut seen: SmallVec<[ValueId; 8]> = SmallVec::new();
        let mut sharing = ModRef::empty();
        while let Some(pointer) = pending.pop() {
            let object = self.underlying_object(pointer);
            match function[object].kind {
                _ if seen.contains(&object) => continue,
                _ if seen.len() == MOST_OBJECTS => return ModRef::all(),
                Kind::Select => pending.extend_from_slice(&function.operands(object)[1..]),
                Kind::Phi => pending.extend_from_slice(function.operands(object)),
                Kind::Undef | Kind::Poison => {}
                _ if self.is_null(object) => {}
                Kind::Global(global)
                    if let GlobalKind::Variable(variable) = &function.globals[global].kind
                        && variable.is_constant => {}
                _ if !self.is_local_object(object) => return ModRef::all(),
                _ => match self.capture(object) {
                    Capture::None => {}
                    Capture::ReadOnly => sharing = ModRef::READ,
                    Capture::By(_) | Capture::TooManyUses => return ModRef::all(),
                },
            }
            seen.push(object);
        }
        sharing
    }
}
