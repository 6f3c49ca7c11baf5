//! Hovers.

use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use crate::lsp::server::Snapshot;

pub(super) fn hover(snapshot: &Snapshot, offset: usize) -> Option<Hover> {
    let hover = snapshot.document.hover(offset)?;
    let content = if snapshot.support.markdown_hover {
        let value = hover.text.to_markdown(|offset| link(snapshot, offset));
        MarkupContent { kind: MarkupKind::Markdown, value }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: hover.text.to_string() }
    };
    Some(Hover {
        contents: HoverContents::Markup(content),
        range: Some(snapshot.range(hover.range)),
    })
}

/// The form of link with which editors open a file at a line and column.
fn link(snapshot: &Snapshot, offset: usize) -> String {
    let position = snapshot.position(offset);
    format!("{}#L{},{}", snapshot.uri, position.line + 1, position.character + 1)
}
