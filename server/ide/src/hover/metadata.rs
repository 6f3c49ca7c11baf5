//! What a TBAA tag or a list of alias scopes says. Both are known by their shape, so that a
//! node's own line explains it too.

use ir_grammar::MetadataSyntax::{self, Integer, Reference, String as Text, Tuple};
use ir_grammar::{Item, Name};
use memssa_analysis::semantics::{MetadataNode, TbaaTag};
use memssa_document::markup::Inline;
use memssa_document::{Markup, Part};

/// Also ends a cycle of types.
const LONGEST_PATH: usize = 32;
const MOST_SCOPES: usize = 20;

pub(super) fn describe<'a>(node: &'a MetadataSyntax, part: &Part<'a>, text: &mut Markup) {
    if let Tuple { operands, .. } = node {
        describe_tag(Node { operands, part }, text)
            .or_else(|| describe_scopes(operands, part, text));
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

/// The operands of a tuple, with the module in which the nodes that they name are found.
#[derive(Clone, Copy)]
struct Node<'a, 'part> {
    operands: &'a [MetadataSyntax],
    part: &'part Part<'a>,
}

impl<'a> MetadataNode<'a> for Node<'a, '_> {
    fn operand_count(self) -> usize {
        self.operands.len()
    }

    fn node(self, index: usize) -> Option<Self> {
        Some(Node { operands: operands(self.operands.get(index)?, self.part)?, ..self })
    }

    fn integer(self, index: usize) -> Option<i128> {
        if let Integer { value, .. } = self.operands.get(index)? { Some(*value) } else { None }
    }

    fn string(self, index: usize) -> Option<&'a str> {
        if let Text(text) = self.operands.get(index)? { Some(text) } else { None }
    }
}

fn describe_tag(node: Node<'_, '_>, text: &mut Markup) -> Option<()> {
    let TbaaTag { base, access, offset, is_immutable } = TbaaTag::read(node)?;
    let (base_name, access_name) = (base.name()?, access.name()?);
    let code = |name: &str| Inline::Code(name.to_owned());

    let mut sentence = vec!["TBAA tag: an access of ".into(), code(access_name)];
    if base_name != access_name {
        sentence.extend([Inline::Text(format!(" at offset {offset} of ")), code(base_name)]);
    }
    sentence.push(if is_immutable { ", in memory that never changes." } else { "." }.into());
    text.paragraph(sentence);

    let path = std::iter::successors(Some((base, offset)), |&(ty, offset)| {
        // A sized scalar does not list its parent among its members.
        ty.member_at(offset).or_else(|| Some((ty.parent()?, offset)))
    });
    let names = path.take(LONGEST_PATH).map_while(|(ty, _)| ty.name());
    text.paragraph(names.enumerate().flat_map(|(index, name)| {
        [if index == 0 { "Type path: " } else { " → " }.into(), code(name)]
    }));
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
