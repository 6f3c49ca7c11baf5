//! The memory edges of a selection: curves on the left of the rows, and tags on their right.
//!
//! An arrow follows the value, from a write to what may read it. `page/links.js` draws the same
//! in the browser, where the selection changes, and a test compares the two.

use std::fmt::{self, Display, Write};

use rustc_hash::FxHashMap;

use super::Escaped;
use super::svg::rectangle;
use crate::features::graph::layout::{Point, Rectangle, SHORT_TAG, TAG_GAP};
use crate::features::graph::selection::{Link, Role, Selection};

/// Where an access is drawn.
pub(super) struct Anchor {
    pub(super) row: Rectangle,
    /// For a tag. `None` if nothing is in the way.
    pub(super) room: Option<f64>,
}

pub(super) struct Overlay {
    /// They go beneath the nodes, so that they strike out no text.
    pub(super) curves: String,
    /// With the arrowheads. They go on top.
    pub(super) tags: String,
    pub(super) covered: Rectangle,
}

impl Overlay {
    pub(super) fn over(picture: Rectangle) -> Overlay {
        Overlay { curves: String::new(), tags: String::new(), covered: picture }
    }

    pub(super) fn draw(&mut self, selection: &Selection, anchors: &FxHashMap<usize, Anchor>) {
        // The most telling come first in the list, and last in the picture, on top.
        for link in selection.links.drawn.iter().rev() {
            if let Some((own, other)) =
                anchors.get(&selection.access).zip(anchors.get(&link.access))
            {
                let apart = if link.access == selection.access { 5.0 } else { 0.0 };
                let start = Point { x: own.row.x, y: own.row.y + 10.0 - apart };
                let end = Point { x: other.row.x, y: other.row.y + 10.0 + apart };
                _ = self.curve(link, start, end).and_then(|()| self.tag(link, start, end, other));
            }
        }
    }

    fn curve(&mut self, link: &Link, start: Point, end: Point) -> fmt::Result {
        let reach = (26.0 + 3.5 * (start.y - end.y).abs().sqrt()).min(120.0).round();
        let bend = start.x.min(end.x) - reach;
        self.covered = self.covered.union(Rectangle { x: bend, width: 0.0, ..self.covered });
        let out = &mut self.curves;
        write!(out, r#"{}<path d="M{} {}h-9"#, group("link", link), start.x, start.y)?;
        write!(out, r#"C{bend} {} {bend} {2} {} {2}h9"/></g>"#, start.y, end.x - 9.0, end.y)
    }

    fn tag(&mut self, link: &Link, start: Point, end: Point, other: &Anchor) -> fmt::Result {
        let out = &mut self.tags;
        write!(out, "{}", group("tag", link))?;
        let reads = link.roles.contains(&Role::Reader).then_some(end);
        for Point { x, y } in
            (link.roles[0] != Role::Reader).then_some(start).into_iter().chain(reads)
        {
            write!(out, r#"<path d="M{} {y}l-10-5v10z"/>"#, x + 3.0)?;
        }
        let fits = other.room.is_none_or(|room| link.width <= room.max(SHORT_TAG));
        let (words, width) =
            if fits { (&*link.tag, link.width) } else { (class(link.roles[0]), SHORT_TAG) };
        let (x, y) = (other.row.right() + TAG_GAP, other.row.y + 2.0);
        let place = Rectangle { x, y, width, height: 16.0 };
        self.covered = self.covered.union(place);
        write!(out, r#"<rect {} rx="8"/>"#, rectangle(place))?;
        write!(
            out,
            r#"<text x="{}" y="{}">{}</text></g>"#,
            x + width / 2.0,
            y + 11.5,
            Escaped(words)
        )
    }
}

/// Opens a group, with the whole of the link's tag as its tooltip.
fn group(name: &str, link: &Link) -> impl Display {
    let (role, access, title) = (class(link.roles[0]), link.access, Escaped(&link.tag));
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
