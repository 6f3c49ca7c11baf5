//! Moving through tokens, and saying what went wrong.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use super::{Failed, Parser, Result};
use crate::lexer::{Token, TokenKind, next_token, next_token_inlined};
use crate::name::unquote;
use crate::{Diagnostic, DiagnosticKind, Identifier, Mention, NESTING_LIMIT, Span, Target};

/// How many characters of the user's text a message repeats.
const QUOTE_LENGTH: usize = 40;

impl<'a> Parser<'a, '_> {
    #[inline(always)]
    pub(super) fn bump(&mut self) -> Token {
        let token = self.token;
        self.advance();
        token
    }

    #[inline(never)]
    fn advance(&mut self) {
        self.previous_end = self.token.span.end;
        self.move_to(next_token_inlined(self.text, self.previous_end as usize));
    }

    #[inline]
    pub(super) fn move_to(&mut self, token: Token) {
        self.token = token;
        self.word = if token.kind == TokenKind::Word { self.spelling(token) } else { "" };
    }

    pub(super) fn peek(&self) -> Token {
        next_token(self.text, self.token.span.end as usize)
    }

    #[inline]
    pub(super) fn spelling(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    /// The current token if it is a word, or else the empty string.
    #[inline]
    pub(super) fn word(&self) -> &'a str {
        self.word
    }

    /// The name in a label, or in a token with a sigil.
    #[inline(always)]
    pub(super) fn identifier(&self, token: Token) -> Identifier {
        let spelling = self.spelling(token);
        Identifier::from_spelling(match token.kind {
            TokenKind::Label => &spelling[..spelling.len() - 1],
            _ => &spelling[1..],
        })
    }

    /// From `start` to the end of the last token that was taken.
    pub(super) fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    #[inline]
    pub(super) fn at(&self, punctuation: u8) -> bool {
        self.token.kind == TokenKind::Punctuation(punctuation)
    }

    #[inline]
    pub(super) fn eat_kind(&mut self, kind: TokenKind) -> Option<Token> {
        (self.token.kind == kind).then(|| self.bump())
    }

    #[inline]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.eat_kind(TokenKind::Punctuation(punctuation)).is_some()
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat_kind(TokenKind::Word).is_some()
    }

    /// The `key` of `key:` or `key :`, if that comes next.
    pub(super) fn key(&self) -> Option<&'a str> {
        if self.token.kind == TokenKind::Label {
            return self.spelling(self.token).strip_suffix(':');
        }
        (self.token.kind == TokenKind::Word && self.peek().is_punctuation(b':'))
            .then(|| self.word())
    }

    /// Takes a comma, unless it belongs to a metadata attachment.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        if !self.at(b',') {
            return false;
        }
        let next = self.peek();
        if next.kind != TokenKind::MetadataName {
            self.previous_end = self.token.span.end;
            self.move_to(next);
        }
        next.kind != TokenKind::MetadataName
    }

    #[inline]
    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) {
            return Ok(());
        }
        Err(self.expected_spelling(char::from(punctuation)))
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_spelling(word)) }
    }

    #[cold]
    fn expected_spelling(&mut self, spelling: impl Display) -> Failed {
        self.expected(&format!("`{spelling}`"))
    }

    #[inline(always)]
    pub(super) fn expect_kind(&mut self, kind: TokenKind, what: &str) -> Result<Token> {
        self.eat_kind(kind).ok_or_else(|| self.expected(what))
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, str>> {
        let token = self.expect_kind(TokenKind::String, "a string")?;
        Ok(unquote(self.spelling(token)))
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Result<T> {
        let token = self.expect_kind(TokenKind::Integer, "a number")?;
        self.spelling(token)
            .parse()
            .map_err(|_| self.fail(token.span, "this number is out of range"))
    }

    pub(super) fn parenthesized<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(b'(')?;
        let value = inside(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Elements with commas between them, and then `close`.
    pub(super) fn list(
        &mut self,
        close: u8,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !self.at(close) {
            element(self)?;
            while self.eat(b',') {
                element(self)?;
            }
        }
        self.expect(close)
    }

    /// Skips `(...)` if it comes next.
    pub(super) fn skip_arguments(&mut self) -> Result<()> {
        let mut depth = u32::from(self.eat(b'('));
        while depth > 0 {
            match self.token.kind {
                TokenKind::Punctuation(b'(') => depth += 1,
                TokenKind::Punctuation(b')') => depth -= 1,
                TokenKind::Local => self.mention(self.token.span, Target::Item),
                _ if self.token.starts_line || self.token.kind == TokenKind::End => {
                    return Err(self.expected("`)`"));
                }
                _ => {}
            }
            self.bump();
        }
        Ok(())
    }

    /// Parses one level deeper, unless that would nest past the limit and risk the stack.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.linker.depth >= NESTING_LIMIT {
            return Err(self.too_deep());
        }
        self.linker.depth += 1;
        let result = inside(self);
        self.linker.depth -= 1;
        result
    }

    pub(super) fn too_deep(&mut self) -> Failed {
        let message = format!("this is nested more than {NESTING_LIMIT} levels deep");
        self.report(self.token.span, DiagnosticKind::Limit, message)
    }

    #[inline]
    pub(super) fn mention(&mut self, span: Span, target: Target) {
        self.mentions.push(Mention { span, target, is_definition: false });
    }

    pub(super) fn mention_definition(&mut self, span: Span, target: Target) {
        self.mentions.push(Mention { span, target, is_definition: true });
    }

    #[cold]
    pub(super) fn report(&mut self, span: Span, kind: DiagnosticKind, message: String) -> Failed {
        self.diagnostics.push(Diagnostic { span, kind, message });
        Failed
    }

    pub(super) fn fail(&mut self, span: Span, message: &str) -> Failed {
        self.report(span, DiagnosticKind::Syntax, message.to_owned())
    }

    /// Blames the current token, or the end of the line if the missing part belongs there.
    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Failed {
        let Token { kind, span, starts_line } = self.token;
        if kind == TokenKind::UnclosedString {
            return self.fail(span, "this string has no closing quote");
        }
        if kind == TokenKind::UnclosedComment {
            return self.unclosed_comment(DiagnosticKind::Syntax);
        }
        let is_line_over = starts_line && self.previous_end > self.locals.statement_start;
        if kind == TokenKind::End || is_line_over {
            let end = Span { start: self.previous_end, end: self.previous_end };
            return self.fail(end, &format!("expected {what}"));
        }
        self.fail(span, &format!("expected {what}, found {}", self.quoted(span)))
    }

    pub(super) fn unclosed_comment(&mut self, kind: DiagnosticKind) -> Failed {
        let opening = Span { end: self.token.span.start + "/*".len() as u32, ..self.token.span };
        self.report(opening, kind, "this comment has no closing `*/`".to_owned())
    }

    /// Warns of the current token and takes it.
    pub(super) fn unknown_word(&mut self, what: &str, consequence: &str) {
        let span = self.bump().span;
        let message = format!("unknown {what} {}: {consequence}", self.quoted(span));
        self.report(span, DiagnosticKind::UnknownWord, message);
    }

    pub(super) fn quoted(&self, span: Span) -> String {
        let text = &self.text[span.range()];
        // Terminals and web pages leave these in copied text, where nobody can see them.
        match text.chars().next() {
            Some('\x1b') => return "a terminal's colour code".to_owned(),
            Some('\u{a0}') => return "a no-break space".to_owned(),
            Some(other) if !other.is_ascii_graphic() && !other.is_alphanumeric() => {
                return format!("the character U+{:04X}", u32::from(other));
            }
            _ => {}
        }
        let shown: String =
            text.chars().take_while(|c| !c.is_control()).take(QUOTE_LENGTH).collect();
        format!("`{shown}{}`", if shown.len() < text.len() { "…" } else { "" })
    }
}
