//! A function's accesses in program order, with each loop's in one piece.
//!
//! That is the order of the text, except that no block stands before one that leads to it by a
//! forward edge. Compilers often write a loop's exit above its body.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;
use std::ops::Range;

use ir_grammar::{Arena, BlockId, Id};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;

use crate::diagram::framed_loops;

pub(super) struct Order {
    pub(super) ranks: Arena<AccessId, usize>,
    /// The ranks of each loop's accesses.
    pub(super) ranges: Arena<LoopId, Range<usize>>,
    /// For each block, the loops around it that have a frame, outermost first.
    pub(super) frames: Arena<BlockId, Vec<LoopId>>,
}

impl Order {
    pub(super) fn new(function: &FunctionView<'_>) -> Order {
        let (ir, ssa, loops) = (function.ir(), function.ssa(), function.flow().loops());
        let framed = framed_loops(function);
        let around = |block| {
            let innermost = loops.innermost(block).map(|it| framed[it]);
            let mut frames = Vec::from_iter(successors(innermost, |&it| loops.parent(it)));
            frames.reverse();
            frames
        };
        let frames: Arena<BlockId, Vec<LoopId>> = ir.blocks.ids().map(around).collect();
        let places = forward_order(function);
        let mut blocks = Vec::from_iter(ir.blocks.ids());
        blocks.sort_by_cached_key(|&block| {
            let headers = frames[block].iter().map(|&it| loops.header(it));
            Vec::from_iter(headers.chain([block]).map(|it| places[it]))
        });

        let mut ranks = Arena::filled(ssa.id_count(), 0);
        let mut ranges = Arena::filled(loops.ids().len(), 0..0);
        // `liveOnEntry` has rank 0.
        let mut next = 1;
        for block in blocks {
            let start = next;
            for access in ssa.in_block(block) {
                ranks[access] = next;
                next += 1;
            }
            for &frame in &frames[block] {
                let range: &mut Range<usize> = &mut ranges[frame];
                *range = if loops.header(frame) == block { start } else { range.start }..next;
            }
        }
        Order { ranks, ranges, frames }
    }
}

/// The place of each block in a topological order that keeps to the text where it has a choice.
fn forward_order(function: &FunctionView<'_>) -> Arena<BlockId, usize> {
    let (ir, flow) = (function.ir(), function.flow());
    let forward = |from: BlockId| {
        let is_reachable = flow.dominators().is_reachable(from);
        let targets = ir.successors(from).iter().copied();
        targets.filter(move |&to| is_reachable && !flow.cycles().is_retreating(from, to))
    };
    let mut waiting = Arena::filled(ir.blocks.len(), 0_usize);
    ir.blocks.ids().flat_map(forward).for_each(|to| waiting[to] += 1);
    // Unreachable blocks keep these places, after all others.
    let mut places: Arena<BlockId, usize> =
        ir.blocks.ids().map(|block| ir.blocks.len() + block.index()).collect();
    let mut ready = BinaryHeap::from([Reverse(ir.entry())]);
    let mut next = 0;
    while let Some(Reverse(block)) = ready.pop() {
        places[block] = next;
        next += 1;
        for to in forward(block) {
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some(Reverse(to)));
        }
    }
    places
}
