//! The name under the cursor.

use std::ops::Range;

use ir_grammar::{ItemKind, Mention, Target, parse_item};

use crate::function::FunctionView;
use crate::store::{Document, ItemRef};

/// One occurrence of a value, a label or a module-level name.
pub struct Symbol<'a> {
    pub item: ItemRef<'a>,
    pub mention: Mention,
}

impl Document {
    pub fn symbol_at(&self, offset: usize) -> Option<Symbol<'_>> {
        let item = self.item_at(offset)?;
        let cursor = (offset - item.range().start) as u32;
        let mention = item.find_mention(|mention| mention.span.touches(cursor))?;
        Some(Symbol { item, mention })
    }
}

impl Symbol<'_> {
    pub fn range(&self) -> Range<usize> {
        self.item.locate(self.mention.span)
    }

    /// Where the name is defined. A definition is its own.
    pub fn definition(&self) -> Option<Range<usize>> {
        if self.mention.is_definition {
            return Some(self.range());
        }
        let target = self.mention.target;
        if let Some(name) = self.mention.name(self.item.text()) {
            let item = self.item.part().lookup(&name)?;
            // Of a function this reads only the header.
            let mentions = parse_item(item.text()).mentions;
            let found = mentions.iter().find(|it| it.is_definition && it.target == Target::Item);
            return Some(item.locate(found.map(|it| it.span).unwrap_or_default()));
        }
        let function = FunctionView::new(self.item.definition()?);
        let mut mentions = function.parsed.mentions.iter();
        let span = match (mentions.find(|it| it.is_definition && it.target == target), target) {
            (_, Target::Undefined) => return None,
            (Some(mention), _) => mention.span,
            // What has no name in the text still has a number.
            (None, Target::Value(value)) => function.ir().source.values[value].opcode,
            (None, Target::Block(block)) => function.ir().source.labels[block],
            (None, _) => return None,
        };
        Some(function.locate(span))
    }
}

impl ItemRef<'_> {
    /// Every name in the item's text.
    pub fn mentions(self) -> Vec<Mention> {
        match self.kind() {
            ItemKind::Banner => Vec::new(),
            ItemKind::Definition => FunctionView::transient(self).parsed.mentions.clone(),
            _ => parse_item(self.text()).mentions,
        }
    }

    /// The last, so that a cursor between two names means the one that starts there.
    fn find_mention(self, is_wanted: impl Fn(&&Mention) -> bool) -> Option<Mention> {
        match self.kind() {
            ItemKind::Banner => None,
            ItemKind::Definition => {
                FunctionView::new(self).parsed.mentions.iter().rfind(is_wanted).copied()
            }
            _ => parse_item(self.text()).mentions.iter().rfind(is_wanted).copied(),
        }
    }
}
