//! The rules of LLVM's `globals-aa`. They apply only to a function that was given its
//! [`GlobalsFacts`](ir_grammar::GlobalsFacts).
//!
//! The address of an unescaped variable is never passed, returned or stored. So a pointer that was
//! passed in, returned or loaded is another one.

use ir_grammar::{GlobalId, GlobalKind, Kind, ModRef, ValueId};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::objects::strip;
use super::{AliasAnalysis, Effect, Location, Rule};
use crate::semantics::declared_effects;

/// The loads, phis and selects that LLVM looks through for the source of a pointer.
const MOST_STEPS: usize = 4;

impl<'a> AliasAnalysis<'a> {
    /// `is_placed`: the question is about an instruction, whose function says whether null is valid.
    pub(super) fn separate_by_globals(
        &mut self,
        first: ValueId,
        second: ValueId,
        is_placed: bool,
    ) -> Option<Rule> {
        let function = self.function;
        if function.globals_facts.unescaped.is_empty() {
            return None;
        }
        let [first, second] = [first, second].map(|it| self.underlying_object(strip(function, it)));
        let is_apart = match (self.unescaped(first), self.unescaped(second)) {
            (Some(first), Some(second)) => first != second,
            (Some(_), None) => self.cannot_be(first, second, is_placed),
            (None, Some(_)) => self.cannot_be(second, first, is_placed),
            (None, None) => {
                let (first, second) = self.owner(first).zip(self.owner(second))?;
                return (first != second).then_some(Rule::OwnedAllocations);
            }
        };
        is_apart.then_some(Rule::UnescapedGlobal)
    }

    /// Takes from the effect of a call what its callee never does to an unescaped variable.
    pub(super) fn spare_unescaped(
        &mut self,
        effect: Effect,
        call: ValueId,
        location: &Location,
    ) -> Effect {
        let function = self.function;
        let accesses = &function.globals_facts.accesses;
        if accesses.is_empty() || !function.call(call).is_some_and(|it| it.matches_callee) {
            return effect;
        }
        let object = self.underlying_object(location.pointer);
        let callee = function.callee(call).and_then(|it| function.global_id(it));
        let pair = callee.zip(self.unescaped(object));
        let Some(mut allowed) = pair.and_then(|it| accesses.get(&it)).copied() else {
            return effect;
        };
        let declared = declared_effects(function, call).overall();
        let arguments = function.call_arguments(call);
        if !declared.is_empty() && arguments.iter().any(|&it| self.may_pass(it, object)) {
            allowed |= declared | ModRef::READ;
        }
        effect.limited_to(allowed, Rule::GlobalUntouched)
    }

    fn unescaped(&self, object: ValueId) -> Option<GlobalId> {
        let unescaped = &self.function.globals_facts.unescaped;
        self.function.global_id(object).filter(|it| unescaped.contains(it))
    }

    /// The variable that holds the only pointer to the object.
    fn owner(&self, object: ValueId) -> Option<GlobalId> {
        let (function, facts) = (self.function, &self.function.globals_facts);
        match function[object].kind {
            Kind::Load(_) => function
                .global_id(function.operands(object)[0])
                .filter(|it| facts.owners.contains(it)),
            _ => facts.allocations.get(&object).copied(),
        }
    }

    fn may_pass(&mut self, argument: ValueId, variable: ValueId) -> bool {
        if !self.function[argument].ty.is_pointer() {
            return false;
        }
        let (mut pending, mut seen): (SmallVec<[_; 4]>, _) =
            (smallvec![argument], FxHashSet::default());
        let mut objects: SmallVec<[_; 4]> = SmallVec::new();
        while let Some(pointer) = pending.pop() {
            let object = self.underlying_object(pointer);
            match self.choices(object) {
                _ if !seen.insert(object) => {}
                Some(choices) => pending.extend_from_slice(choices),
                None => objects.push(object),
            }
        }
        objects.contains(&variable)
            || !objects.iter().all(|&it| self.is_identified(it))
                && !objects.iter().all(|&it| self.separate_by_globals(it, variable, true).is_some())
    }

    /// Whether every source of `object` shows that it is not the unescaped `variable`.
    fn cannot_be(&mut self, variable: ValueId, object: ValueId, is_placed: bool) -> bool {
        let function = self.function;
        // Each load starts a search of its own, numbered by the step, for the source of its address.
        let mut pending: SmallVec<[_; 8]> = smallvec![(object, 0)];
        let (mut seen, mut steps) = (pending.clone(), 0);
        while let Some((value, search)) = pending.pop() {
            let is_address = search > 0;
            match function[value].kind {
                Kind::Argument(_) | Kind::Call(_) => continue,
                Kind::Global(_) if is_address => continue,
                Kind::Global(_) if self.are_distinct_variables(variable, value) => continue,
                Kind::Null if !is_address && is_placed && self.is_null(value) => continue,
                _ if steps == MOST_STEPS => return false,
                _ => steps += 1,
            }
            if let Kind::Load(_) = function[value].kind {
                let address = self.underlying_object(function.operands(value)[0]);
                pending.push((address, if is_address { search } else { steps }));
                seen.extend((!is_address).then_some((address, steps)));
                continue;
            }
            let Some(choices) = self.choices(value) else { return false };
            for &choice in choices {
                let source = (self.underlying_object(choice), search);
                if !seen.contains(&source) {
                    seen.push(source);
                    pending.push(source);
                }
            }
        }
        true
    }

    /// Two variables may share an address if one is empty, or is defined elsewhere.
    fn are_distinct_variables(&self, first: ValueId, second: ValueId) -> bool {
        let function = self.function;
        let takes_room = |value| {
            function.global(value).is_some_and(|global| match &global.kind {
                GlobalKind::Variable(variable) => {
                    variable.has_initializer
                        && !global.is_interposable
                        && function.layout.alloc_size(&variable.ty).is_some_and(|it| it.bytes > 0)
                }
                _ => false,
            })
        };
        first != second && takes_room(first) && takes_room(second)
    }

    /// The values that a phi or a select may have.
    fn choices(&self, value: ValueId) -> Option<&'a [ValueId]> {
        let function = self.function;
        match function[value].kind {
            Kind::Phi => Some(function.operands(value)),
            Kind::Select => Some(&function.operands(value)[1..]),
            _ => None,
        }
    }
}
