//! Text to tokens. A token never depends on what came before it, so lexing can start anywhere.

use memchr::{memchr, memchr_iter, memchr2, memmem};

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword, a type such as `i32`, or any other bare word.
    Word,
    /// A name, number or string with a colon after it.
    Label,
    /// `%name`
    Local,
    /// A local name that `=` follows. Half a line must not take it for its missing operand.
    LocalDefinition,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!tbaa`, `!DILocation`
    MetadataName,
    /// `!7`
    MetadataNumber,
    /// `#0`
    AttributeGroup,
    /// `#dbg_value`
    DebugRecord,
    /// `^0`
    Summary,
    Integer,
    Float,
    String,
    Ellipsis,
    Punctuation(u8),
    UnclosedString,
    /// From a `/*` that nothing closes to the end of the text.
    UnclosedComment,
    /// A character that starts no token.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether no other token comes before it on its line.
    pub starts_line: bool,
}

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// How far a string may run past the end of its first line.
const STRING_REACH: usize = 4096;

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

/// The first token at or after `offset`.
pub(crate) fn next_token(text: &str, offset: usize) -> Token {
    next_token_inlined(text, offset)
}

/// For the parser's one hot call, where the token then stays in registers.
#[inline(always)]
pub(crate) fn next_token_inlined(text: &str, offset: usize) -> Token {
    let bytes = text.as_bytes();
    // One space is the usual gap, and skipping it here saves a turn of the loop.
    let mut start = offset + usize::from(bytes.get(offset) == Some(&b' '));
    let mut starts_line = offset == 0;
    let (kind, end) = loop {
        let Some(&byte) = bytes.get(start) else { break (TokenKind::End, start) };
        match byte {
            b' ' | b'\t' | b'\r' | b'\0' => start += 1,
            b'\n' => (start, starts_line) = (skip_while(bytes, start + 1, |it| it == b' '), true),
            b';' => start += memchr(b'\n', &bytes[start..]).unwrap_or(bytes.len() - start),
            b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|'
            | b':' => break (TokenKind::Punctuation(byte), start + 1),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => break word(bytes, start),
            b'0'..=b'9' | b'-' | b'+' | b'.' => break number(bytes, start),
            b'%' | b'@' | b'$' | b'!' | b'#' | b'^' => break sigil(bytes, start),
            b'"' => break labelled(bytes, string(bytes, start, TokenKind::String)),
            b'/' if bytes.get(start + 1) == Some(&b'*') => {
                let Some(length) = comment_length(&bytes[start..]) else {
                    break (TokenKind::UnclosedComment, bytes.len());
                };
                starts_line |= bytes[start..start + length].contains(&b'\n');
                start += length;
            }
            _ if text[start..].starts_with(BYTE_ORDER_MARK) => start += BYTE_ORDER_MARK.len(),
            _ => break (TokenKind::Stray, text.ceil_char_boundary(start + 1)),
        }
    };
    Token { kind, span: Span { start: start as u32, end: end as u32 }, starts_line }
}

/// The length of the comment with which `bytes` start, unless there is none or it is never closed.
#[cold]
pub(crate) fn comment_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b';', ..] => Some(memchr(b'\n', bytes).unwrap_or(bytes.len())),
        [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|end| end + "/**/".len()),
        _ => None,
    }
}

/// Whether the first token at or after `offset` is `=`.
#[inline]
fn equals_follows(bytes: &[u8], mut offset: usize) -> bool {
    loop {
        match bytes.get(offset) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => offset += 1,
            Some(b';' | b'/') if let Some(length) = comment_length(&bytes[offset..]) => {
                offset += length;
            }
            next => return next == Some(&b'='),
        }
    }
}

#[inline]
fn skip_while(bytes: &[u8], mut offset: usize, test: impl Fn(u8) -> bool) -> usize {
    while bytes.get(offset).is_some_and(|&byte| test(byte)) {
        offset += 1;
    }
    offset
}

/// The end of the name at `offset`. Eight bytes at a time, since a loop over single bytes costs a
/// mispredicted branch for each name.
#[inline]
fn skip_name(bytes: &[u8], mut offset: usize) -> usize {
    while let Some(run) = bytes.get(offset..).and_then(<[u8]>::first_chunk::<8>) {
        let is_name =
            run.iter().rev().fold(0, |bits, &byte| bits << 1 | u32::from(is_name_byte(byte)));
        if is_name != 0xFF {
            return offset + is_name.trailing_ones() as usize;
        }
        offset += 8;
    }
    skip_while(bytes, offset, is_name_byte)
}

