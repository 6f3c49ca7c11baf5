//! The places that a Rust loop mentions, such as `self.rows[y]`, and which of them cannot change in it.
//!
//! Once a place is borrowed, the borrow checker refuses nearly all that could change it. It lets
//! pass a change of an index, and an assignment to a reference on the way. The text shows those.

use tree_sitter::Node;

use super::syntax::{Syntax, descendants};

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Step<'a> {
    Field(&'a str),
    Index(&'a str),
}

/// A variable, and all the fields and elements that are taken of it.
pub(super) struct Place<'a> {
    pub(super) root: &'a str,
    pub(super) steps: Vec<Step<'a>>,
    /// The variable, and then the expression that ends with each step.
    pub(super) nodes: Vec<Node<'a>>,
}

impl<'a> Place<'a> {
    /// One for each word that may name a variable, also in a pattern and in a macro's arguments.
    pub(super) fn all(syntax: &'a Syntax<'_>, statement: Node<'a>) -> Vec<Place<'a>> {
        let is_word = |it: &Node<'_>| {
            matches!(it.kind(), "identifier" | "self" | "shorthand_field_identifier")
        };
        descendants(statement).filter(is_word).map(|it| Place::starting_at(syntax, it)).collect()
    }

    fn starting_at(syntax: &'a Syntax<'_>, word: Node<'a>) -> Place<'a> {
        let mut place = Place { root: syntax.text(word), steps: Vec::new(), nodes: vec![word] };
        let mut node = word;
        while let Some(parent) = node.parent().filter(|it| it.named_child(0) == Some(node)) {
            let last = || parent.named_child(1).map_or("", |it| syntax.text(it));
            match parent.kind() {
                "field_expression" if !is_method(parent) => place.steps.push(Step::Field(last())),
                "index_expression" => place.steps.push(Step::Index(last())),
                _ => break,
            }
            node = parent;
            place.nodes.push(node);
        }
        place
    }

    pub(super) fn starts_with(&self, root: &str, steps: &[Step<'_>]) -> bool {
        self.root == root && self.steps.starts_with(steps)
    }

    /// Whether a write to this place leaves that one as it is. An element is no part of a slice's
    /// address and length.
    pub(super) fn spares(&self, root: &str, steps: &[Step<'_>], is_slice: bool) -> bool {
        let are_two_fields =
            |it| matches!(it, (&Step::Field(own), &Step::Field(other)) if own != other);
        self.root != root
            || self.steps.iter().zip(steps).any(are_two_fields)
            || is_slice && self.steps.len() > steps.len()
    }
}

pub(super) fn is_method(field: Node<'_>) -> bool {
    field.parent().is_some_and(|it| {
        matches!(it.kind(), "call_expression" | "generic_function")
            && it.named_child(0) == Some(field)
    })
}

/// Whether an index is a number, or a variable that the loop only reads.
pub(super) fn is_invariant(index: &str, places: &[Place<'_>]) -> bool {
    let is_read = |it: &Place<'_>| {
        let (node, Some(parent)) = (it.nodes[0], it.nodes[0].parent()) else { return false };
        match parent.kind() {
            "assignment_expression" | "compound_assignment_expr" | "let_declaration" => {
                parent.named_child(0) != Some(node)
                    && parent.child_by_field_name("pattern") != Some(node)
            }
            "index_expression"
            | "binary_expression"
            | "type_cast_expression"
            | "range_expression"
            | "arguments" => true,
            _ => false,
        }
    };
    index.chars().all(|it| it.is_alphanumeric() || it == '_')
        && places.iter().filter(|it| it.root == index).all(is_read)
}

/// Whether the place that ends with `node` is assigned to, or borrowed mutably.
pub(super) fn is_written(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| match parent.kind() {
        "assignment_expression" | "compound_assignment_expr" => parent.named_child(0) == Some(node),
        "reference_expression" => {
            parent.named_child(0).is_some_and(|it| it.kind() == "mutable_specifier")
        }
        "unary_expression" | "parenthesized_expression" => is_written(parent),
        _ => false,
    })
}
