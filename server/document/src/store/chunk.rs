//! The unit of sharing between versions of a document: a run of whole items that never changes.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use ir_grammar::{FileForm, Heading, Item, ItemKind, Name, Outline, parse_item};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::tree::Size;
use super::{NameClass, TIE_WORDS};

const MOST_ITEMS: usize = if cfg!(test) { 3 } else { 64 };
const MOST_BYTES: usize = 16 << 10;
const BYTES_PER_TASK: usize = if cfg!(test) { 200 } else { 1 << 20 };

/// One definition, one banner, or some small items.
pub(super) struct Chunk {
    /// The chunks of a file that is only read share its text. In an editor each has its own.
    buffer: Arc<String>,
    range: Range<usize>,
    pub(super) entries: Box<[Entry]>,
    pub(super) size: Size,
    /// If the entries are metadata nodes with consecutive numbers, as most are, the first number.
    first_metadata: Option<u32>,
    line_starts: OnceLock<Box<[u32]>>,
}

pub(super) struct Entry {
    pub(super) kind: ItemKind,
    pub(super) name: Option<Name>,
    start: u32,
    item: OnceLock<Arc<Item>>,
}

/// The chunks of a run of items.
pub(super) struct Run {
    pub(super) chunks: Vec<Chunk>,
    /// Then what were taken for items below the run may be part of that comment.
    pub(super) ends_in_comment: bool,
}

impl Chunk {
    /// Divides a whole text, on all cores.
    pub(super) fn split_all(buffer: &Arc<String>, form: FileForm) -> Vec<Chunk> {
        let mut cuts = vec![0];
        while let Some(cut) = item_after(buffer, cuts[cuts.len() - 1] + BYTES_PER_TASK, form) {
            cuts.push(cut);
        }
        cuts.push(buffer.len());
        let mut runs: Vec<_> =
            cuts.par_windows(2).map(|cut| Chunk::split(buffer, cut[0]..cut[1], form)).collect();
        if let Some(open) = runs[..runs.len() - 1].iter().position(|run| run.ends_in_comment) {
            runs.truncate(open);
            runs.push(Chunk::split(buffer, cuts[open]..buffer.len(), form));
        }
        runs.into_iter().flat_map(|run| run.chunks).collect()
    }

    /// Divides `range`, which must start where an item does.
    pub(super) fn split(buffer: &Arc<String>, range: Range<usize>, form: FileForm) -> Run {
        let stands_alone = |kind| matches!(kind, ItemKind::Definition | ItemKind::Banner);
        let mut chunks = Vec::new();
        let mut entries = Vec::new();
        let mut start = 0;
        let mut outline = Outline::new(&buffer[range.clone()], form);
        let mut headings = outline.by_ref().peekable();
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
                let text = buffer[range.clone()].as_bytes();
                let size = Size {
                    bytes: range.len(),
                    newlines: memchr::memchr_iter(b'\n', text).count(),
                    chunks: 1,
                    banners: usize::from(kind == ItemKind::Banner),
                    ties: usize::from(has_tie_word(text)),
                    classes: classes(&entries),
                };
                chunks.push(Chunk {
                    buffer: buffer.clone(),
                    range,
                    first_metadata: first_of_consecutive_metadata(&entries),
                    entries: entries.drain(..).collect(),
                    size,
                    line_starts: OnceLock::new(),
                });
                start = item.end;
            }
        }
        Run { chunks, ends_in_comment: outline.ends_in_comment() }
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

    /// The first entry that defines `name`, which is known not to come before `from`.
    pub(super) fn find(&self, name: &Name, from: usize) -> Option<usize> {
        match (self.first_metadata, name) {
            (Some(first), Name::Metadata(number)) => {
                Some(number.checked_sub(first)? as usize).filter(|&it| it < self.entries.len())
            }
            _ => {
                (from..self.entries.len()).find(|&it| self.entries[it].name.as_ref() == Some(name))
            }
        }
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

/// The start of some item that opens a line after `offset`, unless a comment is open there.
fn item_after(text: &str, offset: usize, form: FileForm) -> Option<usize> {
    let line = offset + memchr::memchr(b'\n', text.as_bytes().get(offset..)?)? + 1;
    // The first heading may be only the rest of an item.
    let mut starts =
        Outline::new(&text[line..], form).skip(1).map(|heading| line + heading.range.start);
    starts.find(|&start| text[..start].ends_with('\n'))
}

fn has_tie_word(text: &[u8]) -> bool {
    static FINDERS: LazyLock<[Finder<'static>; 2]> = LazyLock::new(|| TIE_WORDS.map(Finder::new));
    FINDERS.iter().any(|finder| finder.find(text).is_some())
}

fn classes(entries: &[Entry]) -> [u32; NameClass::ALL.len()] {
    let mut held = [0; NameClass::ALL.len()];
    let others = entries.iter().filter(|entry| entry.kind != ItemKind::Definition);
    for class in others.filter_map(|entry| NameClass::of(entry.name.as_ref()?)) {
        held[class as usize] = 1;
    }
    held
}

fn first_of_consecutive_metadata(entries: &[Entry]) -> Option<u32> {
    let Some(Name::Metadata(first)) = entries.first()?.name else { return None };
    let names = (0..).map(|index| first.checked_add(index).map(Name::Metadata));
    entries
        .iter()
        .zip(names)
        .all(|(entry, name)| name.is_some() && entry.name == name)
        .then_some(first)
}
