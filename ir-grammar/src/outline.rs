//! Finds the top-level items without parsing them.
//!
//! The tokens that open an item (`define`, `@name =`, `%name = type`) open nothing inside one. So
//! the scan needs no count of braces or quotes: whether an item starts somewhere depends on the
//! three tokens there. An unclosed brace harms one item, and an edit needs only its own items
//! rescanned. Only a `/* */` comment reaches further, and it lies whole within one item.

use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

use crate::lexer::{Token, TokenKind, is_name_byte, next_token};
use crate::tokens::tokens;
use crate::{Banner, BannerKind, Name};

/// How far past its line we look for the rest of the tokens that open an item.
const OPENING_REACH: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
pub struct Heading {
    pub kind: ItemKind,
    pub name: Option<Name>,
    /// Up to the start of the next item. The first item of a line starts with the line.
    pub range: Range<usize>,
}

/// What a file's start says of its banners, some of which look like comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileForm {
    /// Text for LLVM to read. A banner within `/* */` is none, and neither is `;--- helpers`.
    Plain,
    /// A log of passes. Its other text may hold a `/*`, so a banner ends any comment.
    Log,
    /// A test for `split-file`, which cuts at any `;--- name` and knows no comments.
    Split,
}

impl FileForm {
    /// No byte from this offset on has a say in a file's form.
    pub const REACH: usize = 64 << 10;

    /// Goes by the first item or banner, and the comments above it.
    pub fn of(text: &str) -> FileForm {
        let text = &text[..text.floor_char_boundary(FileForm::REACH)];
        let Some((start, _)) = Starts::new(text, FileForm::Split).next() else {
            return FileForm::Plain;
        };
        let mut commands = text[..start].lines().filter_map(|line| line.split_once("RUN:"));
        let is_split = commands.any(|(_, command)| command.contains("split-file"));
        match Banner::parse(&text[start..]).map(|banner| banner.kind) {
            _ if is_split => FileForm::Split,
            Some(BannerKind::Dump) => FileForm::Log,
            Some(BannerKind::File | BannerKind::Module | BannerKind::MemorySsa) | None => {
                FileForm::Plain
            }
        }
    }

    fn is_banner(self, line: &str) -> bool {
        Banner::parse(line).is_some_and(|banner| {
            let is_comment = banner.kind == BannerKind::File
                && !banner.title.contains('.')
                && tokens(line).next().is_none();
            self == FileForm::Split || !is_comment
        })
    }
}

/// The items of `text`, which tile it without gaps.
pub fn outline(text: &str) -> impl Iterator<Item = Heading> {
    Outline::new(text, FileForm::of(text))
}

/// As [`outline`], for a run of a file's items.
pub struct Outline<'text> {
    starts: Starts<'text>,
    current: Option<(usize, ItemKind)>,
    /// The first item, while `current` is the text before it.
    first: Option<(usize, ItemKind)>,
}

impl<'text> Outline<'text> {
    pub fn new(text: &'text str, form: FileForm) -> Self {
        let mut starts = Starts::new(text, form);
        let first = starts.next();
        if first.map_or(!text.is_empty(), |(start, _)| start > 0) {
            Outline { starts, current: Some((0, ItemKind::Other)), first }
        } else {
            Outline { starts, current: first, first: None }
        }
    }

    /// After the last item: whether it ends within a `/*` comment, which the text below would continue.
    pub fn ends_in_comment(&self) -> bool {
        self.starts.is_in_comment
    }
}

impl Iterator for Outline<'_> {
    type Item = Heading;

    fn next(&mut self) -> Option<Heading> {
        let (start, kind) = self.current?;
        self.current = self.first.take().or_else(|| self.starts.next());
        let text = self.starts.text;
        let end = self.current.map_or(text.len(), |(next, _)| next);
        Some(Heading { kind, name: name(&text[start..end], kind), range: start..end })
    }
}

/// The offset and kind of each item's start.
struct Starts<'text> {
    text: &'text str,
    form: FileForm,
    line: Range<usize>,
    /// Where to go on within the line, if it could hold a further item or open a comment.
    resume: Option<usize>,
    is_in_comment: bool,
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
            let (length, may_open_comment) = measure_line(rest);
            self.line = start..start + length;
            let kind = if self.is_in_comment {
                self.enter_commented_line()
            } else if may_open_comment {
                self.enter_unusual_line(true)
            } else {
                self.enter_line()
            };
            if let Some(kind) = kind {
                return Some((start, kind));
            }
        }
    }
}

impl<'text> Starts<'text> {
    fn new(text: &'text str, form: FileForm) -> Self {
        Starts { text, form, line: 0..0, resume: None, is_in_comment: false }
    }

    /// The kind of the item that opens the line. Most lines are settled without lexing them.
    fn enter_line(&mut self) -> Option<ItemKind> {
        let line = &self.text[self.line.clone()];
        if starts_like_statement(line.as_bytes()) && memchr(b'}', line.as_bytes()).is_none() {
            return None;
        }
        if let Some((name, node)) = split_numbered_node(line) {
            self.resume = memchr2(b'=', b'@', node.as_bytes()).map(|_| name.len());
            return Some(ItemKind::Metadata);
        }
        self.enter_unusual_line(false)
    }

