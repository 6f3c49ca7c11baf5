//! The pattern of one check, as FileCheck matches it.

use std::ops::Range;

use memssa_document::{Directive, single_spaced};
use regex_lite::Regex;
use rustc_hash::FxHashMap;

pub(super) type Variables = FxHashMap<String, String>;

pub(super) struct Pattern {
    regex: Regex,
    /// The variables that it sets. Each has a group that is named after its position.
    defined: Vec<String>,
    /// What it has outside regular expressions and variables.
    pub(super) literals: Vec<String>,
}

impl Pattern {
    /// `None` if a variable is numeric, is not set, or is set in the same pattern.
    pub(super) fn new(check: &Directive<'_>, variables: &Variables) -> Option<Pattern> {
        let text = single_spaced(check.pattern);
        let (mut regex, mut defined, mut literals) = ("(?m)".to_owned(), Vec::new(), Vec::new());
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let openings = ["{{", "[["].into_iter().filter(|_| !check.is_verbatim);
            let mut length = openings.filter_map(|it| rest.find(it)).min().unwrap_or(rest.len());
            while rest[length..].starts_with("[[[") {
                length += 1;
            }
            let literal;
            (literal, rest) = rest.split_at(length);
            regex += &regex_lite::escape(literal);
            literals.push(literal.to_owned());
            if let Some(opened) = rest.strip_prefix("{{") {
                let inner;
                (inner, rest) = opened.split_once("}}")?;
                regex += &format!("(?:{inner})");
            } else if let Some(opened) = rest.strip_prefix("[[") {
                let inner;
                (inner, rest) = split_variable(opened)?;
                match inner.split_once(':') {
                    _ if inner.starts_with('#') || defined.iter().any(|it| it == inner) => {
                        return None;
                    }
                    Some((name, value)) => {
                        regex += &format!("(?P<v{}>{value})", defined.len());
                        defined.push(name.to_owned());
                    }
                    None => regex += &regex_lite::escape(variables.get(inner)?),
                }
            }
        }
        Some(Pattern { regex: Regex::new(&regex).ok()?, defined, literals })
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// The first match within `range`. It sets the pattern's variables.
    pub(super) fn find(
        &self,
        text: &str,
        range: Range<usize>,
        variables: &mut Variables,
    ) -> Option<Range<usize>> {
        let groups = self.regex.captures(text.get(range.clone())?)?;
        for (position, name) in self.defined.iter().enumerate() {
            variables
                .insert(name.clone(), groups.name(&format!("v{position}"))?.as_str().to_owned());
        }
        let whole = groups.get(0)?;
        Some(range.start + whole.start()..range.start + whole.end())
    }
}

/// What comes before and after the closing `]]`. A class such as `[0-9]` may touch that.
fn split_variable(text: &str) -> Option<(&str, &str)> {
    let (mut depth, mut characters) = (0_usize, text.char_indices());
    while let Some((offset, character)) = characters.next() {
        match character {
            ']' if depth == 0 => {
                return Some((&text[..offset], text[offset..].strip_prefix("]]")?));
            }
            ']' => depth -= 1,
            '[' => depth += 1,
            '\\' => _ = characters.next(),
            _ => {}
        }
    }
    None
}
