//! Hovers.

use memssa_document::markup::to_markdown_with;
use serde_json::json;
use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::server::Snapshot;

pub(super) fn hover(snapshot: &Snapshot, offset: usize) -> Option<Hover> {
    let hover = memssa_ide::hover(&snapshot.document, offset)?;
    let content = if snapshot.support.markdown_hover {
        let writers = |offset| {
            let link = || command_link("memssa.showWriters", snapshot, snapshot.position(offset));
            snapshot.support.writers_link.then(link)
        };
        let value = to_markdown_with(&hover.text, &|offset| Some(link(snapshot, offset)), &writers);
        MarkupContent { kind: MarkupKind::Markdown, value }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: hover.text.to_string() }
    };
    Some(Hover {
        contents: HoverContents::Markup(content),
        range: Some(snapshot.range(hover.range)),
    })
}

/// VS Code follows a file's link only for files on disk, so it gets a command.
fn link(snapshot: &Snapshot, offset: usize) -> String {
    let position = snapshot.position(offset);
    if snapshot.support.command_links {
        return command_link("memssa.goTo", snapshot, position);
    }
    format!("{}#L{},{}", snapshot.uri, position.line + 1, position.character + 1)
}

fn command_link(command: &str, snapshot: &Snapshot, position: Position) -> String {
    // VS Code decodes the arguments twice, so the URI's own `%` travels as an escape of JSON.
    let arguments = json!([snapshot.uri, position]).to_string().replace('%', r"\u0025");
    let encoded = arguments.bytes().map(|byte| match byte.is_ascii_alphanumeric() {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    });
    format!("command:{command}?{}", String::from_iter(encoded))
}
