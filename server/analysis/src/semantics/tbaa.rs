//! How TBAA tags and types are laid out in metadata.
//!
//! | Node | Operands |
//! |---|---|
//! | type | name, then a type and an offset for each member. A scalar's one member is its parent. |
//! | sized type | parent, size, name, then a type, an offset and a size for each member |
//! | tag | base type, access type, offset, a size if its types are sized, and an "immutable" flag |

use ir_grammar::{Arena, Function, FunctionFlags, MetadataId, Node};

/// A metadata tuple, whether a function holds it or it is still text.
pub trait MetadataNode<'a>: Copy {
    fn operand_count(self) -> usize;
    fn node(self, index: usize) -> Option<Self>;
    fn integer(self, index: usize) -> Option<i128>;
    fn string(self, index: usize) -> Option<&'a str>;
}

/// An access of type `access`, which lies at `offset` in a `base`.
#[derive(Clone, Copy)]
pub struct TbaaTag<Tuple> {
    pub base: TbaaType<Tuple>,
    pub access: TbaaType<Tuple>,
    pub offset: i128,
    /// Whether the memory never changes.
    pub is_immutable: bool,
}

impl<'a, Tuple: MetadataNode<'a>> TbaaTag<Tuple> {
    pub fn read(node: Tuple) -> Option<Self> {
        let (base, access) = (TbaaType(node.node(0)?), TbaaType(node.node(1)?));
        let flag = node.integer(if access.is_sized() { 4 } else { 3 });
        let is_immutable = flag.is_some_and(|flag| flag & 1 == 1);
        Some(Self { base, access, offset: node.integer(2)?, is_immutable })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TbaaType<Tuple>(pub Tuple);

impl<'a, Tuple: MetadataNode<'a>> TbaaType<Tuple> {
    pub fn is_sized(self) -> bool {
        self.0.operand_count() >= 3 && self.0.node(0).is_some()
    }

    pub fn name(self) -> Option<&'a str> {
        self.0.string(if self.is_sized() { 2 } else { 0 })
    }

    pub fn parent(self) -> Option<Self> {
        self.0.node(if self.is_sized() { 0 } else { 1 }).map(Self)
    }

    /// Each member's type and offset.
    pub fn members(self) -> impl Iterator<Item = (Self, i128)> + use<'a, Tuple> {
        let (first, step) = if self.is_sized() { (3, 3) } else { (1, 2) };
        let member = move |at| Some((Self(self.0.node(at)?), self.0.integer(at + 1).unwrap_or(0)));
        (first..self.0.operand_count()).step_by(step).filter_map(member)
    }

    /// The member in which `offset` lies, and the offset within that.
    pub fn member_at(self, offset: i128) -> Option<(Self, i128)> {
        let (member, start) = self.members().take_while(|&(_, start)| start <= offset).last()?;
        Some((member, offset.saturating_sub(start)))
    }
}

/// A node among those of a function, where equal ones have one id.
#[derive(Clone, Copy)]
pub(crate) struct UniquedNode<'a> {
    nodes: &'a Arena<MetadataId, Node>,
    pub(crate) id: MetadataId,
}

impl PartialEq for UniquedNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> MetadataNode<'a> for UniquedNode<'a> {
    fn operand_count(self) -> usize {
        self.nodes[self.id].operands.len()
    }

    fn node(self, index: usize) -> Option<Self> {
        Some(Self { id: self.nodes[self.id].node(index)?, ..self })
    }

    fn integer(self, index: usize) -> Option<i128> {
        self.nodes[self.id].integer(index)
    }

    fn string(self, index: usize) -> Option<&'a str> {
        self.nodes[self.id].string(index)
    }
}

/// `None` for a tag that could not be read in full, and so proves nothing.
pub(crate) fn tag(
    nodes: &Arena<MetadataId, Node>,
    id: MetadataId,
) -> Option<TbaaTag<UniquedNode<'_>>> {
    TbaaTag::read(UniquedNode { nodes, id }).filter(|_| !nodes[id].is_incomplete)
}

/// The type sanitizer has to see the very accesses that break TBAA's rules.
pub(crate) fn is_enabled(function: &Function) -> bool {
    !function.prototype.attributes.flags.contains(FunctionFlags::SANITIZE_TYPE)
}

pub(crate) fn is_immutable(function: &Function, id: MetadataId) -> bool {
    // Nearly every tag is too short to hold the flag.
    function.metadata[id].operands.len() > 3
        && is_enabled(function)
        && tag(&function.metadata, id).is_some_and(|it| it.is_immutable)
}
