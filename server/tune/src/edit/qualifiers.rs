//! Where a qualifier goes in a declaration.

use std::iter::successors;

use memssa_explain::{Qualifier, Replacement};
use tree_sitter::Node;

use super::syntax::{Grammar, Syntax, ancestors, children, descendants, words};

/// `function` is declared on `line`.
pub fn qualify(
    source: &[u8],
    qualifier: &Qualifier,
    line: u32,
    function: &str,
) -> Option<Replacement> {
    // Only C's grammar knows its old definitions.
    let grammars: &[Grammar] = match qualifier {
        Qualifier::Restrict { keyword: "restrict", .. } => &[Grammar::C, Grammar::Cxx],
        Qualifier::Restrict { .. } | Qualifier::RestrictThis => &[Grammar::Cxx, Grammar::C],
        Qualifier::Reference { .. } => &[Grammar::Rust],
    };
    grammars.iter().find_map(|&grammar| {
        let syntax = Syntax::parse(source, grammar)?;
        let declarator = declarator(&syntax, line, function)?;
        let list = declarator.child_by_field_name("parameters")?;
        match qualifier {
            _ if shows_type(&syntax, declarator, qualifier, function) => None,
            Qualifier::Restrict { parameter, keyword } => {
                let offset = before_name(&syntax, declarator, list, parameter)?;
                Some((offset..offset, format!("{keyword} ")))
            }
            Qualifier::RestrictThis => {
                let others = successors(list.next_sibling(), Node::next_sibling);
                let last = others.take_while(|it| it.kind() == "type_qualifier").last();
                let end = last.unwrap_or(list).end_byte();
                (!list.has_error()).then(|| (end..end, " __restrict".to_owned()))
            }
            Qualifier::Reference { parameter, is_mutable } => {
                reference(&syntax, list, parameter, *is_mutable)
            }
        }
    })
}

/// The qualifier is part of a type, so a template that is given that type may do something else.
fn shows_type(
    syntax: &Syntax<'_>,
    declarator: Node<'_>,
    qualifier: &Qualifier,
    function: &str,
) -> bool {
    match qualifier {
        Qualifier::Restrict { parameter, .. } => {
            let definition = ancestors(declarator).find(|it| it.kind() == "function_definition");
            let words = Vec::from_iter(definition.iter().flat_map(|&it| words(syntax.text(it))));
            let takes_type = |it: &str| matches!(it.trim_matches('_'), "decltype" | "typeof");
            words.windows(2).any(|it| takes_type(it[0]) && it[1] == parameter)
        }
        // The grammar misreads `&A::f` among a template's arguments, so the text is searched.
        Qualifier::RestrictThis => {
            let text = String::from_utf8_lossy(syntax.source);
            let is_name = |it: char| it.is_alphanumeric() || "_: ".contains(it);
            let mut operands = text
                .split('&')
                .skip(1)
                .filter_map(|it| it.split_at_checked(it.find(|it| !is_name(it))?));
            let member = format!("::{}", function.rsplit("::").next().unwrap_or_default());
            operands.any(|(name, rest)| name.trim().ends_with(&member) && !rest.starts_with('('))
        }
        Qualifier::Reference { .. } => false,
    }
}

/// A macro may have renamed the function, so another name on its line will do.
fn declarator<'a>(syntax: &'a Syntax<'_>, line: u32, function: &str) -> Option<Node<'a>> {
    let name = function.rsplit("::").next()?;
    let on_line = descendants(syntax.root()).filter_map(|node| {
        let field = match node.kind() {
            "function_declarator" => "declarator",
            "function_item" => "name",
            _ => return None,
        };
        let own = node.child_by_field_name(field)?;
        let is_named = syntax.text(own).rsplit("::").next() == Some(name);
        (own.end_position().row + 1 == line as usize).then_some((node, is_named))
    });
    on_line.min_by_key(|&(_, is_named)| !is_named).map(|it| it.0)
}

