//! What a TBAA tag or a list of alias scopes says. Both are known by their shape, so that a
//! node's own line explains it too.

use ir_grammar::MetadataSyntax::{self, Integer, Reference, String as Text, Tuple};
use ir_grammar::{Item, Name};

use crate::Markup;
use crate::base::document::Part;
use crate::base::markup::Inline;

/// Also ends a cycle of types.
const LONGEST_PATH: usize = 32;
const MOST_SCOPES: usize = 20;

pub(super) fn describe<'a>(node: &'a MetadataSyntax, part: &Part<'a>, text: &mut Markup) {
    if let Tuple { operands, .. } = node {
        describe_tag(operands, part, text).or_else(|| describe_scopes(operands, part, text));
    }
}

/// The operands of a tuple, written in place or named.
fn operands<'a>(node: &'a MetadataSyntax, part: &Part<'a>) -> Option<&'a [MetadataSyntax]> {
    match node {
        Tuple { operands, .. } => Some(operands),
        &Reference(number) => match &**part.lookup(&Name::Metadata(number))?.parsed() {
            Item::Metadata(Tuple { operands, .. }) => Some(operands),
            _ => None,
        },
        _ => None,
    }
}

/// A TBAA type. A scalar's parent counts as its field at offset 0.
struct TypeNode<'a> {
    name: &'a str,
    fields: Vec<(&'a MetadataSyntax, i128)>,
    has_size: bool,
}

impl<'a> TypeNode<'a> {
    fn read(node: &'a MetadataSyntax, part: &Part<'a>) -> Option<TypeNode<'a>> {
        let field = |field: &'a [MetadataSyntax]| match field.get(1) {
            Some(&Integer { value, .. }) => (&field[0], value),
            _ => (&field[0], 0),
        };
        let (name, fields, has_size) = match operands(node, part)? {
            [Text(name), fields @ ..] => (name, fields.chunks(2).map(field).collect(), false),
            [parent, Integer { .. }, Text(name)] => (name, vec![(parent, 0)], true),
            [_, Integer { .. }, Text(name), fields @ ..] => {
                (name, fields.chunks(3).map(field).collect(), true)
            }
            _ => return None,
        };
        Some(TypeNode { name, fields, has_size })
    }
}

fn describe_tag<'a>(tag: &'a [MetadataSyntax], part: &Part<'a>, text: &mut Markup) -> Option<()> {
    let [base, access, Integer { value: offset, .. }, rest @ ..] = tag else { return None };
    let (base, access) = (TypeNode::read(base, part)?, TypeNode::read(access, part)?);
    let code = |name: &str| Inline::Code(name.to_owned());

    let mut sentence = vec!["TBAA tag: an access of ".into(), code(access.name)];
    if base.name != access.name {
        sentence.extend([Inline::Text(format!(" at offset {offset} of ")), code(base.name)]);
    }
    let is_constant =
        matches!(rest.get(usize::from(base.has_size)), Some(Integer { value: 1, .. }));
    sentence.push(if is_constant { ", in memory that never changes." } else { "." }.into());
    text.paragraph(sentence);

    let path = std::iter::successors(Some((base, *offset)), |(node, offset)| {
        let &(field, start) = node.fields.iter().rfind(|(_, start)| start <= offset)?;
        Some((TypeNode::read(field, part)?, offset.checked_sub(start)?))
    });
    let steps = path.take(LONGEST_PATH).enumerate().flat_map(|(index, (node, _))| {
        [if index == 0 { "Type path: " } else { " → " }.into(), code(node.name)]
    });
    text.paragraph(steps);
    Some(())
}

fn describe_scopes<'a>(
    list: &'a [MetadataSyntax],
    part: &Part<'a>,
    text: &mut Markup,
) -> Option<()> {
    let describe = |scope| {
        let (scope, rest) = scope_name(scope, part, 2)?;
        let (domain, _) = scope_name(&rest[1], part, 1)?;
        Some([scope, " in the domain ".into(), domain])
    };
    let scopes: Vec<_> = list.iter().take(MOST_SCOPES).map(describe).collect::<Option<_>>()?;
    scopes.first()?;
    text.paragraph(["Alias scopes:".into()]);
    scopes.into_iter().for_each(|scope| text.bullet(scope));
    if list.len() > MOST_SCOPES {
        text.bullet([Inline::Text(format!("and {} more", list.len() - MOST_SCOPES))]);
    }
    Some(())
}

/// A scope or a domain starts with itself or a string, and may have a name after `length` operands.
fn scope_name<'a>(
    node: &'a MetadataSyntax,
    part: &Part<'a>,
    length: usize,
) -> Option<(Inline, &'a [MetadataSyntax])> {
    let all = operands(node, part)?;
    let name = match (all.first()?, all.get(length..)?) {
        (_, [Text(name)]) | (Text(name), []) => name.to_string(),
        (first @ Reference(number), []) if first == node => format!("!{number}"),
        _ => return None,
    };
    Some((Inline::Code(name), all))
}
