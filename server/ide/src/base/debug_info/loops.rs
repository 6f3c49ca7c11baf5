//! Where a loop stands in the source.

use std::ptr;

use ir_grammar::{AttachmentKind, BlockId, DebugNode, Kind};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::internal::loop_blocks;

use super::SourceFrame;
use crate::base::function::FunctionView;
use crate::base::names::short_name;

/// So many of a loop's branches, and as many of its other instructions, tell where it stands.
const MOST_WITNESSES: usize = 128;

impl<'a> FunctionView<'a> {
    /// Where the loop with this header starts, in the user's own code.
    pub(crate) fn loop_source(&self, header: BlockId) -> Option<SourceFrame> {
        self.nodes().frame(self.loop_location(header)?, |it| Some(short_name(it)))
    }

    pub(crate) fn loop_location(&self, header: BlockId) -> Option<&'a DebugNode> {
        let id = self.flow().loops().innermost(header)?;
        self.nodes().own_location(self.stated_location(id).or_else(|| self.first_location(id)))
    }

    /// From `!llvm.loop`, which clang writes and rustc does not.
    fn stated_location(&self, id: LoopId) -> Option<&'a DebugNode> {
        let (ir, flow, nodes) = (self.ir(), self.flow(), self.nodes());
        let predecessors = flow.cfg().predecessors(flow.loops().header(id)).iter();
        let latches = predecessors.filter(|&&it| flow.loops().contains(id, it));
        let branches = latches.filter_map(|&it| ir.blocks[it].instructions.last());
        let attachments = branches.flat_map(|&branch| ir.attachments(branch));
        attachments.filter(|it| it.kind == AttachmentKind::Other).find_map(|it| {
            nodes.list(it.number).flatten().find(|node| node.kind == "DILocation" && node.line > 0)
        })
    }

    /// The loop's first line in the innermost function that holds all of it. Its own branches will
    /// not do, since they may come from a function that was inlined into it.
    fn first_location(&self, id: LoopId) -> Option<&'a DebugNode> {
        let (ir, nodes) = (self.ir(), self.nodes());
        let blocks =
            loop_blocks(self.flow().loops(), id).iter().map(|&it| &ir.blocks[it].instructions);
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
        places.min_by_key(|it| (it.line, it.column))
    }
}
