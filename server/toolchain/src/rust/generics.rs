//! The functions of a Rust file that have code only where something uses them.

use std::ops::RangeInclusive;
use std::path::Path;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::paths::text_of;

/// A function that is generic, `async` or `#[inline]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GenericFunction {
    pub name: String,
    /// From its `fn` to its end, counted from 1.
    pub lines: RangeInclusive<u32>,
    /// Whether it has a loop, or a closure that an iterator may run.
    pub may_loop: bool,
}

/// Leaves out tests.
pub fn generic_functions(file: &Path) -> Vec<GenericFunction> {
    in_text(&text_of(file))
}

fn in_text(text: &str) -> Vec<GenericFunction> {
    let mut found = Vec::new();
    // Lists of items, each with whether what holds it is generic.
    let mut pending = Vec::from_iter(text.parse::<TokenStream>().map(|items| (items, false)));
    while let Some((items, is_in_generic)) = pending.pop() {
        let tokens = Vec::from_iter(items);
        for item in tokens.split_inclusive(|it| is(it, ";") || body(it).is_some()) {
            let Some(body) = item.last().and_then(body).filter(|_| !is_for_tests(item)) else {
                continue;
            };
            let keywords = ["fn", "impl", "trait", "mod"];
            let start = item.iter().position(|token| keywords.iter().any(|it| is(token, it)));
            match &item[start.unwrap_or(item.len())..] {
                [keyword, TokenTree::Ident(name), rest @ ..] if is(keyword, "fn") => {
                    let takes_impl = |it: &TokenTree| matches!(it, TokenTree::Group(list) if contains(list, &["impl"]));
                    let is_generic =
                        has_type_parameter(rest) || rest[..rest.len() - 1].iter().any(takes_impl);
                    let is_lazy = attribute(item, "inline")
                        .is_some_and(|it| !contains(it, &["never"]))
                        || item.iter().any(|it| is(it, "async"));
                    if is_in_generic || is_generic || is_lazy {
                        found.push(GenericFunction {
                            name: name.to_string(),
                            lines: keyword.span().start().line as u32
                                ..=body.span().end().line as u32,
                            may_loop: contains(body, &["for", "while", "loop", "|"]),
                        });
                    }
                }
                [keyword, rest @ ..] => {
                    pending.push((body.stream(), is(keyword, "trait") || has_type_parameter(rest)));
                }
                [] => {}
            }
        }
    }
    found.sort_by_key(|it| *it.lines.start());
    found
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(sign) => text.chars().eq([sign.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}

fn body(token: &TokenTree) -> Option<&Group> {
    let TokenTree::Group(group) = token else { return None };
    (group.delimiter() == Delimiter::Brace).then_some(group)
}

fn is_for_tests(item: &[TokenTree]) -> bool {
    attribute(item, "cfg")
        .is_some_and(|it| contains(it, &["test"]) && !contains(it, &["not", "any"]))
}

fn attribute<'a>(item: &'a [TokenTree], name: &str) -> Option<&'a Group> {
    item.windows(2).find_map(|pair| {
        let [sign, TokenTree::Group(attribute)] = pair else { return None };
        let first = attribute.stream().into_iter().next()?;
        (is(sign, "#") && is(&first, name)).then_some(attribute)
    })
}

/// Whether `tokens` start with a list in `<>` that has more than lifetimes.
fn has_type_parameter(tokens: &[TokenTree]) -> bool {
    let mut pairs = tokens.windows(2).take_while(|pair| !is(&pair[0], ">"));
    tokens.first().is_some_and(|it| is(it, "<"))
        && pairs.any(|pair| {
            (is(&pair[0], "<") || is(&pair[0], ",")) && matches!(pair[1], TokenTree::Ident(_))
        })
}

fn contains(group: &Group, words: &[&str]) -> bool {
    let mut pending = Vec::from_iter(group.stream());
    while let Some(token) = pending.pop() {
        match token {
            TokenTree::Group(inner) => pending.extend(inner.stream()),
            _ if words.iter().any(|word| is(&token, word)) => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_waits_for_a_user_is_found() {
        let found = super::in_text(
            "fn a<T>() {} fn no<'a, 'b: 'a>(x: Vec<u8>) -> impl Sized { f::<u8>() }
             fn b(x: &impl Sized) {} #[inline] fn c() {} #[inline(never)] fn no() {}
             impl<'a, const N: usize> S<'a, N> { fn d() {} } impl<'a> T<u8> for S<'a> { fn no() {} }
             trait T { fn no(); fn e() {} } mod m { async fn f() {} }
             #[cfg(test)] mod tests { fn no<T>() {} } #[cfg(unix)] fn g<T>() {} // fn no<T>() {}",
        );
        let mut names = Vec::from_iter(found.iter().map(|it| &*it.name));
        names.sort();
        assert_eq!(names, ["a", "b", "c", "d", "e", "f", "g"]);
    }
}
