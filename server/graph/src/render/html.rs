//! An explanation as HTML.

use std::fmt::Write;

use memssa_document::Markup;
use memssa_document::markup::{Block, IR_LINK, Inline};

use super::Escaped;

/// Where a link leads.
pub(crate) enum Target {
    Access(usize),
    /// Counted from the line of the function's name.
    Line(isize),
}

pub(crate) fn markup(markup: &Markup, target: impl Fn(usize) -> Target) -> String {
    let mut out = String::new();
    let is_bullet = |block: &Block| matches!(block, Block::Bullet(_));
    for run in markup.blocks.chunk_by(|above, below| is_bullet(above) && is_bullet(below)) {
        out += if is_bullet(&run[0]) { "<ul>" } else { "" };
        for block in run {
            _ = match block {
                Block::Paragraph(parts) => write!(out, "<p>{}</p>", inlines(parts, &target)),
                Block::Bullet(parts) => write!(out, "<li>{}</li>", inlines(parts, &target)),
                Block::Listing(text) => write!(out, "<pre>{}</pre>", Escaped(text)),
            };
        }
        out += if is_bullet(&run[0]) { "</ul>" } else { "" };
    }
    out
}

fn inlines(inlines: &[Inline], target: impl Fn(usize) -> Target) -> String {
    let link = |text: &str, offset| {
        let attribute = match target(offset) {
            Target::Access(access) => format!(r#"data-access="{access}""#),
            Target::Line(line) => format!(r#"data-line="{line}""#),
        };
        format!(r##"<a href="#" {attribute}>{}</a>"##, Escaped(text))
    };
    let inline = |inline: &Inline| match inline {
        Inline::Text(text) | Inline::Writers { text, .. } => Escaped(text).to_string(),
        Inline::Strong(text) => format!("<strong>{}</strong>", Escaped(text)),
        Inline::Code(text) => format!("<code>{}</code>", Escaped(text)),
        Inline::Break | Inline::Line => "<br>".to_owned(),
        Inline::Link { text, offset } => link(text, *offset),
        Inline::Source { text, offset } => format!("{} {}", Escaped(text), link(IR_LINK, *offset)),
    };
    inlines.iter().map(inline).collect()
}
