//! Whether a loop can keep a location in a register.
//!
//! Its loads can go if only its own stores write it. Those can wait for the exits if nothing else
//! reads it, and nobody sees it when the loop is left in another way. An exit that may be reached
//! without a store would get a write that the program never made, which only memory that no other
//! thread can reach may take.

use ir_grammar::{BlockId, Function, Kind, ModRef, ParameterFlags, Type, ValueId};
use rustc_hash::FxHashSet;

use crate::alias::{Iterations, Location};
use crate::cfg::LoopId;
use crate::explain::Explainer;
use crate::explain::hoist_verdict::{HoistVerdict, may_be_invariant};
use crate::explain::suspects::Footprint;
use crate::legality::refusal::{Hazard, Obstacle, Refusal};
use crate::legality::{safety, shape};
use crate::semantics::{self, library};
pub(crate) struct Promotion {
    /// The loop's loads and stores of the location.
    pub(crate) accesses: Vec<ValueId>,
    /// The access whose address and alignment hold outside the loop too.
    pub(crate) model: ValueId,
    /// Whether the value from before the loop is used.
    pub(crate) needs_load: bool,
    /// Where the stores go, or why they stay.
    pub(crate) exits: Result<Vec<BlockId>, Refusal>,
    /// Whether an exit may store though the loop did not.
    pub(crate) invents_write: bool,
}

/// A plain store against the innermost loop around it, if its address does not change there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopStore {
    pub id: LoopId,
    /// `None` if it can leave the loop.
    pub refusal: Option<Refusal>,
}

impl LoopStore {
    /// The loop, if [`LoopStore::of`] has an answer. That costs far less.
    pub fn loop_of(explainer: &mut Explainer<'_>, store: ValueId) -> Option<LoopId> {
        let Explainer { function, flow, .. } = *explainer;
        let id = flow.loops().innermost(function[store].block?)?;
        if !safety::is_store(function, store) || safety::check_movable(function, store).is_err() {
            return None;
        }
        explainer.check_invariant(function.operands(store)[1], id).ok().map(|()| id)
    }

    pub fn of(explainer: &mut Explainer<'_>, store: ValueId) -> Option<Self> {
        let id = Self::loop_of(explainer, store)?;
        let refusal = explainer.promotion(store, id).and_then(|it| it.exits).err();
        Some(Self { id, refusal: refusal.filter(|_| explainer.check_hoists(store, id).is_err()) })
    }
}

/// What the paths from a loop's header meet before they meet a store.
#[derive(Default)]
struct BeforeStores {
    has_load: bool,
    /// The terminator of a block that leaves the loop.
    exit: Option<ValueId>,
}

