//! Promises that free a load, each tested by working out LLVM's answers again with it made.

use std::cmp::Reverse;
use std::sync::Arc;

use ir_grammar::{
    BlockId, Captures, Function, GlobalId, GlobalKind, MemoryEffects, ParameterFlags, Prototype,
    ValueId,
};

use super::{Explainer, SEARCH_LIMIT};
use crate::alias::Options;
use crate::cfg::{Flow, LoopId};
use crate::mssa::{AccessId, Clobbers, MemorySsa, Mode, Walker};

/// The most candidates that are tried for one load.
const TRIALS: usize = 16;

/// An attribute that the program would have to live up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promise {
    /// `noalias` on an argument of this function.
    NoAlias {
        argument: usize,
    },
    /// `captures(none)`.
    CapturesNone {
        callee: GlobalId,
        parameter: usize,
    },
    ReadOnly {
        callee: GlobalId,
        parameter: usize,
    },
    Memory {
        callee: GlobalId,
        effects: MemoryEffects,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// To be made together.
    pub promises: Vec<Promise>,
    /// The load in question, and each other that gains as much: in its loop if it is in one.
    pub freed: Vec<Freed>,
    pub frees_from_loop: bool,
}

/// In a loop, a load is freed if LLVM's answer leaves that loop. Elsewhere, if the answer rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Freed {
    pub load: ValueId,
    /// The number that LLVM then prints as its operand. `None` is `liveOnEntry`.
    pub operand: Option<u32>,
}

/// Where an access stands, in terms that outlive its graph.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Entry,
    Phi(BlockId),
    Def(ValueId),
}

impl Explainer<'_> {
    /// The fixes for a Use, the most modest first. `answers` are those of [`Mode::Optimized`].
    pub fn fixes(&mut self, access: AccessId, answers: &Clobbers, check_limit: u32) -> Vec<Fix> {
        let Self { flow, ssa, .. } = *self;
        let Some(load) = ssa[access].instruction().filter(|_| ssa[access].is_use()) else {
            return Vec::new();
        };
        let Some(answer) = answers.operand(ssa, access).filter(|&it| it != AccessId::LIVE_ON_ENTRY)
        else {
            return Vec::new();
        };
        // A load that its loop does not hold has nothing to be freed from.
        let holder = flow.loops().innermost(ssa.block(access));
        if holder.is_some_and(|holder| !flow.loops().contains(holder, ssa.block(answer))) {
            return Vec::new();
        }
        let mut fixes: Vec<Fix> = Vec::new();
        let mut trials = 0..TRIALS;
        let mut copy = None;
        for ladder in self.candidates(access, answer, holder) {
            let is_implied = |promises: &[Promise]| {
                fixes.iter().any(|fix| fix.promises.iter().all(|it| promises.contains(it)))
            };
            let rungs = ladder.into_iter().filter(|promises| !is_implied(promises));
            let weakest = rungs.zip(&mut trials).find_map(|(promises, _)| {
                let amended = copy.get_or_insert_with(|| self.function.clone());
                amended.prototype.clone_from(&self.function.prototype);
                amended.globals.clone_from(&self.function.globals);
                promises.iter().for_each(|promise| promise.make(amended));
                if !self.may_free(amended, access, answer, holder) {
                    return None;
                }
                let freed = self.freed(amended, answers, check_limit, holder);
                freed.iter().any(|it| it.load == load).then_some(Fix {
                    promises,
                    freed,
                    frees_from_loop: holder.is_some(),
                })
            });
            fixes.extend(weakest);
        }
        // A promise about all that a callee does frees the most, and is the least likely to be true.
        let is_sweeping = |fix: &Fix| matches!(fix.promises[0], Promise::Memory { .. });
        fixes.sort_by_key(|fix| (is_sweeping(fix), fix.promises.len(), Reverse(fix.freed.len())));
        fixes
    }

    /// Most candidates fail, which one unlimited walk shows far sooner than all of LLVM's answers.
    /// Promises only take writes away, so the old graph will do.
    fn may_free(
        &self,
        amended: &Function,
        access: AccessId,
        answer: AccessId,
        holder: Option<LoopId>,
    ) -> bool {
        let Self { flow, ssa, .. } = *self;
        let mut walker = Walker::new(amended, flow, ssa, Options::LLVM, SEARCH_LIMIT);
        let best = walker.clobber_afresh(access).access;
        self.is_gain(Place::of(ssa, answer), Place::of(ssa, best), holder)
    }

    fn freed(
        &self,
        amended: &Function,
        before: &Clobbers,
        check_limit: u32,
        holder: Option<LoopId>,
    ) -> Vec<Freed> {
        let Self { flow, ssa: old, .. } = *self;
        let new = MemorySsa::new(amended, flow);
        let after = Clobbers::new(amended, flow, &new, Mode::Optimized, check_limit);
        let is_held = |access| holder.is_none_or(|it| flow.loops().contains(it, old.block(access)));
        let uses = old.accesses().filter(|&access| old[access].is_use() && is_held(access));
        let freed = uses.filter_map(|access| {
            let load = old[access].instruction()?;
            let operand = after.operand(&new, new.access(load)?)?;
            let (from, to) =
                (Place::of(old, before.operand(old, access)?), Place::of(&new, operand));
            self.is_gain(from, to, holder).then_some(Freed { load, operand: new.number(operand) })
        });
        freed.collect()
    }

    /// Whether an answer that moves like this frees its load.
    fn is_gain(&self, from: Place, to: Place, holder: Option<LoopId>) -> bool {
        let Self { function, flow, .. } = *self;
        let is_in = |holder, place: Place| flow.loops().contains(holder, place.block(function));
        match holder {
            Some(holder) => is_in(holder, from) && !is_in(holder, to),
            None => to.is_above(from, function, flow),
        }
    }
}

