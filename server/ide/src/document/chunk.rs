//! The unit of sharing between versions of a document: a run of whole items that never changes.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ir_grammar::{Heading, Item, ItemKind, Name, outline, parse_item};

use super::tree::Size;

const MOST_ITEMS: usize = if cfg!(test) { 3 } else { 64 };
const MOST_BYTES: usize = 16 << 10;

/// One definition, one banner, or some small items.
pub(super) struct Chunk {
    /// The chunks of a text that was just opened share that text; an edited one has its own.
    buffer: Arc<String>,
    range: Range<usize>,
    pub(super) entries: Box<[Entry]>,
    pub(super) size: Size,
    line_starts: OnceLock<Box<[u32]>>,
}

pub(super) struct Entry {
    pub(super) kind: ItemKind,
    pub(super) name: Option<Name>,
    start: u32,
    item: OnceLock<Arc<Item>>,
}

impl Chunk {
    /// Divides `range`, which must start where an item does.
    pub(super) fn split(buffer: &Arc<String>, range: Range<usize>) -> Vec<Chunk> {
        let stands_alone = |kind| matches!(kind, ItemKind::Definition | ItemKind::Banner);
        let mut chunks = Vec::new();
        let mut entries = Vec::new();
        let mut start = 0;
        let mut headings = outline(&buffer[range.clone()]).peekable();
        while let Some(Heading { kind, name, range: item, .. }) = headings.next() {
            let offset = (item.start - start) as u32;
            entries.push(Entry { kind, name, start: offset, item: OnceLock::new() });
            let takes_next = headings.peek().is_some_and(|next| {
                !stands_alone(kind)
                    && !stands_alone(next.kind)
                    && entries.len() < MOST_ITEMS
                    && next.range.end - start <= MOST_BYTES
            });
            if !takes_next {
                let range = range.start + start..range.start + item.end;
                let size = Size {
                    bytes: range.len(),
                    newlines: memchr::memchr_iter(b'\n', buffer[range.clone()].as_bytes()).count(),
                    chunks: 1,
                    banners: usize::from(kind == ItemKind::Banner),
                };
                chunks.push(Chunk {
                    buffer: buffer.clone(),
                    range,
                    entries: entries.drain(..).collect(),
                    size,
                    line_starts: OnceLock::new(),
                });
                start = item.end;
            }
        }
        chunks
    }

    /// Copies the text, so that this chunk does not keep a larger buffer alive.
    pub(super) fn detach(self) -> Chunk {
        Chunk { buffer: Arc::new(self.text().to_owned()), range: 0..self.size.bytes, ..self }
    }

    pub(super) fn text(&self) -> &str {
        &self.buffer[self.range.clone()]
    }

    /// The offset after each newline.
    pub(super) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            memchr::memchr_iter(b'\n', self.text().as_bytes()).map(|at| at as u32 + 1).collect()
        })
    }

    pub(super) fn entry_range(&self, index: usize) -> Range<usize> {
        let end = self.entries.get(index + 1).map_or(self.size.bytes, |next| next.start as usize);
        self.entries[index].start as usize..end
    }

    pub(super) fn entry_at(&self, offset: usize) -> usize {
        self.entries.partition_point(|entry| entry.start as usize <= offset) - 1
    }

    pub(super) fn item(&self, index: usize) -> &Arc<Item> {
        let parse = || Arc::new(parse_item(&self.text()[self.entry_range(index)]).value);
        self.entries[index].item.get_or_init(parse)
    }
}
