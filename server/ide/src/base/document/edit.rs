//! Edits: rescan the chunks around the change, and keep every chunk whose text is the same.

use std::ops::Range;
use std::sync::Arc;

use super::chunk::Chunk;
use super::{ALL_KEYS, ChunkKey, Document, Slot};

/// When keys have to be moved apart, they get this much room, so that it stays rare.
const ROOM_AFTER_MOVING: u64 = 1 << 20;

impl Document {
    /// Replaces `range` by `text`. The work is that of the items touched, whatever the file's size.
    ///
    /// # Panics
    /// If `range` is not a range of whole characters of the document.
    pub fn edit(&mut self, range: Range<usize>, text: &str) {
        let region = self.region_to_rescan(&range);
        let before = self.text(region.start..range.start);
        let buffer = Arc::new([&before, text, &self.text(range.end..region.end)].concat());
        let mut new = Chunk::split(&buffer, 0..buffer.len());
        let mut old: Vec<Slot> = self.slots_in(region.clone()).map(|it| it.1.clone()).collect();

        let is_same = |(old, new): &(&Slot, &Chunk)| old.chunk.text() == new.text();
        let same_start = old.iter().zip(&new).take_while(is_same).count();
        let start = region.start + old.drain(..same_start).map(|it| it.bytes()).sum::<usize>();
        new.drain(..same_start);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
        old.truncate(old.len() - same_end);
        new.truncate(new.len() - same_end);

        self.splice(start, old, new.into_iter().map(|chunk| Arc::new(chunk.detach())).collect());
    }

    /// Whole chunks and whole lines, from an item's start that the edit cannot affect to another.
    fn region_to_rescan(&self, edited: &Range<usize>) -> Range<usize> {
        let chunk_at = |offset| {
            self.slot_at(offset)
                .map_or(0..0, |(before, slot)| before.bytes..before.bytes + slot.bytes())
        };
        let mut start = chunk_at(self.line_at(edited.start).start.saturating_sub(1)).start;
        while self.line_at(start).start < start {
            start = chunk_at(start - 1).start;
        }
        let mut end = chunk_at(edited.end).end;
        while end < self.len() && self.line_at(end).start < end {
            end = chunk_at(end).end;
        }
        start..end
    }

    /// Replaces `old`, the slots from offset `start` on.
    fn splice(&mut self, start: usize, mut old: Vec<Slot>, mut chunks: Vec<Arc<Chunk>>) {
        let new = if old.len() == chunks.len() {
            old.iter().zip(chunks).map(|(slot, chunk)| Slot { key: slot.key, chunk }).collect()
        } else {
            let mut range = start..start + old.iter().map(Slot::bytes).sum::<usize>();
            let mut room = 2;
            loop {
                let previous = self.slots_in(range.start.saturating_sub(1)..range.start).next();
                let previous = previous.map(|(_, slot)| slot);
                let next = self.slots_in(range.end..self.len()).next().map(|(_, slot)| slot);
                let free = previous.map_or(ALL_KEYS.start, |slot| slot.key)
                    ..next.map_or(ALL_KEYS.end, |slot| slot.key);
                if (free.end - free.start) / (chunks.len() as u64 + 1) >= room {
                    break spread(chunks, free);
                }
                room = ROOM_AFTER_MOVING;
                if let Some(slot) = previous {
                    range.start -= slot.bytes();
                    chunks.insert(0, slot.chunk.clone());
                }
                if let Some(slot) = next {
                    range.end += slot.bytes();
                    chunks.push(slot.chunk.clone());
                }
                old.extend(previous.into_iter().chain(next).cloned());
            }
        };
        self.names.replace(&old, &new);
        old.iter().for_each(|slot| self.slots.remove(slot.key));
        new.into_iter().for_each(|slot| self.slots.insert(slot));
    }
}

/// Gives the chunks evenly spaced keys, strictly between the ends of `free`.
pub(super) fn spread(chunks: Vec<Arc<Chunk>>, free: Range<ChunkKey>) -> Vec<Slot> {
    let step = (free.end - free.start) / (chunks.len() as u64 + 1);
    chunks
        .into_iter()
        .zip(1..)
        .map(|(chunk, n)| Slot { key: free.start + n * step, chunk })
        .collect()
}
