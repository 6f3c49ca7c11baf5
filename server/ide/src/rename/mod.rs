//! Renaming of values, labels, globals and types. The module must mean the same afterwards.

#[cfg(test)]
mod tests;

use std::ops::Range;

use ir_grammar::{
    Identifier, ItemKind, Name, Span, Target, TokenKind, comments, tokens, tokens_in,
};
use memssa_document::{Document, FunctionView, Symbol};

use crate::references::{Occurrence, local_occurrences, symbol_occurrences};

/// A range of the document, and the text to put there.
type Edit = (Range<usize>, String);

/// The name at `offset` without its sigil, or why it cannot be renamed.
pub fn prepare_rename(document: &Document, offset: usize) -> Result<Range<usize>, String> {
    Ok(without_sigil(document, renamable(document, offset)?.range()))
}

/// The edits, in text order, that rename the name at `offset`, or why that is refused.
/// `new_name` may have its sigil and quotes, and gets quotes if it needs them.
pub fn rename(
    document: &Document,
    offset: usize,
    new_name: &str,
) -> Result<Vec<(Range<usize>, String)>, String> {
    let symbol = renamable(document, offset)?;
    let mut edits = match symbol.mention.name(symbol.item.text()) {
        Some(old @ Name::Global(_)) => {
            rename_item(&symbol, &old, Name::Global, read(new_name, '@')?)
        }
        Some(old) => rename_item(&symbol, &old, Name::Type, read(new_name, '%')?),
        None => rename_local(&symbol, read(new_name, '%')?),
    }?;
    edits.sort_by_key(|(range, _)| range.start);
    Ok(edits)
}

fn renamable(document: &Document, offset: usize) -> Result<Symbol<'_>, String> {
    const WHAT: &str = "Only values, labels, globals and types can be renamed.";
    let symbol = document.symbol_at(offset).ok_or(WHAT)?;
    let spelling = document.text(symbol.range());
    let is_written = match symbol.mention.name(symbol.item.text()) {
        Some(Name::Global(name)) if is_reserved(&name) => return Err(RESERVED.to_owned()),
        Some(Name::Global(_) | Name::Type(_)) => symbol.definition().is_some(),
        Some(_) => return Err(WHAT.to_owned()),
        None => symbol_occurrences(&symbol, 0..0).iter().any(|it| it.is_definition),
    };
    is_written.then_some(symbol).ok_or_else(|| format!("The text defines no name `{spelling}`."))
}

/// The range of a name after its `%` or `@`. A label's definition has no sigil to leave out.
fn without_sigil(document: &Document, name: Range<usize>) -> Range<usize> {
    name.start + usize::from(document.text(name.clone()).starts_with(['%', '@']))..name.end
}

fn respell(document: &Document, occurrences: Vec<Occurrence>, name: &Identifier) -> Vec<Edit> {
    occurrences
        .into_iter()
        .map(|it| (without_sigil(document, it.range), name.to_string()))
        .collect()
}

const RESERVED: &str = "A name that starts with `llvm.` has a meaning of its own.";

fn is_reserved(global: &Identifier) -> bool {
    global.text().is_some_and(|name| name.starts_with("llvm."))
}

/// The new name that the user typed, with or without its sigil and quotes.
fn read(typed: &str, sigil: char) -> Result<Identifier, String> {
    let typed = typed.trim();
    let typed = typed.strip_prefix(sigil).unwrap_or(typed);
    let is_quoted = typed.len() > 1 && typed.starts_with('"') && typed.ends_with('"');
    let name =
        if is_quoted { Identifier::from_spelling(typed) } else { Identifier::Text(typed.into()) };
    if name.text().is_some_and(|text| text.is_empty() || text.contains('\0')) {
        Err("A name cannot be empty or hold a zero byte.".to_owned())
    } else if typed.bytes().all(|byte| byte.is_ascii_digit()) {
        Err(format!("LLVM hands out numbers itself. For a name, write `\"{typed}\"`."))
    } else {
        Ok(name)
    }
}

fn rename_item(
    symbol: &Symbol<'_>,
    old: &Name,
    namespace: fn(Identifier) -> Name,
    identifier: Identifier,
) -> Result<Vec<Edit>, String> {
    let (document, part) = (symbol.item.document, symbol.item.part());
    let new = namespace(identifier.clone());
    if matches!(&new, Name::Global(name) if is_reserved(name)) {
        return Err(RESERVED.to_owned());
    }
    if let Some(rival) = part.lookup(&new).filter(|_| new != *old) {
        return Err(clash(document, &new.to_string(), rival.range().start));
    }
    let mut edits = respell(document, symbol_occurrences(symbol, 0..document.len()), &identifier);
    edits.extend(keep_comdat(symbol, old));
    Ok(edits)
}

