//! Which instruction of one dump is which of the next.
//!
//! No single mark will do. Values are renumbered, a hoisted load loses its debug location, and all
//! the loads of a macro share one. So the evidence is taken from the strongest to the weakest:
//!
//! 1. Most instructions keep their marks and their order, and a diff finds those. Of several stores
//!    to one address, the value tells which.
//! 2. One that moved keeps its marks, or its location.
//! 3. Its users show what they use now, be that the moved instruction or its replacement.
//! 4. One that lost its location still has its address, and a store with a new address its value.
//!
//! What is left of the new dump is a copy of an old access, is made of old ones, or is new.

mod addresses;
mod copies;
mod marks;
mod order;
mod users;
mod writes;

use ir_grammar::{Arena, Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::marks::InstructionHashes;
use self::marks::{hash, name};
use super::version::Version;

/// So many accesses with equal marks are told apart by their addresses.
const MOST_CANDIDATES: usize = 64;

pub(super) struct Matching<'v, 'a> {
    pub(super) old: &'v Version<'a>,
    pub(super) new: &'v Version<'a>,
    forward: Arena<ValueId, Option<ValueId>>,
    backward: Arena<ValueId, Option<ValueId>>,
    /// The old instructions that are paired, but not in their old order or with their old marks.
    displaced: FxHashSet<ValueId>,
    /// For an old instruction, another value that its users have now.
    replacements: FxHashMap<ValueId, ValueId>,
    /// For a new access without a pair, the old one from which it was copied.
    originals: FxHashMap<ValueId, ValueId>,
    copies: FxHashMap<ValueId, Vec<ValueId>>,
    /// The new accesses for which another old one fits as well.
    unsure: FxHashSet<ValueId>,
    /// The old accesses without a pair that fit as well as one that has.
    passed_over: FxHashSet<ValueId>,
    /// For an old access without a pair, the new one of another kind or size that does its work.
    successors: FxHashMap<ValueId, ValueId>,
}

impl<'v, 'a> Matching<'v, 'a> {
    pub(super) fn new(old: &'v Version<'a>, new: &'v Version<'a>) -> Self {
        let mut matching = Matching {
            old,
            new,
            forward: Arena::filled(old.ir().values.len(), None),
            backward: Arena::filled(new.ir().values.len(), None),
            displaced: FxHashSet::default(),
            replacements: FxHashMap::default(),
            originals: FxHashMap::default(),
            copies: FxHashMap::default(),
            unsure: FxHashSet::default(),
            passed_over: FxHashSet::default(),
            successors: FxHashMap::default(),
        };
        if matching.pair_if_only_renamed() {
            return matching;
        }
        matching.pair_in_order();
        matching.pair_groups(|version, it| {
            // A branch is known by its condition.
            let is_marked = version.marks[it].location.is_some()
                || name(version.ir(), it).is_some()
                || version.ir().targets(it).len() > 1;
            is_marked.then_some(version.marks[it].token)
        });
        matching.consult_users();
        matching.pair_groups(|version, it| {
            let marks = version.marks[it];
            Some(hash((marks.operation, marks.location?, version.offset(it))))
        });
        matching.pair_sole_locations();
        matching.pair_by_address();
        matching.consult_users();
        matching.pair_stores_by_value();
        matching.settle_twins();
        matching.find_copies();
        matching.find_successors();
        matching
    }

    /// What an old instruction is now.
    pub(super) fn kept(&self, old: ValueId) -> Option<ValueId> {
        self.forward[old]
    }

    pub(super) fn copies(&self, old: ValueId) -> &[ValueId] {
        self.copies.get(&old).map_or(&[], Vec::as_slice)
    }

    pub(super) fn successor(&self, old: ValueId) -> Option<ValueId> {
        self.successors.get(&old).copied()
    }

    /// An old access itself or its successor, and then its copies.
    pub(super) fn heirs(&self, old: ValueId) -> impl Iterator<Item = ValueId> + Clone {
        self.kept(old).or(self.successor(old)).into_iter().chain(self.copies(old).iter().copied())
    }

    /// The old instruction that a new one is, or is a copy of.
    pub(super) fn origin(&self, new: ValueId) -> Option<ValueId> {
        self.backward[new].or_else(|| self.originals.get(&new).copied())
    }

    pub(super) fn replacement(&self, old: ValueId) -> Option<ValueId> {
        self.replacements.get(&old).copied().filter(|&it| Some(it) != self.forward[old])
    }

    pub(super) fn is_displaced(&self, old: ValueId) -> bool {
        self.displaced.contains(&old)
    }

    /// Whether another access fits as well for what has become of an old one.
    pub(super) fn is_unsure(&self, old: ValueId) -> bool {
        self.passed_over.contains(&old) || self.heirs(old).any(|it| self.unsure.contains(&it))
    }

    fn pair(&mut self, old: ValueId, new: ValueId) {
        (self.forward[old], self.backward[new]) = (Some(new), Some(old));
    }

    fn pair_displaced(&mut self, old: ValueId, new: ValueId) {
        self.pair(old, new);
        self.displaced.insert(old);
    }

    fn unpair(&mut self, old: ValueId) {
        if let Some(new) = self.forward[old].take() {
            self.backward[new] = None;
        }
    }

    /// The instructions without a pair that have a key, by that key: the old, and the new.
    fn groups(
        &self,
        key: impl Fn(&Version<'_>, ValueId) -> Option<u64>,
    ) -> impl Iterator<Item = [Vec<ValueId>; 2]> + 'static {
        let mut groups: FxHashMap<u64, [Vec<ValueId>; 2]> = FxHashMap::default();
        let sides = [(self.old, &self.forward), (self.new, &self.backward)];
        for (side, (version, pairs)) in sides.into_iter().enumerate() {
            for instruction in version.ir().instructions().filter(|&it| pairs[it].is_none()) {
                if let Some(key) = key(version, instruction) {
                    groups.entry(key).or_default()[side].push(instruction);
                }
            }
        }
        groups.into_values().filter(|[old, new]| !old.is_empty() && !new.is_empty())
    }

    /// Where as many old as new instructions have one key, they are paired in order.
    fn pair_groups(&mut self, key: impl Fn(&Version<'_>, ValueId) -> Option<u64>) {
        for [old, new] in self.groups(key).filter(|[old, new]| old.len() == new.len()) {
            for (old, new) in old.into_iter().zip(new) {
                if !self.contradict(old, new) {
                    self.pair_displaced(old, new);
                }
            }
        }
    }

    /// An access that is alone at its location in both dumps is the same, whatever its address.
    fn pair_sole_locations(&mut self) {
        let key = |version: &Version<'_>, it: ValueId| {
            let marks = version.marks[it];
            version.is_access(it).then_some(hash((marks.operation, marks.location?)))
        };
        let mut counts: FxHashMap<Option<u64>, usize> = FxHashMap::default();
        for version in [self.old, self.new] {
            version.accesses().for_each(|it| *counts.entry(key(version, it)).or_default() += 1);
        }
        for [old, new] in self.groups(key) {
            if counts[&key(self.old, old[0])] == 2 {
                self.pair_displaced(old[0], new[0]);
            }
        }
    }

    /// For the new accesses that have no location.
    fn pair_by_address(&mut self) {
        let key = |version: &Version<'_>, it: ValueId| {
            let offset = version.offset(it);
            let is_call = matches!(version.ir()[it].kind, Kind::Call(_));
            (offset.is_some() || is_call)
                .then(|| hash((version.marks[it].operation, &version.ir()[it].ty, offset)))
        };
        for [mut old, mut new] in self.groups(key) {
            new.retain(|&it| self.new.marks[it].location.is_none());
            old.truncate(MOST_CANDIDATES);
            new.truncate(MOST_CANDIDATES);
            for (position, &heir) in new.iter().enumerate() {
                let mut fits = old.clone();
                fits.retain(|&it| self.forward[it].is_none() && self.have_same_address(it, heir));
                let Some(&first) = fits.first() else { continue };
                let rivals =
                    new[position..].iter().filter(|&&it| self.have_same_address(first, it));
                if rivals.count() < fits.len() && self.replacement(first).is_none() {
                    self.unsure.insert(heir);
                }
                self.pair_displaced(first, heir);
            }
        }
    }
}
