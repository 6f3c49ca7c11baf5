//! Call against location, and call against call.
//!
//! A callee reaches memory in three ways: through its arguments, as `errno`, or through a pointer
//! that it finds elsewhere. `memory(...)` says what it may do in each way, and a local object that
//! was never captured cannot be found elsewhere.

use ir_grammar::{
    CallForm, Function, FunctionFlags, Kind, Llvm, MemoryEffects, MemoryKind, ModRef,
    ParameterFlags, ValueId,
};

use super::capture::Capture;
use super::location::{Extent, Tags};
use super::{AliasAnalysis, Answer, Apart, Effect, Flaw, Location, Rule, Verdict};
use crate::semantics::{
    self, Library, call_effects, call_flags, holds_pointers, is_static_alloca, operand_effect,
};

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
        match self.separate_by_tags(location.tags, tags, apart.scopes) {
            Some(rule) => Effect::none(rule),
            None => self.spare_unescaped(effect, call, location),
        }
    }

    fn untagged_call_effect(&mut self, call: ValueId, location: &Location, apart: Apart) -> Effect {
        let function = self.function;
        let object = self.underlying_object(location.pointer);
        if let Kind::Alloca { .. } = function[object].kind {
            let is_popped = function.intrinsic(call) == Some("stackrestore")
                && !is_static_alloca(function, object);
            if ignores_callers_stack(function, call)
                && (self.flaws.has(Flaw::TailIntrinsic)
                    || !is_popped && !self.works_on(call, object))
            {
                return Effect::none(Rule::TailCall);
            }
            if is_popped {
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
            effect = effect.and(Effect::new(on_errno, Rule::Errno));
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

    /// Whether the call is an intrinsic that may be given the alloca. It has no frame of its own,
    /// so a `tail` marker changes nothing.
    fn works_on(&mut self, call: ValueId, alloca: ValueId) -> bool {
        let function = self.function;
        function.intrinsic(call).is_some()
            && function.call_arguments(call).iter().any(|&argument| {
                let object = self.underlying_object(argument);
                let ty = &function[object].ty;
                object == alloca
                    || holds_pointers(function, ty)
                        && (!ty.is_pointer()
                            || matches!(function[object].kind, Kind::Phi | Kind::Select))
            })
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
        for index in 0..function.operands(call).len() - 1 {
            let answer = match self.operand_locations(call, index) {
                Some(operands) => operands
                    .iter()
                    .map(|operand| self.ask_layers(operand, location, apart, Some(call)))
                    .find(|answer| !answer.is_no()),
                None => self.may_be_among_lanes(location).then_some(Answer::MAY),
            };
            if answer.is_none() {
                continue;
            }
            let access = allowed & operand_effect(function, call, index);
            *effect = effect.and(Effect { access, rule: Rule::PassedToCall(index as u32), answer });
            found |= access;
            if found == allowed {
                break;
            }
        }
    }

    /// To put a pointer into a vector or an aggregate captures it.
    fn may_be_among_lanes(&mut self, location: &Location) -> bool {
        let object = self.underlying_object(location.pointer);
        !self.is_local_object(object) || self.capture(object) != Capture::None
    }

    pub(super) fn may_be_errno(&mut self, location: &Location, object: ValueId) -> bool {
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
        // Since LLVM 23, a Def that only reads what the other call writes is no clobber.
        let possible = if function.llvm >= Llvm::V23 { possible & ModRef::WRITE } else { possible };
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
        let own = self.call_feeds_call_itself(writer, reader, access, apart);
        let is_fed_by_threads = !own.clobbers
            && self.is_synchronising_call(writer)
            && self.function.call(reader).is_some()
            && self.reads_shared_memory(reader);
        if is_fed_by_threads { Verdict::new(true, Rule::Synchronises) } else { own }
    }

    fn call_feeds_call_itself(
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

    /// The verdict, if one of the two is no call, or if their metadata decides.
    fn settle_calls(&mut self, first: ValueId, second: ValueId, apart: Apart) -> Option<Verdict> {
        let function = self.function;
        if function.call(first).is_none() || function.call(second).is_none() {
            let has_no_access = |it| semantics::access_kind(function, it).is_none();
            let rule = self.ordering_rule(first).or(self.ordering_rule(second));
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
        (0..function.call_arguments(call).len()).any(|index| {
            let own = || operand_effect(function, call, index);
            match self.operand_locations(call, index) {
                Some(locations) => locations
                    .iter()
                    .any(|location| test(own(), self.own_effect_on(other, location, apart).access)),
                None => test(own(), call_effects(function, other).overall()),
            }
        })
    }
}

pub(super) fn touches_only_arguments(effects: MemoryEffects) -> bool {
    effects.with(MemoryKind::Argument, ModRef::empty()) == MemoryEffects::NONE
}

/// `tail` promises that, but a `byval` argument is still copied out of the caller's frame.
fn ignores_callers_stack(function: &Function, call: ValueId) -> bool {
    function.call(call).is_some_and(|call| {
        matches!(call.form, CallForm::Tail | CallForm::MustTail)
            && !call.parameters.iter().any(|it| it.flags.contains(ParameterFlags::BYVAL))
    })
}