/// A bare `comdat` means the one with the global's own name, so it must now be named.
fn keep_comdat(symbol: &Symbol<'_>, old: &Name) -> Option<Edit> {
    let Name::Global(identifier) = old else { return None };
    let (part, comdat) = (symbol.item.part(), Name::Comdat(identifier.clone()));
    part.lookup(&comdat)?;
    let item = part.lookup(old)?;
    let header = match item.kind() {
        ItemKind::Definition => {
            &item.text()[..FunctionView::new(item).ir().source.header.end as usize]
        }
        _ => item.code(),
    };
    let word = tokens(header).find(|token| token.is_word(header, "comdat"))?;
    let rest = Span { start: word.span.end, end: header.len() as u32 };
    if tokens_in(header, rest).next().is_some_and(|next| next.is_punctuation(b'(')) {
        return None;
    }
    let end = item.locate(word.span).end;
    Some((end..end, format!("({comdat})")))
}

fn rename_local(symbol: &Symbol<'_>, new: Identifier) -> Result<Vec<Edit>, String> {
    let (document, target) = (symbol.item.document, symbol.mention.target);
    let function = FunctionView::new(symbol.item);
    let locals = locals(&function);
    if let Some(rival) = locals.iter().find(|it| *it.name == new && it.target != target) {
        return Err(clash(document, &format!("%{new}"), rival.offset));
    }
    let respell = |local: &Local<'_>, name: &Identifier| {
        let mut found = local_occurrences(&function, local.target, 0..document.len());
        found.extend(in_preds_comments(&function, local));
        respell(document, found, name)
    };

    // LLVM allows gaps between written numbers, but a number that is not written follows the last.
    let mut edits = Vec::new();
    let mut next = 0;
    for local in &locals {
        if local.target == target {
            edits.extend(respell(local, &new));
        } else if let &Identifier::Number(number) = local.name {
            if local.is_written {
                next = number;
            } else if number != next {
                edits.extend(respell(local, &Identifier::Number(next)));
            }
            next = next.saturating_add(1);
        }
    }
    Ok(edits)
}

/// A value or block that has a name, or a number.
struct Local<'a> {
    target: Target,
    name: &'a Identifier,
    offset: usize,
    is_written: bool,
}

/// The function's named and numbered values and blocks, in the order in which LLVM numbers them.
fn locals<'a>(function: &'a FunctionView<'_>) -> Vec<Local<'a>> {
    let (ir, source) = (function.ir(), &function.ir().source);
    let definitions = function.parsed.mentions.iter().filter(|it| it.is_definition);
    let written: rustc_hash::FxHashSet<_> = definitions.map(|it| it.target).collect();
    let local = |target, name, span| {
        let offset = function.locate(span).start;
        Local { target, name, offset, is_written: written.contains(&target) }
    };
    let value = |&value| {
        let source = &source.values[value];
        Some(local(Target::Value(value), source.name.as_ref()?, source.span))
    };
    let mut locals: Vec<_> = ir.arguments.iter().filter_map(value).collect();
    for (id, block) in ir.blocks.iter() {
        locals.push(local(Target::Block(id), &block.name, source.labels[id]));
        locals.extend(block.instructions.iter().filter_map(value));
    }
    locals
}

/// LLVM ignores `; preds = %a, %b`, but readers rely on it.
fn in_preds_comments(function: &FunctionView<'_>, local: &Local<'_>) -> Vec<Occurrence> {
    const OPENING: &str = "; preds = ";
    let text = function.item.text();
    let lists = comments(text).filter(|comment| text[comment.range()].starts_with(OPENING));
    let names = lists.flat_map(|comment| {
        tokens_in(text, Span { start: comment.start + OPENING.len() as u32, ..comment })
    });
    names
        .filter(|name| name.kind == TokenKind::Local)
        .filter(|name| Identifier::from_spelling(&name.text(text)[1..]) == *local.name)
        .map(|name| Occurrence { range: function.locate(name.span), is_definition: false })
        .collect()
}

fn clash(document: &Document, name: &str, rival: usize) -> String {
    format!("`{name}` is already defined on line {}.", document.line_number(rival) + 1)
}
