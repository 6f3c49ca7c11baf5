//! The search up the graph, along every path.
//!
//! The search carries an address, and what may have changed since that address was computed. While
//! it has crossed no back edge, each name means the same value to the access as to a Def above it.
//! At a back edge that still holds if the address is defined above the loop, or can be rewritten in
//! the names of the iteration before. Otherwise the alias rules are told which blocks may have run
//! again. Every path that repeats a Def's block crosses a MemoryPhi by a back edge, so none is missed.

use std::collections::VecDeque;

use ir_grammar::{BlockId, ValueId};
use rustc_hash::FxHashSet;

use super::Explainer;
use crate::alias::{Apart, Iterations, Query};
use crate::mssa::{Access, AccessId};

/// The question as it stands at one point of a path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) query: Query,
    pub(super) apart: Apart,
}

pub(super) enum Step {
    Continue,
    EndPath,
    EndSearch,
}

#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub(super) reaches_entry: bool,
    pub(super) is_complete: bool,
}

impl Explainer<'_> {
    /// Visits the Defs above a Def or a Use, nearest first, and not past `ceiling`.
    pub(super) fn search(
        &mut self,
        access: AccessId,
        ceiling: AccessId,
        visit: impl FnMut(&mut Self, AccessId, ValueId, &State) -> Step,
    ) -> Outcome {
        match self.ssa[access].instruction() {
            Some(instruction) => {
                self.search_for(Query::of(self.function, instruction), ceiling, visit)
            }
            None => Outcome { reaches_entry: false, is_complete: true },
        }
    }

    /// [`Self::search`], for a query that may be about only some of its instruction's memory.
    pub(super) fn search_for(
        &mut self,
        query: Query,
        ceiling: AccessId,
        mut visit: impl FnMut(&mut Self, AccessId, ValueId, &State) -> Step,
    ) -> Outcome {
        let Self { flow, ssa, .. } = *self;
        let mut outcome = Outcome { reaches_entry: false, is_complete: true };
        let Some(access) = ssa.access(query.instruction) else {
            return Outcome { reaches_entry: true, is_complete: false };
        };
        let Some(defining) = ssa[access].defining() else { return outcome };
        if !flow.dominators().is_reachable(ssa.block(access)) {
            return outcome;
        }
        self.alias.forget_questions();
        let state = State { query, apart: Iterations::Same.into() };
        let mut pending = VecDeque::from([(defining, state)]);
        let mut seen = FxHashSet::default();
        while let Some((access, state)) = pending.pop_front() {
            outcome.reaches_entry |= access == AccessId::LIVE_ON_ENTRY;
            if access == ceiling || !seen.insert((access, state)) {
                continue;
            }
            let cost = 1 + ssa[access].incoming().len() as u32;
            let steps_left = self.steps_left.checked_sub(cost);
            let Some(steps_left) = steps_left.filter(|_| !self.alias.is_cancelled()) else {
                self.steps_left = 0;
                return Outcome { reaches_entry: true, is_complete: false };
            };
            self.steps_left = steps_left;
            if let Access::Def { instruction, defining } = ssa[access] {
                match visit(self, access, instruction, &state) {
                    Step::Continue => pending.push_front((defining, state)),
                    Step::EndPath => {}
                    Step::EndSearch => break,
                }
            }
            for &(from, operand) in ssa[access].incoming() {
                if flow.dominators().is_reachable(from) {
                    pending.push_back((operand, self.cross(state, ssa.block(access), from)));
                }
            }
        }
        outcome
    }

    /// The state at the end of `from`, for one at the start of its successor `block`.
    fn cross(&mut self, mut state: State, block: BlockId, from: BlockId) -> State {
        let Self { function, flow, .. } = *self;
        let is_current = state.apart.values == Iterations::Same;
        let mut is_translated = false;
        if is_current
            && let Some(location) = &mut state.query.location
            && let Some(pointer) = self.translator.cross_exactly(location.pointer, block, from)
        {
            location.pointer = pointer;
            is_translated = true;
        }
        if !flow.cycles().is_retreating(from, block) {
            return state;
        }
        let is_above = |value: ValueId| {
            function[value]
                .block
                .is_none_or(|it| it != block && flow.dominators().dominates(it, block))
        };
        let is_invariant = match state.query.location {
            Some(location) => is_above(location.pointer),
            None => (function.operands(state.query.instruction).iter())
                .all(|&operand| !function[operand].ty.is_pointer() || is_above(operand)),
        };
        if !(is_translated || is_current && is_invariant) {
            state.apart.values = state.apart.values.and_around(block, flow);
        }
        state.apart.scopes = state.apart.scopes.and_around(block, flow);
        state
    }
}
