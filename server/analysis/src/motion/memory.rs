//! The questions about memory on which every move rests. A load's writers are those that `explain`
//! finds, and questions about two instructions go to the same alias rules.

use ir_grammar::{BlockId, FunctionFlags, Kind, ModRef, Ordering, ParameterFlags, ValueId};
use rustc_hash::FxHashSet;

use super::context::Context;
use super::{Obstacle, Refusal};
use crate::alias::{Iterations, Location, Overlap, Query, Rule};
use crate::explain::Screen;
use crate::mssa::AccessId;
use crate::semantics;

impl<'a> Context<'a> {
    pub(super) fn memory_instructions(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = ValueId> + use<'a> {
        let ssa = self.ssa;
        ssa.in_block(block).filter_map(move |access| ssa[access].instruction())
    }

    /// Refuses if `other` may write the memory that `subject` reads or writes.
    pub(super) fn check_unwritten(
        &mut self,
        subject: ValueId,
        other: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        if self.ssa.access(other).is_none_or(|access| self.ssa[access].is_use()) {
            return Ok(());
        }
        self.check_untouched(subject, other, ModRef::WRITE, iterations)
    }

    /// Refuses if `other` may read what `store` writes.
    pub(super) fn check_unread(
        &mut self,
        store: ValueId,
        other: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        self.check_uncopied(store, other, iterations)?;
        if self.ssa.access(other).is_none() {
            return Ok(());
        }
        self.check_untouched(store, other, ModRef::READ, iterations)
    }

    fn check_untouched(
        &mut self,
        subject: ValueId,
        other: ValueId,
        access: ModRef,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        self.spend(1, other)?;
        let verdict = self.explainer.may_touch(other, subject, access, iterations);
        if verdict.clobbers || verdict.rule == Rule::EquivalentBody {
            return Err(self.blame(other, access, verdict.rule));
        }
        Ok(())
    }

    /// A call copies its `byval` arguments, whatever its callee promises.
    fn check_uncopied(
        &mut self,
        store: ValueId,
        call: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        let (function, alias) = (self.function, self.explainer.alias());
        let is_copied = |index| {
            let flags = semantics::argument_flags(function, call, index);
            flags.iter().any(|it| it.contains(ParameterFlags::BYVAL))
                && Location::of(function, store).is_none_or(|written| {
                    !alias.alias(&alias.operand_location(call, index), &written, iterations).is_no()
                })
        };
        match (0..function.call_arguments(call).len()).any(is_copied) {
            true => Err(Obstacle::Reads(Rule::ReadByCall).at(call)),
            false => Ok(()),
        }
    }

    /// Refuses unless `read` may as well run after `other` as before it.
    pub(super) fn check_read_sinks(
        &mut self,
        read: ValueId,
        other: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        self.check_unwritten(read, other, iterations)?;
        let (function, alias) = (self.function, self.explainer.alias());
        // A release brings no write in, but it hands the memory over to a thread that may write.
        if function.call(read).is_some()
            && semantics::ordering(function, other) > Ordering::Monotonic
            && alias.reads_shared_memory(read)
        {
            return Err(Obstacle::Orders.at(other));
        }
        // Immutable memory has no writers, so none stands for its end.
        if semantics::may_free_argument(function, other) && alias.has_immutable_type(read) {
            return Err(Obstacle::Frees.at(other));
        }
        Ok(())
    }

    /// Why `other` is in the way, given the rule by which it may make this `access`.
    fn blame(&self, other: ValueId, access: ModRef, rule: Rule) -> Refusal {
        let is_ordered = semantics::ordering(self.function, other) >= Ordering::Monotonic;
        let obstacle = match rule {
            Rule::AtomicOrdering | Rule::Fence if is_ordered => Obstacle::Orders,
            Rule::EquivalentBody => Obstacle::Replaceable,
            _ if access == ModRef::READ => Obstacle::Reads(rule),
            _ => Obstacle::Writes(rule),
        };
        obstacle.at(other)
    }

    /// Refuses unless nobody could tell whether `store` ran before or after `other`.
    pub(super) fn check_store_passes(
        &mut self,
        store: ValueId,
        other: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        self.spend(1, other)?;
        self.check_unread(store, other, iterations)?;
        self.check_unwritten(store, other, iterations)?;
        match semantics::may_not_continue(self.function, other) && !self.writes_local(store) {
            true => Err(Obstacle::MayNotContinue.at(other)),
            false => Ok(()),
        }
    }

