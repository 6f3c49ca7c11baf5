//! The memory edges of a selection: curves on the left of the rows, and tags on their right.
//!
//! An arrow follows the value, from a write to what may read it. `page/links.js` draws the same
//! in the browser, where the selection changes, and a test compares the two.

use std::fmt::{self, Display, Write};

use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;
use memssa_document::count;

use super::Escaped;
use super::shapes::rectangle;
use crate::diagram::Diagram;
use crate::layout::{Layout, Point, Rectangle, SHORT_TAG, TAG_GAP, label_width};
use crate::rows::{Row, RowKind};
use crate::selection::{Role, Selection, Tag};

/// How far a curve keeps from a node that it goes round.
const CLEARANCE: f64 = 14.0;
const LONGEST_REACH: f64 = 120.0;

/// A row of a diagram, by the index of its node and its own.
pub(super) type RowIndex = (usize, usize);

/// The edges of a selection that have both ends in a diagram.
pub(super) struct Links {
    pub(super) own: RowIndex,
    /// The most telling first.
    pub(super) others: Vec<Link>,
}

pub(super) struct Link {
    pub(super) row: RowIndex,
    /// A folded group has none.
    access: Option<AccessId>,
    /// Sorted. The first gives the edge its look.
    pub(super) roles: Vec<Role>,
    pub(super) text: String,
}

pub(super) struct Overlay {
    /// They go beneath the nodes, so that they strike out no text.
    pub(super) curves: String,
    /// With the arrowheads. They go on top.
    pub(super) tags: String,
    pub(super) covered: Rectangle,
}

impl Links {
    /// `None` if the diagram lacks the selected access.
    pub(super) fn new(diagram: &Diagram, selection: &Selection) -> Option<Links> {
        let relations = &selection.relations;
        let nodes = diagram.nodes.iter().enumerate();
        let rows =
            nodes.flat_map(|(node, it)| it.rows.iter().zip((0..).map(move |row| (node, row))));
        let (_, own) = rows.clone().find(|(row, _)| row.access == Some(selection.access))?;
        let link = |(it, row): (&Row, RowIndex)| {
            if let RowKind::Group(index) = it.kind {
                let group = &relations.groups[index];
                let noun = if group.role == Role::Defining { "operand" } else { class(group.role) };
                let text = count(group.accesses.len(), noun);
                return Some((None, Link { row, access: None, roles: vec![group.role], text }));
            }
            let Tag { roles, text, .. } = relations.tag(it.access?)?;
            let place = relations.drawn.iter().position(|&drawn| Some(drawn) == it.access);
            let link = Link { row, access: it.access, roles: roles.clone(), text: text.clone() };
            (place.is_some() || diagram.is_column).then_some((place, link))
        };
        let mut others = Vec::from_iter(rows.filter_map(link));
        others.sort_by_key(|(place, _)| place.unwrap_or(usize::MAX));
        Some(Links { own, others: others.into_iter().map(|(_, link)| link).collect() })
    }
}

impl Overlay {
    pub(super) fn new(diagram: &Diagram, layout: &Layout, links: Option<&Links>) -> Overlay {
        let mut overlay =
            Overlay { curves: String::new(), tags: String::new(), covered: layout.bounds };
        let Some(Links { own, others }) = links else { return overlay };
        // What is drawn last lies on top.
        for link in others.iter().rev() {
            let (row, other) = (layout.row(diagram, *own), layout.row(diagram, link.row));
            let apart = if link.row == *own { 5.0 } else { 0.0 };
            let start = Point { x: row.x, y: row.y + 10.0 - apart };
            let end = Point { x: other.x, y: other.y + 10.0 + apart };
            let room = layout.room_for_tags(layout.nodes[link.row.0]);
            _ = overlay.curve(link, start, end, &layout.nodes);
            _ = overlay.tag(link, [start, end], other, room);
        }
        overlay
    }

