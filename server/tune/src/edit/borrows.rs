//! Slices borrowed, and values copied, before a Rust loop.

use std::iter::successors;

use memssa_explain::{Kept, KeptKind, Locals, Replacement};
use tree_sitter::Node;

use super::layout::{Layout, Line};
use super::places::{Place, Step, is_invariant, is_method, is_written};
use super::syntax::{Grammar, Syntax, ancestors, children, descendants, holds, words};

const LOOPS: [&str; 3] = ["for_expression", "while_expression", "loop_expression"];

/// A place that one local will stand for.
struct Hoisted<'a> {
    root: &'a str,
    steps: &'a [Step<'a>],
    kind: KeptKind,
    /// What the local replaces. There is at least one.
    nodes: Vec<Node<'a>>,
    is_mutable: bool,
}

/// The edits, in order, and what they keep.
pub(super) fn borrow_before_loop(
    source: &[u8],
    locals: &Locals,
) -> Option<(Vec<Replacement>, Locals)> {
    let syntax = Syntax::parse(source, Grammar::Rust)?;
    let whole = ancestors(syntax.token_at(locals.start)?).find(|it| LOOPS.contains(&it.kind()))?;
    let function = ancestors(whole).find(|it| it.kind() == "function_item")?;
    let statement =
        whole.parent().filter(|it| it.kind() == "expression_statement").unwrap_or(whole);
    if !is_editable(&syntax, function, statement) {
        return None;
    }
    let places = Place::all(&syntax, whole);
    let guard = guard(&syntax, whole);
    let (mut hoisted, mut needs_guard): (Vec<Hoisted<'_>>, _) = (Vec::new(), false);
    for place in &places {
        let Some(each) = Hoisted::of(&syntax, place, &places, locals) else { continue };
        let overlaps =
            |&other: &Node<'_>| each.nodes.iter().any(|&it| holds(it, other) || holds(other, it));
        if hoisted.iter().flat_map(|it| &it.nodes).any(overlaps) {
            continue;
        }
        // An index may panic, so it moves only if the loop would have got to it first thing.
        let starts = |field| {
            let part = whole.child_by_field_name(field);
            part.is_some_and(|part| each.nodes.iter().any(|&it| comes_first(&syntax, it, part)))
        };
        if each.steps.iter().any(|it| matches!(it, Step::Index(_)))
            && !starts("value")
            && !starts("condition")
        {
            if guard.is_none() || !starts("body") {
                continue;
            }
            needs_guard = true;
        }
        hoisted.push(each);
    }
    // A copy is made before the borrow that would forbid it.
    hoisted.sort_by_key(|it| it.kind == KeptKind::Slice);
    let kept = |it: &Hoisted<'_>| Kept::new(syntax.text(it.nodes[0]).to_owned(), it.kind);
    let values = Vec::from_iter(hoisted.iter().map(kept));
    let edits = rewrite(
        &syntax,
        function,
        statement,
        guard.filter(|it| needs_guard && !it.is_empty()),
        &hoisted,
    );
    (!values.is_empty()).then(|| (edits, Locals { values, ..locals.clone() }))
}

/// Whether the loop is a statement of safe code, whose text shows all that it does with a variable.
fn is_editable(syntax: &Syntax<'_>, function: Node<'_>, statement: Node<'_>) -> bool {
    let mut before = successors(statement.prev_sibling(), Node::prev_sibling);
    let before = before.find(|it| !it.kind().ends_with("comment"));
    let is_obstacle = |it: Node<'_>| match it.kind() {
        "unsafe" => ancestors(it).nth(1).is_some_and(|it| {
            it.kind() == "function_modifiers" || holds(it, statement) || holds(statement, it)
        }),
        "macro_definition" => true,
        "ref_pattern" | "attribute_item" => holds(statement, it),
        "string_literal" | "raw_string_literal" => {
            holds(statement, it) && syntax.text(it).contains('\n')
        }
        _ => false,
    };
    statement.parent().is_some_and(|it| it.kind() == "block")
        && before.is_none_or(|it| it.kind() != "attribute_item")
        && !statement.has_error()
        && !descendants(function).any(is_obstacle)
}

