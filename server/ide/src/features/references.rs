//! Where a value, a label or a module-level name occurs.

use std::ops::Range;

use ir_grammar::internal::tokens_in;
use ir_grammar::{Identifier, Name, Span, Target};
use rayon::prelude::*;

use crate::Document;
use crate::base::document::ItemRef;
use crate::base::function::FunctionView;
use crate::base::symbol::Symbol;

/// How far from the cursor highlights look beyond its own item: many screens, in bytes.
const HIGHLIGHT_REACH: usize = 32 << 10;

/// One place where a name is written, with its sigil; or an opcode, of which a Def's is a definition.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    pub range: Range<usize>,
    pub is_definition: bool,
}

impl Document {
    /// Every occurrence of the name at `offset`, in text order. On a memory instruction's opcode:
    /// that opcode, and those of its writers and its readers.
    pub fn references(&self, offset: usize) -> Vec<Occurrence> {
        self.occurrences(offset, 0..self.len())
    }

    /// Those [references](Self::references) that may be on screen with `offset`.
    pub fn highlights(&self, offset: usize) -> Vec<Occurrence> {
        let near = offset.saturating_sub(HIGHLIGHT_REACH)..offset + HIGHLIGHT_REACH;
        self.occurrences(offset, near)
    }

    fn occurrences(&self, offset: usize, within: Range<usize>) -> Vec<Occurrence> {
        let of_name = self.symbol_at(offset).map(|it| it.occurrences(within));
        of_name.or_else(|| self.function_at(offset)?.related_opcodes(offset)).unwrap_or_default()
    }
}

impl Symbol<'_> {
    /// In the symbol's own item, and in the other items of its module that overlap `within`.
    pub(crate) fn occurrences(&self, within: Range<usize>) -> Vec<Occurrence> {
        if let Some(name) = self.mention.name(self.item.text()) {
            return occurrences_of(&name, self.item, within);
        }
        let (Some(definition), target) = (self.item.definition(), self.mention.target) else {
            return Vec::new();
        };
        local_occurrences(&FunctionView::new(definition), target, within)
    }
}

pub(crate) fn local_occurrences(
    function: &FunctionView<'_>,
    target: Target,
    within: Range<usize>,
) -> Vec<Occurrence> {
    let mentions = function.parsed.mentions.iter();
    let mut found: Vec<_> = mentions
        .filter(|it| it.target == target && target != Target::Undefined)
        .map(|it| Occurrence { range: function.locate(it.span), is_definition: it.is_definition })
        .collect();
    if let (Target::Block(block), Some(name)) = (target, function.item.name()) {
        let label = &function.ir().blocks[block].name;
        let uses = occurrences_of(name, function.item, within).into_iter();
        found.extend(uses.filter_map(|it| block_address(function.item.document, it.range, label)));
        found.sort_by_key(|it| it.range.start);
        found.dedup();
    }
    found
}

/// The label of `blockaddress(@function, %label)`, which any item may hold.
fn block_address(
    document: &Document,
    function: Range<usize>,
    label: &Identifier,
) -> Option<Occurrence> {
    let item = document.item_at(function.start)?;
    let text = item.text();
    let rest = Span { start: (function.end - item.range().start) as u32, end: text.len() as u32 };
    let mut after = tokens_in(text, rest);
    // Nothing else has a lone `%name` between a global and a closing parenthesis.
    let (comma, name, closing) = (after.next()?, after.next()?, after.next()?);
    let is_address = comma.is_punctuation(b',') && closing.is_punctuation(b')');
    (is_address && Identifier::from_spelling(name.text(text).strip_prefix('%')?) == *label)
        .then(|| Occurrence { range: item.locate(name.span), is_definition: false })
}

fn occurrences_of(name: &Name, from: ItemRef<'_>, within: Range<usize>) -> Vec<Occurrence> {
    // Only an item that holds the usual spelling, or a quoted one, is worth parsing.
    let usual = name.to_string();
    let quoted = format!("{}\"", &usual[..1]);
    let can_be_quoted = matches!(name, Name::Global(_) | Name::Type(_) | Name::Comdat(_));
    let part = from.part().range();
    let items: Vec<_> =
        from.document.items_in(within.start.max(part.start)..within.end.min(part.end)).collect();
    let candidates = items.par_iter().filter(|item| {
        !item.document.is_cancelled()
            && (item.text().contains(&usual) || can_be_quoted && item.text().contains(&quoted))
    });
    let found = candidates.flat_map_iter(|&item| {
        let mentions = item.mentions().into_iter();
        mentions.filter(move |it| it.name(item.text()).as_ref() == Some(name)).map(move |it| {
            Occurrence { range: item.locate(it.span), is_definition: it.is_definition }
        })
    });
    found.collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::{DIAMOND, place, with_cursor};

    #[track_caller]
    fn check(text: &str, at: &str, expected: &[&str]) {
        let (document, cursor) = with_cursor(text, at);
        let found = document.references(cursor).into_iter().map(|it| place(&document, it.range));
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn locals_and_globals_are_found() {
        check(DIAMOND, "ret i32 %$0x", &["11 %x", "13 %x"]);
        check(DIAMOND, "th$0en:", &["6 %then", "7 then"]);
        check(DIAMOND, "@$0b =", &["2 @b", "12 @b"]);
    }

    #[test]
    fn a_name_is_found_in_any_spelling_but_not_as_a_prefix_or_in_a_string() {
        let text =
            "@g = global ptr @\"\\67\"\n@gg = global [2 x i8] c\"@g\" ; @g\n@h = global ptr @gg\n";
        check(text, "@$0g =", &["1 @g", "1 @\"\\67\""]);
        check("!1 = !{!10, !1}\n!10 = !{!10}\n", "!$01 =", &["1 !1", "1 !1"]);
    }

    #[test]
    fn other_parts_are_other_modules() {
        check("@g = global i8 0\n;--- b.ll\n@g = global ptr @g\n", "@$0g = global i8", &["1 @g"]);
    }
}
