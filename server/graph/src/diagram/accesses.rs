//! The def-use graph: an edge leads from each access to those that have it as an operand.

use ir_grammar::Arena;
use memssa_analysis::mssa::AccessId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diagram, Edge, EdgeKind, FrameOf, Node, NodeKind};
use crate::rows::Rows;

pub(super) fn add(diagram: &mut Diagram, rows: &Rows<'_>, frame_of: FrameOf<'_>) {
    let function = rows.function;
    let ssa = function.ssa();
    let mut nodes = Arena::filled(ssa.id_count(), 0);
    // The Uses of one def in one loop share a node, or a def would fan out to hundreds.
    let mut uses = FxHashMap::default();
    for access in [AccessId::LIVE_ON_ENTRY].into_iter().chain(ssa.accesses()) {
        let row = rows.access(access);
        let (line, frame) = (row.line.unwrap_or(0), frame_of(ssa.block(access)));
        let fresh = diagram.nodes.len();
        nodes[access] = if ssa[access].is_use() {
            *uses.entry((function.defining_access(access), frame)).or_insert(fresh)
        } else {
            fresh
        };
        if nodes[access] == fresh {
            let name = row.annotation.split('(').next().unwrap_or_default().to_owned();
            let (kind, lines) = (NodeKind::Accesses, line..=line);
            diagram.nodes.push(Node { kind, name, lines, frame, rows: Vec::new() });
        }
        diagram.nodes[nodes[access]].rows.push(row);
    }

    let mut known = FxHashSet::default();
    let mut connect = |operand: AccessId, user: AccessId, kind: EdgeKind| {
        let (from, to) = (nodes[operand], nodes[user]);
        if known.insert((from, to)) {
            diagram.edges.push(Edge { from, to, kind, label: String::new() });
        }
    };
    for access in ssa.accesses() {
        if let Some(operand) = function.defining_access(access) {
            connect(operand, access, EdgeKind::Forward);
        }
        for &(block, operand) in ssa[access].incoming() {
            let is_back = function.flow().cycles().is_retreating(block, ssa.block(access));
            let kind = if is_back { EdgeKind::Back } else { EdgeKind::Forward };
            connect(operand, access, kind);
        }
    }
}
