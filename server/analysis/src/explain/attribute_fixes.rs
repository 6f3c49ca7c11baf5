//! Promises that take away what blocks a load, each tried on a copy of the function.
//!
//! A load counts as removed only if LLVM could then really do without it: its answer leaves the
//! loop, or only stores to the very address are left, and the load is safe to run early.

use std::cmp::Reverse;
use std::sync::Arc;

use ir_grammar::{Function, Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hoist_verdict::may_be_invariant;
use super::promise::{self, Promise};
use super::{Explainer, HoistVerdict, LoopRead};
use crate::alias::{AliasAnalysis, Iterations, Options, Overlap, Query};
use crate::cfg::LoopId;
use crate::legality::refusal::Hazard;
use crate::legality::safety;
use crate::mssa::{AccessId, Walker};
use crate::semantics::{Class, is_volatile};

/// The most candidates that are tried for one load.
const TRIALS: usize = 16;
/// The accesses above a load among which one of the same address is looked for.
const MOST_EARLIER: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttributeFix {
    /// To be made together.
    pub promises: Vec<Promise>,
    /// The loads that would go. In a loop, these are all of that loop's.
    pub removes: Vec<ValueId>,
    /// The loads that nothing would write any more and that would still stay, each with its guard.
    pub guarded: Vec<(ValueId, ValueId)>,
}

/// The trials made so far. The loads of one loop mostly have the same candidates.
#[derive(Default)]
pub(super) struct Trials {
    copy: Option<Function>,
    in_loops: FxHashMap<(Vec<Promise>, LoopId), Arc<AttributeFix>>,
    /// For each object, the calls and parameters that capture it.
    pub(super) captures: FxHashMap<ValueId, Vec<(ValueId, usize)>>,
}

impl AttributeFix {
    /// The fixes for a Use, the most modest first. One that leaves a load of a loop behind its
    /// guard is among them, and says so. `answer` is LLVM's.
    pub fn all(
        explainer: &mut Explainer<'_>,
        access: AccessId,
        answer: AccessId,
        check_limit: u32,
    ) -> Vec<Self> {
        let Explainer { ssa, .. } = *explainer;
        let Some(load) = ssa[access].instruction().filter(|_| ssa[access].is_use()) else {
            return Vec::new();
        };
        let in_loop = LoopRead::of(explainer, access);
        let ladders = match &in_loop {
            Some(LoopRead {
                verdict:
                    HoistVerdict::Varies(_)
                    | HoistVerdict::Pinned(_)
                    | HoistVerdict::Free
                    | HoistVerdict::Unknown,
                ..
            }) => {
                return Vec::new();
            }
            Some(LoopRead { verdict: HoistVerdict::Guarded(..), .. }) => vec![vec![Vec::new()]],
            Some(LoopRead { verdict: HoistVerdict::Follows(feeder), .. }) => {
                ssa.access(*feeder).map_or(Vec::new(), |it| explainer.candidates(it, answer))
            }
            Some(LoopRead { verdict: HoistVerdict::Blocked | HoistVerdict::Updated, .. })
            | None => explainer.candidates(access, answer),
        };
        let (mut attribute_fixes, mut trials): (Vec<AttributeFix>, _) = (Vec::new(), 0..TRIALS);
        for ladder in ladders {
            let is_implied = |promises: &[Promise]| {
                attribute_fixes.iter().any(|attribute_fix| {
                    attribute_fix.promises.iter().all(|it| promises.contains(it))
                })
            };
            let rungs = ladder.into_iter().filter(|promises| !is_implied(promises));
            let weakest = rungs.zip(&mut trials).find_map(|(promises, _)| match &in_loop {
                Some(it) => explainer.fixes_in_loop(promises, load, it.id, check_limit),
                None => Some(vec![explainer.fix_outside_loops(
                    promises,
                    access,
                    answer,
                    check_limit,
                )?]),
            });
            attribute_fixes.extend(weakest.into_iter().flatten());
        }
        // A promise about all that a callee does frees the most, and is the least likely to be true.
        let is_sweeping = |attribute_fix: &AttributeFix| {
            matches!(attribute_fix.promises[0], Promise::Memory { .. })
        };
        attribute_fixes.sort_by_key(|attribute_fix| {
            (
                is_sweeping(attribute_fix),
                attribute_fix.promises.len(),
                Reverse(attribute_fix.removes.len()),
            )
        });
        attribute_fixes
    }
}

impl Explainer<'_> {
    /// Lends a copy of the function that keeps the promises.
    pub(super) fn amended<T>(
        &mut self,
        promises: &[Promise],
        work: impl FnOnce(&mut Self, &Function) -> T,
    ) -> T {
        let mut copy = self.trials.copy.take().unwrap_or_else(|| self.function.clone());
        promise::make(promises, self.function, &mut copy);
        let result = work(self, &copy);
        self.trials.copy = Some(copy);
        result
    }

    /// The fix by these promises, and if it leaves the load guarded, that with one more.
    fn fixes_in_loop(
        &mut self,
        promises: Vec<Promise>,
        load: ValueId,
        id: LoopId,
        check_limit: u32,
    ) -> Option<Vec<AttributeFix>> {
        let before = self.trial(Vec::new(), id, check_limit);
        let gain = |after: &AttributeFix| {
            let mut attribute_fix = after.clone();
            attribute_fix.removes.retain(|it| !before.removes.contains(it));
            attribute_fix.guarded.retain(|it| !before.guarded.contains(it));
            attribute_fix
        };
        let after = self.trial(promises.clone(), id, check_limit);
        let attribute_fix = gain(&after);
        if !after.guarded.iter().any(|&(guarded, _)| guarded == load) {
            return attribute_fix.removes.contains(&load).then(|| vec![attribute_fix]);
        }
        let mut attribute_fixes = Vec::from_iter((!promises.is_empty()).then_some(attribute_fix));
        if let Some(promise) = dereferenceable_promise(self.function, load) {
            let attribute_fix =
                gain(&self.trial([promises, vec![promise]].concat(), id, check_limit));
            attribute_fixes.extend(attribute_fix.removes.contains(&load).then_some(attribute_fix));
        }
        Some(attribute_fixes)
    }

    fn trial(&mut self, promises: Vec<Promise>, id: LoopId, check_limit: u32) -> Arc<AttributeFix> {
        let key = (promises, id);
        if let Some(known) = self.trials.in_loops.get(&key) {
            return known.clone();
        }
        let attribute_fix = Arc::new(
            self.amended(&key.0, |this, copy| this.try_loop(copy, &key.0, id, check_limit)),
        );
        self.trials.in_loops.insert(key, attribute_fix.clone());
        attribute_fix
    }

    /// Promises only take writes away, so the old graph will do for the copy.
    fn try_loop(
        &mut self,
        copy: &Function,
        promises: &[Promise],
        id: LoopId,
        check_limit: u32,
    ) -> AttributeFix {
        let Self { flow, ssa, .. } = *self;
        let mut walker = Walker::new(copy, flow, ssa, Options::LLVM, check_limit);
        let mut llvm = AliasAnalysis::new(copy, flow, Options::LLVM);
        let mut attribute_fix =
            AttributeFix { promises: promises.to_vec(), removes: Vec::new(), guarded: Vec::new() };
        let blocks =
            flow.loops().blocks(id).iter().filter(|&&it| flow.loops().innermost(it) == Some(id));
        for access in blocks.flat_map(|&block| ssa.in_block(block)).filter(|&it| ssa[it].is_use()) {
            let Some(load) = ssa[access].instruction().filter(|_| !self.alias.is_cancelled())
            else {
                continue;
            };
            if !self.has_invariant_operands(load, id, &attribute_fix.removes) {
                continue;
            }
            let answer = walker.clobber_afresh(access).access;
            let mut twins = vec![load];
            if flow.loops().contains(id, ssa.block(answer)) && answer != AccessId::LIVE_ON_ENTRY {
                let Some(stores) = self.promotable(&mut llvm, load, id) else { continue };
                twins.extend(stores);
            }
            // LLVM takes what is dereferenceable to stay so.
            let is_safe = matches!(safety::hazard(copy, load), None | Some(Hazard::ShortLived))
                || twins.iter().any(|&it| self.speculation.is_sure_to_run(it, id))
                || self.is_available(load, answer, &attribute_fix.removes);
            match self.speculation.guard(load, id).filter(|_| !is_safe) {
                Some(guard) => attribute_fix.guarded.push((load, guard)),
                None => attribute_fix.removes.push(load),
            }
        }
        attribute_fix
    }

    /// Whether all that a read needs from its loop could leave it, given these `hoisted` reads.
    fn has_invariant_operands(&self, read: ValueId, id: LoopId, hoisted: &[ValueId]) -> bool {
        const MOST_OPERANDS: usize = 64;
        let Self { function, flow, ssa, .. } = *self;
        let (mut pending, mut seen) = (function.operands(read).to_vec(), FxHashSet::default());
        while let Some(operand) = pending.pop() {
            let is_inside = function[operand].block.is_some_and(|it| flow.loops().contains(id, it));
            if !is_inside || hoisted.contains(&operand) || !seen.insert(operand) {
                continue;
            }
            if seen.len() > MOST_OPERANDS
                || ssa.access(operand).is_some()
                || !may_be_invariant(function, operand)
            {
                return false;
            }
            pending.extend(function.operands(operand));
        }
        true
    }

    /// The loop's writers of a load, if all are plain stores of its type to its address. LLVM then
    /// keeps the value in a register.
    fn promotable(
        &mut self,
        llvm: &mut AliasAnalysis<'_>,
        load: ValueId,
        id: LoopId,
    ) -> Option<Vec<ValueId>> {
        let function = self.function;
        let (query, mut stores) = (Query::of(function, load), Vec::new());
        let suspects = self.suspects(load, id, true);
        if !suspects
            .iter()
            .any(|it| it.alike.is_none() && self.writes_same_field(it.instruction, load))
        {
            return None;
        }
        for def in self.suspects(load, id, false).into_iter().map(|it| it.instruction) {
            let verdict = llvm.clobbers(def, &query, Iterations::Same.into());
            if verdict.clobbers {
                let is_twin = matches!(Class::of(function, def), Class::Store(_))
                    && !is_volatile(function, def)
                    && function[function.operands(def)[0]].ty == function[load].ty
                    && verdict.answer.is_some_and(|it| it.overlap == Overlap::Must);
                stores.push(is_twin.then_some(def)?);
            }
        }
        (!stores.is_empty()).then_some(stores)
    }

    /// Whether a load's value is at hand: from a store to its address that is its `answer`, from a
    /// load of it above with no write between, or from one that is `hoisted`.
    fn is_available(&mut self, load: ValueId, answer: AccessId, hoisted: &[ValueId]) -> bool {
        let Self { function, flow, ssa, .. } = *self;
        let mut is_twin = |other: ValueId| self.have_same_bytes(other, load);
        let blocks = std::iter::successors(function[load].block, |&it| {
            flow.dominators().immediate_dominator(it)
        });
        let above = blocks.flat_map(|block| Vec::from_iter(ssa.in_block(block)).into_iter().rev());
        let mut above = above
            .filter(|&it| ssa[it].instruction().is_none_or(|it| flow.dominates(function, it, load)))
            .take_while(|&it| it != answer)
            .chain([answer])
            .take(MOST_EARLIER)
            .filter_map(|it| ssa[it].instruction());
        hoisted.iter().any(|&it| is_twin(it)) || above.any(is_twin)
    }

    fn fix_outside_loops(
        &mut self,
        promises: Vec<Promise>,
        access: AccessId,
        answer: AccessId,
        check_limit: u32,
    ) -> Option<AttributeFix> {
        let Self { flow, ssa, .. } = *self;
        let load = ssa[access].instruction()?;
        let better = self.amended(&promises, |_, copy| {
            Walker::new(copy, flow, ssa, Options::LLVM, check_limit).clobber_afresh(access).access
        });
        (better != answer && ssa.dominates(flow, better, answer)).then(|| {
            let removes = Vec::from_iter(self.is_available(load, better, &[]).then_some(load));
            AttributeFix { promises, removes, guarded: Vec::new() }
        })
    }
}

fn dereferenceable_promise(function: &Function, load: ValueId) -> Option<Promise> {
    let (base, bytes, align) = safety::extent(function, load)?;
    let Kind::Argument(argument) = function[base].kind else { return None };
    let stated = function.prototype.parameters.get(argument as usize)?;
    let is_enough = stated.pointee.is_none() && bytes.start.is_multiple_of(align);
    let (bytes, align) = (bytes.end.max(stated.dereferenceable), align.max(stated.align));
    is_enough.then_some(Promise::Dereferenceable { argument: argument as usize, bytes, align })
}
