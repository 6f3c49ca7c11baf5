//! The memory edges of a selection: arcs on the left of the rows, and tags on their right.
//!
//! An arrow follows the value, from a write to what may read it. `page/links.js` draws the same
//! in the browser, where the selection changes, and a test compares the two.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Escaped;
use super::svg::rectangle;
use crate::graph::layout::Rectangle;
use crate::graph::selection::{Role, Selection};

/// Returns the elements, and `covered` grown to hold them. `rows` has the box of each access.
pub(super) fn draw(
    selection: &Selection,
    rows: &FxHashMap<usize, Rectangle>,
    mut covered: Rectangle,
) -> (String, Rectangle) {
    let mut out = String::new();
    // The most telling come first in the list, and last in the picture, on top.
    for link in selection.links.iter().rev() {
        let Some((own, other)) = rows.get(&selection.access).zip(rows.get(&link.access)) else {
            continue;
        };
        let apart = if link.access == selection.access { 5.0 } else { 0.0 };
        let (own_y, other_y) = (own.y + 10.0 - apart, other.y + 10.0 + apart);
        let reach = (26.0 + 3.5 * (own_y - other_y).abs().sqrt()).min(120.0).round();
        let bend = own.x.min(other.x) - reach;
        let (own_x, other_x) = (own.x - 1.0, other.x - 1.0);
        _ = write!(
            out,
            r#"<g class="link {}" data-access="{}">"#,
            class(link.roles[0]),
            link.access
        );
        _ = write!(out, r#"<path d="M{own_x} {own_y}h-8C{bend} {own_y} {bend} {other_y} "#);
        _ = write!(out, r#"{} {other_y}h8"/>"#, other_x - 8.0);
        let ends = [
            (link.roles[0] != Role::Reader, own.x, own_y),
            (link.roles.contains(&Role::Reader), other.x, other_y),
        ];
        for (_, x, y) in ends.into_iter().filter(|end| end.0) {
            _ = write!(out, r#"<path class="arrow" d="M{} {y}l-10-5v10z"/>"#, x + 3.0);
        }
        let width = link.width;
        let tag = Rectangle { x: other.right() + 5.0, y: other.y + 2.0, width, height: 16.0 };
        let (x, y) = (tag.x + width / 2.0, tag.y + 11.5);
        _ = write!(out, r#"<rect {} rx="8"/>"#, rectangle(tag));
        _ = write!(out, r#"<text x="{x}" y="{y}">{}</text></g>"#, Escaped(&link.tag));
        covered = covered.union(tag).union(Rectangle { x: bend, width: 0.0, ..tag });
    }
    (out, covered)
}

pub(super) fn class(role: Role) -> &'static str {
    match role {
        Role::Clobber => "clobber",
        Role::Defining => "defining",
        Role::Writer => "writer",
        Role::Reader => "reader",
    }
}
