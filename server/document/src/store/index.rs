//! Which items define a name.
//!
//! A name is filed under a bucket, once for each chunk. Consecutive metadata numbers share a
//! bucket, so the index stays small where nearly all items are metadata.

use std::hash::BuildHasher;
use std::ops::Range;

use ir_grammar::Name;
use rustc_hash::FxBuildHasher;

use super::tree::{Element, Tree};
use super::{ChunkKey, Slot};

const METADATA_PER_BUCKET: u32 = 64;

#[derive(Clone)]
struct Posting {
    bucket: u64,
    slot: Slot,
    /// The chunk's first entry in this bucket.
    entry: usize,
}

impl Element for Posting {
    /// Bucket and chunk in one number, which compares without a branch.
    type Key = u128;

    fn key(&self) -> u128 {
        posting_key(self.bucket, self.slot.key)
    }
}

fn posting_key(bucket: u64, chunk: ChunkKey) -> u128 {
    u128::from(bucket) << 64 | u128::from(chunk)
}

#[derive(Clone)]
pub(super) struct NameIndex(Tree<Posting>);

impl NameIndex {
    pub(super) fn new(slots: &[Slot]) -> NameIndex {
        NameIndex(Tree::from_sorted(&postings(slots)))
    }

    pub(super) fn replace(&mut self, old: &[Slot], new: &[Slot]) {
        postings(old).into_iter().for_each(|posting| self.0.remove(posting.key()));
        postings(new).into_iter().for_each(|posting| self.0.insert(posting));
    }

    /// The slot and entry of the first definition among `keys`.
    pub(super) fn find(&self, name: &Name, keys: &Range<ChunkKey>) -> Option<(&Slot, usize)> {
        let bucket = bucket(name);
        let (mut next, end) = (posting_key(bucket, keys.start), posting_key(bucket, keys.end));
        loop {
            let posting = self.0.at_or_after(next).filter(|posting| posting.key() < end)?;
            if let Some(entry) = posting.slot.chunk.find(name, posting.entry) {
                return Some((&posting.slot, entry));
            }
            next = posting.key() + 1;
        }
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
        let mut previous = None;
        for (entry, name) in slot.chunk.entries.iter().map(|entry| &entry.name).enumerate() {
            let Some(bucket) = name.as_ref().map(bucket) else { continue };
            if previous.replace(bucket) != Some(bucket) {
                postings.push(Posting { bucket, slot: slot.clone(), entry });
            }
        }
    }
    postings.sort_unstable_by_key(|posting| (posting.key(), posting.entry));
    postings.dedup_by_key(|posting| posting.key());
    postings
}
