//! What a picture shows, before anything has a place: boxes of rows, edges, and frames for loops.
//!
//! Lines count from the line of the function's name, so an edit above the function leaves its
//! diagram equal, and it need not be laid out again.

mod accesses;
mod blocks;
mod instruction;
mod rows;
mod trim;

use std::ops::RangeInclusive;

use ir_grammar::{BlockId, Id};
use memssa_analysis::mssa::AccessId;

use self::rows::Rows;
use super::GraphView;
use crate::base::function::FunctionView;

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

#[derive(Debug, Default, Hash)]
pub(super) struct Row {
    pub(super) kind: RowKind,
    pub(super) access: Option<AccessId>,
    /// Where a click leads.
    pub(super) line: Option<usize>,
    pub(super) text: String,
    pub(super) annotation: String,
    /// The whole of a text that was cut short.
    pub(super) tooltip: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum RowKind {
    LiveOnEntry,
    Def,
    Use,
    Phi,
    /// An instruction that has no access.
    Plain,
    /// Stands for an edge that is not drawn.
    Jump,
    #[default]
    Remark,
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

impl Diagram {
    /// Of a function too large to show, it keeps the surroundings of the offsets in `focus`.
    pub(super) fn new(function: &FunctionView<'_>, view: GraphView, focus: &[usize]) -> Diagram {
        let rows = Rows::new(function);
        let mut diagram =
            Diagram { title: super::title(function), frames: frames(function), ..Self::default() };
        match view {
            GraphView::Blocks => blocks::add(&mut diagram, &rows, false),
            GraphView::Instructions => blocks::add(&mut diagram, &rows, true),
            GraphView::Accesses => accesses::add(&mut diagram, &rows),
        }
        let focus: Vec<usize> = focus.iter().map(|&offset| rows.line_at(offset)).collect();
        trim::keep_neighbourhood(&mut diagram, &focus);
        trim::cut_long_edges(&mut diagram);
        diagram
    }
}

impl Node {
    pub(super) fn heading(&self) -> Option<&str> {
        (self.kind != NodeKind::Accesses).then_some(&self.name)
    }
}

impl Row {
    fn remark(text: String) -> Row {
        Row { text, ..Row::default() }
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

fn frame_of(function: &FunctionView<'_>, block: BlockId) -> Option<usize> {
    let loops = function.flow().loops();
    std::iter::successors(loops.innermost(block), |&id| loops.parent(id))
        .find(|&id| loops.depth(id) <= DEEPEST_FRAME)
        .map(Id::index)
}

/// `count(2, "block")` is "2 blocks".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
