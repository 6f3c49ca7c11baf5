//! The Defs of a loop that are worth holding against a read.
//!
//! A loop may have thousands of loads and of stores, but they have few bases. So a store at another
//! offset from the read's own base is passed over, and many stores to one other base are asked as one.

use std::ops::Range;
use std::sync::Arc;

use ir_grammar::{Function, Kind, Type, ValueId};
use rustc_hash::FxHashMap;

use super::Explainer;
use super::updates::have_same_path;
use crate::alias::{Iterations, Location, Query};
use crate::cfg::{Flow, LoopId};
use crate::legality::safety;
use crate::mssa::AccessId;
use crate::semantics::base_and_offset;

/// Fewer stores than this are asked one by one.
const SMALLEST_GROUP: usize = 16;

/// The bytes of a plain load or store.
#[derive(Clone)]
pub(super) struct Footprint {
    pub(super) base: ValueId,
    pub(super) bytes: Range<i64>,
}

impl Footprint {
    /// `None` if the base may change in the loop.
    pub(super) fn of(
        function: &Function,
        flow: &Flow,
        access: ValueId,
        id: LoopId,
    ) -> Option<Footprint> {
        let location = Location::of(function, access)?;
        safety::check_movable(function, access).ok()?;
        let (base, start) = base_and_offset(function, location.pointer);
        let Type::Pointer(address_space) = function[base].ty else { return None };
        // Larger offsets could wrap around in a narrow address space.
        let size = i32::try_from(location.size.exact()?.fixed()?).ok()?;
        let end = i32::try_from(start).ok()?.checked_add(size)?;
        let is_sure = function.layout.index_width(address_space) >= 32
            && function[base].block.is_none_or(|it| !flow.loops().contains(id, it));
        is_sure.then_some(Footprint { base, bytes: start..end.into() })
    }

    pub(super) fn misses(&self, other: &Footprint) -> bool {
        self.base == other.base
            && (self.bytes.end <= other.bytes.start || other.bytes.end <= self.bytes.start)
    }
}

#[derive(Clone)]
pub(super) struct Suspect {
    /// Among the loop's Defs.
    position: usize,
    pub(super) def: AccessId,
    pub(super) instruction: ValueId,
    /// The later stores that it stands for. They differ from it only in their offsets.
    pub(super) alike: Option<Arc<[ValueId]>>,
}

/// Stores to one base, of one size and with the same metadata; or any other Def alone.
pub(super) struct Group {
    members: Vec<(Suspect, Option<Footprint>)>,
    /// All but the first.
    rest: Arc<[ValueId]>,
}

impl Explainer<'_> {
    /// In the loop's order. The address of `read` does not change in the loop. Without `as_one`, each
    /// stands for itself alone.
    pub(super) fn suspects(&mut self, read: ValueId, id: LoopId, as_one: bool) -> Vec<Suspect> {
        let (own, mut suspects) = (Footprint::of(self.function, self.flow, read, id), Vec::new());
        for Group { members, rest } in self.groups(id).iter() {
            match own
                .as_ref()
                .filter(|_| as_one)
                .and_then(|it| self.all_write(members, read, it, id))
            {
                Some(true) => {
                    suspects.push(Suspect { alike: Some(rest.clone()), ..members[0].0.clone() })
                }
                Some(false) => {}
                None => {
                    let misses =
                        |it: &Option<_>| own.iter().zip(it).any(|(own, it)| own.misses(it));
                    let near =
                        members.iter().filter(|it| it.0.instruction != read && !misses(&it.1));
                    suspects.extend(near.map(|it| it.0.clone()));
                }
            }
        }
        suspects.sort_by_key(|it| it.position);
        suspects
    }

    /// Whether all of a large group may write the memory, or none. `None` if that goes by offset.
    fn all_write(
        &mut self,
        members: &[(Suspect, Option<Footprint>)],
        read: ValueId,
        own: &Footprint,
        id: LoopId,
    ) -> Option<bool> {
        let (function, [first, .., last]) = (self.function, members) else { return None };
        let base = first.1.as_ref().filter(|_| members.len() >= SMALLEST_GROUP)?.base;
        let is_root = |it: ValueId| {
            matches!(
                function[it].kind,
                Kind::Argument(_) | Kind::Global(_) | Kind::Alloca { .. } | Kind::Load(_)
            )
        };
        // Two loads may give one pointer.
        let are_loads =
            [base, own.base].iter().all(|&it| matches!(function[it].kind, Kind::Load(_)));
        if !is_root(base)
            || !is_root(own.base)
            || base == own.base
            || are_loads && have_same_path(function, base, own.base)
        {
            return None;
        }
        let (query, at) =
            (Query::of(function, read), Iterations::Around(self.flow.loops().header(id)));
        let whole = Location::around(base).tagged_as(function, first.0.instruction);
        if self.alias.alias(&whole, &query.location?, at).is_no() {
            return Some(false);
        }
        let [first, last] =
            [first, last].map(|it| self.clobbers(it.0.instruction, &query, at.into()));
        (first.clobbers && last.clobbers && first.rule == last.rule).then_some(true)
    }

    fn groups(&mut self, id: LoopId) -> Arc<[Group]> {
        let Self { function, flow, ssa, .. } = *self;
        if let Some(known) = self.loop_cache.groups.get(&id) {
            return known.clone();
        }
        let accesses = flow.loops().blocks(id).iter().flat_map(|&block| ssa.in_block(block));
        let defs = accesses.filter(|&it| !ssa[it].is_use());
        let defs = defs.filter_map(|it| Some((it, ssa[it].instruction()?)));
        let (mut groups, mut places) = (Vec::<Vec<_>>::new(), FxHashMap::default());
        for (position, (def, instruction)) in defs.enumerate() {
            let footprint = Footprint::of(function, flow, instruction, id);
            let key = footprint.as_ref().zip(Location::of(function, instruction));
            let key = key.map(|(it, location)| location.at(it.base));
            let place = key.map_or(groups.len(), |it| *places.entry(it).or_insert(groups.len()));
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push((Suspect { position, def, instruction, alike: None }, footprint));
        }
        let group = |members: Vec<(Suspect, _)>| Group {
            rest: members[1..].iter().map(|it| it.0.instruction).collect(),
            members,
        };
        self.loop_cache.make_room(groups.iter().map(Vec::len).sum());
        self.loop_cache.groups.entry(id).or_insert(groups.into_iter().map(group).collect()).clone()
    }
}
