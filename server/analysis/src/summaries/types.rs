//! TBAA tags of several functions in one table. Each function numbers its own metadata, so tags of
//! two functions can be compared only once they are copied here.

use std::hash::{DefaultHasher, Hash, Hasher};

use ir_grammar::{Arena, AttachmentKind, Function, MetadataId, NESTING_LIMIT, Node, NodeOperand};
use rustc_hash::FxHashMap;

use crate::alias::separate_tags;
use crate::semantics::tbaa;

#[derive(Default)]
pub(super) struct Types {
    /// A node comes after those that it names.
    nodes: Arena<MetadataId, Node>,
    ids: FxHashMap<Box<[NodeOperand]>, MetadataId>,
    fingerprints: Arena<MetadataId, u64>,
}

/// The id in the table of each node that was copied, or `None` if it cannot be.
type Copies = FxHashMap<MetadataId, Option<MetadataId>>;

/// A table to which nothing more is added, so that it needs no index.
pub(super) struct FinishedTypes(Arena<MetadataId, Node>);

impl PartialEq for FinishedTypes {
    fn eq(&self, Self(other): &Self) -> bool {
        self.0.len() == other.len()
            && self.0.ids().all(|id| self.0[id].operands == other[id].operands)
    }
}

impl Types {
    /// Copies the tags of a function's instructions, and returns their new ids.
    pub(super) fn import_tags_of(
        &mut self,
        function: &Function,
    ) -> FxHashMap<MetadataId, MetadataId> {
        let tags = function
            .instructions()
            .filter_map(|it| function.attached_node(it, AttachmentKind::Tbaa));
        let mut copies = Copies::default();
        let mut copy = |tag| {
            tbaa::tag(&function.metadata, tag).filter(|_| tbaa::is_enabled(function))?;
            Some((tag, self.import(&function.metadata, tag, &mut copies, 0)?))
        };
        tags.filter_map(&mut copy).collect()
    }

    /// Copies a whole table, and returns the new id of each node.
    pub(super) fn import_all(
        &mut self,
        FinishedTypes(nodes): &FinishedTypes,
    ) -> Arena<MetadataId, Option<MetadataId>> {
        let mut copies = Copies::default();
        nodes.ids().map(|id| self.import(nodes, id, &mut copies, 0)).collect()
    }

    pub(super) fn finish(self) -> FinishedTypes {
        FinishedTypes(self.nodes)
    }

    /// Equal nodes get one id. A cycle, as in an anonymous root, has no such identity and fails.
    fn import(
        &mut self,
        from: &Arena<MetadataId, Node>,
        id: MetadataId,
        copies: &mut Copies,
        depth: usize,
    ) -> Option<MetadataId> {
        if let Some(&known) = copies.get(&id) {
            return known;
        }
        copies.insert(id, None);
        if depth >= NESTING_LIMIT as usize {
            return None;
        }
        let operands = from[id].operands.iter().map(|operand| match operand {
            NodeOperand::Node(node) => {
                self.import(from, *node, copies, depth + 1).map(NodeOperand::Node)
            }
            other => Some(other.clone()),
        });
        let operands: Box<[NodeOperand]> = operands.collect::<Option<_>>()?;
        let copy = *self.ids.entry(operands).or_insert_with_key(|operands| {
            let mut hasher = DefaultHasher::new();
            for operand in operands {
                match *operand {
                    NodeOperand::Node(node) => self.fingerprints[node].hash(&mut hasher),
                    _ => operand.hash(&mut hasher),
                }
            }
            self.fingerprints.push(hasher.finish());
            self.nodes.push(Node { operands: operands.clone(), ..Node::default() })
        });
        copies.insert(id, Some(copy));
        Some(copy)
    }

    /// Orders tags by what they say. Their ids depend on what was copied before.
    pub(super) fn fingerprint(&self, tag: MetadataId) -> u64 {
        self.fingerprints[tag]
    }

    pub(super) fn are_apart(&self, first: MetadataId, second: MetadataId) -> bool {
        separate_tags(&self.nodes, first, second).is_some()
    }
}
