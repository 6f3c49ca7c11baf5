//! Gives each part of a diagram its place. Only this file knows the layout library.

use std::iter::successors;

use graphlay::{
    Direction, Effort, EffortBudget, GraphBuilder, LayoutOptions, LoopSide, NodeId, PortSides,
    RankConstraint, Size,
};

use super::GraphError;
use super::diagram::{Diagram, Edge, EdgeKind, Node};
use super::rows::Row;
use super::text::columns;

/// The advance of the widest common monospace fonts, at the 12 pixels of `diagram.css`.
pub(super) const COLUMN: f64 = 7.25;
/// The same at the 10 pixels of labels.
pub(super) const SMALL_COLUMN: f64 = 6.05;
pub(super) const ROW_HEIGHT: f64 = 20.0;
pub(super) const HEADING_HEIGHT: f64 = 24.0;
pub(super) const LABEL_HEIGHT: f64 = 14.0;
/// Where a row's text starts, after the symbol of its access.
pub(super) const INDENT: f64 = 24.0;
pub(super) const PADDING: f64 = 9.0;
/// A memory edge's tag stands on the right of a row. One of a single word always has room.
pub(super) const SHORT_TAG: f64 = 60.0;
pub(super) const TAG_GAP: f64 = 5.0;
/// What a frame in a column adds above its nodes, and on their other sides.
const FRAME_HEAD: f64 = 21.0;
const FRAME_SIDE: f64 = 6.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rectangle {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

pub(super) struct Route {
    pub(super) points: Vec<Point>,
    pub(super) label: Option<Rectangle>,
}

/// Indexed as the diagram is. Its top left corner is the origin.
pub(super) struct Layout {
    pub(super) nodes: Vec<Rectangle>,
    pub(super) edges: Vec<Route>,
    /// `None` for a frame that holds no node.
    pub(super) frames: Vec<Option<Rectangle>>,
    pub(super) bounds: Rectangle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayoutEffort {
    Tidy,
    /// Wider, with more crossings, in about a third of the time.
    Quick,
}

impl Point {
    pub(super) fn distance(self, other: Point) -> f64 {
        (other.x - self.x).hypot(other.y - self.y)
    }

    /// The pixel at `length` from here on the way to `other`, which must lie elsewhere.
    pub(super) fn towards(self, other: Point, length: f64) -> Point {
        let between =
            |from: f64, to: f64| (from + (to - from) * length / self.distance(other)).round();
        Point { x: between(self.x, other.x), y: between(self.y, other.y) }
    }
}

impl Rectangle {
    pub(super) fn right(self) -> f64 {
        self.x + self.width
    }

    pub(super) fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub(super) fn union(self, other: Rectangle) -> Rectangle {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Rectangle { x, y, width: right - x, height: bottom - y }
    }
}

impl Layout {
    pub(super) fn new(diagram: &Diagram, care: LayoutEffort) -> Result<Layout, GraphError> {
        if diagram.is_column {
            return Ok(Layout::column(diagram));
        }
        let mut graph = GraphBuilder::new();
        for node in &diagram.nodes {
            graph.add_box(size(node));
        }
        let frames = add_frames(&mut graph, diagram);
        for edge in &diagram.edges {
            let label_size = Size::new(label_width(&edge.label), LABEL_HEIGHT);
            graph.add_edge(graphlay::Edge {
                label_size: (columns(&edge.label) > 1).then_some(label_size),
                reverse_for_ranking: edge.kind == EdgeKind::Back && edge.from != edge.to,
                weight: if edge.kind == EdgeKind::Forward { 4.0 } else { 1.0 },
                ..graphlay::Edge::new(NodeId(edge.from as u32), NodeId(edge.to as u32))
            });
        }
        let mut graph = graph.build();
        // A neighbourhood may lack the entry.
        if diagram.edges.iter().all(|edge| edge.to != 0) {
            graph.nodes[0].rank = RankConstraint::First;
        }
        let drawn = graphlay::layout(&graph, &options(care))
            .map_err(|error| GraphError::Layout(format!("{}: {error}", diagram.title)))?;

        let origin = drawn.bounds.min;
        let point = |it: &graphlay::Point| Point {
            x: (it.x - origin.x).round(),
            y: (it.y - origin.y).round(),
        };
        let rectangle = |it: &graphlay::Placement| {
            let Point { x, y } = point(&graphlay::Rect::from_center(it.center, it.size).min);
            Rectangle { x, y, width: it.size.width.round(), height: it.size.height.round() }
        };
        let nodes: Vec<_> = drawn.nodes[..diagram.nodes.len()].iter().map(rectangle).collect();
        let route = |(edge, it): (&Edge, &graphlay::EdgeRoute)| {
            let mut points: Vec<Point> = it.points.iter().map(point).collect();
            points.dedup();
            if edge.from == edge.to {
                stretch(&mut points, nodes[edge.from]);
            }
            let middle = match (&points[..], it.label_anchor) {
                _ if edge.label.is_empty() => None,
                (_, Some(anchor)) if columns(&edge.label) > 1 => Some(point(&anchor)),
                // A `T` or an `F` fits between its neighbours, where its edge starts.
                ([start, next, ..], _) => Some(start.towards(*next, 11.0)),
                _ => None,
            };
            let (width, height) = (label_width(&edge.label), LABEL_HEIGHT);
            let around = |Point { x, y }| Rectangle {
                x: x - width / 2.0,
                y: y - height / 2.0,
                width,
                height,
            };
            Route { points, label: middle.map(around) }
        };
        let (width, height) = (drawn.bounds.width().ceil(), drawn.bounds.height().ceil());
        Ok(Layout {
            edges: diagram.edges.iter().zip(&drawn.edges).map(route).collect(),
            nodes,
            frames: frames.iter().map(|&id| Some(rectangle(drawn.placement(id?)?))).collect(),
            bounds: Rectangle { x: 0.0, y: 0.0, width, height },
        })
    }

    /// Nodes of one width below each other. Frames grow outwards, so that the rows line up.
    fn column(diagram: &Diagram) -> Layout {
        let around = |node: &Node| {
            Vec::from_iter(successors(node.frame, |&frame| diagram.frames[frame].parent))
        };
        let deepest = diagram.nodes.iter().map(|node| around(node).len()).max().unwrap_or(0);
        let widths = diagram.nodes.iter().map(|node| size(node).width);
        let labels = diagram.frames.iter().map(|frame| label_width(&frame.label));
        let (x, width) = (deepest as f64 * FRAME_SIDE, widths.chain(labels).fold(0.0, f64::max));
        let mut frames: Vec<Option<Rectangle>> = vec![None; diagram.frames.len()];
        let mut bounds = Rectangle::default();
        let mut nodes = Vec::new();
        for node in &diagram.nodes {
            let around = around(node);
            let opened = around.iter().filter(|&&frame| frames[frame].is_none()).count();
            let above = frames.iter().enumerate().filter(|(frame, _)| !around.contains(frame));
            let above = above.filter_map(|(_, place)| *place).chain(nodes.last().copied());
            let top = above.map(|it| it.bottom() + FRAME_SIDE).fold(0.0, f64::max);
            let y = top + opened as f64 * FRAME_HEAD;
            let mut place = Rectangle { x, y, width, height: size(node).height };
            nodes.push(place);
            for (level, &frame) in around.iter().enumerate() {
                let side = (deepest + 1 + level - around.len()) as f64 * FRAME_SIDE;
                let y = frames[frame].map_or(place.y - FRAME_HEAD, |it| it.y);
                let height = place.bottom() + FRAME_SIDE - y;
                place = Rectangle { x: x - side, y, width: width + 2.0 * side, height };
                frames[frame] = Some(place);
            }
            bounds = bounds.union(place);
        }
        Layout { nodes, edges: Vec::new(), frames, bounds }
    }

    /// The place of a row, given by the index of its node and its own.
    pub(super) fn row(&self, diagram: &Diagram, (node, row): (usize, usize)) -> Rectangle {
        let y = self.nodes[node].y + rows_start(&diagram.nodes[node]) + row as f64 * ROW_HEIGHT;
        Rectangle { y, height: ROW_HEIGHT, ..self.nodes[node] }
    }

    /// How wide a node's tags may be, if another node or a label stands on its right.
    pub(super) fn room_for_tags(&self, node: Rectangle) -> Option<f64> {
        let labels = self.edges.iter().filter_map(|route| route.label);
        let others = self.nodes.iter().copied().chain(labels);
        let beside = others.filter(|it| it.y < node.bottom() && node.y < it.bottom());
        let rooms = beside.map(|other| other.x - node.right() - 2.0 * TAG_GAP);
        // The label of a node's edge to itself is nearer, but stands beside its terminator.
        rooms.filter(|&room| room >= 0.0).min_by(f64::total_cmp).map(f64::floor)
    }
}

/// A loop is laid out by itself and then placed as one box, so nothing else strays into it.
fn add_frames(graph: &mut GraphBuilder, diagram: &Diagram) -> Vec<Option<NodeId>> {
    let mut frames = vec![None; diagram.frames.len()];
    for (index, node) in diagram.nodes.iter().enumerate() {
        let mut inner = NodeId(index as u32);
        for frame in successors(node.frame, |&frame| diagram.frames[frame].parent) {
            let size = Size::new(label_width(&diagram.frames[frame].label) + 2.0 * PADDING, 1.0);
            let outer = *frames[frame].get_or_insert_with(|| graph.add_box(size));
            if let Some(inner) = graph.node_mut(inner) {
                inner.parent = Some(outer);
            }
            inner = outer;
        }
    }
    frames
}

/// Makes an edge from a node to itself lead from its last row to its first, as control does.
fn stretch(points: &mut [Point], node: Rectangle) {
    let inset = (node.height / 4.0).min(HEADING_HEIGHT / 2.0).round();
    if let [start, out, back, end] = points {
        (start.y, out.y) = (node.bottom() - inset, node.bottom() - inset);
        (back.y, end.y) = (node.y + inset, node.y + inset);
    }
}

fn options(care: LayoutEffort) -> LayoutOptions {
    let mut options = LayoutOptions::layered_default();
    options.direction = Direction::TopBottom;
    options.effort = Effort::Fast;
    options.routing.port_sides = PortSides::FacingOnly;
    // The left of a node belongs to the memory edges.
    options.self_loops.side = LoopSide::CrossPositive;
    options.self_loops.size = 28.0;
    options.spacing.layer_gap = 42.0;
    options.spacing.node_gap = SHORT_TAG + 2.0 * TAG_GAP;
    options.spacing.dummy_gap = options.spacing.node_gap / 2.0;
    options.spacing.stub = 24.0;
    options.spacing.compound_padding = 20.0;
    if care == LayoutEffort::Quick {
        options.effort = Effort::Custom(EffortBudget {
            order_seeds: 1,
            order_sweeps: 2,
            exhaustive_layer_max: 0,
            sifting_rounds: 0,
            pullin_rounds: 0,
            kick_patience: 0,
        });
        options.tuning.coords.simplex_max_nodes = 600;
    }
    options
}

pub(super) fn label_width(label: &str) -> f64 {
    (columns(label) as f64 * SMALL_COLUMN + 8.0).ceil()
}

/// How far below its node's top the first row starts.
fn rows_start(node: &Node) -> f64 {
    if node.heading().is_some() { HEADING_HEIGHT } else { 3.0 }
}

fn size(node: &Node) -> Size {
    let row_width = |row: &Row| {
        let gap = if row.text.is_empty() || row.annotation.is_empty() { 0 } else { 2 };
        INDENT + (columns(&row.text) + gap + columns(&row.annotation)) as f64 * COLUMN
    };
    let heading = PADDING + columns(node.heading().unwrap_or_default()) as f64 * COLUMN;
    let width = node.rows.iter().map(row_width).fold(heading.max(60.0), f64::max) + PADDING;
    let rows = if node.rows.is_empty() { 0.0 } else { node.rows.len() as f64 * ROW_HEIGHT + 3.0 };
    // An even width puts both sides and the middle on whole pixels.
    Size::new((width / 2.0).ceil() * 2.0, rows_start(node) + rows)
}
