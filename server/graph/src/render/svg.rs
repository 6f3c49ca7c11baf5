//! A diagram as SVG. It has classes and no colours: those are in `diagram.css`.

use std::fmt::{self, Display};

use ir_grammar::Id;

use super::links::{Links, Overlay, RowIndex};
use super::shapes::{class, rectangle, symbol};
use super::{Escaped, legend, palette};
use crate::diagram::{Diagram, Edge, EdgeKind, NodeKind};
use crate::layout::{COLUMN, HEADING_HEIGHT, INDENT, Layout, PADDING, Rectangle, Route};
use crate::rows::Row;
use crate::selection::Selection;
use crate::text::columns;

pub(super) const STYLE: &str = include_str!("../page/diagram.css");

const MARGIN: f64 = 20.0;
const CORNER: f64 = 8.0;
const CAPTION_LINE: f64 = 20.0;

/// For the page, which brings the style and the legend, and draws selections itself.
pub(crate) fn element(diagram: &Diagram, layout: &Layout) -> String {
    let overlay = Overlay::new(diagram, layout, None);
    format!(r#"<svg class="diagram">{}</svg>"#, scene(diagram, layout, None, &overlay))
}

/// With its style, in the light theme.
pub(crate) fn file(diagram: &Diagram, layout: &Layout, selection: Option<&Selection>) -> String {
    let style = palette().fold(STYLE.to_owned(), |style, (name, value)| {
        style.replace(&format!("var({name})"), value)
    });
    let links = selection.and_then(|selection| Links::new(diagram, selection));
    let overlay = Overlay::new(diagram, layout, links.as_ref());
    let (caption, caption_box) = caption(diagram, layout.bounds, links.is_some());
    let Rectangle { x, y, width, height } = overlay.covered.union(caption_box);
    let (x, y, width, height) =
        (x - MARGIN, y - MARGIN, width + 2.0 * MARGIN, height + 2.0 * MARGIN);
    let dimmed = if links.is_some() { " dimmed" } else { "" };
    let svg = fmt::from_fn(|out| {
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" class="diagram{dimmed}" "#)?;
        writeln!(out, r#"viewBox="{x} {y} {width} {height}" width="{width}" height="{height}">"#)?;
        let paper = rectangle(Rectangle { x, y, width, height });
        write!(out, r#"<style>{}</style><rect class="paper" {paper}/>"#, Escaped(&style))?;
        write!(out, "{}", scene(diagram, layout, links.as_ref(), &overlay))?;
        writeln!(out, r#"<g class="caption">{caption}</g></svg>"#)
    });
    svg.to_string()
}

fn scene(
    diagram: &Diagram,
    layout: &Layout,
    links: Option<&Links>,
    overlay: &Overlay,
) -> impl Display {
    fmt::from_fn(move |out| {
        let bounds = rectangle(layout.bounds);
        writeln!(out, r#"<g class="scene"><rect class="bounds" fill="none" {bounds}/>"#)?;
        for (frame, place) in diagram.frames.iter().zip(&layout.frames) {
            let Some(place) = *place else { continue };
            let (x, y) = (place.x + PADDING, place.y + 15.0);
            write!(out, r#"<g class="frame"><rect {} rx="10"/>"#, rectangle(place))?;
            writeln!(out, r#"<text x="{x}" y="{y}">{}</text></g>"#, Escaped(&frame.label))?;
        }
        let edges = diagram.edges.iter().zip(&layout.edges);
        edges.clone().try_for_each(|(edge, route)| write_edge(out, edge, route))?;
        writeln!(out, r#"<g class="links">{}</g>"#, overlay.curves)?;
        edges.clone().try_for_each(|(edge, route)| write_label(out, edge, route))?;
        (0..diagram.nodes.len()).try_for_each(|it| write_node(out, diagram, layout, it, links))?;
        writeln!(out, r#"<g class="tags">{}</g></g>"#, overlay.tags)
    })
}

/// The function's name, the notices and the legend, beneath the picture.
fn caption(diagram: &Diagram, picture: Rectangle, has_links: bool) -> (String, Rectangle) {
    let mut covered = Rectangle { y: picture.bottom() + MARGIN, ..Rectangle::default() };
    let mut out = String::new();
    for (index, line) in [&diagram.title].into_iter().chain(&diagram.notices).enumerate() {
        let (class, y) = (if index == 0 { "name" } else { "notice" }, covered.bottom() + 14.0);
        out += &format!(r#"<text class="{class}" y="{y}">{}</text>"#, Escaped(line));
        covered.width = covered.width.max((columns(line) as f64 * COLUMN).ceil());
        covered.height += CAPTION_LINE;
    }
    for (entries, width) in legend::lines(has_links) {
        out += &format!(r#"<g transform="translate(0 {})">{entries}</g>"#, covered.bottom());
        covered.width = covered.width.max(width);
        covered.height += CAPTION_LINE;
    }
    (out, covered)
}

fn write_node(
    out: &mut fmt::Formatter<'_>,
    diagram: &Diagram,
    layout: &Layout,
    index: usize,
    links: Option<&Links>,
) -> fmt::Result {
    let (node, place) = (&diagram.nodes[index], layout.nodes[index]);
    let room = layout.room_for_tags(place);
    let class = match node.kind {
        NodeKind::Block | NodeKind::Accesses => "node",
        NodeKind::Unreachable => "node unreachable",
        NodeKind::Folded => "node folded",
    };
    let (line, end) = (node.lines.start(), node.lines.end());
    write!(out, r#"<g class="{class}" data-line="{line}" data-end="{end}""#)?;
    room.iter().try_for_each(|room| write!(out, r#" data-room="{room}""#))?;
    write!(out, r#"><rect class="box" {} rx="5"/>"#, rectangle(place))?;
    if let Some(heading) = node.heading() {
        let (x, y) = (place.x + PADDING, place.y + HEADING_HEIGHT - 8.0);
        write!(out, r#"<text class="heading" x="{x}" y="{y}">{}</text>"#, Escaped(heading))?;
    }
    for (row, at) in node.rows.iter().zip((0..).map(|row| (index, row))) {
        write_row(out, row, layout.row(diagram, at), state(at, links))?;
    }
    writeln!(out, r#"<rect class="outline" {} rx="5"/></g>"#, rectangle(place))
}

fn state(row: RowIndex, links: Option<&Links>) -> &'static str {
    match links {
        Some(links) if links.own == row => " selected",
        Some(links) if links.others.iter().any(|it| it.row == row) => " linked",
        _ => "",
    }
}

fn write_row(
    out: &mut fmt::Formatter<'_>,
    row: &Row,
    Rectangle { x, y, width, height }: Rectangle,
    state: &str,
) -> fmt::Result {
    let access = row.access.map(Id::index);
    write!(out, r#"<g class="row {}{state}" transform="translate({x} {y})""#, class(row.kind))?;
    access.iter().try_for_each(|access| write!(out, r#" data-access="{access}""#))?;
    row.line.iter().try_for_each(|line| write!(out, r#" data-line="{line}""#))?;
    write!(out, r#"><rect width="{width}" height="{height}"/>{}"#, symbol(row.kind))?;
    row.tooltip.iter().try_for_each(|text| write!(out, "<title>{}</title>", Escaped(text)))?;
    let annotation = Escaped(&row.annotation);
    if row.text.is_empty() {
        write!(out, r#"<text class="annotation" x="{INDENT}" y="14">{annotation}</text>"#)?;
    } else {
        write!(out, r#"<text x="{INDENT}" y="14">{}</text>"#, Escaped(&row.text))?;
        if !row.annotation.is_empty() {
            let x = width - PADDING;
            write!(out, r#"<text class="annotation end" x="{x}" y="14">{annotation}</text>"#)?;
        }
    }
    write!(out, "</g>")
}

fn edge_class(edge: &Edge) -> &'static str {
    match edge.kind {
        EdgeKind::Forward => "",
        EdgeKind::Back => " back",
        EdgeKind::Rare => " rare",
    }
}

fn write_edge(out: &mut fmt::Formatter<'_>, edge: &Edge, route: &Route) -> fmt::Result {
    let points = &route.points;
    let ([first, ..], [.., before, last]) = (&points[..], &points[..]) else { return Ok(()) };
    write!(out, r#"<g class="edge{}"><path d="M{} {}"#, edge_class(edge), first.x, first.y)?;
    for &[from, corner, to] in points.array_windows() {
        let radius = CORNER.min(from.distance(corner) / 2.0).min(corner.distance(to) / 2.0);
        let (start, end) = (corner.towards(from, radius), corner.towards(to, radius));
        write!(out, "L{} {}Q{} {} {} {}", start.x, start.y, corner.x, corner.y, end.x, end.y)?;
    }
    // The line stops at the base of its arrowhead, whose tip it would blunt.
    let base = last.towards(*before, 8.0);
    let (across_x, across_y) = ((last.y - base.y) / 2.0, (base.x - last.x) / 2.0);
    write!(out, r#"L{} {}"/><path class="arrow" d="M{} {}"#, base.x, base.y, last.x, last.y)?;
    write!(out, "L{} {}", base.x + across_x, base.y + across_y)?;
    writeln!(out, r#"L{} {}z"/></g>"#, base.x - across_x, base.y - across_y)
}

fn write_label(out: &mut fmt::Formatter<'_>, edge: &Edge, route: &Route) -> fmt::Result {
    let Some(place) = route.label else { return Ok(()) };
    let (x, y) = (place.x + place.width / 2.0, place.bottom() - 3.5);
    write!(out, r#"<g class="label{}"><rect {} rx="7"/>"#, edge_class(edge), rectangle(place))?;
    writeln!(out, r#"<text x="{x}" y="{y}">{}</text></g>"#, Escaped(&edge.label))
}
