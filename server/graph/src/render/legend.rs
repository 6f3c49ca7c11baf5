//! The legend. Its samples have the classes of what they explain, so they look the same.

use super::{links, shapes};
use crate::layout::label_width;
use crate::rows::RowKind;
use crate::selection::Role;

const SAMPLE_WIDTH: f64 = 24.0;

/// A piece of SVG, 20 pixels high, with its width.
type Piece = (String, f64);

fn entry(class: &str, sample: &str, words: &str) -> Piece {
    let text = format!(r#"<text class="key" x="{SAMPLE_WIDTH}" y="13.5">{words}</text>"#);
    (format!(r#"<g class="{class}">{sample}</g>{text}"#), SAMPLE_WIDTH + label_width(words))
}

fn line(class: &str, words: &str) -> Piece {
    entry(class, r#"<path d="M1 10h19"/>"#, words)
}

fn structure() -> Vec<Piece> {
    let access = |kind, words| entry(shapes::class(kind), shapes::symbol(kind), words);
    vec![
        access(RowKind::LiveOnEntry, "liveOnEntry"),
        access(RowKind::Def, "Def"),
        access(RowKind::Use, "Use"),
        access(RowKind::Phi, "Phi"),
        line("edge back", "back edge"),
    ]
}

fn roles() -> Vec<Piece> {
    let role = |role, words| line(&format!("link {}", links::class(role)), words);
    vec![
        role(Role::Defining, "defining access"),
        role(Role::Clobber, "LLVM's clobber"),
        role(Role::Writer, "writer"),
        role(Role::Reader, "reader"),
    ]
}

/// For a picture's caption.
pub(super) fn lines(has_links: bool) -> impl Iterator<Item = Piece> {
    [structure()].into_iter().chain(has_links.then(roles)).map(|entries| {
        entries.into_iter().fold((String::new(), 0.0), |(line, x), (entry, width)| {
            (format!(r#"{line}<g transform="translate({x} 0)">{entry}</g>"#), x + width)
        })
    })
}

/// For the page: each entry is an element of its own, so that they wrap.
pub(super) fn html() -> String {
    let element = |(entry, width)| {
        format!(r#"<svg class="diagram" width="{width}" height="20">{entry}</svg>"#)
    };
    let line = |entries: Vec<Piece>| {
        format!("<span>{}</span>", String::from_iter(entries.into_iter().map(element)))
    };
    line(structure()) + &line(roles())
}
