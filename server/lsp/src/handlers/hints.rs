//! Inlay hints.

use memssa_ide::HintPart;
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::hover::hover;
use crate::server::{Server, Snapshot};

/// The phi after a huge `switch` has so many edges that sending their links would take longer than
/// analysing the function.
const MOST_LINKS: usize = 1_000;

pub(super) fn hints(snapshot: &Snapshot, range: Range) -> Option<Vec<InlayHint>> {
    let hints =
        memssa_ide::hints(&snapshot.document, snapshot.offsets(range)).into_iter().map(|hint| {
            InlayHint {
                position: snapshot.position(hint.offset),
                label: label(snapshot, hint.parts).into(),
                kind: None,
                text_edits: None,
                tooltip: None,
                padding_left: Some(true),
                padding_right: None,
                data: snapshot
                    .support
                    .hint_tooltips
                    .then(|| json!((&snapshot.uri, snapshot.position(hint.subject)))),
            }
        });
    Some(hints.collect())
}

/// A hint's tooltip is the hover of its instruction or label.
pub(super) async fn resolve(server: &Server, mut hint: InlayHint) -> Result<InlayHint> {
    let subject = hint.data.clone().and_then(|data| serde_json::from_value(data).ok());
    if let Some((uri, position)) = subject {
        let place = TextDocumentPositionParams::new(TextDocumentIdentifier::new(uri), position);
        let contents = server.query_at(place, hover).await?.map(|it| it.contents);
        if let Some(HoverContents::Markup(content)) = contents {
            hint.tooltip = Some(content.into());
        }
    }
    Ok(hint)
}

fn label(snapshot: &Snapshot, mut parts: Vec<HintPart>) -> Vec<InlayHintLabelPart> {
    let mut links = (0..parts.len()).filter(|&index| parts[index].target.is_some());
    let rest = links.nth(MOST_LINKS).map(|first_unlinked| InlayHintLabelPart {
        value: parts.drain(first_unlinked..).map(|part| part.text).collect(),
        ..Default::default()
    });
    parts.into_iter().map(|part| label_part(snapshot, part)).chain(rest).collect()
}

/// VS Code does not go to a part's location, but to the definition of what stands there. For an
/// opcode or a phi's label, that would be the access before the one meant, so those get a command.
fn label_part(snapshot: &Snapshot, part: HintPart) -> InlayHintLabelPart {
    let mut label = InlayHintLabelPart { value: part.text, ..Default::default() };
    match part.target {
        Some(target) if snapshot.support.commands && !target.is_symbol => {
            let arguments = vec![json!(snapshot.uri), json!(snapshot.position(target.range.start))];
            let title = "Go to this access".to_owned();
            label.command = Some(Command::new(title, "memssa.goTo".to_owned(), Some(arguments)));
        }
        Some(target) => label.location = Some(snapshot.location(target.range)),
        None => {}
    }
    label
}
