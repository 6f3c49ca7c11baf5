//! Completion.

use memssa_ide::{CompletionKind, complete};
use tower_lsp::lsp_types::*;

use crate::server::Snapshot;

/// The sigils. An editor asks by itself once a word has begun.
pub(super) const TRIGGERS: [&str; 3] = ["%", "@", "#"];

pub(super) fn completion(snapshot: &Snapshot, offset: usize) -> Option<CompletionResponse> {
    let found = complete(&snapshot.document, offset)?;
    let range = snapshot.range(found.range);
    let items = found.items.into_iter().enumerate().map(|(rank, item)| CompletionItem {
        kind: Some(kind(item.kind)),
        detail: item.detail,
        sort_text: Some(format!("{rank:04}")),
        text_edit: Some(TextEdit::new(range, item.text.clone()).into()),
        label: item.text,
        ..Default::default()
    });
    Some(CompletionList { is_incomplete: found.is_incomplete, items: items.collect() }.into())
}

/// Only kinds of the protocol's first version, which every client knows.
fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Value => CompletionItemKind::VARIABLE,
        CompletionKind::Label => CompletionItemKind::REFERENCE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Global => CompletionItemKind::FIELD,
        CompletionKind::Type => CompletionItemKind::CLASS,
        CompletionKind::Opcode => CompletionItemKind::KEYWORD,
        CompletionKind::Attribute => CompletionItemKind::PROPERTY,
    }
}
