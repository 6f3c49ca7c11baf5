//! What keeps an instruction in its loop.
//!
//! This is decided here alone. An explanation puts the verdict into words, and `motion` hoists a
//! read exactly if nothing holds it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ir_grammar::{Function, Kind, ValueId};
use rustc_hash::FxHashMap;

use super::search::State;
use super::suspects::{Footprint, Group, Suspect};
use super::writers::Finding;
use super::{Dependence, Explainer, Iteration, SEARCH_LIMIT};
use crate::alias::{Iterations, Location, Query, Rule};
use crate::cfg::LoopId;
use crate::legality::refusal::{Hazard, Obstacle, Refusal};
use crate::legality::{safety, shape};
use crate::mssa::AccessId;
use crate::semantics::{AccessKind, access_kind, base_and_offset};
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoistVerdict {
    /// The address depends on this value, which changes from one iteration to the next.
    Varies(ValueId),
    /// The loop really writes the memory.
    Updated,
    /// The loop only may write it.
    Blocked,
    /// Nothing writes it, but its address comes from this load, which is blocked.
    Follows(ValueId),
    /// Nothing writes it, but this branch or call may keep it from running, and it is not safe to
    /// speculate.
    Guarded(ValueId, Hazard),
    /// Nothing writes it, but no move is legal.
    Pinned(Refusal),
    /// Nothing holds it.
    Free,
    /// The loop is too large to tell.
    Unknown,
}

impl HoistVerdict {
    /// Whether each iteration reads again what the loop is not there to change.
    pub fn is_stuck(self) -> bool {
        !matches!(self, Self::Varies(_) | Self::Updated)
    }

    /// What the verdict on an operand means to its user.
    fn for_user_of(self, operand: ValueId) -> Self {
        match self {
            Self::Updated => Self::Varies(operand),
            Self::Blocked => Self::Follows(operand),
            _ => self,
        }
    }

    /// Of two causes, the one to tell.
    fn or(self, other: Self) -> Self {
        let rank = |verdict| match verdict {
            Self::Varies(_) => 0,
            Self::Updated => 1,
            Self::Blocked => 2,
            Self::Unknown => 3,
            Self::Follows(_) => 4,
            Self::Pinned(_) => 5,
            Self::Guarded(..) => 6,
            Self::Free => 7,
        };
        if rank(other) < rank(self) { other } else { self }
    }
}

/// A Use against the innermost loop around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopRead {
    pub id: LoopId,
    pub verdict: HoistVerdict,
}

/// A Def that may write the memory of a read before their loop is left.
pub struct Blocker {
    pub dependence: Dependence,
    /// The later stores that do so for the same reason, if there are many.
    pub alike: Option<Arc<[ValueId]>>,
}

/// What has been worked out about loops.
#[derive(Default)]
pub(super) struct LoopCache {
    pub(super) groups: FxHashMap<LoopId, Arc<[Group]>>,
    pub(super) instructions: FxHashMap<LoopId, Vec<(ValueId, Option<Footprint>)>>,
    /// How many instructions those two hold.
    held: usize,
    verdicts: FxHashMap<(ValueId, LoopId), HoistVerdict>,
    first_writers: FxHashMap<(ValueId, LoopId), ValueId>,
    /// How many Defs were held against a read.
    pub(super) steps: usize,
    most_steps: Option<usize>,
    /// A move needs no more, so it gets `Blocked` for `Updated`, and `Follows` for `Varies`.
    pub(super) stops_at_first_writer: bool,
}

impl LoopCache {
    /// Before a list of so many is kept. Each loop of a nest lists the instructions of all within it.
    pub(super) fn make_room(&mut self, instructions: usize) {
        const MOST_HELD: usize = 1 << 17;
        self.steps += instructions;
        if self.held > MOST_HELD.max(4 * instructions) {
            (self.groups, self.instructions, self.held) = Default::default();
        }
        self.held += instructions;
    }
}

