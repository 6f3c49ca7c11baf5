//! What keeps an instruction in its loop.
//!
//! This is decided here alone. An explanation puts the verdict into words, and `motion` hoists a
//! read exactly if nothing holds it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ir_grammar::{Function, Kind, ValueId};
use rustc_hash::FxHashMap;

use super::{Dependence, Explainer, SEARCH_LIMIT};
use crate::alias::{Iterations, Location, Query, Rule};
use crate::cfg::LoopId;
use crate::legality::refusal::{Hazard, Obstacle, Refusal};
use crate::legality::{safety, shape};
use crate::mssa::AccessId;
use crate::semantics::{AccessKind, access_kind, base_and_offset};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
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

impl Hold {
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
        let rank = |hold| match hold {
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InLoop {
    pub id: LoopId,
    pub hold: Hold,
    /// The loop's Defs that may write the memory before the loop is left. None is looked for if the
    /// address varies.
    pub blockers: Vec<AccessId>,
}

/// What has been worked out about loops.
#[derive(Default)]
pub(super) struct Surveys {
    defs: FxHashMap<LoopId, Arc<[(AccessId, ValueId)]>>,
    holds: FxHashMap<(ValueId, LoopId), Hold>,
    blockers: FxHashMap<(ValueId, LoopId), Vec<AccessId>>,
    /// How many Defs were held against a read.
    pub(super) steps: usize,
    most_steps: Option<usize>,
    /// A move needs no more, so it gets `Blocked` for `Updated`, and `Follows` for `Varies`.
    pub(super) stops_at_first_writer: bool,
}

impl InLoop {
    /// `None` for a Def, and outside loops.
    pub fn of(explainer: &mut Explainer<'_>, access: AccessId) -> Option<Self> {
        let Explainer { flow, ssa, .. } = *explainer;
        let read = ssa[access].instruction().filter(|_| ssa[access].is_use())?;
        let id = flow.loops().innermost(ssa.block(access))?;
        let hold = explainer.hold(read, id);
        Some(Self { id, hold, blockers: explainer.blockers(read, id).to_vec() })
    }

    /// The blockers, as writers of `read`.
    pub fn dependences(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<Dependence> {
        explainer.blocking(read, self)
    }

    /// The blockers that really write the memory of `read`.
    pub fn updaters(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<ValueId> {
        let ssa = explainer.ssa;
        let blockers = self.blockers.iter().filter_map(|&it| ssa[it].instruction());
        blockers.filter(|&it| explainer.writes_same_field(it, read)).collect()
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
        if !self.hold.is_stuck() || explainer.alias.is_constant_load(read).is_some() {
            return None;
        }
        let mut writers = defs.to_vec();
        writers.retain(|&(def, _)| explainer.may_write(def, read, Iterations::Across).clobbers);
        let (hold, writer) = match writers.iter().find(|it| explainer.writes_same_field(it.0, read))
        {
            Some(&(updater, _)) => (Hold::Updated, updater),
            None if self.hold == Hold::Blocked => return None,
            None => (Hold::Blocked, writers.iter().find(|&&(_, has_copy)| !has_copy)?.0),
        };
        self.hold = hold;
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
        self.hold == Hold::Updated && self.instructions(explainer).any(starts)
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
        !matches!(self.hold, Hold::Varies(_))
    }
}

impl Explainer<'_> {
    /// Once so many Defs were held against reads in all, the verdicts that need more are `Unknown`.
    pub fn limit_loop_steps(&mut self, steps: usize) {
        self.surveys.most_steps = Some(steps);
    }

    /// The verdict on an instruction of the loop, and on the operands that would leave with it.
    pub(crate) fn hold(&mut self, root: ValueId, id: LoopId) -> Hold {
        let Self { function, flow, .. } = *self;
        let is_inside =
            |&it: &ValueId| function[it].block.is_some_and(|it| flow.loops().contains(id, it));
        let mut pending = vec![(root, false)];
        while let Some((member, has_operands)) = pending.pop() {
            let operands = function.operands(member).iter().copied().filter(is_inside);
            if has_operands {
                let holds = operands.map(|it| self.surveys.holds[&(it, id)].for_user_of(it));
                let hold = match holds.fold(Hold::Free, Hold::or) {
                    varies @ Hold::Varies(_) => varies,
                    follows @ Hold::Follows(_) if self.surveys.stops_at_first_writer => follows,
                    inherited => self.own_hold(member, id).or(inherited),
                };
                self.surveys.holds.insert((member, id), hold);
            } else if let Entry::Vacant(entry) = self.surveys.holds.entry((member, id)) {
                // Until its operands are known it varies, which ends a cycle in broken IR.
                let varying = operands.clone().find(|&it| !may_be_invariant(function, it));
                entry.insert(Hold::Varies(varying.unwrap_or(member)));
                if varying.is_none() {
                    pending.push((member, true));
                    pending.extend(operands.map(|it| (it, false)));
                }
            }
        }
        self.surveys.holds[&(root, id)]
    }

    /// The Defs that [`Self::hold`] has found to be writers.
    pub(crate) fn blockers(&self, access: ValueId, id: LoopId) -> &[AccessId] {
        self.surveys.blockers.get(&(access, id)).map_or(&[], Vec::as_slice)
    }

    /// Given that its operands leave the loop.
    fn own_hold(&mut self, instruction: ValueId, id: LoopId) -> Hold {
        let Self { function, flow, .. } = *self;
        let written = self.hold_by_writes(instruction, id);
        if written != Hold::Free {
            return written;
        }
        if let Err(refusal) = safety::check_movable(function, instruction) {
            return Hold::Pinned(refusal);
        }
        if let Some(entry) = shape::unsplittable_entry(function, flow, id) {
            return Hold::Pinned(Obstacle::NoPreheader.at(entry));
        }
        let Some(guard) = self.speculation.guard(instruction, id) else { return Hold::Free };
        self.speculation.hazard(instruction, id).map_or(Hold::Free, |it| Hold::Guarded(guard, it))
    }

    fn hold_by_writes(&mut self, access: ValueId, id: LoopId) -> Hold {
        if self.ssa.access(access).is_none() || self.alias.is_constant_load(access).is_some() {
            return Hold::Free;
        }
        let (query, defs) = (Query::of(self.function, access), self.defs_in(id));
        let at = Iterations::Around(self.flow.loops().header(id));
        let (mut hold, mut blockers) = (Hold::Free, Vec::new());
        self.alias.forget_questions();
        for (count, &(def, writer)) in defs.iter().filter(|it| it.1 != access).enumerate() {
            let is_spent = self.surveys.most_steps.is_some_and(|it| self.surveys.steps >= it);
            if is_spent || count >= SEARCH_LIMIT as usize || self.alias.is_cancelled() {
                hold = hold.or(Hold::Unknown);
                break;
            }
            self.surveys.steps += 1;
            let verdict = self.clobbers(writer, &query, at.into());
            if verdict.clobbers {
                blockers.push(def);
                hold = hold.or(Hold::Blocked);
                if self.surveys.stops_at_first_writer {
                    break;
                }
                if hold != Hold::Updated && self.writes_same_field(writer, access) {
                    hold = Hold::Updated;
                }
            } else if verdict.rule == Rule::EquivalentBody {
                hold = hold.or(Hold::Pinned(Obstacle::Replaceable.at(writer)));
            }
        }
        self.surveys.blockers.insert((access, id), blockers);
        hold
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

    pub(super) fn defs_in(&mut self, id: LoopId) -> Arc<[(AccessId, ValueId)]> {
        let Self { flow, ssa, .. } = *self;
        let accesses = flow.loops().blocks(id).iter().flat_map(|&block| ssa.in_block(block));
        let defs = accesses
            .filter(|&it| !ssa[it].is_use())
            .filter_map(|it| Some((it, ssa[it].instruction()?)));
        self.surveys.defs.entry(id).or_insert_with(|| defs.collect()).clone()
    }
}

/// Whether an operand has one value in all iterations, if its own operands and its memory do.
pub(super) fn may_be_invariant(function: &Function, operand: ValueId) -> bool {
    match function[operand].kind {
        Kind::Load(_) => access_kind(function, operand) == Some(AccessKind::Use),
        _ => safety::check_movable(function, operand).is_ok(),
    }
}
