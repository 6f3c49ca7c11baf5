//! Where a loop's text uses a value, held against where its IR does.
//!
//! Text at which the IR has an access is replaced. That leaves out a macro's body, another
//! variable of the same name, `sizeof` and `&`. A value that is updated is refused unless the text
//! shows every access, every way out and every call that could see it.

use memssa_explain::{Kept, KeptKind, Locals};
use memssa_source::Language;
use tree_sitter::Node;

use super::macros::{bodies_around, takes_more_than_values};
use super::syntax::{Syntax, ancestors, descendants, holds, offset_of};

pub(super) struct Uses<'a> {
    pub(super) value: &'a Kept,
    /// What the local replaces. There is at least one.
    pub(super) nodes: Vec<Node<'a>>,
    /// The statements that must find the value in memory, or may change it there. Their text stays.
    pub(super) observers: Vec<Node<'a>>,
}

impl<'a> Uses<'a> {
    pub(super) fn of(
        syntax: &'a Syntax<'_>,
        locals: &Locals,
        statement: Node<'a>,
        value: &'a Kept,
    ) -> Option<Uses<'a>> {
        let wanted = bare(&match value.kind {
            KeptKind::Data | KeptKind::Slice => value.expression.clone(),
            KeptKind::Invariant | KeptKind::Updated | KeptKind::Size => value.read(),
        });
        let offsets = value.accesses.iter().map(|&it| offset_of(syntax.source, it));
        let offsets: Vec<usize> = offsets.collect::<Option<_>>()?;
        let spelled = descendants(statement)
            .filter(|&it| is_candidate(it, value.kind) && bare(syntax.text(it)) == wanted);
        let (mut nodes, mut unused): (Vec<_>, Vec<_>) =
            spelled.partition(|&node| offsets.iter().any(|&it| is_accessed_at(node, it)));
        // The expression is copied to other places, where it must mean the same.
        let words = Vec::from_iter(descendants(*nodes.first()?).map(|it| syntax.text(it)));
        if descendants(statement).any(|it| is_declared(it) && words.contains(&syntax.text(it))) {
            return None;
        }
        let mut observers = Vec::new();
        if value.kind == KeptKind::Updated {
            // A macro's name is the place of all that its body expands to.
            let is_macro = |&it: &_| syntax.token_at(it).is_none_or(|it| it.is_named());
            if locals.jumps.iter().any(is_macro)
                || !offsets.iter().all(|&at| nodes.iter().any(|&it| is_accessed_at(it, at)))
            {
                return None;
            }
            observers.extend(descendants(statement).filter(|&it| leaves(it)));
        }
        for &call in &value.observers {
            let observer = statement_of(syntax.token_at(call)?, statement)?;
            // A `break` in its macro would skip what is put after it.
            let is_inside = |&it: &_| syntax.token_at(it).is_none_or(|it| holds(observer, it));
            if !leaves(observer) && locals.breaks.iter().any(is_inside) {
                return None;
            }
            observers.push(observer);
        }
        observers.sort_by_key(Node::start_byte);
        observers.dedup();
        let is_left = |node| observers.iter().any(|&it| holds(it, node));
        let macros = |node: Node<'_>| bodies_around(&locals.macros, syntax, node);
        let is_misused = |&node: &Node<'_>| macros(node).into_iter().any(takes_more_than_values);
        nodes.retain(|&it| !is_left(it));
        if value.kind == KeptKind::Updated {
            // An `assert` that this build leaves out must not read stale memory in another.
            unused.retain(|&it| !is_left(it) && !macros(it).is_empty());
            let may_be_address = |it: &Node<'_>| {
                locals.language == Language::Cxx
                    || ancestors(*it)
                        .take_while(|it| it.kind() != "argument_list")
                        .any(|it| syntax.text(it).starts_with('&'))
            };
            if unused.iter().any(may_be_address) || nodes.iter().chain(&unused).any(is_misused) {
                return None;
            }
            nodes.extend(unused);
        }
        nodes.retain(|it| !is_misused(it));
        (!nodes.is_empty()).then_some(Uses { value, nodes, observers })
    }
}

pub(super) fn leaves(statement: Node<'_>) -> bool {
    matches!(statement.kind(), "return_statement" | "goto_statement")
}

fn is_declared(name: Node<'_>) -> bool {
    let declares = |parent: Node<'_>| {
        parent.children_by_field_name("declarator", &mut parent.walk()).any(|it| it == name)
            || parent.kind().ends_with("_declarator")
                && parent.child_by_field_name("declarator").is_none()
    };
    name.kind() == "identifier" && name.parent().is_some_and(declares)
}

fn is_candidate(node: Node<'_>, kind: KeptKind) -> bool {
    let Some(parent) = node.parent() else { return false };
    let is_place = matches!(node.kind(), "identifier" | "field_expression" | "pointer_expression");
    match kind {
        _ if parent.kind() == "qualified_identifier" => false,
        KeptKind::Size => node.kind() == "call_expression",
        KeptKind::Data | KeptKind::Slice => {
            is_place
                && parent.kind() == "subscript_expression"
                && parent.child_by_field_name("argument") == Some(node)
        }
        KeptKind::Invariant | KeptKind::Updated => is_place,
    }
}

/// clang places a read in the expression, and an update at its operator.
fn is_accessed_at(node: Node<'_>, offset: usize) -> bool {
    let user = ancestors(node).skip(1).find(|it| it.kind() != "parenthesized_expression");
    let update = user.filter(|user| match user.kind() {
        "assignment_expression" => {
            user.child_by_field_name("left").is_some_and(|it| holds(it, node))
        }
        kind => kind == "update_expression",
    });
    let operator = update.and_then(|it| it.child_by_field_name("operator"));
    node.byte_range().contains(&offset) || operator.is_some_and(|it| it.start_byte() == offset)
}

/// The simple statement of the loop's body that holds a call.
fn statement_of<'a>(call: Node<'a>, whole: Node<'a>) -> Option<Node<'a>> {
    let statement = ancestors(call)
        .find(|it| it.kind().ends_with("_statement") || it.kind() == "declaration")?;
    let parent = statement.parent()?;
    let is_clause = parent.kind() == "for_statement"
        && parent.child_by_field_name("body") != Some(statement)
        || matches!(parent.kind(), "init_statement" | "condition_clause");
    let is_simple =
        matches!(statement.kind(), "expression_statement" | "declaration" | "return_statement");
    (is_simple && !is_clause && holds(whole, statement)).then_some(statement)
}

/// Without what two spellings of one expression may differ in.
fn bare(expression: &str) -> String {
    expression.replace(char::is_whitespace, "").replace("this->", "")
}
