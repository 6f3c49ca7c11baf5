//! Keeps a diagram small enough to lay out at once, and to read.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem;

use memssa_document::count;

use super::{Diagram, Edge, EdgeKind, Node, NodeKind};
use crate::rows::{Row, RowKind};

/// A diagram with more of any of these shows only a neighbourhood.
const MOST_NODES: usize = 1000;
const MOST_EDGES: usize = 2000;
const MOST_ROWS: usize = 10_000;

const NEIGHBOURHOOD_NODES: usize = 150;
const NEIGHBOURHOOD_ROWS: usize = 3000;
const NEIGHBOURHOOD_ROWS_PER_NODE: usize = 500;

/// An edge that passes no more layers than this is easy to follow.
const SHORT_SPAN: usize = 6;
/// The time of a layout grows with the layers that all its edges pass.
const MOST_SPANS: usize = 3000;
const MOST_JUMP_ROWS: usize = 4;

pub(super) fn keep_neighbourhood(diagram: &mut Diagram, focus: &[usize]) {
    let total = diagram.nodes.len();
    let rows: usize = diagram.nodes.iter().map(|node| node.rows.len()).sum();
    if total <= MOST_NODES && diagram.edges.len() <= MOST_EDGES && rows <= MOST_ROWS {
        return;
    }
    let centre = focus.first().copied().unwrap_or(0);
    let is_kept = nearest(diagram, if focus.is_empty() { &[0] } else { focus });
    let (kept, cut): (Vec<Edge>, Vec<Edge>) =
        diagram.edges.drain(..).partition(|edge| is_kept[edge.from] && is_kept[edge.to]);
    diagram.nodes.iter_mut().for_each(|node| keep_rows_around(node, centre));
    replace_by_rows(diagram, &cut);

    let mut renumbered = vec![0; total];
    for (index, node) in mem::take(&mut diagram.nodes).into_iter().enumerate() {
        renumbered[index] = diagram.nodes.len();
        diagram.nodes.extend(is_kept[index].then_some(node));
    }
    let renumber =
        |edge: Edge| Edge { from: renumbered[edge.from], to: renumbered[edge.to], ..edge };
    diagram.edges = kept.into_iter().map(renumber).collect();

    let noun = if diagram.nodes[0].kind == NodeKind::Accesses { "nodes" } else { "blocks" };
    let is_instruction = |row: &&Row| !matches!(row.kind, RowKind::Jump | RowKind::Remark);
    let shown = diagram.nodes.iter().flat_map(|node| &node.rows).filter(is_instruction).count();
    diagram.notices.push(format!(
        "Only a neighbourhood is shown: {} of {total} {noun}, {shown} of {rows} rows.",
        diagram.nodes.len()
    ));
}

