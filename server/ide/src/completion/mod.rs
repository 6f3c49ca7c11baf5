//! Completion of names and keywords.
//!
//! The line at the cursor is half typed, so its tokens say what is wanted there, not its IR.

mod context;
mod keywords;
mod names;
#[cfg(test)]
mod tests;

use std::ops::Range;

use memssa_document::Document;

use self::context::{Context, Wanted};
use crate::outline::holds_letters;

/// An editor asks again as the word grows.
const MOST_ITEMS: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// The word at the cursor, with its sigil, which an item replaces.
    pub range: Range<usize>,
    /// The likeliest first.
    pub items: Vec<Completion>,
    /// Whether items were left out, which another word at this place would get.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub kind: CompletionKind,
    /// Such as a value's type, or an attribute's meaning.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Value,
    Label,
    Function,
    Global,
    Type,
    Opcode,
    Attribute,
}

/// What may be written at `offset`. `None` in a comment or a string, and where a new name is due.
pub fn complete(document: &Document, offset: usize) -> Option<Completions> {
    let item = document.item_at(offset)?;
    let context = Context::new(item, offset)?;
    let range = item.locate(context.word);
    let mut items = match context.wanted {
        Wanted::Operand { ty } => names::operands(item, offset, ty),
        Wanted::IncomingValue => names::all_values(item),
        Wanted::Target => names::targets(item),
        Wanted::IncomingBlock => names::incoming_blocks(item, offset),
        Wanted::Type => names::types(item),
        Wanted::Global => names::globals(item),
        Wanted::AttributeGroup => names::attribute_groups(item),
        Wanted::Keyword(lists) => lists.iter().flat_map(|list| list.completions()).collect(),
    };
    let is_incomplete = items.len() > MOST_ITEMS;
    if is_incomplete {
        let typed = document.text(range.start..offset);
        items.retain(|item| holds_letters(&item.text, &typed));
        items.sort_by_key(|item| !item.text.starts_with(&*typed));
        items.truncate(MOST_ITEMS);
    }
    items.iter_mut().for_each(names::add_short_name);
    Some(Completions { range, items, is_incomplete })
}
