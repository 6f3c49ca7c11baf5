//! The hover of a name: its definition, and what that means for memory.

use ir_grammar::{GlobalKind, Item, ItemKind, Name, Target, linked_global};
use memssa_document::markup::Inline;
use memssa_document::{FunctionView, ItemRef, Markup, Symbol, demangle};

use super::{Hover, effects, metadata};

/// How many bytes of a definition a hover shows. An initializer can run to megabytes.
const LONGEST_LISTING: usize = 600;

pub(super) fn hover(symbol: &Symbol<'_>) -> Option<Hover> {
    let mut text = Markup::default();
    match symbol.mention.name(symbol.item.text()) {
        Some(name) => describe_item(symbol.item, &name, &mut text),
        None => describe_local(symbol, &mut text),
    };
    (text != Markup::default()).then(|| Hover { range: symbol.range(), text })
}

fn describe_local(symbol: &Symbol<'_>, text: &mut Markup) -> Option<()> {
    let Target::Value(value) = symbol.mention.target else { return None };
    let function = FunctionView::new(symbol.item.definition()?);
    let (ir, offset) = (function.ir(), symbol.definition()?.start);
    list(function.text(ir.source.values[value].span), text);
    let mut sentence = vec![Inline::Code(ir[value].ty.to_string())];
    match ir[value].block {
        Some(block) => sentence
            .extend([", defined in ".into(), Inline::Code(format!("%{}", ir.blocks[block].name))]),
        None => sentence.push(", an argument".into()),
    }
    let line = format!("line {}", symbol.item.document.line_number(offset) + 1);
    sentence.extend([" on ".into(), Inline::Link { text: line, offset }]);
    text.paragraph(sentence);
    Some(())
}

fn describe_item(from: ItemRef<'_>, name: &Name, text: &mut Markup) -> Option<()> {
    let part = from.part();
    let item = part.lookup(name);
    if let Some(item) = item {
        let header = || {
            let function = FunctionView::transient(item);
            function.text(function.ir().source.header).trim_end_matches(['{', ' '])
        };
        list(if item.kind() == ItemKind::Definition { header() } else { item.code().trim() }, text);
    }
    if let Name::Global(identifier) = name {
        if let Some(demangled) = identifier.text().and_then(demangle) {
            text.paragraph([Inline::Code(shorten(&demangled))]);
        }
        if let GlobalKind::Function(prototype) = &linked_global(identifier, &part)?.kind {
            effects::describe(&prototype.attributes, text);
        }
        return Some(());
    }
    match &**item?.parsed() {
        Item::AttributeGroup(attributes) if attributes.memory.is_some() => {
            effects::describe(attributes, text);
        }
        Item::Metadata(node) => metadata::describe(node, &part, text),
        _ => {}
    }
    Some(())
}

fn list(code: &str, text: &mut Markup) {
    text.listing(shorten(code).replace('\r', ""));
}

fn shorten(code: &str) -> String {
    let kept = &code[..code.floor_char_boundary(LONGEST_LISTING)];
    format!("{kept}{}", if kept.len() < code.len() { "…" } else { "" })
}
