//! Names, apart from their spelling: `@"f"`, `@"\66"` and `@f` are one name.

use std::borrow::Cow;
use std::fmt::{self, Write};

use smol_str::SmolStr;

use crate::lexer::{decimal, is_name_byte};

/// What follows a sigil. `%7` and `%"7"` differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Identifier {
    Number(u32),
    /// Escapes are decoded. A name that is not UTF-8 keeps its escapes.
    Text(SmolStr),
}

impl Identifier {
    /// Reads a name as it is written after its sigil, or before a label's colon.
    #[inline(always)]
    pub fn from_spelling(spelling: &str) -> Self {
        decimal(spelling).map_or_else(|| Self::from_text(spelling), Self::Number)
    }

    fn from_text(spelling: &str) -> Self {
        Self::Text(if spelling.starts_with('"') {
            unquote(spelling).into()
        } else {
            spelling.into()
        })
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Number(_) => None,
            Self::Text(text) => Some(text),
        }
    }
}

/// The spelling without a sigil, quoted where LLVM needs it.
impl fmt::Display for Identifier {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Number(number) => return number.fmt(out),
            Self::Text(text) => text,
        };
        if text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
        {
            return out.write_str(text);
        }
        out.write_char('"')?;
        for character in text.chars() {
            if character.is_ascii_control() || matches!(character, '"' | '\\') {
                write!(out, "\\{:02X}", u32::from(character))?;
            } else {
                out.write_char(character)?;
            }
        }
        out.write_char('"')
    }
}

/// The key by which one item of a module refers to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    Global(Identifier),
    Type(Identifier),
    Comdat(Identifier),
    Metadata(u32),
    NamedMetadata(SmolStr),
    AttributeGroup(u32),
    DataLayout,
    Triple,
}

impl Name {
    /// Reads a module-level name from its token, sigil included. `%` means a type.
    #[inline]
    pub fn from_spelling(spelling: &str) -> Option<Self> {
        let (sigil, rest) = spelling.split_at_checked(1)?;
        Some(match sigil {
            "@" => Self::Global(Identifier::from_spelling(rest)),
            "%" => Self::Type(Identifier::from_spelling(rest)),
            "$" => Self::Comdat(Identifier::from_spelling(rest)),
            "#" => Self::AttributeGroup(decimal(rest)?),
            "!" => decimal(rest).map_or_else(|| Self::NamedMetadata(rest.into()), Self::Metadata),
            _ => return None,
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global(identifier) => write!(out, "@{identifier}"),
            Self::Type(identifier) => write!(out, "%{identifier}"),
            Self::Comdat(identifier) => write!(out, "${identifier}"),
            Self::Metadata(number) => write!(out, "!{number}"),
            Self::NamedMetadata(name) => write!(out, "!{name}"),
            Self::AttributeGroup(number) => write!(out, "#{number}"),
            Self::DataLayout => out.write_str("target datalayout"),
            Self::Triple => out.write_str("target triple"),
        }
    }
}

/// The contents of a quoted string. Escapes stay if decoding them gives no UTF-8.
pub(crate) fn unquote(quoted: &str) -> Cow<'_, str> {
    let inner = quoted.trim_matches('"');
    if !inner.contains('\\') {
        return Cow::Borrowed(inner);
    }
    String::from_utf8(unescape(inner).collect()).map_or(Cow::Borrowed(inner), Cow::Owned)
}

/// The bytes that the inside of a quoted string stands for.
pub(crate) fn unescape(inner: &str) -> impl Iterator<Item = u8> {
    let mut rest = inner.as_bytes();
    let digit = |byte: u8| char::from(byte).to_digit(16);
    std::iter::from_fn(move || {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, 3),
                None => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
            [] => return None,
        };
        rest = &rest[length..];
        Some(byte)
    })
}
