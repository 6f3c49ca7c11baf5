//! A parsed source, and ways around its tree that need no recursion.

use std::iter::successors;

use memssa_explain::Position;
use tree_sitter::{Node, Parser, Tree};

#[derive(Clone, Copy)]
pub(super) enum Grammar {
    C,
    Cxx,
    Rust,
}

pub(super) struct Syntax<'a> {
    pub(super) source: &'a [u8],
    tree: Tree,
}

impl<'a> Syntax<'a> {
    pub(super) fn parse(source: &'a [u8], grammar: Grammar) -> Option<Syntax<'a>> {
        let language = match grammar {
            Grammar::C => tree_sitter_c::LANGUAGE,
            Grammar::Cxx => tree_sitter_cpp::LANGUAGE,
            Grammar::Rust => tree_sitter_rust::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).ok()?;
        Some(Syntax { source, tree: parser.parse(source, None)? })
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// Empty unless it is UTF-8.
    pub(super) fn text(&self, node: Node<'_>) -> &'a str {
        node.utf8_text(self.source).unwrap_or_default()
    }

    pub(super) fn token_at(&self, position: Position) -> Option<Node<'_>> {
        let offset = offset_of(self.source, position)?;
        self.root().descendant_for_byte_range(offset, offset + 1)
    }
}

pub(crate) fn offset_of(source: &[u8], (line, column): Position) -> Option<usize> {
    let lines = source.split_inclusive(|&byte| byte == b'\n');
    let above: usize = lines.take(line.checked_sub(1)? as usize).map(<[u8]>::len).sum();
    Some(above + column.checked_sub(1)? as usize)
}

/// The node itself first, and then in the order of the text.
pub(super) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    successors(Some(node), move |_| {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return None;
                }
            }
        }
        Some(cursor.node())
    })
}

/// The node itself first.
pub(super) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    successors(Some(node), Node::parent)
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub(super) fn holds(outer: Node<'_>, inner: Node<'_>) -> bool {
    outer.start_byte() <= inner.start_byte() && inner.end_byte() <= outer.end_byte()
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}
