//! The control-flow graph: a node for each block, with its accesses.

use ir_grammar::{Arena, BlockId, Kind, ValueId};
use memssa_analysis::mssa::AccessId;
use memssa_document::{FunctionView, count};
use rustc_hash::FxHashMap;

use super::{Diagram, Edge, EdgeKind, FrameOf, Node, NodeKind};
use crate::rows::Rows;
use crate::text::{cut_end, one_line};

/// In a function with more blocks, regions without memory accesses are folded.
const FOLD_ABOVE: usize = 100;
const LONGEST_LABEL: usize = 14;

pub(super) fn add(
    diagram: &mut Diagram,
    rows: &Rows<'_>,
    frame_of: FrameOf<'_>,
    all_instructions: bool,
) {
    let function = rows.function;
    let blocks = &function.ir().blocks;
    let heads = if blocks.len() > FOLD_ABOVE && !all_instructions {
        region_heads(function)
    } else {
        blocks.ids().collect()
    };
    let mut sizes = Arena::filled(blocks.len(), 0);
    heads.values().for_each(|&head| sizes[head] += 1);

    let mut nodes = Arena::filled(blocks.len(), 0);
    for block in blocks.ids().filter(|&block| heads[block] == block) {
        nodes[block] = diagram.nodes.len();
        let mut node = node(rows, block, frame_of(block), all_instructions);
        if sizes[block] > 1 {
            node.kind = NodeKind::Folded;
            node.name = format!("{} + {}", node.name, count(sizes[block] - 1, "block"));
            node.rows.clear();
        }
        diagram.nodes.push(node);
    }
    let folded: usize = sizes.values().filter(|&&size| size > 1).sum();
    if folded > 0 {
        diagram.notices.push(format!("{folded} blocks without memory accesses are folded."));
    }

    // A `switch` may reach a block many times, which is drawn as one edge with many labels.
    let mut known = FxHashMap::default();
    for block in blocks.ids() {
        for (index, &target) in function.ir().successors(block).iter().enumerate() {
            let (from, to) = (nodes[heads[block]], nodes[heads[target]]);
            let (kind, label) = describe(function, block, index);
            if from == to && kind != EdgeKind::Back && block != target {
                continue;
            }
            let place = *known.entry((from, to)).or_insert_with(|| {
                diagram.edges.push(Edge { from, to, kind, label: String::new() });
                diagram.edges.len() - 1
            });
            let labels = &mut diagram.edges[place].label;
            if sizes[heads[block]] == 1 {
                let separator = if labels.is_empty() { "" } else { ", " };
                *labels = cut_end(&format!("{labels}{separator}{label}"), LONGEST_LABEL);
            }
        }
    }
}

fn node(rows: &Rows<'_>, block: BlockId, frame: Option<usize>, all_instructions: bool) -> Node {
    let function = rows.function;
    let (ir, ssa) = (function.ir(), function.ssa());
    let instructions = &ir.blocks[block].instructions;
    let last = instructions.last().copied();
    // A terminator is worth a row if it says what its edges do not.
    let is_shown = |instruction: ValueId| {
        all_instructions || Some(instruction) == last && ir.successors(block).len() != 1
    };
    let entry = (block == ir.entry()).then_some(AccessId::LIVE_ON_ENTRY);
    let head = entry.into_iter().chain(ssa.phi(block)).map(|access| rows.access(access));
    let body = instructions.iter().filter_map(|&instruction| match ssa.access(instruction) {
        Some(access) => Some(rows.access(access)),
        None if matches!(ir[instruction].kind, Kind::Dropped) => None,
        None => is_shown(instruction).then(|| rows.instruction(instruction)),
    });
    let first_line = rows.line(ir.source.labels[block]);
    let end = last.map(|last| function.locate(ir.source.values[last].span).end);
    let is_reachable = function.flow().dominators().is_reachable(block);
    Node {
        kind: if is_reachable { NodeKind::Block } else { NodeKind::Unreachable },
        name: rows.block_name(block),
        lines: first_line..=end.map_or(first_line, |end| rows.line_at(end)),
        frame,
        rows: head.chain(body).collect(),
    }
}

/// The edge to a block's successor number `index`.
fn describe(function: &FunctionView<'_>, block: BlockId, index: usize) -> (EdgeKind, String) {
    let (ir, flow) = (function.ir(), function.flow());
    let targets = ir.successors(block);
    let terminator = ir.blocks[block].instructions[ir.blocks[block].instructions.len() - 1];
    let operands = ir.operands(terminator);
    let is_invoke = function.text(ir.source.values[terminator].opcode) == "invoke";
    // An undefined label is left out of the targets, and then their order says nothing.
    let label = match (&ir[terminator].kind, index) {
        (Kind::Branch, _) if targets.len() == 2 => ["T", "F"][index].to_owned(),
        (Kind::Switch, _) if targets.len() != operands.len() => String::new(),
        (Kind::Switch, 0) => "default".to_owned(),
        (Kind::Switch, _) => one_line(&function.value_name(operands[index])),
        (_, 1) if is_invoke => "unwind".to_owned(),
        _ => String::new(),
    };
    let kind = if !flow.dominators().is_reachable(block) {
        EdgeKind::Rare
    } else if flow.cycles().is_retreating(block, targets[index]) {
        EdgeKind::Back
    } else if is_invoke && index == 1 {
        EdgeKind::Rare
    } else {
        EdgeKind::Forward
    };
    (kind, label)
}

/// For each block, the first block of the region that it is folded into, or else itself.
///
/// A region has no access, lies in one loop and is entered only at its head. So folding it hides
/// no loop and makes none.
fn region_heads(function: &FunctionView<'_>) -> Arena<BlockId, BlockId> {
    let (ir, flow) = (function.ir(), function.flow());
    let is_quiet =
        |block: BlockId| block != ir.entry() && function.ssa().in_block(block).next().is_none();
    let mut heads: Arena<BlockId, BlockId> = ir.blocks.ids().collect();
    for &block in flow.dominators().reverse_postorder() {
        let mut above = flow.cfg().predecessors(block).iter().map(|&from| heads[from]);
        if let Some(head) = above.next()
            && above.all(|other| other == head)
            && is_quiet(block)
            && is_quiet(head)
            && flow.loops().innermost(block) == flow.loops().innermost(head)
        {
            heads[block] = head;
        }
    }
    heads
}