impl<'a> Hoisted<'a> {
    /// The longest start of `place` that is the same in each iteration, if it is worth a local.
    fn of(
        syntax: &Syntax<'_>,
        place: &'a Place<'a>,
        places: &[Place<'a>],
        locals: &Locals,
    ) -> Option<Self> {
        let is_fixed =
            |it: &&Step<'_>| !matches!(it, Step::Index(index) if !is_invariant(index, places));
        let (root, length) = (place.root, place.steps.iter().take_while(is_fixed).count());
        let (steps, is_slice) = (&place.steps[..length], length < place.steps.len());
        let (uses, others): (Vec<_>, Vec<_>) =
            places.iter().partition(|it| it.starts_with(root, steps));
        let node_of = |it: &&Place<'a>| {
            let outer = it.nodes[length].parent().filter(|it| syntax.text(*it).starts_with('*'));
            outer
                .filter(|it| !is_slice && it.kind() == "unary_expression")
                .unwrap_or(it.nodes[length])
        };
        let nodes = Vec::from_iter(uses.iter().map(node_of));
        let text = syntax.text(nodes[0]);
        let is_worth_it = if is_slice {
            length > 0 && nodes.iter().all(|&it| is_indexed_or_measured(syntax, it))
        } else {
            let is_behind_pointer = length > 1 || text.contains(['*', '[']);
            let is_stuck = locals.values.iter().any(|it| it.expression == text);
            let is_value = |&it: &Node<'_>| {
                syntax.text(it) == text
                    && !is_written(it)
                    && it.parent().is_some_and(|it| it.kind() != "reference_expression")
            };
            uses.iter().all(|it| it.steps.len() == length)
                && nodes.iter().all(is_value)
                && (is_stuck || is_behind_pointer && nodes.iter().any(|&it| is_number(syntax, it)))
        };
        let is_safe = others.iter().all(|it| it.spares(root, steps, is_slice));
        (is_worth_it && is_safe && !text.contains('\n')).then(|| Hoisted {
            root,
            steps,
            kind: if is_slice { KeptKind::Slice } else { KeptKind::Invariant },
            is_mutable: uses.iter().filter_map(|it| it.nodes.last()).any(|&it| is_written(it)),
            nodes,
        })
    }

    /// `data` for `self.inner.data`, and `rows_y` for `image.rows[y]`.
    fn name(&self, taken: &[String]) -> String {
        let mut words = vec![self.root];
        for step in self.steps {
            match *step {
                Step::Field(field) if !field.starts_with(char::is_numeric) => words = vec![field],
                Step::Field(word) | Step::Index(word) => words.push(word),
            }
        }
        let name = words.join("_").replace("r#", "").to_lowercase();
        let others =
            (1..).map(|it| if it == 1 { format!("local_{name}") } else { format!("{name}{it}") });
        let mut names = [name.clone()].into_iter().chain(others);
        names.find(|it| !taken.contains(it)).expect("there is no end of them")
    }
}

fn is_indexed_or_measured(syntax: &Syntax<'_>, node: Node<'_>) -> bool {
    node.parent().is_some_and(|it| {
        it.named_child(0) == Some(node)
            && (it.kind() == "index_expression" || is_length(syntax, it))
    })
}

fn is_length(syntax: &Syntax<'_>, field: Node<'_>) -> bool {
    is_method(field)
        && field.child_by_field_name("field").is_some_and(|it| syntax.text(it) == "len")
}

/// Whether it is an operand of arithmetic. That takes it by value in each iteration, so it is `Copy`.
fn is_number(syntax: &Syntax<'_>, node: Node<'_>) -> bool {
    let operator = node.parent().and_then(|it| it.child_by_field_name("operator"));
    operator.is_some_and(|it| {
        ["+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>"]
            .contains(&syntax.text(it).trim_end_matches('='))
    })
}

/// Whether running `node` itself, its operands aside, does more than give a value or panic.
fn has_effect(syntax: &Syntax<'_>, node: Node<'_>) -> bool {
    match node.kind() {
        "call_expression" => !node.named_child(0).is_some_and(|it| is_length(syntax, it)),
        "macro_invocation"
        | "assignment_expression"
        | "compound_assignment_expr"
        | "try_expression"
        | "await_expression"
        | "return_expression"
        | "break_expression"
        | "continue_expression" => true,
        kind => LOOPS.contains(&kind),
    }
}

