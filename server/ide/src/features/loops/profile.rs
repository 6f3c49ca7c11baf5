//! How often a loop and its blocks run, by the profile or by a guess.
//!
//! Inlining leaves branch weights unscaled, so only their ratios count. From those, the chance of
//! going round each loop again gives its iterations for each entry, as in Wu and Larus, "Static
//! Branch Frequency and Program Profile Analysis". Edges of irreducible cycles are passed over.

use ir_grammar::{Arena, AttachmentKind, BlockId, Id, MetadataSyntax, Name, Type};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::internal::loop_blocks;
use rustc_hash::FxHashMap;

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

/// For each block of a loop, the share of the iterations that reach it. An iteration is taken to
/// run to its end, and through each inner loop once.
pub(super) fn shares(function: &FunctionView<'_>, id: LoopId) -> FxHashMap<BlockId, f64> {
    let (ir, flow) = (function.ir(), function.flow());
    let (loops, header) = (flow.loops(), flow.loops().header(id));
    let mut shares = FxHashMap::from_iter([(header, 1.0)]);
    let order = flow.dominators().reverse_postorder().iter().skip_while(|&&it| it != header);
    for &block in order.filter(|&&it| loops.contains(id, it)).take(loop_blocks(loops, id).len()) {
        let goes_on = |&(&next, _): &(&BlockId, f64)| {
            next == header || loops.contains(id, next) && !flow.dominators().dominates(next, block)
        };
        let edges = Vec::from_iter(ir.successors(block).iter().zip(chances(function, block)));
        let total: f64 = edges.iter().copied().filter(goes_on).map(|it| it.1).sum();
        let share = *shares.entry(block).or_default();
        for (&next, chance) in edges.into_iter().filter(goes_on) {
            if next != header && chance > 0.0 {
                *shares.entry(next).or_default() += share * chance / total;
            }
        }
    }
    shares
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
