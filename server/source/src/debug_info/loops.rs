//! The loop of the source that a loop of the IR comes from.
//!
//! The optimizer splits, peels and versions loops, and even turns a nest inside out. So a loop of the
//! IR may be only a part of the one that the user wrote.

use std::ptr;

use ir_grammar::{AttachmentKind, BlockId, DebugNode, Identifier, Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_document::{FunctionView, short_name};
use rustc_hash::FxHashSet;

use super::{Nodes, SourceFrame};

/// So many of a loop's branches, and as many of its other instructions, tell where it stands.
const MOST_WITNESSES: usize = 128;

/// A stretch of one function's source, in one of its inlined copies.
#[derive(Clone, Copy)]
struct Extent<'a> {
    start: &'a DebugNode,
    end: &'a DebugNode,
}

fn position(location: &DebugNode) -> (u32, u32) {
    (location.line, location.column)
}

impl<'a> Extent<'a> {
    /// Where in this stretch a location lies, or the call through which it was inlined there.
    fn find(self, nodes: &Nodes<'a>, location: Option<&'a DebugNode>) -> Option<&'a DebugNode> {
        let mut frames = nodes.inlining(location);
        let own = frames.find(|it| it.inlined_at == self.start.inlined_at)?;
        let [function, other] = [self.start, own].map(|it| nodes.subprogram(it).map(ptr::from_ref));
        let is_inside = (position(self.start)..=position(self.end)).contains(&position(own));
        (function == other && is_inside).then_some(own)
    }
}

/// Where the loop with this header starts, in the user's own code.
pub fn loop_source(function: &FunctionView<'_>, header: BlockId) -> Option<SourceFrame> {
    Nodes::of(function).frame(loop_location(function, header)?, |it| Some(short_name(it)))
}

pub(crate) fn loop_location<'a>(
    function: &FunctionView<'a>,
    header: BlockId,
) -> Option<&'a DebugNode> {
    let start = extent(function, function.flow().loops().innermost(header)?)?.start;
    Nodes::of(function).own_location(Some(start))
}

/// Whether the loop was inlined from a library, so that its place is that of a call.
pub fn is_library_loop(function: &FunctionView<'_>, id: LoopId) -> bool {
    extent(function, id).is_some_and(|it| Nodes::of(function).is_in_library(it.start))
}

/// The symbol of the function whose source has the loop.
pub fn loop_owner(function: &FunctionView<'_>, id: LoopId) -> Option<Identifier> {
    let subprogram = Nodes::of(function).subprogram(extent(function, id)?.start)?;
    let symbol = subprogram.linkage_name.as_ref().or(subprogram.name.as_ref())?;
    Some(Identifier::from_spelling(symbol))
}

/// For each instruction that the loop's text holds, its line and column there. An inlined one has
/// those of its call.
pub fn loop_text(function: &FunctionView<'_>, id: LoopId) -> Vec<(ValueId, (u32, u32))> {
    let (ir, nodes) = (function.ir(), Nodes::of(function));
    let Some(extent) = extent(function, id) else { return Vec::new() };
    let place = |it| Some((it, position(extent.find(&nodes, nodes.location(ir, it))?)));
    ir.instructions().filter_map(place).collect()
}

/// The Defs that the source has inside a loop, and the IR outside it. Each comes with whether
/// the IR's loop has a copy of it.
pub fn split_off_defs(function: &FunctionView<'_>, id: LoopId) -> Vec<(ValueId, bool)> {
    let (ir, flow, ssa, nodes) =
        (function.ir(), function.flow(), function.ssa(), Nodes::of(function));
    let Some(extent) = extent(function, id) else { return Vec::new() };
    let header = flow.loops().header(id);
    let place = |def| Some(position(extent.find(&nodes, nodes.location(ir, def))?));
    let inside = flow.loops().blocks(id).iter().flat_map(|&it| ssa.in_block(it));
    let inside = inside.filter(|&it| !ssa[it].is_use());
    let inside = FxHashSet::from_iter(inside.filter_map(|it| place(ssa[it].instruction()?)));
    let outside = ssa.accesses().filter(|&it| !flow.loops().contains(id, ssa.block(it)));
    let defs = outside.filter(|&it| !ssa[it].is_use()).filter_map(|access| {
        let def = ssa[access].instruction()?;
        let place = place(def)?;
        // The first clause of a `for` runs before the loop, and a macro is all in one place.
        let is_first_clause =
            place.0 == extent.start.line && flow.dominators().dominates(ssa.block(access), header);
        (!is_first_clause && place != position(extent.start))
            .then(|| (def, inside.contains(&place)))
    });
    defs.collect()
}

