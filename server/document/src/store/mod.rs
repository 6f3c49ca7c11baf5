//! The text of one file, divided into top-level items.
//!
//! Items are grouped into immutable chunks, which hang in a persistent tree. A second tree says
//! which chunks define a name. Nothing stores an absolute offset, so an edit replaces a chunk or
//! two and one path of each tree, and a clone is a snapshot that copies nothing.

mod changes;
mod chunk;
mod edit;
mod index;
mod item;
mod lines;
mod origin;
#[cfg(test)]
mod tests;
mod tree;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::iter;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ir_grammar::FileForm;
use memssa_analysis::Cancellation;

pub use self::changes::Aspect;
use self::chunk::Chunk;
use self::index::NameIndex;
pub use self::item::{ItemRef, Part};
pub use self::lines::{Encoding, Position};
pub(crate) use self::origin::NameClass;
use self::tree::{Element, Size, Tree};
use crate::analysis::{Analysis, Sketched};
use crate::cache::{Cache, Text};
use crate::results::{Surveyed, VersionResults};
use crate::settings::Settings;

/// A chunk's place in text order. Keys are far apart, so edits elsewhere leave them alone.
pub type ChunkKey = u64;

const ALL_KEYS: Range<ChunkKey> = 0..ChunkKey::MAX;

/// The words by which text anywhere can depend on the inside of a function. A move has to know of
/// them at every step of the cursor, so the chunks that hold them are counted.
pub(crate) const TIE_WORDS: [&str; 2] = ["blockaddress", "uselistorder"];

/// A text and what is known about it. Features are methods of this type, and speak in byte offsets.
///
/// A clone takes constant time and does not see later edits. Clones share one cache of analyses.
#[derive(Clone)]
pub struct Document {
    slots: Tree<Slot>,
    names: NameIndex,
    form: FileForm,
    pub caches: Arc<Caches>,
    /// Unlike the caches, these are of this version of the text alone.
    pub results: Arc<VersionResults>,
    pub settings: Arc<Settings>,
    /// Source files that are known to be the user's.
    pub claimed_files: Arc<BTreeSet<PathBuf>>,
    pub cancellation: Cancellation,
}

pub struct Caches {
    pub analyses: Cache<Slot, Analysis>,
    pub(crate) sketches: Cache<Slot, Sketched>,
    pub(super) surveys: Cache<Slot, Surveyed>,
}

impl Default for Caches {
    /// An analysis is about ten times the size of its text, a sketch about its size, and a survey far less.
    fn default() -> Caches {
        Caches {
            analyses: Cache::new(1 << 20),
            sketches: Cache::new(6 << 20),
            surveys: Cache::new(256 << 20),
        }
    }
}

/// A chunk in its place.
#[derive(Clone)]
pub struct Slot {
    pub key: ChunkKey,
    chunk: Arc<Chunk>,
}

impl Slot {
    pub fn bytes(&self) -> usize {
        self.chunk.size.bytes
    }

    /// Whether no edit came between the two. It compares identities, not characters.
    pub(crate) fn has_same_text(&self, other: &Slot) -> bool {
        Arc::ptr_eq(&self.chunk, &other.chunk)
    }
}

impl Text for Slot {
    fn place(&self) -> u64 {
        self.key
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    fn has_same_text(&self, other: &Slot) -> bool {
        self.has_same_text(other)
    }
}

impl Element for Slot {
    type Key = ChunkKey;

    fn key(&self) -> ChunkKey {
        self.key
    }

    fn size(&self) -> Size {
        self.chunk.size
    }
}

impl Document {
    /// Finds the items of `text`, and parses none of them.
    pub fn new(text: String) -> Document {
        Document::of_chunks(text, |chunk| chunk)
    }

    /// Each chunk has a text of its own, so an edit frees what it replaces.
    pub fn for_editing(text: String) -> Document {
        Document::of_chunks(text, Chunk::detach)
    }

    fn of_chunks(text: String, finish: fn(Chunk) -> Chunk) -> Document {
        let form = FileForm::of(&text);
        let chunks = Chunk::split_all(&Arc::new(text), form).into_iter().map(finish);
        let slots = edit::spread(chunks.map(Arc::new).collect(), ALL_KEYS);
        Document {
            slots: Tree::from_sorted(&slots),
            names: NameIndex::new(&slots),
            form,
            caches: Arc::default(),
            results: Arc::default(),
            settings: Arc::default(),
            claimed_files: Arc::default(),
            cancellation: Cancellation::default(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_settings(&mut self, settings: Settings) {
        self.settings = Arc::new(settings);
    }

    /// Once `flag` is set, long work on this snapshot stops early and its results are incomplete.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) {
        self.cancellation = Cancellation::on(flag);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.slots.size().bytes
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies only if `range` spans several items.
    pub fn text(&self, range: Range<usize>) -> Cow<'_, str> {
        let mut text = Cow::Borrowed("");
        for (start, slot) in self.slots_in(range.clone()) {
            let end = (range.end - start).min(slot.bytes());
            text += &slot.chunk.text()[range.start.saturating_sub(start)..end];
        }
        text
    }

    pub fn chunk_count(&self) -> usize {
        self.slots.size().chunks
    }

    pub fn slot(&self, key: ChunkKey) -> Option<&Slot> {
        self.slots.at_or_after(key).filter(|slot| slot.key == key)
    }

    /// The slots that overlap `range`, each with its offset.
    pub fn slots_in(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &Slot)> {
        let first = self.slots.seek(|_, end| end.bytes > range.start);
        iter::successors(first.map(|(before, slot)| (before.bytes, slot)), |(start, slot)| {
            Some((start + slot.bytes(), self.slots.at_or_after(slot.key + 1)?))
        })
        .take_while(move |(start, _)| *start < range.end && !range.is_empty())
    }

    /// The text of each chunk that holds one of [`TIE_WORDS`], if only in a comment.
    pub fn texts_with_ties(&self) -> impl Iterator<Item = &str> {
        let slots = (0..).map_while(|before| self.slots.seek(|_, end| end.ties > before));
        slots.map(|(_, slot)| slot.chunk.text())
    }

    /// The slot that holds `offset`; at the end of the document, the last.
    fn slot_at(&self, offset: usize) -> Option<(Size, &Slot)> {
        let offset = offset.min(self.len().checked_sub(1)?);
        self.slots.seek(|_, end| end.bytes > offset)
    }

    /// Where the chunk with this key starts.
    pub(crate) fn offset_of(&self, key: ChunkKey) -> usize {
        self.size_before(key).bytes
    }

    fn size_before(&self, key: ChunkKey) -> Size {
        self.slots.seek(|found, _| found >= key).map_or_else(|| self.slots.size(), |it| it.0)
    }
}
