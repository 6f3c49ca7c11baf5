//! Which items define a name.
//!
//! A name is filed under a bucket, once for each chunk. Consecutive metadata numbers share a
//! bucket, so the index stays small where nearly all items are metadata.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ir_grammar::Name;
use rustc_hash::FxBuildHasher;

use super::tree::{Element, Tree};
use super::{ALL_KEYS, ChunkKey, Slot};
const METADATA_PER_BUCKET: u32 = 64;
const PAGE: u64 = 256;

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
pub(super) struct NameIndex {
    postings: Tree<Posting>,
    /// The buckets of metadata that this version was asked for. A source line or a name takes
    /// hundreds of nodes, and the tree would take most of that time.
    pages: Arc<Page<Page<Box<[Posting]>>>>,
}

/// It is made when it is first read, so an edit only has to drop it.
struct Page<T>(OnceLock<Box<[OnceLock<T>]>>);

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Page<T> {
    fn get(&self, index: u64, make: impl FnOnce() -> T) -> &T {
        let cells = self.0.get_or_init(|| (0..PAGE).map(|_| OnceLock::new()).collect());
        cells[index as usize].get_or_init(make)
    }
}

impl NameIndex {
    pub(super) fn new(slots: &[Slot]) -> NameIndex {
        NameIndex { postings: Tree::from_sorted(&postings(slots)), pages: Arc::default() }
    }

    pub(super) fn replace(&mut self, old: &[Slot], new: &[Slot]) {
        postings(old).into_iter().for_each(|posting| self.postings.remove(posting.key()));
        postings(new).into_iter().for_each(|posting| self.postings.insert(posting));
        self.pages = Arc::default();
    }

    /// The slot and entry of the first definition among `keys`.
    pub(super) fn find(&self, name: &Name, keys: &Range<ChunkKey>) -> Option<(&Slot, usize)> {
        let bucket = bucket(name);
        if matches!(name, Name::Metadata(_)) && bucket < PAGE * PAGE && *keys == ALL_KEYS {
            let page = self.pages.get(bucket / PAGE, Page::default);
            let postings = page.get(bucket % PAGE, || self.filed(bucket, keys).cloned().collect());
            return postings.iter().find_map(|it| it.find(name));
        }
        self.filed(bucket, keys).find_map(|it| it.find(name))
    }

    fn filed(
        &self,
        bucket: u64,
        keys: &Range<ChunkKey>,
    ) -> impl Iterator<Item = &Posting> + use<'_> {
        let (mut next, end) = (posting_key(bucket, keys.start), posting_key(bucket, keys.end));
        std::iter::from_fn(move || {
            let posting = self.postings.at_or_after(next).filter(|it| it.key() < end)?;
            next = posting.key() + 1;
            Some(posting)
        })
    }
}

impl Posting {
    fn find(&self, name: &Name) -> Option<(&Slot, usize)> {
        Some((&self.slot, self.slot.chunk.find(name, self.entry)?))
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
