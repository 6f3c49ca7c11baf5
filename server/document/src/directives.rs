//! The comments that FileCheck reads.

use std::ops::Range;
use std::sync::LazyLock;

use ir_grammar::{Span, comments};
use memchr::memmem::Finder;

/// FileCheck passes over the rest of a line after one of these.
const COMMENT_PREFIXES: [&str; 2] = ["COM", "RUN"];
const VERBATIM: &str = "{LITERAL}";
/// Words in capitals with which people start an ordinary comment.
const REMARKS: [&str; 4] = ["FIXME", "NOTE", "TODO", "XXX"];

pub struct Directive<'t> {
    pub comment: Range<usize>,
    /// The offset of its prefix. A remark may stand before that.
    pub start: usize,
    pub prefix: &'t str,
    pub kind: Kind,
    pub pattern: &'t str,
    /// Whether it is marked `{LITERAL}`.
    pub is_verbatim: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Next,
    Label,
    Not,
    Same,
    Empty,
    /// `-DAG` or `-COUNT-n`.
    Unordered,
}

impl<'t> Directive<'t> {
    /// Those of `text` that have one of `prefixes`, in order.
    pub fn all(text: &'t str, prefixes: &[&str]) -> Vec<Directive<'t>> {
        let of_lines =
            comments(text).map(Span::range).filter(|it| text[it.start..].starts_with(';'));
        of_lines.filter_map(|comment| Directive::parse(text, comment, prefixes)).collect()
    }

    /// The one in this part of a line.
    pub fn parse(text: &'t str, comment: Range<usize>, prefixes: &[&str]) -> Option<Self> {
        let part = &text[comment.clone()];
        let mut headings = headings(part).take_while(|(word, _)| !COMMENT_PREFIXES.contains(word));
        let (word, pattern) =
            headings.find(|(word, _)| prefixes.contains(&split_suffix(word).0))?;
        let heading = &part[..part.len() - pattern.len() - ":".len()];
        let start = comment.start + heading.trim_end_matches(VERBATIM).len() - word.len();
        let ((prefix, kind), is_verbatim) = (split_suffix(word), heading.ends_with(VERBATIM));
        Some(Directive { comment, start, prefix, kind, pattern: pattern.trim(), is_verbatim })
    }

    /// A walker's line may also name a phi, as its clobber.
    pub fn is_of_phi(&self) -> bool {
        self.pattern.split("clobbered by").next().is_some_and(|it| it.contains("MemoryPhi"))
    }

    /// The pattern with single spaces, if it holds no regular expression and no variable.
    pub fn literal(&self) -> Option<String> {
        let is_literal = !self.pattern.contains("{{") && !self.pattern.contains("[[");
        is_literal.then(|| single_spaced(self.pattern))
    }
}

/// FileCheck takes any run of blanks for one space.
pub fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// A pattern that matches `text`, or its start if it has several lines.
pub fn escape(text: &str) -> String {
    let line = text.split(char::is_control).next().unwrap_or_default();
    let mut pattern = String::new();
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '{' | '[' if characters.peek() == Some(&character) => {
                // The pair's second would join the braces around the first, so it goes inside too.
                let mut run = format!("\\{character}");
                while characters.next_if_eq(&character).is_some() {
                    run += &format!("\\{character}");
                }
                pattern += &format!("{{{{{run}}}}}");
            }
            _ => pattern.push(character),
        }
    }
    pattern
}

/// Each word that a colon follows, with the rest of the text.
fn headings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    memchr::memchr_iter(b':', text.as_bytes()).map(|colon| {
        let before = text[..colon].strip_suffix(VERBATIM).unwrap_or(&text[..colon]);
        let rest =
            before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "-_".contains(it));
        (&before[rest.len()..], &text[colon + 1..])
    })
}

fn split_suffix(word: &str) -> (&str, Kind) {
    match word.rsplit_once('-') {
        Some((start, _)) if let Some(prefix) = start.strip_suffix("-COUNT") => {
            (prefix, Kind::Unordered)
        }
        Some((prefix, "NEXT")) => (prefix, Kind::Next),
        Some((prefix, "LABEL")) => (prefix, Kind::Label),
        Some((prefix, "NOT")) => (prefix, Kind::Not),
        Some((prefix, "SAME")) => (prefix, Kind::Same),
        Some((prefix, "EMPTY")) => (prefix, Kind::Empty),
        Some((prefix, "DAG")) => (prefix, Kind::Unordered),
        _ => (word, Kind::Plain),
    }
}

/// Whether FileCheck may read something in `text`. Its prefixes are given on its command line, so
/// any word in capitals is taken for one.
pub fn may_hold_directive(text: &str) -> bool {
    headings(text).any(|(word, _)| {
        let (prefix, kind) = split_suffix(word);
        let is_in_capitals = prefix.starts_with(|it: char| it.is_ascii_uppercase())
            && !prefix.contains(|it: char| it.is_ascii_lowercase());
        kind != Kind::Plain
            || prefix.starts_with("CHECK")
            || is_in_capitals && !REMARKS.contains(&prefix)
    })
}

pub fn holds_annotation(text: &str) -> bool {
    static MEMORY: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("Memory"));
    MEMORY.find_iter(text.as_bytes()).any(|found| {
        let kind = &text[found + MEMORY.needle().len()..];
        ["Def(", "Use(", "Phi("].iter().any(|it| kind.starts_with(it))
    })
}

/// What goes with a comment that is removed: the blanks before it, and its line if it is alone.
pub fn erasure(text: &str, Range { start, end }: Range<usize>) -> Range<usize> {
    let before = text[..start].trim_end_matches([' ', '\t']);
    let after = text[end..].trim_start_matches([' ', '\t', '\r']);
    match after.strip_prefix('\n') {
        Some(below) if before.is_empty() || before.ends_with('\n') => {
            before.len()..text.len() - below.len()
        }
        Some(_) => before.len()..end,
        None => start..end,
    }
}
