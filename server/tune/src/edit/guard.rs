//! A test before a loop, which passes exactly if its body will run.

use std::num::NonZeroU64;

use memssa_explain::Locals;
use tree_sitter::Node;

use super::syntax::{Syntax, children, descendants};

pub(super) enum Guard<'a> {
    /// Nobody would write `if (100 > 0)`.
    Needless,
    /// The loop makes its own test again.
    Repeated {
        test: String,
        /// That of a `for`, if the test needs it to have run.
        first_clause: Option<Node<'a>>,
    },
    /// A test such as `n--` must not run twice, so the `while` becomes a `do`.
    Moved { test: Node<'a> },
}

impl<'a> Guard<'a> {
    pub(super) fn of(syntax: &Syntax<'_>, statement: Node<'a>, locals: &Locals) -> Option<Self> {
        let is_one_line =
            |it: Node<'_>| !syntax.text(it).is_empty() && !syntax.text(it).contains('\n');
        let mut test = statement.child_by_field_name("condition")?;
        let is_while = statement.kind() == "while_statement";
        if is_while {
            let [_, inner, _] = children(test)[..] else { return None };
            test = inner;
        }
        if statement.kind() == "do_statement" || test.kind() == "declaration" || !is_one_line(test)
        {
            return None;
        }
        if !locals.has_pure_test {
            let is_with_keyword =
                test.parent()?.end_position().row == statement.start_position().row;
            return (is_while && is_with_keyword).then_some(Guard::Moved { test });
        }
        let first_clause = statement.child_by_field_name("initializer");
        if let Some(bound) = first_clause.and_then(|it| bound_from_zero(syntax, it, test))
            && let Some(is_signed) = locals.has_signed_test
        {
            let bound = syntax.text(bound);
            if bound.parse::<NonZeroU64>().is_ok() {
                return Some(Guard::Needless);
            }
            let test = format!("{bound} {} 0", if is_signed { ">" } else { "!=" });
            return Some(Guard::Repeated { test, first_clause: None });
        }
        let test = syntax.text(test).to_owned();
        first_clause.is_none_or(is_one_line).then_some(Guard::Repeated { test, first_clause })
    }

    pub(super) fn test(&self, syntax: &Syntax<'_>) -> Option<String> {
        match self {
            Guard::Needless => None,
            Guard::Repeated { test, .. } => Some(test.clone()),
            Guard::Moved { test } => Some(syntax.text(*test).to_owned()),
        }
    }

    pub(super) fn first_clause(&self) -> Option<Node<'a>> {
        if let Guard::Repeated { first_clause, .. } = self { *first_clause } else { None }
    }
}

/// The `n` of `for (T i = 0; i < n; …)`.
fn bound_from_zero<'a>(
    syntax: &Syntax<'_>,
    first_clause: Node<'_>,
    test: Node<'a>,
) -> Option<Node<'a>> {
    let [declarator] =
        Vec::from_iter(first_clause.children_by_field_name("declarator", &mut first_clause.walk()))
            [..]
    else {
        return None;
    };
    let text = |node: Node<'_>, field| Some(syntax.text(node.child_by_field_name(field)?));
    let (counter, bound) = (text(declarator, "declarator")?, test.child_by_field_name("right")?);
    let is_plain = text(declarator, "value")? == "0"
        && text(test, "left")? == counter
        && text(test, "operator")? == "<"
        && descendants(bound).all(|it| syntax.text(it) != counter);
    is_plain.then_some(bound)
}