impl Promise {
    fn make(self, function: &mut Function) {
        match self {
            Self::NoAlias { argument } => {
                function.prototype.parameters[argument].flags |= ParameterFlags::NOALIAS;
            }
            Self::CapturesNone { callee, parameter } => {
                amend(function, callee, |it| it.parameters[parameter].captures = Captures::NONE);
            }
            Self::ReadOnly { callee, parameter } => {
                amend(function, callee, |it| {
                    it.parameters[parameter].flags |= ParameterFlags::READONLY
                });
            }
            Self::Memory { callee, effects } => {
                amend(function, callee, |it| it.attributes.memory = Some(effects));
            }
        }
    }
}

fn amend(function: &mut Function, callee: GlobalId, change: impl FnOnce(&mut Prototype)) {
    if let GlobalKind::Function(prototype) = &mut Arc::make_mut(&mut function.globals[callee]).kind
    {
        change(prototype);
    }
}

impl Place {
    fn of(ssa: &MemorySsa, access: AccessId) -> Self {
        match ssa[access].instruction() {
            Some(instruction) => Self::Def(instruction),
            None if ssa[access].is_phi() => Self::Phi(ssa.block(access)),
            None => Self::Entry,
        }
    }

    fn block(self, function: &Function) -> BlockId {
        match self {
            Self::Entry => function.entry(),
            Self::Phi(block) => block,
            Self::Def(instruction) => function[instruction].block.unwrap_or(function.entry()),
        }
    }

    fn is_above(self, other: Self, function: &Function, flow: &Flow) -> bool {
        let [upper, lower] = [self, other].map(|place| place.block(function));
        match (self, other) {
            _ if self == other => false,
            (Self::Entry, _) => true,
            (Self::Def(upper), Self::Def(lower)) => flow.dominates(function, upper, lower),
            (Self::Phi(_), Self::Def(_)) if upper == lower => true,
            _ => upper != lower && flow.dominators().dominates(upper, lower),
        }
    }
}
