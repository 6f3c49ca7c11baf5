//! New statements around old ones, laid out as their neighbours are.

use std::iter::successors;

use memssa_explain::Replacement;
use tree_sitter::Node;

use super::syntax::{Syntax, ancestors, descendants};

/// A line of code, after how many levels deeper it stands than the statement that it joins.
pub(super) type Line = (usize, String);

pub(super) struct Layout<'a> {
    syntax: &'a Syntax<'a>,
    newline: &'static str,
    /// One level of indentation.
    level: &'a str,
    /// Those at one offset are in the order of their text.
    edits: Vec<Replacement>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(syntax: &'a Syntax<'a>, around: Node<'_>) -> Layout<'a> {
        let own = indentation(syntax, around);
        let inner = descendants(around).filter_map(|it| indentation(syntax, it).strip_prefix(own));
        let outer = ancestors(around).filter_map(|it| own.strip_prefix(indentation(syntax, it)));
        let level = outer.chain(inner).find(|it| !it.is_empty()).unwrap_or("    ");
        let first_line = syntax.source.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let newline = if first_line.ends_with(b"\r") { "\r\n" } else { "\n" };
        Layout { syntax, newline, level, edits: Vec::new() }
    }

    pub(super) fn replace(&mut self, node: Node<'_>, text: &str) {
        self.edits.push((node.byte_range(), text.to_owned()));
    }

    /// Moves all lines of a statement but its first.
    pub(super) fn indent(&mut self, statement: Node<'_>, levels: usize) {
        if levels == 0 || !self.starts_line(statement) {
            return;
        }
        let source = self.syntax.source;
        for end in statement.byte_range().filter(|&it| source[it] == b'\n') {
            if !matches!(source.get(end + 1), Some(b'\r' | b'\n')) {
                self.insert(end + 1, self.level.repeat(levels));
            }
        }
    }

    /// Puts `lines` before a statement, which then stands `depth` levels deeper. All of it is moved
    /// by `shift` levels. [`Layout::close`] must follow.
    pub(super) fn open(&mut self, statement: Node<'_>, lines: &[Line], depth: usize, shift: usize) {
        let mut text = String::new();
        if needs_braces(statement) {
            let mut before = successors(statement.prev_sibling(), Node::prev_sibling);
            match before.find(|it| it.kind() != "comment").filter(|_| self.starts_line(statement)) {
                Some(head) => self.insert(head.end_byte(), " {".to_owned()),
                None => text += "{ ",
            }
        }
        let next_depths = lines.iter().skip(1).map(|it| it.0).chain([depth]);
        for ((_, line), next) in lines.iter().zip(next_depths) {
            text += &format!("{line}{}", self.break_line(statement, statement, next + shift));
        }
        self.insert(statement.start_byte(), text);
    }

    pub(super) fn close(&mut self, statement: Node<'_>, lines: &[Line], shift: usize) {
        let mut text = String::new();
        for (depth, line) in lines {
            text += &format!("{}{line}", self.break_line(statement, statement, depth + shift));
        }
        if let Some(parent) = statement.parent().filter(|_| needs_braces(statement)) {
            text += &format!("{}}}", self.break_line(statement, parent, shift));
        }
        self.insert(statement.end_byte(), text);
    }

    /// Makes a `do` of a `while`, with some nodes of its test replaced.
    pub(super) fn test_last(
        &mut self,
        statement: Node<'_>,
        test: Node<'_>,
        mut replaced: Vec<(Node<'_>, String)>,
        shift: usize,
    ) {
        let (mut text, start) = (self.syntax.text(test).to_owned(), test.start_byte());
        replaced.sort_by_key(|it| it.0.start_byte());
        for (node, new) in replaced.iter().rev() {
            text.replace_range(node.start_byte() - start..node.end_byte() - start, new);
        }
        let head = statement.start_byte()..test.parent().unwrap_or(test).end_byte();
        let is_glued = self.syntax.source.get(head.end).is_some_and(|it| !it.is_ascii_whitespace());
        self.edits.push((head, if is_glued { "do " } else { "do" }.to_owned()));
        let body = statement.child_by_field_name("body");
        let gap = match body.is_some_and(|it| it.kind() == "compound_statement") {
            true => " ".to_owned(),
            false => self.break_line(statement, statement, shift),
        };
        self.insert(statement.end_byte(), format!("{gap}while ({text});"));
    }

    /// In order, and no two touch.
    pub(super) fn finish(mut self) -> Vec<Replacement> {
        self.edits.retain(|(range, text)| !range.is_empty() || !text.is_empty());
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        self.edits.dedup_by(|next, before| {
            let touches = before.0.end == next.0.start;
            if touches {
                before.0.end = next.0.end;
                before.1 += &next.1;
            }
            touches
        });
        self.edits
    }

    fn insert(&mut self, offset: usize, text: String) {
        self.edits.push((offset..offset, text));
    }

    /// A space, if the statement itself shares its line.
    fn break_line(&self, statement: Node<'_>, aligned: Node<'_>, levels: usize) -> String {
        if !self.starts_line(statement) {
            return " ".to_owned();
        }
        [self.newline, &self.level.repeat(levels), indentation(self.syntax, aligned)].concat()
    }

    pub(super) fn starts_line(&self, node: Node<'_>) -> bool {
        indentation(self.syntax, node).len() == node.start_position().column
    }
}

/// Whether it is the whole body of another statement. After a `case`, C takes no declaration.
pub(super) fn needs_braces(statement: Node<'_>) -> bool {
    statement.parent().is_some_and(|parent| match parent.kind() {
        "compound_statement" | "block" => false,
        "case_statement" => statement.kind() != "declaration",
        _ => true,
    })
}

/// Of the line on which it starts.
fn indentation<'a>(syntax: &Syntax<'a>, node: Node<'_>) -> &'a str {
    let line = &syntax.source[node.start_byte() - node.start_position().column..];
    let length = line.iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
    str::from_utf8(&line[..length]).unwrap_or_default()
}
