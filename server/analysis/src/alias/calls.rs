//! Call against location, and call against call.
//!
//! A callee reaches memory in three ways: through its arguments, as `errno`, or through a pointer
//! that it finds elsewhere. `memory(...)` says what it may do in each way, and a local object that
//! was never captured cannot be found elsewhere.

use ir_grammar::{
    CallForm, Function, FunctionFlags, Kind, MemoryEffects, MemoryKind, ModRef, ParameterFlags,
    ValueId,
};

use super::capture::Capture;
use super::instructions::ordering_rule;
use super::location::{Extent, Tags};
use super::{AliasAnalysis, Apart, Effect, Location, Rule, Verdict};
use crate::semantics::{self, Library, call_effects, call_flags, is_static_alloca, operand_effect};

impl AliasAnalysis<'_> {
    pub(super) fn call_effect(
        &mut self,
        call: ValueId,
        location: &Location,
        apart: Apart,
    ) -> Effect {
        let effect = self.untagged_call_effect(call, location, apart);
        if effect.access.is_empty() {
            return effect;
        }
        let tags = Tags::of(self.function, call);
        self.separate_by_tags(location.tags, tags, apart.scopes).map_or(effect, Effect::none)
    }

    fn untagged_call_effect(&mut self, call: ValueId, location: &Location, apart: Apart) -> Effect {
        let function = self.function;
        let object = self.underlying_object(location.pointer);
        if let Kind::Alloca { .. } = function[object].kind {
            if ignores_callers_stack(function, call) {
                return Effect::none(Rule::TailCall);
            }
            if function.intrinsic(call) == Some("stackrestore")
                && !is_static_alloca(function, object)
            {
                return Effect::new(ModRef::WRITE, Rule::StackRestore);
            }
        }
        let effects = call_effects(function, call);
        let mut effect = self.effect_from_elsewhere(call, effects.on(MemoryKind::Other), object);
        self.add_operand_effects(
            &mut effect,
            call,
            effects.on(MemoryKind::Argument),
            location,
            apart,
        );
        let on_errno = effects.on(MemoryKind::Errno);
        if !effect.access.contains(on_errno) && self.may_be_errno(location, object) {
            widen(&mut effect, Effect::new(on_errno, Rule::Errno));
        }
        if effect.access == ModRef::all()
            && semantics::library_function(function, call) == Some(Library::New)
        {
            let fresh = Location::untagged(Extent::around(call));
            if self.ask_layers(&fresh, location, apart, None).is_no() {
                return Effect::none(Rule::FreshAllocation);
            }
        }
        match function.intrinsic(call) {
            Some("invariant.start") => effect.limited_to(ModRef::READ, Rule::Marker),
            _ => effect,
        }
    }

    fn effect_from_elsewhere(&mut self, call: ValueId, access: ModRef, object: ValueId) -> Effect {
        let function = self.function;
        let reached = |rule| {
            Effect::new(
                access,
                if access.contains(ModRef::WRITE) { rule } else { Rule::CallEffects },
            )
        };
        if access.is_empty() || object == call || !self.is_local_object(object) {
            return reached(Rule::Reachable(object));
        }
        // After a `longjmp`, the heap shows what was written since the first return.
        if call_flags(function, call).contains(FunctionFlags::RETURNS_TWICE)
            && !matches!(function[object].kind, Kind::Alloca { .. })
        {
            return reached(Rule::ReturnsTwice);
        }
        match self.capture(object) {
            Capture::None => Effect::none(Rule::NotCaptured),
            Capture::ReadOnly => Effect::new(ModRef::READ, Rule::ReadOnlyCapture),
            Capture::By(by) => reached(Rule::Captured { object, by }),
            Capture::TooManyUses => reached(Rule::Reachable(object)),
        }
    }

    fn add_operand_effects(
        &mut self,
        effect: &mut Effect,
        call: ValueId,
        allowed: ModRef,
        location: &Location,
        apart: Apart,
    ) {
        if effect.access.contains(allowed) {
            return;
        }
        if allowed.contains(ModRef::WRITE) && effect.rule == Rule::CallEffects {
            effect.rule = Rule::ArgumentMemory;
        }
        let function = self.function;
        let mut found = ModRef::empty();
        for index in pointer_operands(function, call, function.operands(call).len() - 1) {
            let operand = self.operand_location(call, index);
            let answer = self.ask_layers(&operand, location, apart, Some(call));
            let access = allowed & operand_effect(function, call, index);
            if answer.is_no() {
                continue;
            }
            let rule = Rule::PassedToCall(index as u32);
            widen(effect, Effect { access, rule, answer: Some(answer) });
            found |= access;
            if found == allowed {
                break;
            }
        }
    }

    fn may_be_errno(&mut self, location: &Location, object: ValueId) -> bool {
        let function = self.function;
        let has_other_type = |tag| {
            let errno = &function.errno_tags;
            !errno.is_empty() && errno.iter().all(|&it| self.separate_by_types(tag, it).is_some())
        };
        !location.tags.tbaa.is_some_and(has_other_type)
            && location.size.known().is_none_or(|size| size.bytes <= function.triple.int_size())
            && !self.is_local_object(object)
    }

    /// LLVM's question: whether either call may write what the other touches.
    pub(super) fn call_conflicts_with_call(
        &mut self,
        def: ValueId,
        query: ValueId,
        apart: Apart,
    ) -> Verdict {
        let function = self.function;
        if let Some(verdict) = self.settle_calls(def, query, apart) {
            return verdict;
        }
        let [of_def, of_query] = [def, query].map(|call| call_effects(function, call));
        let conflicts_with = |access: ModRef| match access {
            _ if access.contains(ModRef::WRITE) => ModRef::all(),
            ModRef::READ => ModRef::WRITE,
            _ => ModRef::empty(),
        };
        // A guard writes only to keep its place, and matters only to calls that write.
        let is_guard = |call| function.intrinsic(call) == Some("experimental.guard");
        let possible = match of_def.overall() {
            _ if is_guard(def) && !of_query.overall().contains(ModRef::WRITE) => ModRef::empty(),
            overall if is_guard(def) => overall & ModRef::READ,
            overall if is_guard(query) => overall & ModRef::WRITE,
            overall => overall,
        };
        let clobbers = if possible.is_empty() {
            false
        } else if touches_only_arguments(of_query) {
            self.any_argument(query, def, apart, |own, other| {
                (conflicts_with(own) & other).intersects(possible)
            })
        } else if touches_only_arguments(of_def) {
            self.any_argument(def, query, apart, |own, other| {
                conflicts_with(own).intersects(other) && own.intersects(possible)
            })
        } else {
            true
        };
        Verdict::new(clobbers, Rule::CallVsCall)
    }

    /// Our question: whether `writer` may write something on which `reader` makes such an `access`.
    pub(super) fn call_feeds_call(
        &mut self,
        writer: ValueId,
        reader: ValueId,
        access: ModRef,
        apart: Apart,
    ) -> Verdict {
        if let Some(verdict) = self.settle_calls(writer, reader, apart) {
            return verdict;
        }
        let written =
            call_effects(self.function, writer) & MemoryEffects::everywhere(ModRef::WRITE);
        let read = call_effects(self.function, reader) & MemoryEffects::everywhere(access);
        let meet = |writer: ModRef, reader: ModRef| {
            writer.contains(ModRef::WRITE) && reader.intersects(access)
        };
        let clobbers = if written == MemoryEffects::NONE || read == MemoryEffects::NONE {
            false
        } else if touches_only_arguments(read) {
            self.any_argument(reader, writer, apart, |own, other| meet(other, own))
        } else if touches_only_arguments(written) {
            self.any_argument(writer, reader, apart, meet)
        } else {
            true
        };
        Verdict::new(clobbers, Rule::CallVsCall)
    }

    /// Whether a call may read memory that another thread can write.
    pub(super) fn reads_shared_memory(&mut self, call: ValueId) -> bool {
        let function = self.function;
        let read = call_effects(function, call) & MemoryEffects::everywhere(ModRef::READ);
        let mut operands = pointer_operands(function, call, function.call_arguments(call).len());
        let is_shared = |index| {
            let object = self.underlying_object(function.operands(call)[index]);
            operand_effect(function, call, index).contains(ModRef::READ) && self.is_captured(object)
        };
        let is_marker = function.intrinsic(call).is_some_and(|it| it.starts_with("lifetime."));
        !is_marker
            && read != MemoryEffects::NONE
            && (!touches_only_arguments(read) || operands.any(is_shared))
    }

    /// The verdict, if one of the two is no call, or if their metadata decides.
    fn settle_calls(&mut self, first: ValueId, second: ValueId, apart: Apart) -> Option<Verdict> {
        let function = self.function;
        if function.call(first).is_none() || function.call(second).is_none() {
            let has_no_access = |it| semantics::access_kind(function, it).is_none();
            let rule = ordering_rule(function, first).or(ordering_rule(function, second));
            let rule = rule.filter(|_| !has_no_access(first) && !has_no_access(second));
            return Some(Verdict::new(rule.is_some(), rule.unwrap_or(Rule::CallEffects)));
        }
        let [first, second] = [first, second].map(|call| Tags::of(function, call));
        self.separate_by_tags(first, second, apart.scopes).map(|rule| Verdict::new(false, rule))
    }

    /// Tests what `call` may do through each argument against what `other` may do to that memory.
    fn any_argument(
        &mut self,
        call: ValueId,
        other: ValueId,
        apart: Apart,
        test: impl Fn(ModRef, ModRef) -> bool,
    ) -> bool {
        let function = self.function;
        pointer_operands(function, call, function.call_arguments(call).len()).any(|index| {
            let location = self.operand_location(call, index);
            test(
                operand_effect(function, call, index),
                self.effect_on(other, &location, apart).access,
            )
        })
    }
}

/// Adds to an effect. The rule stays that of the first write, or else of the first access.
fn widen(effect: &mut Effect, more: Effect) {
    let access = effect.access | more.access;
    let adds_write = (more.access - effect.access).contains(ModRef::WRITE);
    if adds_write {
        *effect = more;
    }
    effect.access = access;
}

fn pointer_operands(
    function: &Function,
    call: ValueId,
    count: usize,
) -> impl Iterator<Item = usize> {
    (0..count).filter(move |&index| function[function.operands(call)[index]].ty.is_pointer())
}

fn touches_only_arguments(effects: MemoryEffects) -> bool {
    effects.with(MemoryKind::Argument, ModRef::empty()) == MemoryEffects::NONE
}

/// `tail` promises that, but a `byval` argument is still copied out of the caller's frame.
fn ignores_callers_stack(function: &Function, call: ValueId) -> bool {
    function.call(call).is_some_and(|call| {
        matches!(call.form, CallForm::Tail | CallForm::MustTail)
            && !call.parameters.iter().any(|it| it.flags.contains(ParameterFlags::BYVAL))
    })
}
