//! Values kept in locals for the length of a C or C++ loop.

use std::iter::successors;

use memssa_explain::{KeptKind, Locals, Replacement};
use memssa_source::{Language, Macros};
use tree_sitter::Node;

use super::borrows::borrow_before_loop;
use super::guard::Guard;
use super::layout::{Layout, Line, needs_braces};
use super::macros::{bodies, is_several_statements};
use super::syntax::{Grammar, Syntax, ancestors, descendants, holds, words};
use super::uses::{Uses, leaves};

/// The edits, in order, and those of the values for which they could be made.
pub fn keep_in_locals(source: &[u8], locals: &Locals) -> Option<(Vec<Replacement>, Locals)> {
    if locals.language == Language::Rust {
        return borrow_before_loop(source, locals);
    }
    let is_cxx = locals.language == Language::Cxx;
    let syntax = Syntax::parse(source, if is_cxx { Grammar::Cxx } else { Grammar::C })?;
    let keyword = syntax.token_at(locals.start)?;
    let statement = keyword.parent().filter(|it| it.start_byte() == keyword.start_byte())?;
    if !matches!(keyword.kind(), "for" | "while" | "do")
        || !is_editable(&syntax, statement, &locals.macros)
    {
        return None;
    }
    let guard = Guard::of(&syntax, statement, locals);
    let values = locals.values.iter().filter(|it| !it.needs_guard || guard.is_some());
    let mut uses = Vec::from_iter(values.filter_map(|it| Uses::of(&syntax, locals, statement, it)));
    let guard =
        guard.filter(|_| uses.iter().any(|it| it.value.needs_guard)).unwrap_or(Guard::Needless);
    // Of `s->io` and `s->io->room`, the longer is replaced.
    let all = Vec::from_iter(uses.iter().flat_map(|it| it.nodes.clone()));
    let moved = guard.first_clause();
    for each in &mut uses {
        each.nodes.retain(|&node| {
            !all.iter().chain(&moved).any(|&other| other != node && holds(other, node))
        });
    }
    uses.retain(|it| !it.nodes.is_empty());
    if uses.is_empty() {
        return None;
    }
    let mut taken = taken_names(&syntax, statement, locals);
    let kept = uses.into_iter().map(|it| Local::new(&syntax, it, &mut taken));
    let kept: Vec<Local<'_>> = kept.collect::<Option<_>>()?;
    let values = kept.iter().map(|it| it.uses.value.clone()).collect();
    let edits = rewrite(&syntax, statement, &guard, &kept, locals);
    Some((edits, Locals { values, ..locals.clone() }))
}

/// Whether the text is all there is to the loop, and control enters it only at its top.
fn is_editable(syntax: &Syntax<'_>, statement: Node<'_>, macros: &Macros) -> bool {
    let is_obstacle = |node: Node<'_>| match node.kind() {
        "labeled_statement"
        | "lambda_expression"
        | "try_statement"
        | "gnu_asm_expression"
        | "raw_string_literal"
        | "function_definition"
        | "co_await_expression"
        | "co_yield_statement"
        | "co_return_statement" => true,
        "case_statement" => {
            let switch = ancestors(node).find(|it| it.kind() == "switch_statement");
            switch.is_none_or(|it| !holds(statement, it))
        }
        "compound_statement" => node.parent().is_some_and(|it| it.kind().ends_with("_expression")),
        // New braces around it would take in all its statements.
        "expression_statement"
            if needs_braces(node)
                && node.parent().is_some_and(|it| it.kind() != "case_statement") =>
        {
            bodies(macros, syntax.text(node)).into_iter().any(is_several_statements)
        }
        kind => kind.starts_with("preproc_"),
    };
    // A pragma or an attribute belongs to the statement that follows it, and may hide in a macro.
    let mut before = successors(statement.prev_sibling(), Node::prev_sibling);
    let is_annotated = before.find(|it| it.kind() != "comment").is_some_and(|it| {
        let text = syntax.text(it);
        it.has_error()
            || text.contains("#pragma")
            || text.contains("_Pragma")
            || it.kind() == "preproc_call"
    });
    let has_plain_parent = statement.parent().is_some_and(|it| {
        it.kind().ends_with("_statement")
            && !matches!(it.kind(), "labeled_statement" | "attributed_statement")
            || it.kind() == "else_clause"
    });
    // The IR shows one instance of a template, and a loop around this one may be a parallel one.
    let is_shared = ancestors(statement).any(|it| {
        matches!(it.kind(), "template_declaration" | "lambda_expression")
            || it.kind() == "function_definition"
                && it
                    .child_by_field_name("declarator")
                    .is_some_and(|it| descendants(it).any(|it| it.kind() == "auto"))
    });
    let text = syntax.text(statement);
    has_plain_parent
        && !(is_annotated
            || is_shared
            || statement.has_error()
            || statement.kind() == "for_range_loop")
        && !(text.contains("\\\n") || text.contains("\\\r"))
        && !descendants(statement).any(is_obstacle)
}

/// What a new local must not be called: it would hide something, or be hidden.
fn taken_names(syntax: &Syntax<'_>, statement: Node<'_>, locals: &Locals) -> Vec<String> {
    let function = ancestors(statement).find(|it| it.kind() == "function_definition");
    let own = descendants(function.unwrap_or(syntax.root()))
        .filter(|it| matches!(it.kind(), "identifier" | "type_identifier"));
    let own = Vec::from_iter(own.map(|it| syntax.text(it))).join(" ");
    let texts = bodies(&locals.macros, &own).into_iter().chain([own.as_str()]);
    texts.flat_map(words).map(str::to_owned).chain(locals.taken_names.iter().cloned()).collect()
}

