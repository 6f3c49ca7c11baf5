//! Finds the top-level items without parsing them.
//!
//! The tokens that open an item (`define`, `@name =`, `%name = type`) open nothing inside one. So
//! the scan needs no count of braces or quotes: whether an item starts somewhere depends on that
//! line alone. An unclosed brace harms one item, and an edit needs only its own lines rescanned.

use std::ops::Range;

use memchr::{memchr, memchr2};

use crate::lexer::{Token, TokenKind, next_token};
use crate::{Banner, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ItemKind {
    Definition,
    Declaration,
    /// A variable, an alias or an ifunc.
    Global,
    Type,
    Comdat,
    Metadata,
    AttributeGroup,
    /// The data layout or the triple.
    Target,
    /// A [`Banner`], with the text up to the next item.
    Banner,
    /// `source_filename`, `module asm`, a summary entry, or the text before the first item.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heading {
    pub kind: ItemKind,
    pub name: Option<Name>,
    /// Up to the start of the next item. The first item of a line starts with the line.
    pub range: Range<usize>,
}

/// The items of `text`, which tile it without gaps.
pub fn outline(text: &str) -> impl Iterator<Item = Heading> {
    let mut starts = Starts { text, line: 0..0, resume: None }.peekable();
    let has_preamble = starts.peek().map_or(!text.is_empty(), |first| first.0 > 0);
    let mut preamble = has_preamble.then_some((0, ItemKind::Other));
    std::iter::from_fn(move || {
        let (start, kind) = preamble.take().or_else(|| starts.next())?;
        let end = starts.peek().map_or(text.len(), |next| next.0);
        Some(Heading { kind, name: name(&text[start..end], kind), range: start..end })
    })
}

/// The offset and kind of each item's start.
struct Starts<'text> {
    text: &'text str,
    line: Range<usize>,
    /// Where to look for a further item within the line, if it could hold one.
    resume: Option<usize>,
}

impl Iterator for Starts<'_> {
    type Item = (usize, ItemKind);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(found) = self.next_in_line() {
                return Some(found);
            }
            let start = self.line.end;
            let rest = self.text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
            self.line = start..start + memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            if let Some(kind) = self.enter_line() {
                return Some((start, kind));
            }
        }
    }
}

impl Starts<'_> {
    /// The kind of the item that opens the line. Most lines are settled without lexing them.
    fn enter_line(&mut self) -> Option<ItemKind> {
        let line = &self.text[self.line.clone()];
        // Most instructions: without a `y` there is no `type`, and without a `}` no further item.
        if line.starts_with("  %") && memchr2(b'y', b'}', line.as_bytes()).is_none() {
            return None;
        }
        if line.starts_with("    #dbg_") && memchr(b'}', line.as_bytes()).is_none() {
            return None;
        }
        if let Some((name, node)) = split_numbered_node(line) {
            self.resume = memchr2(b'=', b'@', node.as_bytes()).map(|_| name.len());
            return Some(ItemKind::Metadata);
        }
        if Banner::parse(line).is_some() {
            return Some(ItemKind::Banner);
        }
        let first = next_token(line, 0);
        let kind = opens_item(line, first);
        let rest = &line.as_bytes()[first.span.end as usize..];
        let may_hold_more = match kind {
            None => memchr(b'}', line.as_bytes()).is_some(),
            Some(ItemKind::Metadata) => {
                memchr(b'=', rest).and_then(|at| memchr2(b'=', b'@', &rest[at + 1..])).is_some()
            }
            Some(_) => true,
        };
        self.resume = may_hold_more.then_some(first.span.end as usize);
        kind
    }

    fn next_in_line(&mut self) -> Option<(usize, ItemKind)> {
        let mut offset = self.resume.take()?;
        let line = &self.text[self.line.clone()];
        loop {
            let token = next_token(line, offset);
            if token.kind == TokenKind::End {
                return None;
            }
            offset = token.span.end as usize;
            if let Some(kind) = opens_item(line, token) {
                self.resume = Some(offset);
                return Some((self.line.start + token.span.start as usize, kind));
            }
        }
    }
}

/// What stands before and after the `=` of `!7 = ...`, which is most of a debug build's items.
#[inline]
fn split_numbered_node(line: &str) -> Option<(&str, &str)> {
    let digits = line.strip_prefix('!')?.bytes().take_while(u8::is_ascii_digit).count();
    let (name, rest) = line.split_at(1 + digits);
    Some((name, rest.strip_prefix(" =").filter(|_| digits > 0)?))
}

/// The kind of the item that `token` opens, if any.
pub(crate) fn opens_item(text: &str, token: Token) -> Option<ItemKind> {
    let after = |token: Token| next_token(text, token.span.end as usize);
    let spelling = |token: Token| &text[token.span.range()];
    let assigned = |kind| (after(token).kind == TokenKind::Punctuation(b'=')).then_some(kind);
    match token.kind {
        TokenKind::Global => assigned(ItemKind::Global),
        // Machine IR assigns to `$rax`.
        TokenKind::Comdat => {
            assigned(ItemKind::Comdat).filter(|_| spelling(after(after(token))) == "comdat")
        }
        TokenKind::MetadataNumber | TokenKind::MetadataName => assigned(ItemKind::Metadata),
        TokenKind::Summary => assigned(ItemKind::Other),
        TokenKind::LocalDefinition => {
            (spelling(after(after(token))) == "type").then_some(ItemKind::Type)
        }
        TokenKind::Word => match spelling(token) {
            "define" => Some(ItemKind::Definition),
            "declare" => Some(ItemKind::Declaration),
            "source_filename" => assigned(ItemKind::Other),
            "module" => (spelling(after(token)) == "asm").then_some(ItemKind::Other),
            "attributes" => {
                (after(token).kind == TokenKind::AttributeGroup).then_some(ItemKind::AttributeGroup)
            }
            "target" => matches!(spelling(after(token)), "triple" | "datalayout")
                .then_some(ItemKind::Target),
            _ => None,
        },
        _ => None,
    }
}

fn name(item: &str, kind: ItemKind) -> Option<Name> {
    if let Some((name, _)) = split_numbered_node(item) {
        return Name::from_spelling(name);
    }
    let first = next_token(item, 0);
    let mut tokens = std::iter::successors(Some(first), |token| {
        (token.kind != TokenKind::End).then(|| next_token(item, token.span.end as usize))
    });
    let token = match kind {
        ItemKind::Banner | ItemKind::Other => return None,
        ItemKind::Target => {
            let is_triple = &item[tokens.nth(1)?.span.range()] == "triple";
            return Some(if is_triple { Name::Triple } else { Name::DataLayout });
        }
        ItemKind::AttributeGroup => tokens.nth(1)?,
        // A label shows that a header without a name has run into the body.
        ItemKind::Definition | ItemKind::Declaration => tokens
            .take_while(|token| {
                !matches!(token.kind, TokenKind::Label | TokenKind::LocalDefinition)
            })
            .find(|token| token.kind == TokenKind::Global)?,
        _ => first,
    };
    Name::from_spelling(&item[token.span.range()])
}
