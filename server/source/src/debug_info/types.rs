//! The types of the source, as far as they say what stands at an offset.

use std::iter::successors;

use ir_grammar::{DebugFlags, DebugNode, DebugTag};

use super::nodes::LONGEST_CHAIN;
use super::{Nodes, identifier};

/// How many members one type may list, those of its base classes and variants included.
const MOST_MEMBERS: usize = 8192;
const DEEPEST_BASE: u32 = 32;

/// A type without its aliases and qualifiers.
#[derive(Clone, Copy)]
pub(crate) struct SourceType<'a> {
    nodes: &'a Nodes<'a>,
    pub node: &'a DebugNode,
    /// With them.
    declared: &'a DebugNode,
    /// How many of an array's dimensions are indexed already.
    dimension: usize,
    pub(crate) is_const: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar,
    Pointer,
    /// A C++ reference.
    Reference,
    Array,
    /// A struct, a class, a union or a Rust enum.
    Record,
}

/// A member. Those of base classes, variants and unnamed members count as the type's own.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    /// `None` for an enum's tag, and for a base class whose members are not described.
    pub name: Option<&'a str>,
    pub ty: Option<SourceType<'a>>,
    pub offset: i64,
    pub size: i64,
    /// The variant of a Rust enum that has it.
    pub variant: Option<&'a str>,
    pub(crate) is_public: bool,
    pub(crate) is_bit_field: bool,
    /// The type that declares it.
    pub owner: &'a DebugNode,
}

