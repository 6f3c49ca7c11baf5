//! The tokens and comments of a text, for those who edit or quote IR.

use std::iter;

use crate::Span;
use crate::lexer::{Token, TokenKind, comment_length, next_token};

impl Token {
    /// The token's spelling in the text that it came from.
    pub fn text(self, text: &str) -> &str {
        &text[self.span.range()]
    }

    pub fn is_punctuation(self, punctuation: u8) -> bool {
        self.kind == TokenKind::Punctuation(punctuation)
    }

    /// Whether this is the keyword `word`, and not a name or a string that holds it.
    pub fn is_word(self, text: &str, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text(text) == word
    }
}

/// Every token of `text`, without comments and without [`TokenKind::End`].
pub fn tokens(text: &str) -> impl Iterator<Item = Token> + Clone {
    tokens_in(text, Span { start: 0, end: text.len() as u32 })
}

/// The tokens that start within `span`, which must not start inside a token or a comment.
/// Their spans count from the start of `text`.
pub fn tokens_in(text: &str, span: Span) -> impl Iterator<Item = Token> + Clone {
    let mut offset = span.start as usize;
    iter::from_fn(move || {
        let token = next_token(text, offset);
        offset = token.span.end as usize;
        (token.kind != TokenKind::End && token.span.start < span.end).then_some(token)
    })
}

/// Those of `tokens` that stand outside all brackets. The outermost brackets are among them.
pub fn outside_brackets(tokens: impl Iterator<Item = Token>) -> impl Iterator<Item = Token> {
    let mut depth = 0u32;
    tokens.filter(move |token| match token.kind {
        TokenKind::Punctuation(b'(' | b'[' | b'{' | b'<') => {
            depth += 1;
            depth == 1
        }
        TokenKind::Punctuation(b')' | b']' | b'}' | b'>') => {
            depth = depth.saturating_sub(1);
            depth == 0
        }
        _ => depth == 0,
    })
}

/// Every comment of `text`: from `;` up to the line's ending, or from `/*` through `*/`.
pub fn comments(text: &str) -> impl Iterator<Item = Span> {
    let mut offset = 0;
    let mut next = next_token(text, 0);
    iter::from_fn(move || {
        loop {
            let gap = &text.as_bytes()[offset..next.span.start as usize];
            if let Some(found) = gap.iter().position(|byte| matches!(byte, b';' | b'/')) {
                let start = offset + found;
                offset = start + comment_length(&text.as_bytes()[start..])?;
                let end = start + text[start..offset].trim_end_matches('\r').len();
                return Some(Span { start: start as u32, end: end as u32 });
            }
            if next.kind == TokenKind::End {
                return None;
            }
            offset = next.span.end as usize;
            next = next_token(text, offset);
        }
    })
}

/// Then the text is for LLVM 16 or older.
pub fn has_typed_pointers(text: &str) -> bool {
    text.contains('*') && tokens(text).any(|token| token.is_punctuation(b'*'))
}
