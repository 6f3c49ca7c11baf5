//! Edits: rescan the chunks around the change, and keep every chunk whose text is the same.

use std::ops::Range;
use std::sync::Arc;

use ir_grammar::{FileForm, TokenKind, tokens};

use super::chunk::Chunk;
use super::{ALL_KEYS, ChunkKey, Document, Slot};

/// When keys have to be moved apart, they get this much room, so that it stays rare.
const ROOM_AFTER_MOVING: u64 = 1 << 20;

/// `%name = type` is the longest way to open an item.
const OPENING_TOKENS: usize = 3;

impl Document {
    /// Replaces `range` by `text`. The work is that of the items touched, whatever the file's size.
    ///
    /// # Panics
    /// If `range` is not a range of whole characters of the document.
    pub fn edit(&mut self, range: Range<usize>, text: &str) {
        let start = range.start;
        self.replace(range, text);
        self.results = Default::default();
        if start < FileForm::REACH && FileForm::of(&self.head()) != self.form {
            let Document { slots, names, form, .. } =
                Document::new(self.text(0..self.len()).into_owned());
            (self.slots, self.names, self.form) = (slots, names, form);
        }
    }

    /// The text that decides the file's form.
    fn head(&self) -> String {
        let mut head = String::new();
        for (start, slot) in self.slots_in(0..FileForm::REACH) {
            let text = slot.chunk.text();
            head += &text[..text.floor_char_boundary(FileForm::REACH - start)];
        }
        head
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        let mut region = self.start_of_rescan(range.start)..self.end_of_rescan(range.end);
        let mut new = loop {
            let before = self.text(region.start..range.start);
            let buffer = Arc::new([&before, text, &self.text(range.end..region.end)].concat());
            let run = Chunk::split(&buffer, 0..buffer.len(), self.form);
            if !run.ends_in_comment || region.end == self.len() {
                break run.chunks;
            }
            // Doubling keeps the work in proportion to the length of the comment.
            region.end = self.end_of_rescan(region.end + region.len());
        };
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

    /// The start of a chunk and of a line, whose item an edit at `edited` cannot affect.
    fn start_of_rescan(&self, edited: usize) -> usize {
        let chunk_above = |offset: usize| {
            let mut start = self.chunk_range(offset.saturating_sub(1)).start;
            while self.line_at(start).start < start {
                start = self.chunk_range(start - 1).start;
            }
            start
        };
        let line = self.line_at(edited).start;
        let start = chunk_above(line);
        let last_of_opening = tokens(&self.text(start..line)).nth(OPENING_TOKENS - 1);
        let is_settled = last_of_opening.is_some_and(|it| it.kind != TokenKind::UnclosedComment);
        if is_settled { start } else { chunk_above(start) }
    }

    /// The end of a chunk and of a line, past `edited`.
    fn end_of_rescan(&self, edited: usize) -> usize {
        let mut end = self.chunk_range(edited).end;
        while end < self.len() && self.line_at(end).start < end {
            end = self.chunk_range(end).end;
        }
        end
    }

    fn chunk_range(&self, offset: usize) -> Range<usize> {
        self.slot_at(offset)
            .map_or(0..0, |(before, slot)| before.bytes..before.bytes + slot.bytes())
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
