//! What rests on aliasing: a Use's operand, and the clobber that the walker gave or left in a Def.
//!
//! An answer above the fresh one need not be wrong, since it may date from when more was known. It is
//! blamed only with a writer that it skips. One that LLVM would give afresh is never blamed here.

use std::cell::OnceCell;

use ir_grammar::{AttachmentKind, ValueId};

use super::{Annotation, Fault, Form, Judge, Knowledge, Operand, Place, Target};
use crate::cancel::Cancellation;
use crate::explain::SkippedWriters;
use crate::mssa::{AccessId, Clobbers, Mode};

/// LLVM's answers on the graph that was built afresh. Most dumps need one kind, or none.
struct FreshAnswers<'a> {
    optimized: OnceCell<Clobbers>,
    walked: OnceCell<Clobbers>,
    check_limit: u32,
    cancellation: &'a Cancellation,
}

/// An answer that the dump gives for an access.
#[derive(Clone, Copy)]
struct Claim {
    place: Place,
    access: AccessId,
    answer: Operand,
    /// The printer that would give it afresh.
    mode: Mode,
    /// Whether it was searched for. If not, it may be just the nearest def.
    is_searched: bool,
}

impl Judge<'_> {
    /// Returns the first access that went unchecked.
    pub(super) fn check_answers(
        &mut self,
        check_limit: u32,
        cancellation: &Cancellation,
    ) -> Option<Place> {
        let Self { function, flow, ssa, dump, knowledge, .. } = *self;
        let (optimized, walked) = Default::default();
        let fresh = FreshAnswers { optimized, walked, check_limit, cancellation };
        let mut writers = SkippedWriters::new(function, flow, ssa, knowledge, cancellation);
        let optimized = dump.annotations.iter().filter(|it| self.shows_optimizer(it, &mut writers));
        let optimized = optimized.count();
        let mut left_behind = Vec::new();
        for annotation in &dump.annotations {
            for claim in self.claims(annotation, optimized > 0) {
                let fault = self.check_claim(claim, &fresh, &mut writers);
                if writers.is_exhausted() || cancellation.is_cancelled() {
                    return Some(claim.place);
                }
                let Some(fault) = fault.filter(|&it| !self.blames_lost_access(claim, it)) else {
                    continue;
                };
                let is_nearest = self.state(claim.answer.target) == ssa[claim.access].defining();
                if !fault.is_wrong() && claim.mode == Mode::Optimized && is_nearest {
                    left_behind.push((claim.place, fault));
                } else {
                    self.report(claim.place, fault);
                }
            }
        }
        // A pass that asks the walker optimises a few Uses, and the rest were never searched for.
        if left_behind.len() <= optimized {
            left_behind.into_iter().for_each(|(place, fault)| self.report(place, fault));
        }
        None
    }

    fn access(&self, annotation: &Annotation) -> Option<(ValueId, AccessId)> {
        let instruction = annotation.place.instruction(self.function)?;
        let is_reachable = self.flow.dominators().is_reachable(annotation.place.block);
        Some((instruction, self.ssa.access(instruction).filter(|_| is_reachable)?))
    }

    /// Two printers have one heading, and only one of them optimises the Uses.
    fn shows_optimizer(&self, annotation: &Annotation, writers: &mut SkippedWriters<'_>) -> bool {
        let Some((instruction, access)) = self.access(annotation) else { return false };
        let state = annotation.operands.first().and_then(|it| self.state(it.target));
        self.dump.may_be_optimized
            && annotation.form == Form::Use
            && annotation.clobber.is_none()
            && state != self.ssa[access].defining()
            && !writers.is_constant_load(instruction)
    }

    fn claims(&self, annotation: &Annotation, is_optimized: bool) -> Vec<Claim> {
        let Some((_, access)) = self.access(annotation) else { return Vec::new() };
        let claim = |answer, mode, is_searched| Claim {
            place: annotation.place,
            access,
            answer,
            mode,
            is_searched,
        };
        let operand = annotation.operands.first().filter(|_| annotation.form == Form::Use);
        let own = operand.or(annotation.cached.as_ref()).copied();
        let own = own.filter(|own| annotation.clobber.is_none_or(|it| it.target != own.target));
        let own = own.map(|it| match (annotation.form, annotation.clobber) {
            (Form::Use, None) => claim(it, Mode::Optimized, is_optimized),
            _ => claim(it, Mode::Walker, false),
        });
        // A fence is its own clobber.
        let clobber = annotation.clobber.filter(|it| it.target != Target::Access(annotation.place));
        own.into_iter().chain(clobber.map(|it| claim(it, Mode::Walker, true))).collect()
    }

    fn check_claim(
        &self,
        claim: Claim,
        fresh: &FreshAnswers<'_>,
        writers: &mut SkippedWriters<'_>,
    ) -> Option<Fault> {
        let Claim { place, access, answer, .. } = claim;
        let Self { function, flow, ssa, .. } = *self;
        let state = match self.resolve(answer, place) {
            Ok(state) => state,
            Err(fault) => return self.dump.is_whole.then_some(fault),
        };
        let is_nearest = ssa[access].defining() == Some(state);
        let instruction = ssa[access].instruction()?;
        // Its answer is another access's, whatever is written between them.
        if function.attachment(instruction, AttachmentKind::InvariantGroup).is_some()
            || is_nearest && !claim.is_searched
        {
            return None;
        }
        let fresh_answers = || {
            let modes = [claim.mode, Mode::Optimized, Mode::Walker].into_iter();
            modes.filter_map(|mode| self.fresh_answer(fresh, mode, access))
        };
        if self.knowledge > Knowledge::BodyOnly {
            if fresh_answers().any(|it| it == state) {
                return None;
            }
            let own = fresh_answers().next()?;
            if ssa.dominates(flow, own, state) {
                let is_shown = claim.is_searched || !is_nearest && ssa[access].is_use();
                // A needless phi has its own note.
                let is_news = is_shown && answer.target == self.target(state);
                let is_sure = self.knowledge == Knowledge::Module
                    || writers.is_apart_on_any_target(state, instruction);
                let fault = Fault::LessPrecise { answer, fresh: self.target(own) };
                return (is_news && is_sure).then_some(fault);
            }
        }
        let (writer, proof) = writers.below(access, state)?;
        if fresh_answers().any(|it| ssa.dominates(flow, it, state)) {
            return None;
        }
        Some(Fault::SkipsWriter { answer, writer: Place::of(function, flow, writer), proof })
    }

    fn fresh_answer(
        &self,
        fresh: &FreshAnswers<'_>,
        mode: Mode,
        access: AccessId,
    ) -> Option<AccessId> {
        let Self { function, flow, ssa, .. } = *self;
        let cell = if mode == Mode::Walker { &fresh.walked } else { &fresh.optimized };
        let clobbers = cell.get_or_init(|| {
            let FreshAnswers { check_limit, cancellation, .. } = *fresh;
            Clobbers::unless_cancelled(function, flow, ssa, mode, check_limit, cancellation)
                .unwrap_or_else(|| Clobbers::none(ssa, mode))
        });
        clobbers.get(access).map(|it| it.access)
    }

    /// Whether the answer is wrong only because the access that it should name is missing.
    fn blames_lost_access(&mut self, claim: Claim, fault: Fault) -> bool {
        let Self { flow, ssa, .. } = *self;
        let state = self.resolve(claim.answer, claim.place).ok();
        let passed = self.lost_phis.iter_mut().filter(|(phi, _)| {
            ssa.dominates(flow, *phi, claim.access)
                && state.is_none_or(|state| !ssa.dominates(flow, *phi, state))
        });
        match passed.max_by_key(|it| flow.dominators().depth(ssa.block(it.0))) {
            Some(nearest) if fault.is_wrong() => {
                nearest.1 = true;
                true
            }
            _ => self.is_explained(fault),
        }
    }
}