    fn curve(&mut self, link: &Link, start: Point, end: Point, nodes: &[Rectangle]) -> fmt::Result {
        let left = left_of_all(start, end, nodes);
        let (from, to) = (lane(start, left, nodes), lane(end, left, nodes));
        let reach = (26.0 + 3.5 * (from - to).abs().sqrt()).min(LONGEST_REACH).round();
        let (turn, bend) = (left - CLEARANCE, left - reach);
        let taken = Rectangle { x: bend, y: from.min(to), width: 0.0, height: (from - to).abs() };
        self.covered = self.covered.union(taken);
        let out = &mut self.curves;
        write!(out, r#"{}<path d="M{} {}h-{CLEARANCE}"#, group("link", link), start.x, start.y)?;
        write!(out, "V{from}H{turn}C{bend} {from} {bend} {to} {turn} {to}")?;
        write!(out, r#"H{}V{}H{}"/></g>"#, end.x - CLEARANCE, end.y, end.x)
    }

    fn tag(
        &mut self,
        link: &Link,
        [start, end]: [Point; 2],
        row: Rectangle,
        room: Option<f64>,
    ) -> fmt::Result {
        let out = &mut self.tags;
        write!(out, "{}", group("tag", link))?;
        let reads = link.roles.contains(&Role::Reader).then_some(end);
        for Point { x, y } in
            (link.roles[0] != Role::Reader).then_some(start).into_iter().chain(reads)
        {
            write!(out, r#"<path d="M{} {y}l-10-5v10z"/>"#, x + 3.0)?;
        }
        let width = label_width(&link.text) + 4.0;
        let fits = room.is_none_or(|room| width <= room.max(SHORT_TAG));
        let (words, width) =
            if fits { (&*link.text, width) } else { (class(link.roles[0]), SHORT_TAG) };
        let (x, y) = (row.right() + TAG_GAP, row.y + 2.0);
        let place = Rectangle { x, y, width, height: 16.0 };
        self.covered = self.covered.union(place);
        write!(out, r#"<rect {} rx="8"/>"#, rectangle(place))?;
        let (x, y) = (x + width / 2.0, y + 11.5);
        write!(out, r#"<text x="{x}" y="{y}">{}</text></g>"#, Escaped(words))
    }
}

/// The left edge of two rows, and of the nodes between them that would hide a curve there.
fn left_of_all(start: Point, end: Point, nodes: &[Rectangle]) -> f64 {
    let (top, bottom) = (start.y.min(end.y), start.y.max(end.y));
    let mut between = Vec::from_iter(nodes.iter().filter(|it| it.y < bottom && top < it.bottom()));
    between.sort_by(|first, second| second.x.total_cmp(&first.x));
    let pass =
        |left: f64, it: &&Rectangle| if it.x < left && left < it.right() { it.x } else { left };
    between.iter().fold(start.x.min(end.x), pass)
}

/// The height at which a line from a row gets to `left`: its own, or past the nodes in its way.
fn lane(Point { x, y }: Point, left: f64, nodes: &[Rectangle]) -> f64 {
    let is_in_the_way =
        |it: &Rectangle| it.x < x && left < it.right() && it.y < y && y < it.bottom();
    let Some(all) = nodes.iter().copied().filter(is_in_the_way).reduce(Rectangle::union) else {
        return y;
    };
    let (above, below) = (all.y - CLEARANCE, all.bottom() + CLEARANCE);
    if y - above <= below - y { above } else { below }
}

/// Opens a group, with the whole of the link's tag as its tooltip.
fn group(name: &str, link: &Link) -> impl Display {
    let (role, title) = (class(link.roles[0]), Escaped(&link.text));
    let access = link.access.map(|it| it.index().to_string()).unwrap_or_default();
    format!(r#"<g class="{name} {role}" data-access="{access}"><title>{title}</title>"#)
}

pub(super) fn class(role: Role) -> &'static str {
    match role {
        Role::Clobber => "clobber",
        Role::Defining => "defining",
        Role::Writer => "writer",
        Role::Reader => "reader",
    }
}
