//! Copies in metadata nodes and uniques them, since alias rules compare nodes by identity.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::{Item, MetadataId, MetadataSyntax, Name, Node, NodeOperand};

#[derive(Default)]
pub(super) struct Nodes {
    numbered: FxHashMap<u32, Numbered>,
    uniqued: FxHashMap<Box<[NodeOperand]>, MetadataId>,
}

#[derive(Clone, Copy)]
enum Numbered {
    /// Its operands are being read. It gets an id early only if they lead back to it.
    Open(Option<MetadataId>),
    Done(MetadataId),
}

impl Linker<'_> {
    pub(crate) fn node(&mut self, syntax: &MetadataSyntax) -> MetadataId {
        let node = match syntax {
            &MetadataSyntax::Reference(number) => return self.numbered_node(number),
            _ => self.read_node(syntax),
        };
        self.store_node(node, is_distinct(syntax))
    }

    fn numbered_node(&mut self, number: u32) -> MetadataId {
        match self.nodes.numbered.get_mut(&number) {
            Some(Numbered::Done(id)) => return *id,
            Some(Numbered::Open(early)) => {
                return *early.get_or_insert_with(|| self.function.metadata.push(Node::default()));
            }
            None => self.nodes.numbered.insert(number, Numbered::Open(None)),
        };
        let found = self.follow(Name::Metadata(number), |linker, item| match item {
            Item::Metadata(syntax) => Some((linker.read_node(syntax), is_distinct(syntax))),
            _ => None,
        });
        let (mut node, is_distinct) =
            found.unwrap_or((Node { is_incomplete: true, ..Node::default() }, true));
        node.number = Some(number);
        let id = match self.nodes.numbered[&number] {
            Numbered::Open(Some(early)) => {
                self.function.metadata[early] = node;
                early
            }
            _ => self.store_node(node, is_distinct),
        };
        self.nodes.numbered.insert(number, Numbered::Done(id));
        id
    }

    fn read_node(&mut self, syntax: &MetadataSyntax) -> Node {
        let MetadataSyntax::Tuple { operands, .. } = syntax else { return Node::default() };
        let mut node = Node {
            operands: operands.iter().map(|operand| self.operand(operand)).collect(),
            ..Node::default()
        };
        let is_incomplete = node.nodes().any(|below| self.function.metadata[below].is_incomplete);
        node.is_incomplete = is_incomplete;
        node
    }

    fn operand(&mut self, syntax: &MetadataSyntax) -> NodeOperand {
        match syntax {
            MetadataSyntax::Null => NodeOperand::Null,
            MetadataSyntax::String(text) => NodeOperand::String(text.clone()),
            MetadataSyntax::Value(text) => NodeOperand::Value(text.clone()),
            &MetadataSyntax::Integer { width, value } => NodeOperand::Integer { width, value },
            &MetadataSyntax::Reference(number) => NodeOperand::Node(self.numbered_node(number)),
            _ => {
                self.depth += 1;
                let node = self.node(syntax);
                self.depth -= 1;
                NodeOperand::Node(node)
            }
        }
    }

    fn store_node(&mut self, node: Node, is_distinct: bool) -> MetadataId {
        if is_distinct {
            return self.function.metadata.push(node);
        }
        *self
            .nodes
            .uniqued
            .entry(node.operands.clone())
            .or_insert_with(|| self.function.metadata.push(node))
    }

    /// A `!tbaa` tag. An old scalar tag becomes `(type, type, 0)`, as in LLVM.
    pub(crate) fn access_tag(&mut self, syntax: &MetadataSyntax) -> MetadataId {
        let tag = self.node(syntax);
        let node = &self.function.metadata[tag];
        if node.is_incomplete || node.node(0).is_some() && node.operands.len() >= 3 {
            return tag;
        }
        let number = node.number;
        let (scalar, immutable) = match &*node.operands {
            [name, parent, immutable] => {
                let (operands, immutable) =
                    ([name.clone(), parent.clone()].into(), immutable.clone());
                (self.store_node(Node { operands, ..Node::default() }, false), Some(immutable))
            }
            _ => (tag, None),
        };
        let zero = NodeOperand::Integer { width: 64, value: 0 };
        let operands = [NodeOperand::Node(scalar), NodeOperand::Node(scalar), zero]
            .into_iter()
            .chain(immutable)
            .collect();
        self.store_node(Node { operands, number, is_incomplete: false }, false)
    }

    /// Whether the `!llvm.loop` node with this number holds a hint, and does not turn it off.
    pub(crate) fn has_loop_hint(&mut self, number: u32, hint: &str) -> bool {
        let is_hint = |syntax: &MetadataSyntax| {
            let MetadataSyntax::Tuple { operands, .. } = syntax else { return false };
            matches!(operands.first(), Some(MetadataSyntax::String(name)) if name == hint)
                && !matches!(operands.get(1), Some(MetadataSyntax::Integer { value: 0, .. }))
        };
        let node = self.module.item(&Name::Metadata(number));
        let Some(Item::Metadata(MetadataSyntax::Tuple { operands, .. })) = node.as_deref() else {
            return false;
        };
        operands.iter().skip(1).any(|operand| match *operand {
            MetadataSyntax::Reference(number) => {
                let item = self.module.item(&Name::Metadata(number));
                matches!(item.as_deref(), Some(Item::Metadata(syntax)) if is_hint(syntax))
            }
            _ => is_hint(operand),
        })
    }

    pub(super) fn read_errno_tags(&mut self) {
        if self.function.metadata.is_empty() {
            return;
        }
        let list = self.module.item(&Name::NamedMetadata("llvm.errno.tbaa".into()));
        if let Some(Item::Metadata(MetadataSyntax::Tuple { operands, .. })) = list.as_deref() {
            self.function.errno_tags = operands.iter().map(|tag| self.node(tag)).collect();
        }
    }
}

/// A debug node counts as distinct, since its fields are not kept.
fn is_distinct(syntax: &MetadataSyntax) -> bool {
    !matches!(syntax, MetadataSyntax::Tuple { is_distinct: false, .. })
}
