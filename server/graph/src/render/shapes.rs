//! What the picture, its links and its legend draw alike.

use std::fmt::{self, Display};

use crate::layout::Rectangle;
use crate::rows::RowKind;

pub(super) fn rectangle(Rectangle { x, y, width, height }: Rectangle) -> impl Display {
    fmt::from_fn(move |out| write!(out, r#"x="{x}" y="{y}" width="{width}" height="{height}""#))
}

pub(super) fn class(kind: RowKind) -> &'static str {
    match kind {
        RowKind::LiveOnEntry => "entry",
        RowKind::Def => "def",
        RowKind::Use => "use",
        RowKind::Phi => "phi",
        RowKind::Plain | RowKind::Label => "plain",
        RowKind::Group(_) => "group",
        RowKind::Jump => "jump",
        RowKind::Remark => "remark",
    }
}

/// A triangle, a square, a ring and a diamond tell the accesses apart without colour.
pub(super) fn symbol(kind: RowKind) -> &'static str {
    match kind {
        RowKind::LiveOnEntry => r#"<path d="M8 6h10l-5 9z"/>"#,
        RowKind::Def => r#"<path d="M9 6h8v8h-8z"/>"#,
        RowKind::Use => r#"<circle cx="13" cy="10" r="3.5"/>"#,
        RowKind::Phi => r#"<path d="M13 4.5l5.5 5.5l-5.5 5.5l-5.5-5.5z"/>"#,
        RowKind::Group(_) => r#"<path d="M10.5 5l5 5l-5 5l1.5 1.5l6.5-6.5l-6.5-6.5z"/>"#,
        RowKind::Plain | RowKind::Label | RowKind::Jump | RowKind::Remark => "",
    }
}