    /// Refuses unless `read` may pass all that can run from the end of `upper` to the start of
    /// `lower`, which it dominates.
    pub(super) fn check_read_sinks_between(
        &mut self,
        read: ValueId,
        upper: BlockId,
        lower: BlockId,
    ) -> Result<(), Refusal> {
        let cfg = self.flow.cfg();
        let (mut pending, mut seen) = (vec![lower], FxHashSet::from_iter([upper]));
        while let Some(block) = pending.pop() {
            self.spend(1, read)?;
            for &from in cfg.predecessors(block).iter().filter(|&&from| seen.insert(from)) {
                for other in self.memory_instructions(from) {
                    self.check_read_sinks(read, other, Iterations::Across)?;
                }
                pending.push(from);
            }
        }
        Ok(())
    }

    /// Refuses if the memory of `load` may be written since `ceiling`, which dominates it.
    /// The blocker is the nearest writer.
    pub(super) fn check_unwritten_since(
        &mut self,
        load: ValueId,
        ceiling: AccessId,
    ) -> Result<(), Refusal> {
        self.check_unchanged_since(load, ceiling, |_| Screen::Examine)
    }

    pub(super) fn check_unchanged_since(
        &mut self,
        load: ValueId,
        ceiling: AccessId,
        screen: impl Fn(ValueId) -> Screen,
    ) -> Result<(), Refusal> {
        if self.explainer.alias().is_constant_load(load).is_some() {
            return Ok(());
        }
        match self.screened_writer(Query::of(self.function, load), ceiling, screen)? {
            Some((writer, rule)) => Err(self.blame(writer, ModRef::WRITE, rule)),
            None => Ok(()),
        }
    }

    /// Whether a load has the address of `store`, within one iteration.
    pub(super) fn has_same_address(&mut self, store: ValueId, load: ValueId) -> bool {
        let locations = Location::of(self.function, store).zip(Location::of(self.function, load));
        locations.is_some_and(|(first, second)| {
            self.explainer.alias().alias(&first, &second, Iterations::Same).overlap == Overlap::Must
        })
    }

    /// Whether `later` is sure to replace every byte that `store` wrote.
    pub(super) fn overwrites(
        &self,
        later: ValueId,
        store: ValueId,
        iterations: Iterations,
    ) -> bool {
        let Some(((base, outer), (same_base, inner))) =
            self.written(later).zip(self.written(store))
        else {
            return false;
        };
        let varies =
            self.function[base].block.is_some_and(|home| self.flow.cycles().contains(home));
        base == same_base
            && outer.start <= inner.start
            && inner.end <= outer.end
            && (iterations == Iterations::Same || !varies)
    }

    /// The bytes that an instruction is sure to write, counted from a pointer.
    fn written(&self, writer: ValueId) -> Option<(ValueId, std::ops::Range<i64>)> {
        let function = self.function;
        let (pointer, size) = semantics::certain_write(function, writer)
            .filter(|_| !semantics::is_volatile(function, writer))?;
        let (base, start) = semantics::base_and_offset(function, pointer);
        Some((base, start..start.checked_add(size.fixed()?.try_into().ok()?)?))
    }

    /// Whether the memory that a store writes is gone once the function is left, in any way.
    pub(super) fn writes_local(&mut self, store: ValueId) -> bool {
        let function = self.function;
        let object = self.explainer.alias().underlying_object(function.operands(store)[1]);
        let is_local = match function[object].kind {
            Kind::Argument(index) => (function.prototype.parameters.get(index as usize))
                .is_some_and(|parameter| parameter.flags.contains(ParameterFlags::BYVAL)),
            ref kind => matches!(kind, Kind::Alloca { .. }),
        };
        // After a `setjmp`, a call that never returns may yet come back.
        let returns_twice =
            |call| semantics::call_flags(function, call).contains(FunctionFlags::RETURNS_TWICE);
        is_local && !*self.returns_twice.get_or_init(|| function.instructions().any(returns_twice))
    }

    /// Whether `later` ends the life of the very object that `store` writes.
    pub(super) fn ends_lifetime(&mut self, later: ValueId, store: ValueId) -> bool {
        let function = self.function;
        function.intrinsic(later) == Some("lifetime.end") && {
            let object = self.explainer.alias().underlying_object(function.operands(store)[1]);
            function.call_arguments(later) == [object]
                && function[object].block == Some(function.entry())
        }
    }
}
