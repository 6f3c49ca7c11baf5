//! Which chunks may define a name.
//!
//! A name is filed under a bucket, and the caller searches the bucket's chunks. Consecutive
//! metadata numbers share a bucket, so the index stays small where nearly all items are metadata.

use std::hash::BuildHasher;
use std::iter;
use std::ops::Range;

use ir_grammar::Name;
use rustc_hash::FxBuildHasher;

use super::tree::{Element, Tree};
use super::{ChunkKey, Slot};

const METADATA_PER_BUCKET: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting {
    bucket: u64,
    chunk: ChunkKey,
}

impl Element for Posting {
    type Key = Posting;

    fn key(&self) -> Posting {
        *self
    }
}

#[derive(Clone)]
pub(super) struct NameIndex(Tree<Posting>);

impl NameIndex {
    pub(super) fn new(slots: &[Slot]) -> NameIndex {
        NameIndex(Tree::from_sorted(&postings(slots)))
    }

    pub(super) fn replace(&mut self, old: &[Slot], new: &[Slot]) {
        postings(old).into_iter().for_each(|posting| self.0.remove(posting));
        postings(new).into_iter().for_each(|posting| self.0.insert(posting));
    }

    /// The candidates among `keys`, in text order.
    pub(super) fn chunks(
        &self,
        name: &Name,
        keys: Range<ChunkKey>,
    ) -> impl Iterator<Item = ChunkKey> + use<'_> {
        let mut next = Posting { bucket: bucket(name), chunk: keys.start };
        iter::from_fn(move || {
            let found = self.0.at_or_after(next)?;
            next.chunk = found.chunk + 1;
            (found.bucket == next.bucket && found.chunk < keys.end).then_some(found.chunk)
        })
    }
}

fn bucket(name: &Name) -> u64 {
    match name {
        Name::Metadata(number) => u64::from(number / METADATA_PER_BUCKET),
        _ => FxBuildHasher.hash_one(name),
    }
}

fn postings(slots: &[Slot]) -> Vec<Posting> {
    let mut postings = Vec::new();
    for slot in slots {
        for name in slot.chunk.entries.iter().filter_map(|entry| entry.name.as_ref()) {
            let posting = Posting { bucket: bucket(name), chunk: slot.key };
            if postings.last() != Some(&posting) {
                postings.push(posting);
            }
        }
    }
    postings.sort_unstable();
    postings.dedup();
    postings
}
