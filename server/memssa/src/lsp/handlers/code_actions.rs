//! Code actions, gathered from the features that offer them.

use tower_lsp::lsp_types::{CodeAction, CodeActionParams, CodeActionResponse};

use crate::lsp::server::Snapshot;

type Provider = fn(&Snapshot, &CodeActionParams) -> Vec<CodeAction>;

/// VS Code puts "Refactor" in its context menu only if that kind is announced.
pub(super) const KINDS: &[&str] =
    &["quickfix", "refactor.move", "refactor.rewrite", "source.graph"];

const PROVIDERS: &[Provider] =
    &[super::explain::quick_fixes, super::motion::actions, super::graph::code_actions];

pub(super) fn code_actions(
    snapshot: &Snapshot,
    params: &CodeActionParams,
) -> Option<CodeActionResponse> {
    // Kinds form a hierarchy: `refactor` asks for `refactor.move` too.
    let is_wanted = |action: &CodeAction| {
        let kind = action.kind.as_ref().map_or("", |kind| kind.as_str());
        params.context.only.as_ref().is_none_or(|only| {
            only.iter()
                .any(|wanted| format!("{kind}.").starts_with(&format!("{}.", wanted.as_str())))
        })
    };
    // An editor asks at every step of the cursor, and cancels what it asked before.
    let providers = PROVIDERS.iter().take_while(|_| !snapshot.document.is_cancelled());
    let actions = providers.flat_map(|provider| provider(snapshot, params));
    Some(actions.filter(is_wanted).map(Into::into).collect())
}