impl Explainer<'_> {
    /// Refuses unless a store may run once, before its loop.
    pub(crate) fn check_hoists(&mut self, store: ValueId, id: LoopId) -> Result<(), Refusal> {
        let Self { function, flow, .. } = *self;
        if let Some(guard) = self.speculation.guard(store, id) {
            return Err(Obstacle::Guards(Hazard::InventsWrite).at(guard));
        }
        self.check_free(store, id)?;
        let mut earlier = self.neighbours(store, id);
        earlier.retain(|&it| it != store && !flow.dominates(function, store, it));
        self.check_apart(
            store,
            &Vec::from_iter(Location::of(function, store)),
            &earlier,
            ModRef::READ,
            id,
        )
    }

    /// An error says why the stores stay, where the loads must too.
    pub(crate) fn promotion(&mut self, store: ValueId, id: LoopId) -> Result<Promotion, Refusal> {
        let Self { function, flow, .. } = *self;
        safety::check_movable(function, store)?;
        self.check_invariant(function.operands(store)[1], id)?;
        shape::check_hoistable(function, flow, id)?;
        let (accesses, others) = self.split_by_address(store, id)?;
        let mut locations = Vec::new();
        for &access in &accesses {
            let location = Location::of(function, store).map(|it| it.tagged_as(function, access));
            locations.extend(location.filter(|it| !locations.contains(it)));
        }
        let unread = self.check_apart(store, &locations, &others, ModRef::READ, id);
        let unwritten = self.check_apart(store, &locations, &others, ModRef::WRITE, id);
        unwritten.map_err(|writer| unread.err().unwrap_or(writer))?;

        let before = self.before_stores(&accesses, id);
        let mut exits = unread.and_then(|()| self.exits_for(store, &others, id));
        let safe = self.safe_access(&accesses, id);
        if let (Ok(_), Some(bypass)) = (&exits, before.exit)
            && !safe.is_ok_and(|model| self.may_invent_write(model, &others, id))
        {
            let guard = self.speculation.guard(store, id).filter(|&it| it != store);
            exits = Err(Obstacle::Guards(Hazard::InventsWrite).at(guard.unwrap_or(bypass)));
        }
        let invents_write = exits.is_ok() && before.exit.is_some();
        let needs_load = before.has_load || invents_write;
        // Another pointer to the same address may be poison where this one is not.
        let pointer = function.pointer_operand(store);
        let has_one_pointer = accesses.iter().all(|&it| function.pointer_operand(it) == pointer);
        let model = match safe {
            _ if !needs_load && (has_one_pointer || exits.is_err()) => store,
            Ok(model) => model,
            Err(hazard) => return Err(exits.err().unwrap_or(hazard)),
        };
        Ok(Promotion { accesses, model, needs_load, exits, invents_write })
    }

    /// Whether no other access of the loop is known to have the address and type of a store.
    pub(crate) fn is_alone(&mut self, store: ValueId, id: LoopId) -> bool {
        self.check_invariant(self.function.operands(store)[1], id).is_err()
            || self.split_by_address(store, id).map_or(true, |(accesses, _)| accesses.len() <= 1)
    }

    /// Refuses a value unless it is computed before the loop, or can be.
    fn check_invariant(&mut self, value: ValueId, id: LoopId) -> Result<(), Refusal> {
        let Self { function, flow, .. } = *self;
        if function[value].block.is_none_or(|it| !flow.loops().contains(id, it)) {
            return Ok(());
        }
        if !may_be_invariant(function, value) {
            return Err(Obstacle::Varies.at(value));
        }
        match self.verdict(value, id) {
            HoistVerdict::Updated | HoistVerdict::Blocked => Err(Obstacle::Varies.at(value)),
            _ => self.check_free(value, id),
        }
    }

    /// The loop's instructions that access memory or may not continue, but for those that access
    /// other bytes from the base of `store`.
    fn neighbours(&mut self, store: ValueId, id: LoopId) -> Vec<ValueId> {
        let Self { function, flow, ssa, .. } = *self;
        let all = flow.loops().blocks(id).iter().flat_map(|&it| &function.blocks[it].instructions);
        let matters = |&it: &ValueId| {
            ssa.access(it).is_some()
                || function.call(it).is_some()
                || function[it].kind == Kind::CatchSwitch
        };
        if !self.loop_cache.instructions.contains_key(&id) {
            let list =
                all.copied().filter(matters).map(|it| (it, Footprint::of(function, flow, it, id)));
            let list = Vec::from_iter(list);
            self.loop_cache.make_room(list.len());
            self.loop_cache.instructions.insert(id, list);
        }
        let instructions = &self.loop_cache.instructions[&id];
        self.loop_cache.steps += instructions.len();
        let own = Footprint::of(function, flow, store, id);
        let misses = |it: &Option<_>| own.iter().zip(it).any(|(own, it)| own.misses(it));
        instructions.iter().filter(|it| !misses(&it.1)).map(|it| it.0).collect()
    }

    /// The plain accesses with the address and type of `store`, and the loop's other instructions.
    fn split_by_address(
        &mut self,
        store: ValueId,
        id: LoopId,
    ) -> Result<(Vec<ValueId>, Vec<ValueId>), Refusal> {
        let function = self.function;
        if !self.take_step() {
            return Err(Obstacle::Limit.at(store));
        }
        let pointer = function.operands(store)[1];
        let object = self.alias.underlying_object(pointer);
        Ok(self.neighbours(store, id).into_iter().partition(|&access| {
            function
                .pointer_operand(access)
                .is_some_and(|it| self.alias.underlying_object(it) == object)
                && accessed_type(function, access) == accessed_type(function, store)
                && safety::check_movable(function, access).is_ok()
                && function.pointer_operand(access).is_some_and(|other| {
                    function[other].ty == function[pointer].ty
                        && self.offset(pointer, other, Iterations::Same) == Some(0)
                })
        }))
    }

    /// Refuses if one of `others` may make such an `access` to one of the locations of `store`.
    fn check_apart(
        &mut self,
        store: ValueId,
        locations: &[Location],
        others: &[ValueId],
        access: ModRef,
        id: LoopId,
    ) -> Result<(), Refusal> {
        let at = Iterations::Around(self.flow.loops().header(id));
        self.alias.forget_questions();
        for (&other, location) in others.iter().flat_map(|it| std::iter::repeat(it).zip(locations))
        {
            if !self.take_step() {
                return Err(Obstacle::Limit.at(other));
            }
            if access == ModRef::READ {
                self.check_unread(location, other, at)?;
            } else {
                self.check_unwritten(store, Some(location), other, at)?;
            }
        }
        Ok(())
    }

    fn before_stores(&self, accesses: &[ValueId], id: LoopId) -> BeforeStores {
        let Self { function, flow, .. } = *self;
        let header = flow.loops().header(id);
        let (mut pending, mut seen) = (vec![header], FxHashSet::from_iter([header]));
        let (accesses, mut before) = (FxHashSet::from_iter(accesses), BeforeStores::default());
        'paths: while let Some(block) = pending.pop() {
            for access in
                function.blocks[block].instructions.iter().filter(|it| accesses.contains(it))
            {
                if safety::is_store(function, *access) {
                    continue 'paths;
                }
                before.has_load = true;
            }
            for &next in flow.cfg().successors(block) {
                if !flow.loops().contains(id, next) {
                    before.exit.get_or_insert(shape::terminator(function, block));
                } else if seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        before
    }

    /// The loop's exits, if they can take a store and no other way out shows the memory.
    fn exits_for(
        &mut self,
        store: ValueId,
        others: &[ValueId],
        id: LoopId,
    ) -> Result<Vec<BlockId>, Refusal> {
        let Self { function, flow, .. } = *self;
        let object = self.alias.underlying_object(function.operands(store)[1]);
        let mut leaving = others.iter().filter(|&&it| semantics::may_not_continue(function, it));
        if let Some(&other) = leaving.find(|&&it| self.outlives(object, it)) {
            return Err(Obstacle::MayNotContinue.at(other));
        }
        let exits = shape::exits(flow, id);
        let takes_store = |&exit: &BlockId| {
            let instructions = &function.blocks[exit].instructions;
            (!shape::is_pad(function, exit)
                || instructions.iter().any(|&it| function[it].kind == Kind::LandingPad))
                && flow.cfg().predecessors(exit).iter().all(|&it| flow.loops().contains(id, it))
        };
        if exits.is_empty() || !exits.iter().all(takes_store) {
            return Err(Obstacle::NoExit.at(store));
        }
        Ok(exits)
    }

    /// One of the accesses whose memory may be read before the loop.
    fn safe_access(&mut self, accesses: &[ValueId], id: LoopId) -> Result<ValueId, Refusal> {
        let function = self.function;
        let mut check = |access: ValueId| {
            self.check_invariant(function.pointer_operand(access).unwrap_or(access), id)?;
            let Some(guard) = self.speculation.guard(access, id) else { return Ok(access) };
            match self.hazard(access, id) {
                Some(Hazard::Freed(free)) => Err(Obstacle::Frees.at(free)),
                Some(hazard) => Err(Obstacle::Guards(hazard).at(guard)),
                None => Ok(access),
            }
        };
        let first = check(accesses[0]);
        first.or_else(|refusal| accesses[1..].iter().find_map(|&it| check(it).ok()).ok_or(refusal))
    }

    /// Whether the memory of `access` may be written back unchanged, and nobody can tell.
    fn may_invent_write(&mut self, access: ValueId, others: &[ValueId], id: LoopId) -> bool {
        let function = self.function;
        let (Some(location), Some((base, bytes, _))) =
            (Location::of(function, access), safety::extent(function, access))
        else {
            return false;
        };
        let is_writable = match semantics::argument_attributes(function, base) {
            Some(parameter) if parameter.flags.contains(ParameterFlags::BYVAL) => true,
            Some(parameter) => {
                parameter.flags.contains(ParameterFlags::NOALIAS | ParameterFlags::WRITABLE)
                    && !parameter.flags.contains(ParameterFlags::WRITEONLY)
                    && bytes.end <= parameter.dereferenceable
            }
            None if matches!(function[base].kind, Kind::Alloca { .. }) => {
                semantics::is_static_alloca(function, base) && self.is_alive_in(base, id)
            }
            None => library::allocates_exactly(function, base),
        };
        // Metadata speaks only of accesses that run.
        let bare = [location.without_tags()];
        is_writable
            && self.is_out_of_reach(base, shape::terminator(function, self.flow.loops().header(id)))
            && [ModRef::READ, ModRef::WRITE]
                .into_iter()
                .all(|it| self.check_apart(access, &bare, others, it, id).is_ok())
    }

    /// Whether no lifetime marker leaves an alloca dead where the loop is entered.
    fn is_alive_in(&self, alloca: ValueId, id: LoopId) -> bool {
        let Self { function, flow, .. } = *self;
        let marks = |&call: &ValueId| {
            semantics::is_lifetime_marker(function, call)
                && function.call_arguments(call) == [alloca]
        };
        let mut pending = shape::loop_entries(flow, flow.loops().header(id));
        let mut seen = FxHashSet::from_iter(pending.iter().copied());
        while let Some(block) = pending.pop() {
            match function.blocks[block].instructions.iter().copied().rfind(marks) {
                Some(marker) if function.intrinsic(marker) == Some("lifetime.start") => {}
                Some(_) => return false,
                None if block == function.entry() => {
                    return !function.instructions().any(|it| marks(&it));
                }
                None => pending
                    .extend(flow.cfg().predecessors(block).iter().filter(|&&it| seen.insert(it))),
            }
        }
        true
    }
}

/// That of a load or a store.
fn accessed_type(function: &Function, access: ValueId) -> Option<&Type> {
    match function[access].kind {
        Kind::Load(_) => Some(&function[access].ty),
        Kind::Store(_) => Some(&function[function.operands(access)[0]].ty),
        _ => None,
    }
}
