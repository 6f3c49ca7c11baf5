//! Memory that nothing may write while the function runs.
//!
//! A write to it would be undefined behaviour, so no instruction is taken to be one.

use ir_grammar::{AttachmentKind, GlobalKind, Kind, ModRef, ParameterFlags, ValueId};
use smallvec::{SmallVec, smallvec};

use super::{AliasAnalysis, Effect, Location, Rule};
use crate::semantics::{allowed_by, argument_attributes, tbaa};

impl AliasAnalysis<'_> {
    /// Why this is a load whose value never changes, if it is one.
    pub(crate) fn is_constant_load(&mut self, instruction: ValueId) -> Option<Rule> {
        let function = self.function;
        let Kind::Load(_) = function[instruction].kind else { return None };
        if function.attachment(instruction, AttachmentKind::InvariantLoad).is_some() {
            return Some(Rule::InvariantLoad);
        }
        self.constancy(&Location::of(function, instruction)?).map(|(_, rule)| rule)
    }

    /// Whether a load's TBAA tag says that its memory never changes, for as long as it exists.
    pub(crate) fn has_immutable_type(&self, load: ValueId) -> bool {
        let tag = self.function.attached_node(load, AttachmentKind::Tbaa);
        tag.is_some_and(|tag| tbaa::is_immutable(self.function, tag))
    }

    /// Whether the location is never written while the function runs.
    pub(crate) fn is_constant(&mut self, location: &Location) -> bool {
        self.constancy(location).is_some()
    }

    /// Takes from an effect what cannot matter to the location.
    pub(super) fn spare_constant(&mut self, effect: Effect, location: &Location) -> Effect {
        let constancy = if effect.access.is_empty() { None } else { self.constancy(location) };
        constancy.map_or(effect, |(allowed, rule)| effect.limited_to(allowed, rule))
    }

    /// If the location is never written: whether reads of it still need ordering, and the rule.
    fn constancy(&mut self, location: &Location) -> Option<(ModRef, Rule)> {
        if location.tags.tbaa.is_some_and(|tag| tbaa::is_immutable(self.function, tag)) {
            return Some((ModRef::empty(), Rule::TbaaImmutable));
        }
        if self.is_in_constant_space(location.pointer) {
            return Some((ModRef::empty(), Rule::ConstantAddressSpace));
        }
        self.constant_objects(location.pointer)
    }

    fn constant_objects(&mut self, pointer: ValueId) -> Option<(ModRef, Rule)> {
        let function = self.function;
        let mut pending: SmallVec<[ValueId; 8]> = smallvec![pointer];
        let mut seen: SmallVec<[ValueId; 8]> = SmallVec::new();
        let mut constancy = (ModRef::empty(), Rule::ConstantGlobal);
        let mut budget = self.limits.constant_leaves;
        while let Some(pointer) = pending.pop() {
            let object = self.underlying_object(pointer);
            let inputs = function.operands(object);
            match function[object].kind {
                _ if seen.contains(&object) => {}
                Kind::Select => pending.extend_from_slice(&inputs[1..]),
                Kind::Phi if inputs.len() <= budget => pending.extend_from_slice(inputs),
                Kind::Global(global) => match &function.globals[global].kind {
                    GlobalKind::Variable(variable) if variable.is_constant => {}
                    _ => return None,
                },
                _ => {
                    let flags = argument_attributes(function, object)?.flags;
                    if !flags.contains(ParameterFlags::NOALIAS)
                        || allowed_by(flags).contains(ModRef::WRITE)
                    {
                        return None;
                    }
                    // The caller may write it once we return, so reads still matter.
                    constancy = (ModRef::READ, Rule::ReadonlyNoaliasArgument);
                }
            }
            budget = budget.checked_sub(1)?;
            seen.push(object);
        }
        Some(constancy)
    }
}
