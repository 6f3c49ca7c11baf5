//! What kind of word belongs at the cursor, by the tokens before it on its line.

use ir_grammar::{ItemKind, Span, Token, TokenKind, comments, tokens_in};
use memssa_document::ItemRef;

use super::keywords::{self, Keywords};

pub(super) struct Context<'a> {
    /// The word that is being typed. It is empty if none has been begun.
    pub(super) word: Span,
    pub(super) wanted: Wanted<'a>,
}

pub(super) enum Wanted<'a> {
    /// A value or a named type. `ty` is the token before it, which is often the value's type.
    Operand {
        ty: &'a str,
    },
    IncomingValue,
    IncomingBlock,
    /// The label that a terminator leads to.
    Target,
    Type,
    Global,
    AttributeGroup,
    Keyword(&'static [Keywords]),
}

/// The tokens of the cursor's line, up to the word that is being typed.
struct Line<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    is_in_body: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(item: ItemRef<'a>, offset: usize) -> Option<Context<'a>> {
        let (text, start) = (item.text(), item.range().start);
        let cursor = (offset - start) as u32;
        let last_comment = comments(text).take_while(|it| it.start < cursor).last();
        if last_comment.is_some_and(|it| cursor <= it.end) {
            return None;
        }

        let mut tokens: Vec<_> = tokens_in(text, Span { start: 0, end: cursor }).collect();
        let begun = tokens.pop_if(|it| it.span.end >= cursor && !is_punctuation(it));
        let word = begun.map_or(Span { start: cursor, end: cursor }, |it| it.span);
        let line_start = item.document.line_at(offset).start.saturating_sub(start) as u32;
        let mut line = tokens.split_off(tokens.partition_point(|it| it.span.start < line_start));
        let is_in_body = item.kind() == ItemKind::Definition
            && tokens.iter().any(|it| it.is_punctuation(b'{'))
            && tokens.last().is_some_and(|it| !(it.starts_line && it.is_punctuation(b'}')));
        if is_in_body && line.first().is_some_and(|it| it.kind == TokenKind::Label) {
            line.remove(0);
        }
        let line = Line { text, tokens: line, is_in_body };

        let wanted = match text[word.range()].chars().next() {
            Some('%') => line.local()?,
            Some('@') => line.global()?,
            Some('#') if !line.tokens.is_empty() && line.last() != "attributes" => {
                Wanted::AttributeGroup
            }
            Some('a'..='z') => Wanted::Keyword(line.keywords()?),
            Some(_) => return None,
            None => line.keywords().map(Wanted::Keyword).or_else(|| line.local())?,
        };
        Some(Context { word, wanted })
    }
}

fn is_punctuation(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Punctuation(_))
}

impl<'a> Line<'a> {
    fn local(&self) -> Option<Wanted<'a>> {
        let is_in_phi = self.has("phi") && matches!(self.open_brackets()[..], [(_, b'[')]);
        Some(match self.last() {
            "" => return None,
            // After its type, a parameter gets a new name.
            last if self.declares() && !["(", ",", "define", "declare"].contains(&last) => {
                return None;
            }
            _ if !self.is_in_body => Wanted::Type,
            "label" => Wanted::Target,
            "[" if is_in_phi => Wanted::IncomingValue,
            "," if is_in_phi => Wanted::IncomingBlock,
            ty => Wanted::Operand { ty },
        })
    }

    fn global(&self) -> Option<Wanted<'a>> {
        let is_new_name = self.tokens.is_empty() || self.declares() && !self.has_argument_list();
        (!is_new_name).then_some(Wanted::Global)
    }

    fn keywords(&self) -> Option<&'static [Keywords]> {
        let brackets = self.open_brackets();
        let takes_attributes = self.declares() || self.has("call") || self.has("invoke");
        let is_group = self.has("attributes");
        let owner = brackets.last().and_then(|&(index, _)| self.spelling(index.checked_sub(1)?));
        Some(match (owner, &brackets[..]) {
            (Some("memory"), _) if self.last().ends_with(':') => &[keywords::EFFECTS],
            (Some("memory"), _) => &[keywords::EFFECTS, keywords::KINDS_OF_MEMORY],
            (Some("captures"), _) => &[keywords::CAPTURES],
            (_, [(_, b'{')]) if is_group => &[keywords::FUNCTION_ATTRIBUTES],
            // A parameter's attributes follow its type.
            (_, [(_, b'(')]) if takes_attributes && !["(", ","].contains(&self.last()) => {
                owner.filter(|name| name.starts_with(['@', '%']))?;
                &[keywords::PARAMETER_ATTRIBUTES, keywords::VALUE_ATTRIBUTES]
            }
            (_, []) if takes_attributes && self.has_argument_list() => {
                &[keywords::FUNCTION_ATTRIBUTES]
            }
            (_, []) if takes_attributes => &[keywords::VALUE_ATTRIBUTES],
            (_, []) if self.is_in_body => match self.tokens[..] {
                [] => &[keywords::STATEMENTS, keywords::CALLS],
                [_, equals] if equals.is_punctuation(b'=') => {
                    &[keywords::EXPRESSIONS, keywords::CALLS]
                }
                _ if ["tail", "musttail", "notail"].contains(&self.last()) => &[keywords::CALLS],
                _ => return None,
            },
            _ => return None,
        })
    }

    fn declares(&self) -> bool {
        matches!(self.spelling(0), Some("define" | "declare"))
    }

    /// Whether the `(` after a function's name has been written.
    fn has_argument_list(&self) -> bool {
        self.tokens.windows(2).any(|pair| {
            matches!(pair[0].kind, TokenKind::Global | TokenKind::Local)
                && pair[1].is_punctuation(b'(')
        })
    }

    /// The index and character of each bracket that is still open, the outermost first.
    fn open_brackets(&self) -> Vec<(usize, u8)> {
        let mut open = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Punctuation(it @ (b'(' | b'[' | b'{' | b'<')) => open.push((index, it)),
                TokenKind::Punctuation(b')' | b']' | b'}' | b'>') => _ = open.pop(),
                _ => {}
            }
        }
        open
    }

    fn has(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is_word(self.text, word))
    }

    fn spelling(&self, index: usize) -> Option<&'a str> {
        Some(self.tokens.get(index)?.text(self.text))
    }

    /// Empty at the start of the line.
    fn last(&self) -> &'a str {
        self.tokens.last().map_or("", |token| token.text(self.text))
    }
}