/// Marks the nodes nearest to the lines in `focus`. Distance counts edges, in either direction.
fn nearest(diagram: &Diagram, focus: &[usize]) -> Vec<bool> {
    let mut neighbours = vec![Vec::new(); diagram.nodes.len()];
    for edge in &diagram.edges {
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    let node_at = |&line: &usize| {
        (0..diagram.nodes.len()).min_by_key(|&index| {
            let node = &diagram.nodes[index];
            let inside = line.min(*node.lines.end()).max(*node.lines.start());
            let lines = node.rows.iter().filter_map(|row| row.line).chain([inside]);
            lines.map(|other| other.abs_diff(line)).min()
        })
    };
    let mut queue: VecDeque<usize> = focus.iter().filter_map(node_at).collect();
    let mut is_kept = vec![false; diagram.nodes.len()];
    let (mut nodes, mut rows) = (0, 0);
    while let Some(node) = queue.pop_front()
        && nodes < NEIGHBOURHOOD_NODES
        && rows < NEIGHBOURHOOD_ROWS
    {
        if !mem::replace(&mut is_kept[node], true) {
            nodes += 1;
            rows += diagram.nodes[node].rows.len().min(NEIGHBOURHOOD_ROWS_PER_NODE);
            queue.extend(&neighbours[node]);
        }
    }
    is_kept
}

fn keep_rows_around(node: &mut Node, line: usize) {
    let Some(spare) = node.rows.len().checked_sub(NEIGHBOURHOOD_ROWS_PER_NODE) else { return };
    let middle = node.rows.partition_point(|row| row.line < Some(line));
    let above = middle.saturating_sub(NEIGHBOURHOOD_ROWS_PER_NODE / 2).min(spare);
    let hidden = |rows| (rows > 0).then(|| Row::remark(format!("… {}", count(rows, "row"))));
    node.rows.splice(above + NEIGHBOURHOOD_ROWS_PER_NODE.., hidden(spare - above));
    node.rows.splice(..above, hidden(above));
}

/// Error paths give a large function hundreds of edges to its last few blocks. Drawn, they take
/// most of the picture and most of the time, so the longest become rows that name their target.
pub(super) fn cut_long_edges(diagram: &mut Diagram) {
    let layers = layers(diagram);
    let span = |edge: &Edge| layers[edge.from].abs_diff(layers[edge.to]).max(1);
    let comfortable = 200 + 2 * diagram.nodes.len();
    let mut spans: usize = diagram.edges.iter().map(span).sum();
    let mut order: Vec<usize> = (0..diagram.edges.len()).collect();
    // Back edges go last, since they show the loops.
    order.sort_by_key(|&index| {
        let edge = &diagram.edges[index];
        (edge.kind == EdgeKind::Back, Reverse(span(edge)))
    });
    let mut is_cut = vec![false; order.len()];
    for index in order {
        let edge = &diagram.edges[index];
        let is_clutter = span(edge) > SHORT_SPAN && edge.kind != EdgeKind::Back;
        if spans > if is_clutter { comfortable } else { MOST_SPANS } {
            spans -= span(edge);
            is_cut[index] = true;
        }
    }
    let mut is_cut = is_cut.into_iter();
    let cut: Vec<Edge> = diagram.edges.extract_if(.., |_| is_cut.next() == Some(true)).collect();
    if !cut.is_empty() {
        diagram.notices.push(format!("Rows marked → stand for {}.", count(cut.len(), "long edge")));
        replace_by_rows(diagram, &cut);
    }
}

/// The longest path to each node, back edges apart: about the layer that the layout will choose.
fn layers(diagram: &Diagram) -> Vec<usize> {
    let mut successors = vec![Vec::new(); diagram.nodes.len()];
    let mut waiting = vec![0_usize; diagram.nodes.len()];
    for edge in diagram.edges.iter().filter(|it| it.kind != EdgeKind::Back && it.from != it.to) {
        successors[edge.from].push(edge.to);
        waiting[edge.to] += 1;
    }
    let mut layers = vec![0; diagram.nodes.len()];
    let mut ready: Vec<usize> = (0..waiting.len()).filter(|&node| waiting[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &next in &successors[node] {
            layers[next] = layers[next].max(layers[node] + 1);
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    layers
}

fn replace_by_rows(diagram: &mut Diagram, cut: &[Edge]) {
    let mut leaving = vec![0_usize; diagram.nodes.len()];
    let mut arriving = leaving.clone();
    for edge in cut {
        leaving[edge.from] += 1;
        arriving[edge.to] += 1;
        if leaving[edge.from] <= MOST_JUMP_ROWS {
            let target = &diagram.nodes[edge.to];
            let text = format!("{} → {}", edge.label, target.name).trim_start().to_owned();
            let line = Some(*target.lines.start());
            let row = Row { kind: RowKind::Jump, line, text, ..Row::default() };
            diagram.nodes[edge.from].rows.push(row);
        }
    }
    for (index, node) in diagram.nodes.iter_mut().enumerate() {
        if let Some(more @ 1..) = leaving[index].checked_sub(MOST_JUMP_ROWS) {
            node.rows.push(Row::remark(format!("→ {}", count(more, "more edge"))));
        }
        if arriving[index] > 0 {
            let text = format!("← {} not drawn", count(arriving[index], "edge"));
            node.rows.insert(0, Row::remark(text));
        }
    }
}
