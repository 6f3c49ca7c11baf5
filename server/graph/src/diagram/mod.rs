//! What a picture shows, before anything has a place: boxes of rows, edges, and frames for loops.

mod accesses;
mod blocks;
mod slice;
mod trim;

use std::ops::RangeInclusive;

use ir_grammar::{Arena, BlockId, Id};
use memssa_analysis::cfg::LoopId;
use memssa_document::FunctionView;

use super::GraphView;
use super::rows::{Row, Rows};

/// Deeper loops share the frame of their ancestor, since each frame cuts the edges that cross it.
const DEEPEST_FRAME: u32 = 8;

#[derive(Debug, Default, Hash)]
pub(super) struct Diagram {
    pub(super) title: String,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// One for each loop, outer before inner. Some may hold no node.
    pub(super) frames: Vec<Frame>,
    /// Sentences that say what is left out.
    pub(super) notices: Vec<String>,
    /// The nodes stand below each other in their order, and have no edges.
    pub(super) is_column: bool,
}

#[derive(Debug, Hash)]
pub(super) struct Node {
    pub(super) kind: NodeKind,
    /// What other nodes call it.
    pub(super) name: String,
    pub(super) lines: RangeInclusive<usize>,
    pub(super) frame: Option<usize>,
    pub(super) rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NodeKind {
    Block,
    Unreachable,
    /// Several blocks, none with a memory access.
    Folded,
    /// Rows alone, without a heading.
    Accesses,
}

#[derive(Debug, Hash)]
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) kind: EdgeKind,
    pub(super) label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum EdgeKind {
    Forward,
    Back,
    /// To a landing pad, or out of an unreachable block.
    Rare,
}

#[derive(Debug, Hash)]
pub(super) struct Frame {
    pub(super) label: String,
    pub(super) parent: Option<usize>,
}

/// Gives the frame that a block is drawn in.
type FrameOf<'a> = &'a dyn Fn(BlockId) -> Option<usize>;

impl Diagram {
    /// `None` for the Slice view, which shows a selection and not the function.
    ///
    /// Of a function too large to show, it keeps the surroundings of the offsets in `focus`.
    pub(super) fn new(rows: &Rows<'_>, view: GraphView, focus: &[usize]) -> Option<Diagram> {
        let function = rows.function;
        let mut diagram =
            Diagram { title: super::title(function), frames: frames(function), ..Self::default() };
        let (loops, framed) = (function.flow().loops(), framed_loops(function));
        let frame_of = |block: BlockId| loops.innermost(block).map(|it| framed[it].index());
        match view {
            GraphView::Blocks => blocks::add(&mut diagram, rows, &frame_of, false),
            GraphView::Instructions => blocks::add(&mut diagram, rows, &frame_of, true),
            GraphView::Accesses => accesses::add(&mut diagram, rows, &frame_of),
            GraphView::Slice => return None,
        }
        let focus: Vec<usize> = focus.iter().map(|&offset| rows.line_at(offset)).collect();
        trim::keep_neighbourhood(&mut diagram, &focus);
        trim::cut_long_edges(&mut diagram);
        Some(diagram)
    }
}

impl Node {
    pub(super) fn heading(&self) -> Option<&str> {
        (self.kind != NodeKind::Accesses).then_some(&self.name)
    }
}

fn frames(function: &FunctionView<'_>) -> Vec<Frame> {
    let loops = function.flow().loops();
    let frame = |id| Frame {
        label: match loops.depth(id) {
            1 => "loop".to_owned(),
            depth => format!("loop, depth {depth}"),
        },
        parent: loops.parent(id).map(Id::index),
    };
    loops.ids().map(frame).collect()
}

/// For each loop, the one whose frame it is drawn in: itself, unless it is too deep.
pub(super) fn framed_loops(function: &FunctionView<'_>) -> Arena<LoopId, LoopId> {
    let loops = function.flow().loops();
    let mut framed: Arena<LoopId, LoopId> = loops.ids().collect();
    // A loop's id is greater than its parent's.
    for id in loops.ids().filter(|&id| loops.depth(id) > DEEPEST_FRAME) {
        framed[id] = loops.parent(id).map_or(id, |parent| framed[parent]);
    }
    framed
}