/// The value of plain digits. It is several times faster than `str::parse`.
#[inline]
pub(crate) fn decimal(digits: &str) -> Option<u32> {
    let mut value = 0u64;
    for byte in digits.bytes() {
        value = value * 10 + u64::from(byte.wrapping_sub(b'0'));
        if !byte.is_ascii_digit() || value > u32::MAX.into() {
            return None;
        }
    }
    (!digits.is_empty()).then_some(value as u32)
}

#[inline]
fn labelled(bytes: &[u8], (kind, end): (TokenKind, usize)) -> (TokenKind, usize) {
    if bytes.get(end) == Some(&b':') { (TokenKind::Label, end + 1) } else { (kind, end) }
}

#[inline]
fn word(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    labelled(bytes, (TokenKind::Word, skip_name(bytes, start + 1)))
}

#[inline]
fn number(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let end = skip_while(bytes, start, |byte| byte.is_ascii_digit());
    match bytes.get(end) {
        Some(&next) if end > start && next != b':' && !is_name_byte(next) => {
            (TokenKind::Integer, end)
        }
        _ => unusual_number(bytes, start),
    }
}

/// A token that starts like a number but is not plain digits: `-1`, `1.5`, `0x7F`, `...` or `7:`.
fn unusual_number(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let name_end = skip_name(bytes, start + 1);
    if bytes.get(name_end) == Some(&b':') {
        return (TokenKind::Label, name_end + 1);
    }
    let digits = start + usize::from(matches!(bytes[start], b'-' | b'+'));
    let end = skip_while(bytes, digits, |byte| byte.is_ascii_digit());
    match bytes.get(end) {
        _ if end == digits && bytes[start..].starts_with(b"...") => {
            (TokenKind::Ellipsis, start + 3)
        }
        _ if end == digits => (TokenKind::Word, name_end),
        Some(b'x') if &bytes[digits..end] == b"0" && name_end > end + 1 => {
            (TokenKind::Float, skip_while(bytes, end, |byte| is_name_byte(byte) || byte == b'+'))
        }
        Some(b'.') => {
            (TokenKind::Float, skip_while(bytes, end, |byte| is_name_byte(byte) || byte == b'+'))
        }
        _ => (TokenKind::Integer, end),
    }
}

#[inline(always)]
fn sigil(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let first = bytes.get(start + 1).copied().unwrap_or(b' ');
    let kind = match bytes[start] {
        b'%' => TokenKind::Local,
        b'@' => TokenKind::Global,
        b'$' => TokenKind::Comdat,
        b'!' if first.is_ascii_digit() => TokenKind::MetadataNumber,
        b'!' if is_name_byte(first) || first == b'\\' => {
            let end = skip_while(bytes, start + 1, |byte| is_name_byte(byte) || byte == b'\\');
            return (TokenKind::MetadataName, end);
        }
        b'!' => return (TokenKind::Punctuation(b'!'), start + 1),
        b'#' if first.is_ascii_digit() => TokenKind::AttributeGroup,
        b'#' => TokenKind::DebugRecord,
        _ => TokenKind::Summary,
    };
    let (kind, end) = match first {
        b'"' => string(bytes, start + 1, kind),
        b'0'..=b'9' => (kind, skip_while(bytes, start + 1, |byte| byte.is_ascii_digit())),
        _ if is_name_byte(first) => (kind, skip_name(bytes, start + 1)),
        _ => (TokenKind::Stray, start + 1),
    };
    match kind {
        TokenKind::Local if equals_follows(bytes, end) => (TokenKind::LocalDefinition, end),
        TokenKind::Comdat => labelled(bytes, (kind, end)),
        _ => (kind, end),
    }
}

/// A string may hold a line break, but far more often its closing quote is not typed yet.
/// We take it to go on only if the next quote stands on a line whose quotes do not pair up.
fn string(bytes: &[u8], quote: usize, kind: TokenKind) -> (TokenKind, usize) {
    let inside = quote + 1;
    let stop = memchr2(b'"', b'\n', &bytes[inside..]).map_or(bytes.len(), |found| inside + found);
    if bytes.get(stop) == Some(&b'"') {
        return (kind, stop + 1);
    }
    let below = &bytes[stop..bytes.len().min(stop + STRING_REACH)];
    let closing = memchr(b'"', below).filter(|&closing| {
        let line = below[closing..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        memchr_iter(b'"', line).count() % 2 == 1
    });
    match closing {
        Some(closing) => (kind, stop + closing + 1),
        None => (TokenKind::UnclosedString, stop - usize::from(bytes[stop - 1] == b'\r')),
    }
}