/// The parameter's declaration is in the list, or in old C after it.
fn before_name(
    syntax: &Syntax<'_>,
    function: Node<'_>,
    list: Node<'_>,
    parameter: &str,
) -> Option<usize> {
    let old = successors(function.next_sibling(), Node::next_sibling);
    let declarations =
        children(list).into_iter().chain(old.filter(|it| it.kind() == "declaration"));
    let declarators = declarations
        .flat_map(|it| Vec::from_iter(it.children_by_field_name("declarator", &mut it.walk())));
    let name = declarators
        .filter_map(|it| successors(Some(it), |&it| inner_declarator(it)).last())
        .find(|&it| syntax.text(it) == parameter)?;
    let bracket = name.next_sibling().filter(|it| it.kind() == "[");
    Some(bracket.map_or(name.start_byte(), |it| it.end_byte()))
}

fn inner_declarator(declarator: Node<'_>) -> Option<Node<'_>> {
    declarator.child_by_field_name("declarator").or_else(|| declarator.named_child(0))
}

fn reference(
    syntax: &Syntax<'_>,
    list: Node<'_>,
    parameter: &str,
    is_mutable: bool,
) -> Option<Replacement> {
    let is_meant = |it: &Node<'_>| {
        it.child_by_field_name("pattern").is_some_and(|it| syntax.text(it) == parameter)
    };
    let pointer = children(list).into_iter().find(is_meant)?.child_by_field_name("type")?;
    let (kind, reference) = if is_mutable { ("mut", "&mut ") } else { ("const", "&") };
    if pointer.kind() != "pointer_type" || syntax.text(pointer.child(1)?) != kind {
        return None;
    }
    let target = pointer.child_by_field_name("type")?;
    Some((pointer.start_byte()..target.start_byte(), reference.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::{Qualifier, qualify};

    /// What `«` and `»` enclose is to be inserted. The function is declared on the second line.
    #[track_caller]
    fn check(qualifier: &Qualifier, function: &str, marked: &str) {
        let marked = format!("void f(int *p);\r\n{marked}");
        let parts = Vec::from_iter(marked.split(['«', '»']));
        let source = [parts[0], parts.get(2).unwrap_or(&"")].concat();
        let expected = parts.get(1).map(|text| (parts[0].len()..parts[0].len(), text.to_string()));
        assert_eq!(qualify(source.as_bytes(), qualifier, 2, function), expected, "{marked}");
    }

    #[test]
    fn restrict_goes_before_the_parameters_name() {
        let restrict = Qualifier::Restrict { parameter: "p".to_owned(), keyword: "restrict" };
        for marked in [
            "void f(int *«restrict »p) {}",
            "void g(int *p); void f(struct p *q, /* int *p, */\n  handle «restrict »p) {}",
            "void f(int n, float p[«restrict »n]) {}",
            "int f(n, p) int n; char *«restrict »p; {}",
            "int EXPORT renamed(const Image &«restrict »p = Image()) {}",
            "void f(void (*g)(int *p), int *«restrict »p) {}",
            "void f(PARAMETERS) { int *p; }",
            "void f(int *p) { g<decltype(p)>(); }",
            "",
        ] {
            check(&restrict, "f", marked);
        }
    }

    #[test]
    fn restrict_for_this_follows_the_other_qualifiers() {
        for (function, marked) in [
            ("A::f", "void A::f(int (*g)(int))« __restrict» {}"),
            ("A::f", "API(1) int f() const« __restrict» noexcept {}"),
            ("A::operator()", "int operator()(int i)« __restrict» {}"),
            ("A::f", "void A::f(char *out)« __restrict» & {}"),
            ("A::f", "void A::f(int"),
            ("A::f", "void A::f() {} int v = Is<decltype(&A::f)>::v;"),
            ("A::f", "int &A::f()« __restrict» {}"),
        ] {
            check(&Qualifier::RestrictThis, function, marked);
        }
    }

    #[test]
    fn a_raw_pointer_becomes_a_reference_of_its_own_kind() {
        let source = "fn f(v: *mut u8, k: *const u8) {}";
        let edited = |parameter: &str, is_mutable| {
            let qualifier = Qualifier::Reference { parameter: parameter.to_owned(), is_mutable };
            let (range, text) = qualify(source.as_bytes(), &qualifier, 1, "f")?;
            Some([&source[..range.start], &text, &source[range.end..]].concat())
        };
        assert_eq!(edited("v", true).unwrap(), "fn f(v: &mut u8, k: *const u8) {}");
        assert_eq!(edited("k", false).unwrap(), "fn f(v: *mut u8, k: &u8) {}");
        assert_eq!(edited("k", true), None);
    }
}
