//! Which facts about module-level names a report rests on, and which reports rest on a fact.
//!
//! A debug build has millions of such facts, so each is kept as a fingerprint of four bytes. A
//! collision costs only a needless check.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use ir_grammar::Name;
use rustc_hash::FxBuildHasher;

use crate::store::{Aspect, ChunkKey};

/// The aspect in the top two bits, and below it a node's number or another name's hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact(u32);

impl Fact {
    pub fn new(name: &Name, aspect: Aspect) -> Fact {
        let id = match name {
            Name::Metadata(number) => *number,
            _ => FxBuildHasher.hash_one(name) as u32,
        };
        Fact((aspect as u32) << 30 | id & u32::MAX >> 2)
    }

    /// A chunk names runs of neighbouring nodes, which share a group and so keep the index small.
    fn group(self) -> u32 {
        self.0 / 256
    }
}

/// Sorted, without repeats.
#[derive(Default)]
pub struct Facts(Box<[Fact]>);

impl Facts {
    pub fn new(mut facts: Vec<Fact>) -> Facts {
        facts.sort_unstable();
        facts.dedup();
        Facts(facts.into())
    }

    pub fn contains(&self, fact: Fact) -> bool {
        self.0.binary_search(&fact).is_ok()
    }

    fn groups(&self) -> impl Iterator<Item = u32> {
        self.0.chunk_by(|left, right| left.group() == right.group()).map(|run| run[0].group())
    }
}

/// The chunks that rest on each group of facts.
#[derive(Default)]
pub struct Dependents(BTreeSet<(u32, ChunkKey)>);

impl Dependents {
    pub fn insert(&mut self, key: ChunkKey, facts: &Facts) {
        self.0.extend(facts.groups().map(|group| (group, key)));
    }

    pub fn remove(&mut self, key: ChunkKey, facts: &Facts) {
        facts.groups().for_each(|group| _ = self.0.remove(&(group, key)));
    }

    /// Every chunk that rests on `fact`, and those that rest on its neighbours.
    pub fn candidates(&self, fact: Fact) -> impl Iterator<Item = ChunkKey> {
        let group = fact.group();
        self.0.range((group, ChunkKey::MIN)..=(group, ChunkKey::MAX)).map(|&(_, key)| key)
    }
}