impl LoopRead {
    /// `None` for a Def, and outside loops.
    pub fn of(explainer: &mut Explainer<'_>, access: AccessId) -> Option<Self> {
        let Explainer { flow, ssa, .. } = *explainer;
        let read = ssa[access].instruction().filter(|_| ssa[access].is_use())?;
        let id = flow.loops().innermost(ssa.block(access))?;
        Some(Self { id, verdict: explainer.verdict(read, id) })
    }

    /// Each of the loop's Defs that may write the memory of `read`. None is looked for if the
    /// address varies.
    pub fn writers(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<ValueId> {
        let query = Query::of(explainer.function, read);
        let at = Iterations::Around(explainer.flow.loops().header(self.id));
        let mut writers = Vec::new();
        for Suspect { instruction, alike, .. } in self.suspects(explainer, read) {
            if explainer.clobbers(instruction, &query, at.into()).clobbers {
                writers.push(instruction);
                writers.extend_from_slice(alike.as_deref().unwrap_or_default());
            }
        }
        writers
    }

    /// The same, with what each is to `read`. That is far quicker than a search of the whole
    /// function, but does not tell whether a certain write hides another.
    pub fn blockers(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<Blocker> {
        let suspects = self.suspects(explainer, read).into_iter();
        suspects.filter_map(|it| explainer.blocker(read, self.id, it)).collect()
    }

    fn suspects(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<Suspect> {
        if !explainer.loop_cache.first_writers.contains_key(&(read, self.id)) {
            return Vec::new();
        }
        explainer.alias.forget_questions();
        explainer.suspects(read, self.id, true).into_iter().take(SEARCH_LIMIT as usize).collect()
    }

    /// The writers that really write the memory of `read`.
    pub fn updaters(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<ValueId> {
        let writers = self.writers(explainer, read).into_iter();
        writers.filter(|&it| explainer.writes_same_field(it, read)).collect()
    }

    /// Makes the verdict that of a larger loop, which has `defs` too. Returns the one that changes it.
    ///
    /// Each comes with whether this loop has a copy of it. That copy is easier to keep apart from
    /// the read, so a mere doubt about the other is no news.
    pub fn widen(
        &mut self,
        explainer: &mut Explainer<'_>,
        read: ValueId,
        defs: &[(ValueId, bool)],
    ) -> Option<ValueId> {
        if !self.verdict.is_stuck() || explainer.alias.is_constant_load(read).is_some() {
            return None;
        }
        let mut writers = defs.to_vec();
        writers.retain(|&(def, _)| explainer.may_write(def, read, Iterations::Across).clobbers);
        let (verdict, writer) = match writers
            .iter()
            .find(|it| explainer.writes_same_field(it.0, read))
        {
            Some(&(updater, _)) => (HoistVerdict::Updated, updater),
            None if self.verdict == HoistVerdict::Blocked => return None,
            None => (HoistVerdict::Blocked, writers.iter().find(|&&(_, has_copy)| !has_copy)?.0),
        };
        self.verdict = verdict;
        Some(writer)
    }

    /// Whether the life of the local that `read` reads begins anew in each iteration.
    pub fn renews_object(&self, explainer: &Explainer<'_>, read: ValueId) -> bool {
        let function = explainer.function;
        let object = function.pointer_operand(read).map(|it| base_and_offset(function, it).0);
        let starts = |call| {
            function.intrinsic(call) == Some("lifetime.start")
                && function.call_arguments(call).last().copied() == object
        };
        self.verdict == HoistVerdict::Updated && self.instructions(explainer).any(starts)
    }

    /// Those that access memory.
    pub fn instructions<'a>(
        &self,
        explainer: &Explainer<'a>,
    ) -> impl Iterator<Item = ValueId> + use<'a> {
        let Explainer { flow, ssa, .. } = *explainer;
        let accesses =
            flow.loops().blocks(self.id).iter().flat_map(move |&block| ssa.in_block(block));
        accesses.filter_map(move |access| ssa[access].instruction())
    }

    pub fn has_invariant_address(&self) -> bool {
        !matches!(self.verdict, HoistVerdict::Varies(_))
    }
}

impl Explainer<'_> {
    /// Once so many Defs were held against reads in all, the verdicts that need more are `Unknown`.
    pub fn limit_loop_steps(&mut self, steps: usize) {
        self.loop_cache.most_steps = Some(steps);
    }

    /// The verdict on an instruction of the loop, and on the operands that would leave with it.
    pub(crate) fn verdict(&mut self, root: ValueId, id: LoopId) -> HoistVerdict {
        let Self { function, flow, .. } = *self;
        let is_inside =
            |&it: &ValueId| function[it].block.is_some_and(|it| flow.loops().contains(id, it));
        let mut pending = vec![(root, false)];
        while let Some((member, has_operands)) = pending.pop() {
            let operands = function.operands(member).iter().copied().filter(is_inside);
            if has_operands {
                let verdicts =
                    operands.map(|it| self.loop_cache.verdicts[&(it, id)].for_user_of(it));
                let verdict = match verdicts.fold(HoistVerdict::Free, HoistVerdict::or) {
                    varies @ HoistVerdict::Varies(_) => varies,
                    follows @ HoistVerdict::Follows(_) if self.loop_cache.stops_at_first_writer => {
                        follows
                    }
                    inherited => self.own_verdict(member, id).or(inherited),
                };
                self.loop_cache.verdicts.insert((member, id), verdict);
            } else if let Entry::Vacant(entry) = self.loop_cache.verdicts.entry((member, id)) {
                // Until its operands are known it varies, which ends a cycle in broken IR.
                let varying = operands.clone().find(|&it| !may_be_invariant(function, it));
                entry.insert(HoistVerdict::Varies(varying.unwrap_or(member)));
                if varying.is_none() {
                    pending.push((member, true));
                    pending.extend(operands.map(|it| (it, false)));
                }
            }
        }
        self.loop_cache.verdicts[&(root, id)]
    }

    /// Whether there was one left.
    pub(super) fn take_step(&mut self) -> bool {
        let cache = &mut self.loop_cache;
        let is_left = cache.most_steps.is_none_or(|it| cache.steps < it);
        cache.steps += usize::from(is_left);
        is_left && !self.alias.is_cancelled()
    }

    /// [`Self::verdict`], as a move needs it.
    pub(crate) fn check_free(&mut self, root: ValueId, id: LoopId) -> Result<(), Refusal> {
        let Self { function, flow, .. } = *self;
        Err(match self.verdict(root, id) {
            HoistVerdict::Free => return Ok(()),
            HoistVerdict::Varies(value) | HoistVerdict::Follows(value) => {
                Obstacle::Varies.at(value)
            }
            HoistVerdict::Guarded(_, Hazard::Freed(free)) => Obstacle::Frees.at(free),
            HoistVerdict::Guarded(guard, hazard) => Obstacle::Guards(hazard).at(guard),
            HoistVerdict::Pinned(refusal) => refusal,
            HoistVerdict::Updated | HoistVerdict::Blocked | HoistVerdict::Unknown => {
                if let Some(&writer) = self.loop_cache.first_writers.get(&(root, id)) {
                    let at = Iterations::Around(flow.loops().header(id));
                    self.check_unwritten(root, Location::of(function, root).as_ref(), writer, at)?;
                }
                Obstacle::Limit.at(root)
            }
        })
    }

    fn blocker(&mut self, read: ValueId, id: LoopId, suspect: Suspect) -> Option<Blocker> {
        let Self { function, flow, ssa, .. } = *self;
        let Suspect { def, instruction: writer, alike, .. } = suspect;
        let (query, at) = (Query::of(function, read), Iterations::Around(flow.loops().header(id)));
        let across = State { query, apart: at.into() };
        let (Finding::Writes(mut found), _) = self.examine(def, writer, &across) else {
            return None;
        };
        // The address is the same in every iteration, which names inside the loop do not show.
        let same = State { query, apart: Iterations::Same.into() };
        if self.certainty(writer, &same).is_some() {
            let (Finding::Writes(certain), _) = self.examine(def, writer, &same) else {
                return None;
            };
            found = certain;
        }
        let is_above = flow.cycles().rank(ssa.block(def))
            < flow.cycles().rank(function[read].block?)
            || flow.dominates(function, writer, read);
        let iteration = if is_above { Iteration::Same } else { Iteration::Earlier };
        let lapsed_rule = found.lapsed_rule.filter(|_| !is_above);
        Some(Blocker { dependence: Dependence { iteration, lapsed_rule, ..found }, alike })
    }

    /// Given that its operands leave the loop.
    fn own_verdict(&mut self, instruction: ValueId, id: LoopId) -> HoistVerdict {
        let Self { function, flow, .. } = *self;
        let written = self.verdict_by_writes(instruction, id);
        if written != HoistVerdict::Free {
            return written;
        }
        let movable = safety::check_movable(function, instruction);
        if let Err(refusal) = movable.and_then(|()| shape::check_hoistable(function, flow, id)) {
            return HoistVerdict::Pinned(refusal);
        }
        let Some(guard) = self.speculation.guard(instruction, id) else {
            return HoistVerdict::Free;
        };
        self.hazard(instruction, id)
            .map_or(HoistVerdict::Free, |it| HoistVerdict::Guarded(guard, it))
    }

    fn verdict_by_writes(&mut self, access: ValueId, id: LoopId) -> HoistVerdict {
        if self.ssa.access(access).is_none() || self.alias.is_constant_load(access).is_some() {
            return HoistVerdict::Free;
        }
        if !self.take_step() {
            return HoistVerdict::Unknown;
        }
        let query = Query::of(self.function, access);
        let at = Iterations::Around(self.flow.loops().header(id));
        let mut verdict = HoistVerdict::Free;
        self.alias.forget_questions();
        for (count, suspect) in self.suspects(access, id, true).into_iter().enumerate() {
            let writer = suspect.instruction;
            if count >= SEARCH_LIMIT as usize || !self.take_step() {
                return verdict.or(HoistVerdict::Unknown);
            }
            // After the first writer, only one that really writes the memory is news.
            if verdict == HoistVerdict::Blocked && !self.writes_same_field(writer, access) {
                continue;
            }
            let answer = self.clobbers(writer, &query, at.into());
            if answer.clobbers {
                self.loop_cache.first_writers.entry((access, id)).or_insert(writer);
                if self.loop_cache.stops_at_first_writer {
                    return HoistVerdict::Blocked;
                }
                if self.writes_same_field(writer, access) {
                    return HoistVerdict::Updated;
                }
                verdict = HoistVerdict::Blocked;
            } else if answer.rule == Rule::EquivalentBody {
                verdict = verdict.or(HoistVerdict::Pinned(Obstacle::Replaceable.at(writer)));
            }
        }
        verdict
    }

    pub(super) fn have_same_bytes(&mut self, first: ValueId, second: ValueId) -> bool {
        let [Some(first), Some(second)] = [first, second].map(|it| Location::of(self.function, it))
        else {
            return false;
        };
        first.size == second.size
            && (first.pointer == second.pointer
                || self.alias.distance(first.pointer, second.pointer, Iterations::Same) == Some(0))
    }
}

/// Whether an operand has one value in all iterations, if its own operands and its memory do.
pub(super) fn may_be_invariant(function: &Function, operand: ValueId) -> bool {
    match function[operand].kind {
        Kind::Load(_) => access_kind(function, operand) == Some(AccessKind::Use),
        _ => safety::check_movable(function, operand).is_ok(),
    }
}
