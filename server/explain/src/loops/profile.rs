//! How often a loop and its blocks run, by the profile or by a guess.
//!
//! Only the front end's branch weights are counts. The optimizer's are guesses once it has unrolled,
//! vectorized or copied a loop, so they order the report and are not shown.
//!
//! Inlining leaves branch weights unscaled, so only their ratios count. From those, the chance of
//! going round each loop again gives its iterations for each entry, as in Wu and Larus, "Static
//! Branch Frequency and Program Profile Analysis". Edges of irreducible cycles are passed over.

use ir_grammar::{Arena, AttachmentKind, BlockId, Id, MetadataSyntax, Name, Type, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_document::{Document, FunctionView};
use memssa_source::{Nodes, SourceFrame, definition_source, loop_owner, loop_source, own_frame};
use rustc_hash::FxHashMap;

/// For a loop that the profile never saw ending.
const MOST_TRIPS: f64 = 1e9;
/// What clang adds to each count, so that no weight is 0.
const FRONT_END_BIAS: f64 = 1.0;

/// How often the blocks of a function ran.
pub(super) struct Profile<'a> {
    function: &'a FunctionView<'a>,
    runs: Arena<BlockId, f64>,
}

impl<'a> Profile<'a> {
    pub(super) fn of(function: &'a FunctionView<'a>) -> Option<Self> {
        Some(Self { function, runs: runs(function, 0.0)? })
    }

    /// Those of the IR's loop, of which one may be several of the source's.
    pub(super) fn iterations(&self, id: LoopId) -> f64 {
        self.runs[self.function.flow().loops().header(id)]
    }

    /// Whether nothing shows that the optimizer has changed what the loop's weights mean.
    pub(super) fn is_intact(&self, id: LoopId) -> bool {
        let (function, loops) = (self.function, self.function.flow().loops());
        let start = |id| loop_source(function, loops.header(id));
        let own = definition_source(function).and_then(|it| it.function);
        let marks = ["llvm.loop.unroll.", "llvm.loop.isvectorized", "llvm.loop.peeled."];
        std::iter::successors(Some(id), |&it| loops.parent(it)).all(|id| {
            let is_alone = |it: SourceFrame| {
                it.function == own
                    && loops.ids().all(|other| other == id || start(other).as_ref() != Some(&it))
            };
            start(id).is_none_or(is_alone) && !marks.iter().any(|it| is_marked(function, id, it))
        })
    }
}

/// How often the body of a loop of the source ran, in all its copies. `original` is the IR that no
/// pass has run on.
pub(super) fn counted_iterations(
    function: &FunctionView<'_>,
    id: LoopId,
    original: &Document,
) -> Option<f64> {
    let start = loop_source(function, function.flow().loops().header(id))?;
    let function = original.function_named(&loop_owner(function, id)?)?;
    let (ir, loops) = (function.ir(), function.flow().loops());
    let id = loops
        .ids()
        .find(|&it| loop_source(&function, loops.header(it)).as_ref() == Some(&start))?;
    let runs = runs(&function, FRONT_END_BIAS)?;
    // The test of a `for` or a `while` runs once more than its body, which is its first successor.
    let test = loops.blocks(id).iter().find(|&&block| {
        let place = ir.blocks[block].instructions.last().and_then(|&it| own_frame(&function, it));
        ir.successors(block).len() == 2
            && loops.innermost(block) == Some(id)
            && ir.successors(block).iter().any(|&it| !loops.contains(id, it))
            && place.is_some_and(|it| (it.line, it.column) == (start.line, start.column))
    });
    Some(runs[test.map_or(loops.header(id), |&it| ir.successors(it)[0])])
}

