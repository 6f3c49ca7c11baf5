//! Where a value, a label or a module-level name occurs.

use std::ops::Range;

use ir_grammar::{Identifier, Name, Span, Target, tokens_in};
use memssa_document::{Document, FunctionView, ItemRef, Symbol};
use rayon::prelude::*;

/// How far from the cursor highlights look beyond its own item: many screens, in bytes.
const HIGHLIGHT_REACH: usize = 32 << 10;

/// One place where a name is written, with its sigil; or an opcode, of which a Def's is a definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub range: Range<usize>,
    pub is_definition: bool,
}

/// Every occurrence of the name at `offset`, in text order. On a memory instruction's opcode:
/// that opcode, and those of its writers, its readers and its users.
pub fn references(document: &Document, offset: usize) -> Vec<Occurrence> {
    occurrences(document, offset, 0..document.len())
}

/// Those [references](references) that may be on screen with `offset`.
pub fn highlights(document: &Document, offset: usize) -> Vec<Occurrence> {
    let near = offset.saturating_sub(HIGHLIGHT_REACH)..offset + HIGHLIGHT_REACH;
    occurrences(document, offset, near)
}

fn occurrences(document: &Document, offset: usize, within: Range<usize>) -> Vec<Occurrence> {
    let of_name = document.symbol_at(offset).map(|it| symbol_occurrences(&it, within));
    of_name.or_else(|| related_opcodes(&document.function_at(offset)?, offset)).unwrap_or_default()
}

/// If `offset` is on a memory instruction's opcode: it, its writers and its readers.
fn related_opcodes(function: &FunctionView<'_>, offset: usize) -> Option<Vec<Occurrence>> {
    let access = function.ssa().access(function.instruction_at(offset)?)?;
    if !function.touches(function.access_span(access), offset) {
        return None;
    }
    let mut explainer = function.explainer();
    let related = [explainer.writers(access).writers, explainer.readers(access).readers].concat();
    let mut accesses: Vec<_> = related.iter().map(|it| it.access).chain([access]).collect();
    accesses.extend(memssa_explain::users(function, access));
    accesses.sort_unstable_by_key(|&it| (function.access_span(it).start, it));
    accesses.dedup();
    let occurrence = |access| Occurrence {
        range: function.access_range(access),
        is_definition: !function.ssa()[access].is_use(),
    };
    Some(accesses.into_iter().map(occurrence).collect())
}

/// In the symbol's own item, and in the other items of its module that overlap `within`.
pub(crate) fn symbol_occurrences(symbol: &Symbol<'_>, within: Range<usize>) -> Vec<Occurrence> {
    if let Some(name) = symbol.mention.name(symbol.item.text()) {
        return occurrences_of(&name, symbol.item, within);
    }
    let (Some(definition), target) = (symbol.item.definition(), symbol.mention.target) else {
        return Vec::new();
    };
    local_occurrences(&FunctionView::new(definition), target, within)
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
        let found =
            super::references(&document, cursor).into_iter().map(|it| place(&document, it.range));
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

    #[test]
    fn an_opcode_refers_to_its_writers_readers_and_users() {
        let references = |at| {
            let (document, cursor) = with_cursor(crate::fixture::DIAMOND, at);
            Vec::from_iter(
                super::references(&document, cursor)
                    .into_iter()
                    .map(|it| place(&document, it.range)),
            )
        };
        assert_eq!(references("%x = $0load"), ["5 store", "8 store", "11 load"]);
        assert_eq!(references("%y = $0load"), ["12 load"]);
        assert_eq!(references("$0store i32 1"), ["5 store", "8 store", "10 join:", "11 load"]);
    }
}
