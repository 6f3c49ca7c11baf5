//! Whether one instruction may read, write or free the memory of another that is to move or go.
//!
//! A move is stricter than an explanation: it does not rest on a body that the linker may replace.

use ir_grammar::{Kind, MemoryKind, ModRef, Ordering, ParameterFlags, ValueId};

use super::Explainer;
use super::stores::is_copy;
use crate::alias::{Intent, Iterations, Location, ProofBasis, Query, Rule, Verdict};
use crate::cfg::{LoopId, PrecedingEvents};
use crate::legality::refusal::{Hazard, Obstacle, Refusal};
use crate::legality::shape;
use crate::semantics::{self, library};
use crate::summaries::TouchKind;

impl Explainer<'_> {
    /// Refuses if `other` may read what is written to `location`, or let another thread do so.
    /// Otherwise gives the rule, if it took one that LLVM's MemorySSA lacks.
    pub(crate) fn check_unread(
        &mut self,
        location: &Location,
        other: ValueId,
        at: Iterations,
    ) -> Result<Option<Rule>, Refusal> {
        if self.copies_argument(other, location, at) {
            return Err(Obstacle::Reads(Rule::ReadByCall).at(other));
        }
        if self.ssa.access(other).is_none() {
            return Ok(None);
        }
        let Some(doubt) = self.doubt_of_read(location, other, at) else { return Ok(None) };
        match self.refute_read(location, other, at, doubt) {
            Some(rule) if rule != Rule::EquivalentBody => {
                Ok(Some(rule).filter(|_| doubt != Rule::Synchronises))
            }
            rule => Err(self.blame(other, ModRef::READ, rule.unwrap_or(doubt))),
        }
    }

    /// Refuses if `other` may write the memory of `subject`, which is `location` unless it is a call.
    pub(crate) fn check_unwritten(
        &mut self,
        subject: ValueId,
        location: Option<&Location>,
        other: ValueId,
        at: Iterations,
    ) -> Result<(), Refusal> {
        if self.ssa.access(other).is_none_or(|access| self.ssa[access].is_use()) {
            return Ok(());
        }
        let query = Query { instruction: subject, location: location.copied() };
        let Verdict { mut clobbers, mut rule, .. } = match location {
            Some(_) if self.function.call(other).is_some() => {
                self.alias.clobbers(other, &query, at.into())
            }
            _ => self.clobbers(other, &query, at.into()),
        };
        if let Some(&location) = location.filter(|_| clobbers)
            && let Some(mut call_query) = self.call_query(other, location, ModRef::WRITE, at)
        {
            // The move may end below the landing pad.
            call_query.sees_unwinding |= !self.function.targets(other).is_empty();
            if let Some(sparing) = self.spares(&call_query, rule) {
                (clobbers, rule) = (false, sparing);
            }
        }
        if clobbers || rule == Rule::EquivalentBody {
            return Err(self.blame(other, ModRef::WRITE, rule));
        }
        Ok(())
    }

    /// Why `other` is in the way, given the rule by which it may make this `access`.
    pub(crate) fn blame(&self, other: ValueId, access: ModRef, rule: Rule) -> Refusal {
        let is_ordered = semantics::ordering(self.function, other) >= Ordering::Monotonic;
        let obstacle = match rule {
            Rule::AtomicOrdering | Rule::Fence if is_ordered => Obstacle::Orders,
            Rule::EquivalentBody => Obstacle::Replaceable,
            _ if access == ModRef::READ => Obstacle::Reads(rule),
            _ => Obstacle::Writes(rule),
        };
        obstacle.at(other)
    }

    /// A call copies its `byval` arguments, whatever its callee promises.
    pub(crate) fn copies_argument(
        &mut self,
        call: ValueId,
        location: &Location,
        at: Iterations,
    ) -> bool {
        let function = self.function;
        (0..function.call_arguments(call).len()).any(|index| {
            let flags = semantics::argument_flags(function, call, index);
            flags.iter().any(|it| it.contains(ParameterFlags::BYVAL))
                && !self
                    .alias
                    .alias(&self.alias.operand_location(call, index), location, at)
                    .is_no()
        })
    }

    /// The rule by which `other` may read the location, going by those that LLVM has too.
    fn doubt_of_read(
        &mut self,
        location: &Location,
        other: ValueId,
        at: Iterations,
    ) -> Option<Rule> {
        let function = self.function;
        if semantics::is_lifetime_marker(function, other) {
            return None;
        }
        let effect = self.alias.mod_ref(other, location, at);
        if !effect.access.contains(ModRef::READ) {
            return None;
        }
        if is_copy(function, other) {
            let answer = self.alias.alias(&self.alias.operand_location(other, 1), location, at);
            return Some(answer.rule).filter(|_| !answer.is_no());
        }
        // An effect's rule accounts for its write, and these say that there is none.
        Some(match effect.rule {
            Rule::CallEffects | Rule::ArgumentMemory | Rule::ReadOnlyCapture => Rule::ReadByCall,
            rule => rule,
        })
    }

    pub(super) fn refute_read(
        &mut self,
        location: &Location,
        other: ValueId,
        at: Iterations,
        doubt: Rule,
    ) -> Option<Rule> {
        let function = self.function;
        let read = match function[other].kind {
            Kind::Call(_) if is_copy(function, other) => self.alias.operand_location(other, 1),
            Kind::Call(_) => {
                let call_query = self.call_query(other, *location, ModRef::READ, at)?;
                return self.spares(&call_query, doubt);
            }
            _ => Location::of(function, other)?,
        };
        if !matches!(doubt, Rule::Unknown(_) | Rule::Limit(_)) {
            return None;
        }
        self.beyond.separate(&mut self.alias, location, &read, at.into())
    }

    /// Whether a call has no way to read `location` but by its argument at `index`.
    pub(super) fn reads_only_through(
        &mut self,
        call: ValueId,
        index: usize,
        location: &Location,
        at: Iterations,
    ) -> bool {
        let function = self.function;
        let object = self.alias.underlying_object(location.pointer);
        let effects = semantics::call_effects(function, call);
        let looks_elsewhere = semantics::may_synchronise(function, call)
            || (effects.on(MemoryKind::Other) | effects.on(MemoryKind::Errno))
                .contains(ModRef::READ);
        let operands = function.operands(call).split_last().map_or(&[][..], |it| it.1);
        let mut others = operands.iter().enumerate().filter(|&(position, &operand)| {
            position != index && semantics::holds_pointers(function, &function[operand].ty)
        });
        (!looks_elsewhere || self.is_out_of_reach(object, call))
            && others.all(|(_, &operand)| {
                function[operand].ty.is_pointer()
                    && self
                        .alias
                        .alias(&Location::around(operand), &location.without_tags(), at)
                        .is_no()
            })
    }

    pub(crate) fn calls_setjmp(&mut self) -> bool {
        self.beyond.returns_twice(&self.alias)
    }

    /// Whether nobody else can have a pointer to the object when `point` runs.
    pub(super) fn is_out_of_reach(&mut self, object: ValueId, point: ValueId) -> bool {
        let ground = self.beyond.out_of_reach(&self.alias, object, Some(point), Intent::Read);
        ground.is_some_and(|it| it != ProofBasis::EquivalentBody)
    }

    /// What could go wrong if an instruction ran before its loop, and then did not run in it.
    /// A store is judged as a load of its bytes.
    pub(super) fn hazard(&mut self, instruction: ValueId, id: LoopId) -> Option<Hazard> {
        let Self { function, flow, .. } = *self;
        let hazard = self.speculation.hazard(instruction, id)?;
        let (Hazard::Freed(_), Some(pointer)) = (hazard, function.pointer_operand(instruction))
        else {
            return Some(hazard);
        };
        let (base, _) = semantics::base_and_offset(function, pointer);
        if !self.stores.frees.contains_key(&base) {
            let mut frees = Vec::from_iter(function.instructions());
            frees.retain(|&it| {
                semantics::may_free_argument(function, it) && self.may_free(it, base)
            });
            frees.sort_unstable();
            let is_free = |it| frees.binary_search(&it).is_ok();
            self.stores.frees.insert(base, PrecedingEvents::new(function, flow, is_free, |_| true));
        }
        let entries = shape::loop_entries(flow, flow.loops().header(id));
        entries.into_iter().find_map(|it| self.stores.frees[&base].at_end(it)).map(Hazard::Freed)
    }

    /// To free an object is to write it, so a call that cannot get at the object does not.
    fn may_free(&mut self, call: ValueId, object: ValueId) -> bool {
        let (function, location) = (self.function, Location::around(object));
        if function.call(call).is_none() || !self.take_step() {
            return true;
        }
        let effect = self.alias.mod_ref(call, &location, Iterations::Across);
        if !effect.access.contains(ModRef::WRITE) && !library::only_frees(function, call) {
            return false;
        }
        let Some(mut call_query) =
            self.call_query(call, location, ModRef::WRITE, Iterations::Across)
        else {
            return true;
        };
        call_query.sees_unwinding = !function.targets(call).is_empty();
        call_query.touches.to_mut().retain(|it| it.act != TouchKind::Access);
        self.spares(&call_query, effect.rule).is_none_or(|it| it == Rule::EquivalentBody)
    }
}
