//! The questions about memory on which every move rests. A load's writers are those that `explain`
//! finds, and questions about two instructions go to the same alias rules.

use ir_grammar::{BlockId, ModRef, Ordering, ValueId};
use rustc_hash::FxHashSet;

use super::context::Context;
use super::{Obstacle, Refusal};
use crate::alias::{Iterations, Location, Overlap, Query};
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
        self.spend(1, other)?;
        let location = Location::of(self.function, subject);
        self.explainer.check_unwritten(subject, location.as_ref(), other, iterations)
    }

    /// Refuses if `other` may read what `store` writes.
    pub(super) fn check_unread(
        &mut self,
        store: ValueId,
        other: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        self.spend(1, other)?;
        let location = Location::of(self.function, store).ok_or(Obstacle::Malformed.at(store))?;
        self.explainer.check_unread(&location, other, iterations).map(drop)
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

    /// Refuses unless nobody could tell whether `store` ran before or after `other`.
    pub(super) fn check_store_passes(
        &mut self,
        store: ValueId,
        other: ValueId,
        iterations: Iterations,
    ) -> Result<(), Refusal> {
        self.check_unread(store, other, iterations)?;
        self.check_unwritten(store, other, iterations)?;
        let object = self.explainer.alias().underlying_object(self.function.operands(store)[1]);
        let may_leave = semantics::may_not_continue(self.function, other);
        match may_leave && self.explainer.outlives(object, other) {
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
            Some((writer, rule)) => Err(self.explainer.blame(writer, ModRef::WRITE, rule)),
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
}
