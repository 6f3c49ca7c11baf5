//! Cures as fixes for IR, each with the annotations that LLVM would then print.

use ir_grammar::{BlockId, Function, ValueId};

use super::{AttributeFix, Explainer, Promise};
use crate::cfg::Flow;
use crate::mssa::{AccessId, Clobbers, MemorySsa, Mode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnnotatedFix {
    /// To be made together.
    pub promises: Vec<Promise>,
    /// The load in question, and each other that gains as much: in its loop if it is in one.
    pub freed: Vec<Freed>,
    pub frees_from_loop: bool,
}

/// In a loop, a load is freed if LLVM can take it out of that loop. Elsewhere, if its answer rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Freed {
    pub load: ValueId,
    /// The number that LLVM then prints as its operand. `None` is `liveOnEntry`.
    pub operand: Option<u32>,
}

/// Where an access stands, in terms that outlive its graph.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessPosition {
    Entry,
    Phi(BlockId),
    Def(ValueId),
}

impl Explainer<'_> {
    /// The fixes for a Use, the most modest first. `answers` are those of [`Mode::Optimized`].
    pub fn fixes(
        &mut self,
        access: AccessId,
        answers: &Clobbers,
        check_limit: u32,
    ) -> Vec<AnnotatedFix> {
        let Self { flow, ssa, .. } = *self;
        let Some((load, answer)) = ssa[access].instruction().zip(answers.operand(ssa, access))
        else {
            return Vec::new();
        };
        let frees_from_loop = flow.loops().innermost(ssa.block(access)).is_some();
        let mut attribute_fixes = AttributeFix::all(self, access, answer, check_limit);
        attribute_fixes
            .retain(|attribute_fix| !frees_from_loop || attribute_fix.removes.contains(&load));
        let fix = |attribute_fix: AttributeFix| {
            let removed = frees_from_loop.then_some(&attribute_fix.removes[..]);
            let freed = self.amended(&attribute_fix.promises, |this, copy| {
                this.freed(copy, answers, check_limit, removed)
            });
            let is_freed = freed.iter().any(|it| it.load == load);
            is_freed.then_some(AnnotatedFix {
                promises: attribute_fix.promises,
                freed,
                frees_from_loop,
            })
        };
        attribute_fixes.into_iter().filter_map(fix).collect()
    }

    /// The new annotations of the `removed` loads, or else of all whose answers rise.
    fn freed(
        &self,
        copy: &Function,
        before: &Clobbers,
        check_limit: u32,
        removed: Option<&[ValueId]>,
    ) -> Vec<Freed> {
        let Self { function, flow, ssa: old, .. } = *self;
        let new = MemorySsa::new(copy, flow);
        let after = Clobbers::new(copy, flow, &new, Mode::Optimized, check_limit);
        let freed = old.accesses().filter(|&access| old[access].is_use()).filter_map(|access| {
            let load = old[access].instruction()?;
            let operand = after.operand(&new, new.access(load)?)?;
            let (from, to) = (
                AccessPosition::of(old, before.operand(old, access)?),
                AccessPosition::of(&new, operand),
            );
            let is_freed =
                removed.map_or_else(|| to.is_above(from, function, flow), |it| it.contains(&load));
            is_freed.then_some(Freed { load, operand: new.number(operand) })
        });
        freed.collect()
    }
}

impl AccessPosition {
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