    fn enter_unusual_line(&mut self, may_open_comment: bool) -> Option<ItemKind> {
        let line = &self.text[self.line.clone()];
        if self.form.is_banner(line) {
            return Some(ItemKind::Banner);
        }
        let first = next_token(line, 0);
        self.is_in_comment = first.kind == TokenKind::UnclosedComment;
        let kind = self.item_opened_by(first);
        let rest = &line.as_bytes()[first.span.end as usize..];
        let may_hold_more = match kind {
            None => memchr(b'}', line.as_bytes()).is_some(),
            Some(ItemKind::Metadata) => {
                memchr(b'=', rest).and_then(|at| memchr2(b'=', b'@', &rest[at + 1..])).is_some()
            }
            Some(_) => true,
        };
        self.resume = (may_hold_more || may_open_comment).then_some(first.span.end as usize);
        kind
    }

    fn enter_commented_line(&mut self) -> Option<ItemKind> {
        let line = &self.text[self.line.clone()];
        if self.form != FileForm::Plain && self.form.is_banner(line) {
            self.is_in_comment = false;
            return Some(ItemKind::Banner);
        }
        self.resume = line.find("*/").map(|end| end + "*/".len());
        self.is_in_comment = self.resume.is_none();
        None
    }

    fn next_in_line(&mut self) -> Option<(usize, ItemKind)> {
        let mut offset = self.resume.take()?;
        let line = &self.text[self.line.clone()];
        loop {
            let token = next_token(line, offset);
            if token.kind == TokenKind::End {
                return None;
            }
            self.is_in_comment = token.kind == TokenKind::UnclosedComment;
            offset = token.span.end as usize;
            if let Some(kind) = self.item_opened_by(token) {
                self.resume = Some(offset);
                return Some((self.line.start + token.span.start as usize, kind));
            }
        }
    }

    /// As [`opens_item`], for a token of the current line. The `=` may stand on a later one.
    fn item_opened_by(&self, token: Token) -> Option<ItemKind> {
        let reach = self.text.floor_char_boundary(self.line.end + OPENING_REACH);
        let ahead = &self.text[self.line.start..reach];
        let (kind, end) = opening(ahead, token)?;
        let mut later_lines = ahead.get(self.line.len()..end).unwrap_or_default().lines();
        (!later_lines.any(|line| self.form.is_banner(line))).then_some(kind)
    }
}

/// The length of the first line, and whether it holds a `/*`, if only in a string.
#[inline]
fn measure_line(text: &[u8]) -> (usize, bool) {
    match memchr2(b'\n', b'/', text) {
        Some(slash) if text[slash] == b'/' => {
            let end = memchr(b'\n', &text[slash..]).map_or(text.len(), |end| slash + end + 1);
            (end, memmem::find(&text[slash..end], b"/*").is_some())
        }
        newline => (newline.map_or(text.len(), |end| end + 1), false),
    }
}

/// The commonest lines of a body, as compilers print them. Only after a `}` could one hold an item.
#[inline]
fn starts_like_statement(line: &[u8]) -> bool {
    let after_name = |rest: &[u8]| rest.iter().take_while(|&&it| is_name_byte(it)).count();
    match line {
        [b' ', b' ', b'%', rest @ ..] => match &rest[after_name(rest)..] {
            [b' ', b'=', b' ', b't', b'y', ..] => false,
            tail => matches!(tail, [b' ', b'=', b' ', b'a'..=b'z', ..]),
        },
        [b' ', b' ', rest @ ..] => ["store ", "br ", "call ", "tail ", "  #dbg_"]
            .iter()
            .any(|it| rest.starts_with(it.as_bytes())),
        [b'\n'] => true,
        _ => matches!(line.split_at(after_name(line)), ([_, ..], [b':', ..])),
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
    opening(text, token).map(|(kind, _)| kind)
}

/// The kind of the item that `token` opens, and the end of the last token that shows it.
fn opening(text: &str, token: Token) -> Option<(ItemKind, usize)> {
    let after = |token: Token| next_token(text, token.span.end as usize);
    let equals = || Some(after(token)).filter(|it| it.is_punctuation(b'='));
    let word_after = |token, word| Some(after(token)).filter(|it| it.is_word(text, word));
    let (kind, last) = match token.kind {
        TokenKind::Global => (ItemKind::Global, equals()?),
        // Machine IR assigns to `$rax`.
        TokenKind::Comdat => (ItemKind::Comdat, word_after(equals()?, "comdat")?),
        TokenKind::MetadataNumber | TokenKind::MetadataName => (ItemKind::Metadata, equals()?),
        TokenKind::Summary => (ItemKind::Other, equals()?),
        TokenKind::Local | TokenKind::LocalDefinition => {
            (ItemKind::Type, word_after(equals()?, "type")?)
        }
        TokenKind::Word => match token.text(text) {
            "define" => (ItemKind::Definition, token),
            "declare" => (ItemKind::Declaration, token),
            "source_filename" => (ItemKind::Other, equals()?),
            "module" => (ItemKind::Other, word_after(token, "asm")?),
            "attributes" => (
                ItemKind::AttributeGroup,
                Some(after(token)).filter(|it| it.kind == TokenKind::AttributeGroup)?,
            ),
            "target" => (
                ItemKind::Target,
                word_after(token, "triple").or_else(|| word_after(token, "datalayout"))?,
            ),
            _ => return None,
        },
        _ => return None,
    };
    Some((kind, last.span.end as usize))
}

fn name(item: &str, kind: ItemKind) -> Option<Name> {
    if let Some((name, _)) = split_numbered_node(item) {
        return Name::from_spelling(name);
    }
    let mut tokens = tokens(item);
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
        ItemKind::Global | ItemKind::Type | ItemKind::Comdat | ItemKind::Metadata => {
            tokens.next()?
        }
    };
    Name::from_spelling(&item[token.span.range()])
}
