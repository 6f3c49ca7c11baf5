//! What keeps a read in its loop.
//!
//! This is the question that LICM asks, so "safe to run early" is judged as LLVM 22 judges it.
//! Whether a move of ours is legal is for `motion` to say.

use std::collections::VecDeque;
use std::sync::Arc;

use ir_grammar::{BlockId, Function, Kind, ModRef, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::State;
use super::{Dependence, Explainer, SEARCH_LIMIT};
use crate::alias::{Iterations, Location, Overlap, Query};
use crate::cfg::{Flow, LoopId};
use crate::mssa::AccessId;
use crate::semantics::{
    AccessKind, Class, access_kind, base_and_offset, dereferenceable, may_not_continue,
};

/// The instructions in a loop that one address may be computed by, and the blocks that may lie
/// before a read that is sure to run.
const MOST_OPERANDS: usize = 64;
const MOST_BLOCKS: usize = 64;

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
    /// Nothing writes it, but this branch or call may keep it from running, and it could trap.
    Guarded(ValueId),
    /// Nothing holds it.
    Free,
    /// The loop is too large to tell.
    Unknown,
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
    writes: FxHashMap<(ValueId, LoopId), Arc<Writes>>,
    guards: FxHashMap<BlockId, Option<ValueId>>,
    /// How many Defs were held against a read.
    pub(super) steps: usize,
}

struct Writes {
    blockers: Vec<AccessId>,
    is_updated: bool,
    is_complete: bool,
}

impl InLoop {
    /// `None` for a Def, and outside loops.
    pub fn of(explainer: &mut Explainer<'_>, access: AccessId) -> Option<Self> {
        let Explainer { flow, ssa, .. } = *explainer;
        let read = ssa[access].instruction().filter(|_| ssa[access].is_use())?;
        let id = flow.loops().innermost(ssa.block(access))?;
        let (hold, blockers) = explainer.hold(read, id);
        Some(Self { id, hold, blockers })
    }