/// By `!llvm.loop`, which clang writes and rustc does not, and which a pass may leave on a branch
/// that closes another loop. The smallest that holds all of the loop's stores is meant.
fn extent<'a>(function: &FunctionView<'a>, id: LoopId) -> Option<Extent<'a>> {
    let (ir, flow, nodes) = (function.ir(), function.flow(), Nodes::of(function));
    let (header, blocks) = (flow.loops().header(id), flow.loops().blocks(id));
    let stated = |block: &BlockId| {
        let attachments = ir.attachments(*ir.blocks[*block].instructions.last()?).iter();
        attachments.filter(|it| it.kind == AttachmentKind::Other).find_map(|it| {
            let mut locations =
                nodes.list(it.number).flatten().filter(|it| it.kind == "DILocation");
            let start = locations.next().filter(|it| it.line > 0)?;
            Some(Extent { start, end: locations.next().unwrap_or(start) })
        })
    };
    let latches = flow.cfg().predecessors(header).iter();
    let closing = latches.filter(|&&it| flow.loops().contains(id, it)).find_map(stated);
    let own = closing.or_else(|| witnessed_extent(function, id))?;
    let instructions = blocks.iter().flat_map(|&it| &ir.blocks[it].instructions);
    let stores = instructions.filter(|&&it| matches!(ir[it].kind, Kind::Store(_)));
    let stores = stores.filter_map(|&it| nodes.location(ir, it)).filter(|it| it.line > 0);
    let witnesses = stores.take(MOST_WITNESSES).chain([own.start]);
    let holds_all =
        |it: &Extent<'a>| witnesses.clone().all(|at| it.find(&nodes, Some(at)).is_some());
    let others = blocks.iter().take(MOST_WITNESSES).filter_map(stated).filter(holds_all);
    closing.filter(holds_all).or_else(|| others.max_by_key(|it| position(it.start))).or(Some(own))
}

/// The loop's first and last line in the innermost function that holds all of it. Its own
/// branches will not do, since they may come from a function that was inlined into it.
fn witnessed_extent<'a>(function: &FunctionView<'a>, id: LoopId) -> Option<Extent<'a>> {
    let (ir, nodes) = (function.ir(), Nodes::of(function));
    let blocks = function.flow().loops().blocks(id).iter().map(|&it| &ir.blocks[it].instructions);
    let branches = blocks.clone().filter_map(|it| it.last()).take(MOST_WITNESSES);
    // Arithmetic keeps its old place when it is moved into a loop.
    let accesses = (blocks.flatten())
        .filter(|&&it| matches!(ir[it].kind, Kind::Load(_) | Kind::Store(_)))
        .take(MOST_WITNESSES);
    let locations = branches.chain(accesses).filter_map(|&it| nodes.location(ir, it));
    let from_outermost = |innermost| {
        let mut calls = Vec::from_iter(nodes.inlining(Some(innermost)));
        calls.reverse();
        calls
    };
    let stacks = Vec::from_iter(locations.filter(|it| it.line > 0).map(from_outermost));
    let first = stacks.first()?;
    let is_shared_call = |depth: usize| {
        stacks.iter().all(|it| it.len() > depth + 1 && ptr::eq(it[depth], first[depth]))
    };
    let depth = (0..).find(|&depth| !is_shared_call(depth))?;
    let places = stacks.iter().map(|it| it[depth]).filter(|it| it.line > 0);
    let start = places.clone().min_by_key(|it| position(it))?;
    Some(Extent { start, end: places.max_by_key(|it| position(it))? })
}
