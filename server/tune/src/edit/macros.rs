//! What the macros in a piece of C or C++ may do, which its syntax does not show.

use std::collections::BTreeSet;

use memssa_source::Macros;
use tree_sitter::Node;

use super::syntax::{Syntax, ancestors, holds, words};

/// Of the macros that `text` names, and of those that these name.
pub(super) fn bodies<'a>(macros: &'a Macros, text: &'a str) -> Vec<&'a str> {
    let (mut texts, mut seen, mut next) = (vec![text], BTreeSet::new(), 0);
    while let Some(&text) = texts.get(next) {
        let named = words(text).filter(|&it| seen.insert(it)).filter_map(|it| macros.get(it));
        texts.extend(named.flatten().map(String::as_str));
        next += 1;
    }
    texts.split_off(1)
}

/// Of the macros in whose arguments `node` stands.
pub(super) fn bodies_around<'a>(
    macros: &'a Macros,
    syntax: &Syntax<'a>,
    node: Node<'_>,
) -> Vec<&'a str> {
    let calls = ancestors(node).filter(|it| it.kind() == "call_expression");
    let names = calls.filter_map(|it| it.child_by_field_name("function"));
    names.filter(|&it| !holds(it, node)).flat_map(|it| bodies(macros, syntax.text(it))).collect()
}

/// Whether it may take an argument's address or its spelling, which a local does not share.
pub(super) fn takes_more_than_values(body: &str) -> bool {
    // After a cast, the two meanings of `&` look alike. But a number or `p->field` is no argument.
    let may_be_argument = |operand: &str| {
        let operand = operand.trim_start_matches([' ', '(']);
        let rest =
            operand.trim_start_matches(|it: char| it.is_alphanumeric() || "_) ".contains(it));
        operand.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && !["->", "["].iter().any(|it| rest.starts_with(it))
    };
    body.contains('#') || body.replace("&&", "").split('&').skip(1).any(may_be_argument)
}

/// Such as `flush(w); count++`, of which an `if` without braces governs only the first.
pub(super) fn is_several_statements(body: &str) -> bool {
    let mut depth = 0;
    body.char_indices().any(|(at, character)| {
        depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
        let rest = || body[at + 1..].trim_start_matches([' ', ';']);
        let goes_on = || ["else", "while"].iter().any(|it| rest().starts_with(it));
        depth == 0 && ";}".contains(character) && !rest().is_empty() && !goes_on()
    })
}

#[cfg(test)]
mod tests {
    use super::{is_several_statements, takes_more_than_values};

    #[test]
    fn an_address_or_a_spelling_is_more_than_a_value() {
        for body in ["&x", "(char *) &(x)", "f(&x, p->y)", "puts(#x)"] {
            assert!(takes_more_than_values(body), "{body}");
        }
        for body in ["(x) && (y)", "(x) & 255", "(x) & (s)->mask", "&x[1]"] {
            assert!(!takes_more_than_values(body), "{body}");
        }
    }

    #[test]
    fn one_statement_may_have_several_parts() {
        for body in ["f(); g()", "{ f(); } g()", "if (x) { f(); } n++"] {
            assert!(is_several_statements(body), "{body}");
        }
        for body in ["f();", "do { f(); g(); } while (0)", "if (x) f(); else g()", "for (;;) f()"] {
            assert!(!is_several_statements(body), "{body}");
        }
    }
}