struct Local<'a> {
    uses: Uses<'a>,
    name: String,
    /// The value, as the author spells it.
    place: String,
}

impl<'a> Local<'a> {
    fn new(syntax: &Syntax<'_>, uses: Uses<'a>, taken: &mut Vec<String>) -> Option<Local<'a>> {
        if uses.nodes.iter().any(|&it| syntax.text(it).contains('\n')) {
            return None;
        }
        let mut place = syntax.text(uses.nodes[0]).to_owned();
        if uses.value.kind == KeptKind::Data {
            place += ".data()";
        }
        let words = Vec::from_iter(
            words(&place)
                .map(|it| it.trim_matches('_'))
                .filter(|&it| !it.is_empty() && it != "this"),
        );
        let last = words.last()?;
        let mut names =
            vec![words[words.len().saturating_sub(2)..].join("_"), format!("local_{last}")];
        if matches!(uses.value.kind, KeptKind::Invariant | KeptKind::Updated) {
            names.insert(0, (*last).to_owned());
        }
        let numbered = (2..).map(|number| format!("local_{last}{number}"));
        let name = names.into_iter().chain(numbered).find(|it| !taken.contains(it))?;
        taken.push(name.clone());
        Some(Local { uses, name, place })
    }

    fn is_updated(&self) -> bool {
        self.uses.value.kind == KeptKind::Updated
    }

    fn declaration(&self, is_cxx: bool) -> String {
        let Local { name, place, uses } = self;
        let ty = match &uses.value.c_type {
            _ if uses.value.kind == KeptKind::Data => "auto *".to_owned(),
            _ if is_cxx => "auto".to_owned(),
            Some(ty) => ty.clone(),
            None => format!("__typeof__({place})"),
        };
        let qualifier = if self.is_updated() || !uses.observers.is_empty() { "" } else { "const " };
        match ty.ends_with('*') {
            true => format!("{ty}{qualifier}{name} = {place};"),
            false => format!("{qualifier}{ty} {name} = {place};"),
        }
    }

    /// What the local replaces for one use, and with what text.
    fn put(&self, syntax: &Syntax<'_>, node: Node<'a>) -> (Node<'a>, String) {
        // The brackets of `(*p)++` have no use without the star.
        let outer = node.parent().filter(|it| {
            it.kind() == "parenthesized_expression"
                && it.child_count() == 3
                && it.parent().is_some_and(|it| {
                    matches!(
                        it.kind(),
                        "update_expression" | "subscript_expression" | "field_expression"
                    )
                })
        });
        let node = outer.unwrap_or(node);
        // `return*p` needs a space that it did not need before.
        let is_glued =
            syntax.source[..node.start_byte()].last().is_some_and(u8::is_ascii_alphanumeric);
        (node, format!("{}{}", if is_glued { " " } else { "" }, self.name))
    }

    fn store(&self) -> String {
        format!("{} = {};", self.place, self.name)
    }
}

fn rewrite(
    syntax: &Syntax<'_>,
    statement: Node<'_>,
    guard: &Guard<'_>,
    kept: &[Local<'_>],
    locals: &Locals,
) -> Vec<Replacement> {
    let is_cxx = locals.language == Language::Cxx;
    let mut layout = Layout::new(syntax, statement);
    let (mut before, mut closers, mut depth): (Vec<Line>, Vec<Line>, _) =
        (Vec::new(), Vec::new(), 0);
    if let Some(test) = guard.test(syntax) {
        if let Some(clause) = guard.first_clause() {
            let is_declaration = clause.kind() == "declaration";
            if is_declaration && !needs_braces(statement) {
                before.push((0, "{".to_owned()));
                closers.push((0, "}".to_owned()));
                depth += 1;
            }
            before.push((depth, format!("{};", syntax.text(clause).trim_end_matches(';'))));
            layout.replace(clause, if is_declaration { ";" } else { "" });
        }
        before.push((depth, format!("if ({test}) {{")));
        closers.insert(0, (depth, "}".to_owned()));
        depth += 1;
    }
    before.extend(kept.iter().map(|it| (depth, it.declaration(is_cxx))));
    layout.indent(statement, depth);
    layout.open(statement, &before, depth, 0);

    let shift = if layout.starts_line(statement) { depth } else { 0 };
    let mut observers = Vec::from_iter(kept.iter().flat_map(|it| it.uses.observers.clone()));
    observers.sort_by_key(Node::start_byte);
    observers.dedup();
    for observer in observers {
        let seen = kept.iter().filter(|it| it.uses.observers.contains(&observer));
        let reloads = seen.clone().filter(|_| !leaves(observer));
        let reloads = Vec::from_iter(reloads.map(|it| (0, format!("{} = {};", it.name, it.place))));
        let stores = seen.filter(|it| it.is_updated()).map(|it| (0, it.store()));
        layout.open(observer, &Vec::from_iter(stores), 0, shift);
        layout.close(observer, &reloads, shift);
    }

    let uses = kept.iter().flat_map(|it| it.uses.nodes.iter().map(|&node| it.put(syntax, node)));
    let mut uses = Vec::from_iter(uses);
    if let Guard::Moved { test } = *guard {
        let inside = Vec::from_iter(uses.extract_if(.., |it| holds(test, it.0)));
        layout.test_last(statement, test, inside, shift);
    }
    uses.iter().for_each(|(node, name)| layout.replace(*node, name));
    let stores =
        kept.iter().filter(|it| it.is_updated() && locals.may_end).map(|it| (depth, it.store()));
    layout.close(statement, &Vec::from_iter(stores.chain(closers)), 0);
    layout.finish()
}