/// `bias` is taken from each weight. `None` without a profile.
fn runs(function: &FunctionView<'_>, bias: f64) -> Option<Arena<BlockId, f64>> {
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
            for (&next, chance) in ir.successors(block).iter().zip(chances(function, block, bias)) {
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
    Some(runs)
}

/// For each block of a loop, the share of the iterations that reach it. An iteration is taken to
/// run to its end, and through each inner loop once.
pub(super) fn shares(function: &FunctionView<'_>, id: LoopId) -> FxHashMap<BlockId, f64> {
    let (ir, flow) = (function.ir(), function.flow());
    let (loops, header) = (flow.loops(), flow.loops().header(id));
    let mut shares = FxHashMap::from_iter([(header, 1.0)]);
    let order = flow.dominators().reverse_postorder().iter().skip_while(|&&it| it != header);
    for &block in order.filter(|&&it| loops.contains(id, it)).take(loops.blocks(id).len()) {
        let goes_on = |&(&next, _): &(&BlockId, f64)| {
            next == header || loops.contains(id, next) && !flow.dominators().dominates(next, block)
        };
        let edges = Vec::from_iter(ir.successors(block).iter().zip(chances(function, block, 0.0)));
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
    let ir = function.ir();
    let is_vector = |&it: &ValueId| matches!(ir[it].ty, Type::Vector(_));
    is_marked(function, id, "llvm.loop.isvectorized")
        && latches(function, id).any(|it| !ir.blocks[it].instructions.iter().any(is_vector))
}

fn latches<'a>(function: &'a FunctionView<'_>, id: LoopId) -> impl Iterator<Item = BlockId> + 'a {
    let flow = function.flow();
    let predecessors = flow.cfg().predecessors(flow.loops().header(id)).iter().copied();
    predecessors.filter(move |&it| flow.loops().contains(id, it))
}

/// Whether the loop's `!llvm.loop` has a property that starts so.
fn is_marked(function: &FunctionView<'_>, id: LoopId, property: &str) -> bool {
    let nodes = Nodes::of(function);
    latches(function, id).flat_map(|it| attached(function, it)).flatten().any(|operand| {
        matches!(operand, MetadataSyntax::Reference(number)
            if is_tagged(nodes.operands(Some(*number)), property))
    })
}

fn entry_count(function: &FunctionView<'_>) -> Option<f64> {
    let header = function.ir().source.header;
    let mut mentions = function.parsed.mentions.iter().take_while(|it| it.span.end <= header.end);
    mentions.find_map(|mention| {
        let Name::Metadata(number) = mention.name(function.item.text())? else { return None };
        let operands = Nodes::of(function).operands(Some(number));
        numbers(operands).next().filter(|_| is_tagged(operands, "function_entry_count"))
    })
}

/// One for each successor. Where there are no weights they are equal, but no call throws.
fn chances(function: &FunctionView<'_>, block: BlockId, bias: f64) -> Vec<f64> {
    let (ir, count) = (function.ir(), function.ir().successors(block).len());
    if ir.blocks[block].instructions.last().is_some_and(|&it| ir.call(it).is_some()) {
        return (0..count).map(|successor| f64::from(successor == 0)).collect();
    }
    let node = attached(function, block).find(|it| is_tagged(it, "branch_weights"));
    let weights = Vec::from_iter(numbers(node.unwrap_or_default()).map(|it| (it - bias).max(0.0)));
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
    let (ir, nodes) = (function.ir(), Nodes::of(function));
    let attachments =
        ir.blocks[block].instructions.last().into_iter().flat_map(|&it| ir.attachments(it));
    attachments
        .filter(|it| it.kind == AttachmentKind::Other)
        .map(move |it| nodes.operands(it.number))
}

fn is_tagged(operands: &[MetadataSyntax], tag: &str) -> bool {
    matches!(operands.first(), Some(MetadataSyntax::String(first)) if first.starts_with(tag))
}

/// Counts are unsigned, though IR spells the large ones with a sign.
fn numbers(operands: &[MetadataSyntax]) -> impl Iterator<Item = f64> {
    operands.iter().filter_map(|operand| match *operand {
        MetadataSyntax::Integer { width: 32, value } => Some(f64::from(value as u32)),
        MetadataSyntax::Integer { value, .. } => Some(value.max(0) as f64),
        _ => None,
    })
}
