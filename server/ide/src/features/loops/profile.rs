//! What metadata says of how often a loop runs.
//!
//! Inlining leaves branch weights unscaled, so only their ratios count. From those, the chance of
//! going round each loop again gives its iterations for each entry, as in Wu and Larus, "Static
//! Branch Frequency and Program Profile Analysis". Edges of irreducible cycles are passed over.

use ir_grammar::{Arena, AttachmentKind, BlockId, Id, MetadataSyntax, Name, Type};
use memssa_analysis::cfg::LoopId;

use crate::base::function::FunctionView;

/// For a loop that the profile never saw ending.
const MOST_TRIPS: f64 = 1e9;

/// How often each loop's header ran, by the loops' indices. `None` without a profile.
pub(super) fn iterations(function: &FunctionView<'_>) -> Option<Vec<f64>> {
    let calls = entry_count(function)?;
    let (ir, flow) = (function.ir(), function.flow());
    let (loops, order) = (flow.loops(), flow.dominators().reverse_postorder());
    let mut members = vec![Vec::new(); loops.ids().len()];
    for &block in order {
        let around = std::iter::successors(loops.innermost(block), |&it| loops.parent(it));
        around.for_each(|id| members[id.index()].push(block));
    }
    // For each block, how often it runs when it is reached once from outside its loop.
    let mut trips: Arena<BlockId, f64> = Arena::filled(ir.blocks.len(), 1.0);
    let mut runs: Arena<BlockId, f64> = Arena::filled(ir.blocks.len(), 0.0);
    // Sends `first` into `blocks`, and returns how much comes back to their start.
    let mut spread = |blocks: &[BlockId], first: f64, trips: &Arena<BlockId, f64>| {
        blocks.iter().for_each(|&block| runs[block] = 0.0);
        runs[blocks[0]] = first;
        let mut back = 0.0;
        for &block in blocks {
            runs[block] *= trips[block];
            for (&next, chance) in ir.successors(block).iter().zip(chances(function, block)) {
                let is_back_edge = loops
                    .innermost(next)
                    .is_some_and(|id| loops.header(id) == next && loops.contains(id, block));
                if !is_back_edge {
                    runs[next] += runs[block] * chance;
                } else if next == blocks[0] {
                    back += runs[block] * chance;
                }
            }
        }
        back
    };
    for id in loops.ids().rev() {
        let again = spread(&members[id.index()], 1.0, &trips);
        trips[loops.header(id)] = 1.0 / (1.0 - again).max(1.0 / MOST_TRIPS);
    }
    spread(order, calls, &trips);
    Some(loops.ids().map(|id| runs[loops.header(id)]).collect())
}

/// Whether this is the scalar copy of a vectorized loop. The vector loop has the same mark, but
/// works on vectors.
pub(super) fn is_fallback(function: &FunctionView<'_>, id: LoopId) -> bool {
    let (ir, flow, nodes) = (function.ir(), function.flow(), function.nodes());
    let latches = flow.cfg().predecessors(flow.loops().header(id)).iter();
    let mut latches = latches.filter(|&&it| flow.loops().contains(id, it));
    latches.any(|&latch| {
        let is_marked = attached(function, latch).flatten().any(|property| {
            matches!(property, MetadataSyntax::Reference(number)
                if is_tagged(nodes.operands(Some(*number)), "llvm.loop.isvectorized"))
        });
        is_marked
            && !ir.blocks[latch].instructions.iter().any(|&it| matches!(ir[it].ty, Type::Vector(_)))
    })
}

fn entry_count(function: &FunctionView<'_>) -> Option<f64> {
    let header = function.ir().source.header;
    let mut mentions = function.parsed.mentions.iter().take_while(|it| it.span.end <= header.end);
    mentions.find_map(|mention| {
        let Name::Metadata(number) = mention.name(function.item.text())? else { return None };
        let operands = function.nodes().operands(Some(number));
        numbers(operands).next().filter(|_| is_tagged(operands, "function_entry_count"))
    })
}

/// One for each successor. They are equal where there are no weights.
fn chances(function: &FunctionView<'_>, block: BlockId) -> Vec<f64> {
    let count = function.ir().successors(block).len();
    let node = attached(function, block).find(|it| is_tagged(it, "branch_weights"));
    let weights = Vec::from_iter(numbers(node.unwrap_or_default()));
    let total: f64 = weights.iter().sum();
    if weights.len() != count || total == 0.0 {
        return vec![1.0 / count as f64; count];
    }
    weights.into_iter().map(|weight| weight / total).collect()
}

/// The operands of each node on a block's terminator.
fn attached<'a>(
    function: &'a FunctionView<'_>,
    block: BlockId,
) -> impl Iterator<Item = &'a [MetadataSyntax]> {
    let (ir, nodes) = (function.ir(), function.nodes());
    let attachments =
        ir.blocks[block].instructions.last().into_iter().flat_map(|&it| ir.attachments(it));
    attachments
        .filter(|it| it.kind == AttachmentKind::Other)
        .map(move |it| nodes.operands(it.number))
}

fn is_tagged(operands: &[MetadataSyntax], tag: &str) -> bool {
    matches!(operands.first(), Some(MetadataSyntax::String(first)) if first == tag)
}

/// Counts are unsigned, though IR spells the large ones with a sign.
fn numbers(operands: &[MetadataSyntax]) -> impl Iterator<Item = f64> {
    operands.iter().filter_map(|operand| match *operand {
        MetadataSyntax::Integer { width: 32, value } => Some(f64::from(value as u32)),
        MetadataSyntax::Integer { value, .. } => Some(value.max(0) as f64),
        _ => None,
    })
}