/// Whether `node` surely runs when `part` does, and before anything that could be seen.
fn comes_first(syntax: &Syntax<'_>, node: Node<'_>, part: Node<'_>) -> bool {
    let is_sure = |it: Node<'_>| {
        let Some(parent) = it.parent() else { return false };
        let is_first = parent.named_child(0) == Some(it);
        match parent.kind() {
            // The right side runs first.
            "assignment_expression" | "compound_assignment_expr" if is_first => {
                let mut right =
                    parent.child_by_field_name("right").into_iter().flat_map(descendants);
                !right.any(|it| has_effect(syntax, it))
            }
            "binary_expression" => {
                is_first || children(parent).iter().all(|it| !matches!(it.kind(), "&&" | "||"))
            }
            "let_declaration" => parent.child_by_field_name("value") == Some(it),
            "if_expression" | "match_expression" => is_first,
            "block" => parent == part,
            "assignment_expression"
            | "compound_assignment_expr"
            | "expression_statement"
            | "arguments"
            | "call_expression"
            | "field_expression"
            | "index_expression"
            | "parenthesized_expression"
            | "range_expression"
            | "reference_expression"
            | "type_cast_expression"
            | "unary_expression" => true,
            _ => false,
        }
    };
    holds(part, node)
        && ancestors(node).take_while(|&it| it != part).all(is_sure)
        && !descendants(part).any(|it| it.end_byte() <= node.start_byte() && has_effect(syntax, it))
}

/// A test before the loop, which passes exactly if its body will run. It is empty if that is sure.
fn guard(syntax: &Syntax<'_>, whole: Node<'_>) -> Option<String> {
    let head = whole.child_by_field_name("value").or(whole.child_by_field_name("condition"))?;
    let is_plain = |it: Node<'_>| !has_effect(syntax, it) && !it.kind().starts_with("let_");
    if !descendants(head).all(is_plain) || syntax.text(head).contains('\n') {
        return None;
    }
    if whole.kind() == "while_expression" {
        return Some(syntax.text(head).to_owned());
    }
    let [start, dots, end] = children(head)[..] else { return None };
    let operator = [("..", ">"), ("..=", ">=")].into_iter().find(|it| it.0 == dots.kind())?.1;
    let texts = [start, end].map(|it| syntax.text(it));
    if let [Ok(start), Ok(end)] = texts.map(str::parse::<u64>) {
        return (start < end).then(String::new);
    }
    [start, end]
        .into_iter()
        .any(has_own_type)
        .then(|| format!("{} {operator} {}", texts[1], texts[0]))
}

/// `1 << bits` has none. It takes its type from the loop, and in a test would be an `i32`.
fn has_own_type(mut node: Node<'_>) -> bool {
    // The left operand's type is the result's. Beside a literal, so is the right one's, but for a shift.
    while matches!(
        node.kind(),
        "binary_expression" | "unary_expression" | "parenthesized_expression"
    ) {
        let is_shift = children(node).iter().any(|it| matches!(it.kind(), "<<" | ">>"));
        let right = node.child_by_field_name("right").filter(|_| !is_shift);
        let Some(left) = node.named_child(0) else { return false };
        node = right.filter(|_| left.kind() == "integer_literal").unwrap_or(left);
    }
    matches!(
        node.kind(),
        "identifier"
            | "scoped_identifier"
            | "field_expression"
            | "index_expression"
            | "call_expression"
            | "type_cast_expression"
    )
}

fn rewrite(
    syntax: &Syntax<'_>,
    function: Node<'_>,
    statement: Node<'_>,
    guard: Option<String>,
    hoisted: &[Hoisted<'_>],
) -> Vec<Replacement> {
    // A format string may name a variable too.
    let texts = descendants(function).filter(|it| {
        matches!(it.kind(), "identifier" | "self" | "string_content" | "shorthand_field_identifier")
    });
    let mut taken = Vec::from_iter(texts.flat_map(|it| words(syntax.text(it))).map(str::to_owned));
    let (mut layout, depth) = (Layout::new(syntax, statement), usize::from(guard.is_some()));
    let mut before: Vec<Line> = Vec::from_iter(guard.iter().map(|it| (0, format!("if {it} {{"))));
    for each in hoisted {
        let (name, place) = (each.name(&taken), syntax.text(each.nodes[0]));
        before.push(match (each.kind, each.is_mutable) {
            (KeptKind::Slice, true) => (depth, format!("let {name} = &mut {place}[..];")),
            (KeptKind::Slice, false) => (depth, format!("let {name} = &{place}[..];")),
            _ => (depth, format!("let {name} = {place};")),
        });
        each.nodes.iter().for_each(|&node| layout.replace(node, &name));
        taken.push(name);
    }
    layout.indent(statement, depth);
    layout.open(statement, &before, depth, 0);
    layout.close(statement, &Vec::from_iter(guard.map(|_| (0, "}".to_owned()))), 0);
    layout.finish()
}