    /// The blockers, as writers of `read`.
    pub fn dependences(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<Dependence> {
        explainer.blocking(read, self)
    }

    /// The blockers that really write the memory of `read`.
    pub fn updaters(&self, explainer: &mut Explainer<'_>, read: ValueId) -> Vec<ValueId> {
        let (ssa, query) = (explainer.ssa, Query::of(explainer.function, read));
        let blockers = self.blockers.iter().filter_map(|&it| ssa[it].instruction());
        blockers.filter(|&it| explainer.aims_at(it, query)).collect()
    }

    /// The loop's loads of the same bytes as `load`, which is among them.
    pub fn copies(&self, explainer: &mut Explainer<'_>, load: ValueId) -> Vec<ValueId> {
        let mut copies = Vec::from_iter(self.instructions(explainer));
        copies.retain(|&it| {
            matches!(explainer.function[it].kind, Kind::Load(_))
                && explainer.have_same_bytes(it, load)
        });
        copies
    }

    /// The loop's calls that are meant to use the memory of `load`: by their bodies, or since they
    /// may write it and are given the object that holds it.
    pub fn sharers(&self, explainer: &mut Explainer<'_>, load: ValueId) -> Vec<ValueId> {
        let Explainer { function, ssa, .. } = *explainer;
        let Some(read) = Location::of(function, load) else { return Vec::new() };
        let object = base_and_offset(function, read.pointer).0;
        let is_given = |call| {
            let mut arguments = function.call_arguments(call).iter();
            arguments.any(|&it| base_and_offset(function, it).0 == object)
                && ssa.access(call).is_some_and(|it| self.blockers.contains(&it))
        };
        let calls = self.instructions(explainer);
        let calls = calls.filter(|&it| function.call(it).is_some_and(|it| it.intrinsic.is_none()));
        calls
            .filter(|&it| is_given(it) || explainer.callee_aims_at(it, read, ModRef::all()))
            .collect()
    }

    /// Whether every iteration that goes on to another runs the instruction.
    pub fn always_runs(&self, explainer: &Explainer<'_>, instruction: ValueId) -> bool {
        let Explainer { function, flow, .. } = *explainer;
        let latches = flow.cfg().predecessors(flow.loops().header(self.id)).iter();
        let mut latches = latches.filter(|&&it| flow.loops().contains(self.id, it));
        function[instruction]
            .block
            .is_some_and(|block| latches.all(|&latch| flow.dominators().dominates(block, latch)))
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
    fn hold(&mut self, read: ValueId, id: LoopId) -> (Hold, Vec<AccessId>) {
        let Self { function, flow, .. } = *self;
        let feeders = match feeders(function, flow, read, id) {
            Ok(feeders) => feeders,
            Err(value) => return (Hold::Varies(value), Vec::new()),
        };
        let fed = Vec::from_iter(feeders.iter().map(|&feeder| (feeder, self.writes(feeder, id))));
        if let Some(&(feeder, _)) = fed.iter().find(|(_, writes)| writes.is_updated) {
            return (Hold::Varies(feeder), Vec::new());
        }
        let writes = self.writes(read, id);
        let hold = if writes.is_updated {
            Hold::Updated
        } else if !writes.blockers.is_empty() {
            Hold::Blocked
        } else if !writes.is_complete || fed.iter().any(|(_, it)| !it.is_complete) {
            Hold::Unknown
        } else if let Some(&(feeder, _)) = fed.iter().find(|(_, it)| !it.blockers.is_empty()) {
            Hold::Follows(feeder)
        } else {
            let mut reads = [read].into_iter().chain(feeders);
            reads.find_map(|it| self.guard(function, it, id)).map_or(Hold::Free, Hold::Guarded)
        };
        (hold, writes.blockers.clone())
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

    fn writes(&mut self, read: ValueId, id: LoopId) -> Arc<Writes> {
        if let Some(known) = self.surveys.writes.get(&(read, id)) {
            return known.clone();
        }
        let (query, defs) = (Query::of(self.function, read), self.defs_in(id));
        let at = Iterations::Around(self.flow.loops().header(id));
        let mut writes = Writes { blockers: Vec::new(), is_updated: false, is_complete: true };
        self.alias.forget_questions();
        let is_constant = self.alias.is_constant_load(read).is_some();
        for (count, &(def, instruction)) in defs.iter().enumerate().filter(|_| !is_constant) {
            if count >= SEARCH_LIMIT as usize || self.alias.is_cancelled() {
                writes.is_complete = false;
                break;
            }
            self.surveys.steps += 1;
            if self.clobbers(instruction, &query, at.into()).clobbers {
                writes.blockers.push(def);
                writes.is_updated = writes.is_updated || self.aims_at(instruction, query);
            }
        }
        let writes = Arc::new(writes);
        self.surveys.writes.insert((read, id), writes.clone());
        writes
    }

    /// Whether a writer's own text, or its callee's, names the very memory.
    fn aims_at(&mut self, writer: ValueId, query: Query) -> bool {
        let Some(read) = query.location else { return false };
        let state = State { query, apart: Iterations::Same.into() };
        if self.certainty(writer, &state).is_some() {
            return true;
        }
        if let Some(written) = Location::of(self.function, writer) {
            let overlap = self.alias.alias(&written, &read, Iterations::Same).overlap;
            return !matches!(self.function[writer].kind, Kind::Load(_))
                && matches!(overlap, Overlap::Must | Overlap::Partial);
        }
        self.returns_into(writer, read) || self.callee_aims_at(writer, read, ModRef::WRITE)
    }

    fn callee_aims_at(&mut self, call: ValueId, location: Location, access: ModRef) -> bool {
        let Some(mut encounter) = self.encounter(call, location, access, Iterations::Same) else {
            return false;
        };
        encounter.sees_unwinding = false;
        encounter
            .touches
            .iter()
            .any(|it| self.hits(&encounter, it) && self.misses(&encounter, it).is_none())
    }

    /// What keeps a read from running before its loop: `None` if it is sure to run once the loop is
    /// entered, or cannot trap by the attributes of `function`, which may be an amended copy.
    pub(super) fn guard(
        &mut self,
        function: &Function,
        read: ValueId,
        id: LoopId,
    ) -> Option<ValueId> {
        self.obstacle(read, id).filter(|_| !is_dereferenceable(function, read))
    }

    /// The nearest branch or call by which an iteration may not get to `instruction`.
    pub(super) fn obstacle(&mut self, instruction: ValueId, id: LoopId) -> Option<ValueId> {
        let Self { function, flow, .. } = *self;
        let block = function[instruction].block?;
        let above = function.blocks[block].instructions.iter().take_while(|&&it| it != instruction);
        let call = above.copied().filter(|&it| may_not_continue(function, it)).last();
        if flow.loops().innermost(block) != Some(id) {
            return call.or_else(|| obstacle_above(function, flow, block, id));
        }
        let branch = *self
            .surveys
            .guards
            .entry(block)
            .or_insert_with(|| obstacle_above(function, flow, block, id));
        branch.or(call)
    }
}

/// The loads in the loop that a read's address comes from, or else a value that varies.
pub(super) fn feeders(
    function: &Function,
    flow: &Flow,
    read: ValueId,
    id: LoopId,
) -> Result<Vec<ValueId>, ValueId> {
    let is_inside =
        |&it: &ValueId| function[it].block.is_some_and(|block| flow.loops().contains(id, block));
    let (mut members, mut feeders, mut next) = (vec![read], Vec::new(), 0);
    while let Some(&member) = members.get(next) {
        for operand in function.operands(member).iter().copied().filter(is_inside) {
            if members.contains(&operand) {
                continue;
            }
            let is_plain = access_kind(function, operand) == Some(AccessKind::Use);
            match Class::of(function, operand) {
                _ if members.len() == MOST_OPERANDS => return Err(operand),
                Class::Scalar => {}
                Class::Load(_) if is_plain => feeders.push(operand),
                _ => return Err(operand),
            }
            members.push(operand);
        }
        next += 1;
    }
    Ok(feeders)
}

/// Looks at every block that an iteration may run before `block`, the nearest first.
fn obstacle_above(function: &Function, flow: &Flow, block: BlockId, id: LoopId) -> Option<ValueId> {
    let header = flow.loops().header(id);
    let (mut before, mut seen) = (Vec::new(), FxHashSet::from_iter([block]));
    let mut pending = VecDeque::from([block]);
    while let Some(next) = pending.pop_front().filter(|_| before.len() < MOST_BLOCKS) {
        let earlier = flow.cfg().predecessors(next).iter().filter(|_| next != header);
        for &from in earlier.filter(|&&it| flow.loops().contains(id, it) && seen.insert(it)) {
            before.push(from);
            pending.push_back(from);
        }
    }
    let is_cut_short = before.len() >= MOST_BLOCKS;
    before.iter().find_map(|&from| {
        let instructions = &function.blocks[from].instructions;
        let successors = function.successors(from);
        let leaves = successors.iter().any(|it| *it == header || !seen.contains(it));
        let branch = instructions.last().filter(|_| leaves || is_cut_short && successors.len() > 1);
        branch.or_else(|| instructions.iter().rfind(|&&it| may_not_continue(function, it))).copied()
    })
}

fn is_dereferenceable(function: &Function, read: ValueId) -> bool {
    needs(function, read).is_some_and(|(base, bytes, align)| {
        let known = dereferenceable(function, base);
        known.bytes >= bytes && known.align.max(1) >= align
    })
}

/// The base of a load's address, and the bytes and alignment that it must have for the load to be safe.
pub(super) fn needs(function: &Function, read: ValueId) -> Option<(ValueId, u64, u64)> {
    let Kind::Load(access) = function[read].kind else { return None };
    let (base, offset) = base_and_offset(function, function.operands(read)[0]);
    let offset = u64::try_from(offset).ok().filter(|it| it.is_multiple_of(access.align))?;
    let size = function.layout.store_size(&function[read].ty)?.fixed()?;
    Some((base, offset.checked_add(size)?, access.align))
}
