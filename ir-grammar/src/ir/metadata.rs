//! Metadata: as an item spells it, and as a function holds it after uniquing.

use smol_str::SmolStr;

use crate::debug::DebugFields;
use crate::{Span, define_id};

/// Metadata as written, with other nodes named by number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataSyntax {
    Null,
    Reference(u32),
    String(SmolStr),
    Integer {
        width: u32,
        value: i128,
    },
    Tuple {
        is_distinct: bool,
        operands: Vec<MetadataSyntax>,
    },
    /// `!DILocation(...)` and its like.
    Debug(Box<DebugNode>),
    /// Any other value, as spelled.
    Value(SmolStr),
}

/// The fields of a debug node that lead to a place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugNode {
    /// Such as `DISubprogram`.
    pub kind: SmolStr,
    pub line: u32,
    pub column: u32,
    pub scope: Option<u32>,
    pub inlined_at: Option<u32>,
    pub file: Option<u32>,
    /// `name`, or a file's `filename`.
    pub name: Option<SmolStr>,
    pub linkage_name: Option<SmolStr>,
    pub directory: Option<SmolStr>,
    pub fields: DebugFields,
}

define_id! {
    /// Nodes are uniqued: equal ones that are not `distinct` have one id.
    pub struct MetadataId;
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub operands: Box<[NodeOperand]>,
    /// The first number under which the node was met.
    pub number: Option<u32>,
    /// Whether it, or a node below it, is missing or unreadable. Then it proves nothing.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NodeOperand {
    Null,
    Node(MetadataId),
    String(SmolStr),
    Integer { width: u32, value: i128 },
    Value(SmolStr),
}

impl Node {
    pub fn node(&self, index: usize) -> Option<MetadataId> {
        if let NodeOperand::Node(node) = self.operands.get(index)? { Some(*node) } else { None }
    }

    pub fn integer(&self, index: usize) -> Option<i128> {
        match self.operands.get(index)? {
            NodeOperand::Integer { value, .. } => Some(*value),
            _ => None,
        }
    }

    pub fn string(&self, index: usize) -> Option<&str> {
        if let NodeOperand::String(text) = self.operands.get(index)? { Some(text) } else { None }
    }

    /// The operands that are nodes.
    pub fn nodes(&self) -> impl Iterator<Item = MetadataId> + Clone {
        (0..self.operands.len()).filter_map(|index| self.node(index))
    }
}

/// `!kind !7` on an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub kind: AttachmentKind,
    /// `None` for a node written in place.
    pub number: Option<u32>,
    /// `None` for `Debug` and `Other`, whose nodes are not read.
    pub node: Option<MetadataId>,
    /// Whether it is a `!llvm.loop` that holds `llvm.licm.disable`.
    pub disables_licm: bool,
    /// From the comma before it to the end of the node.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttachmentKind {
    Debug,
    Tbaa,
    AliasScope,
    NoAlias,
    InvariantLoad,
    InvariantGroup,
    Range,
    NonNull,
    NoUndef,
    Align,
    Dereferenceable,
    DereferenceableOrNull,
    Captures,
    Other,
}
