//! Handles on the top-level items of a document, and on the modules that they form.

use std::ops::Range;
use std::sync::Arc;

use ir_grammar::{Item, ItemKind, Llvm, Module, Name, Span, TokenKind, tokens};

use super::{ALL_KEYS, ChunkKey, Document, Slot};

/// A top-level item, up to the start of the next. Nothing of it is parsed until asked for.
#[derive(Clone, Copy)]
pub struct ItemRef<'a> {
    pub document: &'a Document,
    pub slot: &'a Slot,
    index: usize,
}

impl<'a> ItemRef<'a> {
    pub fn kind(self) -> ItemKind {
        self.slot.chunk.entries[self.index].kind
    }

    /// This item, if it is a function's definition.
    pub fn definition(self) -> Option<ItemRef<'a>> {
        (self.kind() == ItemKind::Definition).then_some(self)
    }

    pub fn name(self) -> Option<&'a Name> {
        self.slot.chunk.entries[self.index].name.as_ref()
    }

    pub fn text(self) -> &'a str {
        &self.slot.chunk.text()[self.slot.chunk.entry_range(self.index)]
    }

    pub fn range(self) -> Range<usize> {
        let start = self.document.size_before(self.slot.key).bytes;
        let range = self.range_in_chunk();
        start + range.start..start + range.end
    }

    /// The text without the blank lines and comment lines that follow it.
    pub fn code(self) -> &'a str {
        let text = self.text();
        // Only a block comment calls for lexing a whole function.
        if text.contains("/*") {
            let code = tokens(text).take_while(|token| token.kind != TokenKind::UnclosedComment);
            return &text[..code.last().map_or(0, |last| last.span.end as usize)];
        }
        let mut code = text.trim_end();
        while let Some((above, last)) = code.rsplit_once('\n')
            && tokens(last).next().is_none()
        {
            code = above.trim_end();
        }
        code
    }

    pub fn code_range(self) -> Range<usize> {
        let start = self.range().start;
        start..start + self.code().len()
    }

    pub(crate) fn range_in_chunk(self) -> Range<usize> {
        self.slot.chunk.entry_range(self.index)
    }

    /// Where a span of this item is in the document.
    pub fn locate(self, span: Span) -> Range<usize> {
        let start = self.range().start;
        start + span.start as usize..start + span.end as usize
    }

    /// The parsed item; of a definition, its header. It is kept until the item is edited.
    pub fn parsed(self) -> &'a Arc<Item> {
        self.slot.chunk.item(self.index)
    }

    pub fn part(self) -> Part<'a> {
        self.document.part_of(self.slot.key)
    }
}

/// One module of a document: a banner and all up to the next, or what precedes the first banner.
#[derive(Clone)]
pub struct Part<'a> {
    pub document: &'a Document,
    pub keys: Range<ChunkKey>,
}

impl<'a> Part<'a> {
    /// The first item of this part that defines `name`.
    pub fn lookup(&self, name: &Name) -> Option<ItemRef<'a>> {
        let (slot, index) = self.document.names.find(name, &self.keys)?;
        Some(ItemRef { document: self.document, slot, index })
    }

    pub fn range(&self) -> Range<usize> {
        self.document.offset_of(self.keys.start)..self.document.offset_of(self.keys.end)
    }

    pub fn contains(&self, key: ChunkKey) -> bool {
        self.keys.contains(&key)
    }

    pub fn defines(&self, name: &Name) -> bool {
        self.lookup(name).is_some()
    }
}

impl Module for Part<'_> {
    fn item(&self, name: &Name) -> Option<Arc<Item>> {
        self.lookup(name).map(|item| item.parsed().clone())
    }

    fn llvm(&self) -> Llvm {
        self.document.settings.llvm.unwrap_or_else(|| Llvm::of_producer(self))
    }
}

impl Document {
    /// The item that holds `offset`; at the end of the document, the last.
    pub fn item_at(&self, offset: usize) -> Option<ItemRef<'_>> {
        let (before, slot) = self.slot_at(offset)?;
        Some(ItemRef { document: self, slot, index: slot.chunk.entry_at(offset - before.bytes) })
    }

    pub fn items_of<'a>(&'a self, slot: &'a Slot) -> impl Iterator<Item = ItemRef<'a>> {
        (0..slot.chunk.entries.len()).map(move |index| ItemRef { document: self, slot, index })
    }

    /// The items of the chunks that overlap `range`, until the work is cancelled.
    pub fn items_in(&self, range: Range<usize>) -> impl Iterator<Item = ItemRef<'_>> {
        let slots = self.slots_in(range).take_while(|_| !self.is_cancelled());
        slots.flat_map(|(_, slot)| self.items_of(slot))
    }

    /// The function definitions that overlap `range`, until the work is cancelled.
    pub fn definitions_in(&self, range: Range<usize>) -> impl Iterator<Item = ItemRef<'_>> {
        self.slots_in(range)
            .take_while(|_| !self.is_cancelled())
            .filter_map(|(_, slot)| ItemRef { document: self, slot, index: 0 }.definition())
    }

    pub fn banners(&self) -> impl Iterator<Item = ItemRef<'_>> {
        let slots = (0..).map_while(|before| self.slots.seek(|_, end| end.banners > before));
        slots.map(|(_, slot)| ItemRef { document: self, slot, index: 0 })
    }

    pub fn part_of(&self, key: ChunkKey) -> Part<'_> {
        // Every debug node is looked up through a part. Most files have no banner but a first `; ModuleID`.
        let first = self.slots.at_or_after(ALL_KEYS.start);
        if first.is_none_or(|it| it.chunk.size.banners == self.slots.size().banners) {
            return Part { document: self, keys: ALL_KEYS };
        }
        let banners = self.size_before(key + 1).banners;
        let banner = |number| self.slots.seek(|_, end| end.banners >= number).map(|it| it.1.key);
        let start = banner(banners).filter(|_| banners > 0).unwrap_or(ALL_KEYS.start);
        let end = banner(banners + 1).unwrap_or(ALL_KEYS.end);
        Part { document: self, keys: start..end }
    }
}