impl<'a> SourceType<'a> {
    /// The type of a variable or a member. `None` for `void`, or if it is not described.
    pub(crate) fn of(nodes: &'a Nodes<'a>, typed: &DebugNode) -> Option<SourceType<'a>> {
        SourceType::new(nodes, nodes.get(typed.fields.ty)?)
    }

    /// What a function returns.
    pub(crate) fn result_of(nodes: &'a Nodes<'a>, function: &DebugNode) -> Option<SourceType<'a>> {
        let signature = nodes.get(function.fields.ty)?;
        SourceType::new(nodes, nodes.list(signature.fields.elements).next()??)
    }

    pub(crate) fn first_parameter_of(
        nodes: &'a Nodes<'a>,
        function: &DebugNode,
    ) -> Option<SourceType<'a>> {
        let signature = nodes.get(function.fields.ty)?;
        SourceType::new(nodes, nodes.list(signature.fields.elements).nth(1)??)
    }

    fn new(nodes: &'a Nodes<'a>, node: &'a DebugNode) -> Option<SourceType<'a>> {
        let (declared, mut is_const, mut is_restrict) = (node, false, false);
        for node in successors(Some(node), |it| nodes.get(it.fields.ty)).take(LONGEST_CHAIN) {
            match node.fields.tag {
                DebugTag::Const => is_const = true,
                DebugTag::Restrict => is_restrict = true,
                DebugTag::Alias => {}
                _ => {
                    return Some(SourceType {
                        nodes,
                        node,
                        declared,
                        dimension: 0,
                        is_const,
                        is_restrict,
                    });
                }
            }
        }
        None
    }

    /// As C declares a variable of it, without its own qualifiers: `const struct node *`. `None` if
    /// that takes more than names and stars.
    pub(crate) fn c_spelling(self) -> Option<String> {
        let chain = successors(Some(self.declared), |it| self.nodes.get(it.fields.ty));
        let (mut stars, mut is_const) = (String::new(), false);
        for node in chain.take(LONGEST_CHAIN) {
            let keyword = match node.fields.tag {
                DebugTag::Const => {
                    is_const = !stars.is_empty();
                    continue;
                }
                DebugTag::Restrict => continue,
                DebugTag::Pointer if !is_const => {
                    stars.push('*');
                    continue;
                }
                DebugTag::Structure => "struct ",
                DebugTag::Union => "union ",
                DebugTag::Enumeration => "enum ",
                DebugTag::Alias => "",
                _ if node.kind == "DIBasicType" => "",
                _ => return None,
            };
            let (qualifier, name) = (if is_const { "const " } else { "" }, node.name.as_deref()?);
            return Some(format!("{qualifier}{keyword}{name} {stars}").trim_end().to_owned());
        }
        None
    }

    pub(crate) fn shape(self) -> Shape {
        match self.node.fields.tag {
            DebugTag::Pointer => Shape::Pointer,
            DebugTag::Reference => Shape::Reference,
            DebugTag::Array => Shape::Array,
            DebugTag::Class | DebugTag::Structure | DebugTag::Union => Shape::Record,
            _ => Shape::Scalar,
        }
    }

    /// With its generic arguments. Empty if it has none.
    pub(crate) fn full_name(self) -> &'a str {
        self.node.name.as_deref().unwrap_or_default()
    }

    pub(crate) fn name(self) -> &'a str {
        self.full_name().split('<').next().unwrap_or_default()
    }

    /// In bytes. `None` if it is 0 or not known.
    pub(crate) fn size(self) -> Option<i64> {
        let mut bytes = self.node.fields.size / 8;
        for dimension in self.nodes.list(self.node.fields.elements).take(self.dimension) {
            bytes = bytes.checked_div(dimension?.fields.count)?;
        }
        (bytes > 0).then_some(bytes as i64)
    }

    /// What a pointer or a reference leads to, or an array's element.
    pub(crate) fn target(self) -> Option<SourceType<'a>> {
        let dimension = self.dimension + 1;
        match self.nodes.list(self.node.fields.elements).nth(dimension) {
            Some(_) => Some(SourceType { dimension, ..self }),
            None => SourceType::of(self.nodes, self.node),
        }
    }

    pub(crate) fn first_generic_argument(self) -> Option<SourceType<'a>> {
        SourceType::of(self.nodes, self.nodes.list(self.node.fields.template_parameters).next()??)
    }

    /// Whether C and C++ let it alias anything. In Rust, whether it is `u8` or `i8`.
    pub(crate) fn is_byte(self) -> bool {
        let is_integer =
            |it: &str| it.starts_with("DW_ATE_signed") || it.starts_with("DW_ATE_unsigned");
        self.size() == Some(1)
            && (self.node.fields.constant.as_deref().is_some_and(is_integer)
                || self.name() == "byte")
    }

    /// Whether another compile unit has its members. Clang leaves most classes so.
    pub(crate) fn is_declaration(self) -> bool {
        self.node.fields.flags.contains(DebugFlags::DECLARATION)
    }

    pub(crate) fn fields(self) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        let mut pending = vec![(self.node, 0u64, None, 0)];
        let mut members = 0..MOST_MEMBERS;
        while let Some((owner, start, variant, depth)) = pending.pop() {
            let tag = self.nodes.get(owner.fields.discriminator);
            for member in self.nodes.list(owner.fields.elements).flatten().chain(tag) {
                if members.next().is_none() || depth > DEEPEST_BASE {
                    return Vec::new();
                }
                let (flags, ty) = (member.fields.flags, SourceType::of(self.nodes, member));
                let start = start.saturating_add(member.fields.offset);
                let record = ty.filter(|it| it.shape() == Shape::Record && !it.is_declaration());
                let is_variant = owner.fields.tag == DebugTag::VariantPart && member.name.is_some();
                let inner = match member.fields.tag {
                    DebugTag::VariantPart => Some(member),
                    _ if flags.intersects(DebugFlags::STATIC | DebugFlags::VIRTUAL) => continue,
                    DebugTag::Member if member.name.is_some() && !is_variant => None,
                    DebugTag::Member | DebugTag::Inheritance => record.map(|it| it.node),
                    _ => continue,
                };
                if let Some(inner) = inner {
                    let variant = if is_variant { identifier(member) } else { variant };
                    pending.push((inner, start, variant, depth + 1));
                    continue;
                }
                let bits = match member.fields.tag {
                    // A base of one byte is empty.
                    DebugTag::Inheritance => ty.map(|it| it.node.fields.size).filter(|&it| it > 8),
                    _ => Some(member.fields.size),
                };
                let Some(bits) = bits else { continue };
                let is_private = flags.contains(DebugFlags::PRIVATE)
                    || owner.fields.tag == DebugTag::Class && !flags.contains(DebugFlags::PUBLIC);
                fields.push(Field {
                    name: identifier(member)
                        .or(member.name.as_deref().filter(|it| it.starts_with("_vptr"))),
                    ty,
                    offset: (start / 8) as i64,
                    size: (start % 8).saturating_add(bits).div_ceil(8) as i64,
                    variant,
                    is_public: !is_private,
                    is_bit_field: flags.contains(DebugFlags::BIT_FIELD),
                    owner,
                });
            }
        }
        fields
    }
}

impl Field<'_> {
    pub(crate) fn contains(&self, offset: i64) -> bool {
        // An array at the end of a C struct may be declared without a length.
        let is_open = self.ty.is_some_and(|it| it.shape() == Shape::Array) && self.size == 0;
        self.offset <= offset && (offset - self.offset < self.size || is_open && self.is_in_c())
    }

    /// Rust's members have no line.
    fn is_in_c(&self) -> bool {
        self.owner.line > 0
    }
}
