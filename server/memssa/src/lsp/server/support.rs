//! What the client can do.

use memssa_ide::Encoding;
use tower_lsp::lsp_types::*;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClientSupport {
    pub(crate) encoding: Encoding,
    /// The client implements the commands of our own extension, such as `memssa.goTo`.
    pub(crate) commands: bool,
    pub(crate) markdown_hover: bool,
    pub(crate) hint_refresh: bool,
    /// The client asks for a hint's tooltip when it needs it.
    pub(crate) hint_tooltips: bool,
    pub(crate) nested_outline: bool,
    /// The client answers `workspace/configuration`.
    pub(crate) configuration: bool,
    pub(crate) progress: bool,
    pub(crate) show_document: bool,
    pub(crate) versioned_edits: bool,
    pub(crate) disabled_actions: bool,
}

impl ClientSupport {
    pub(crate) fn new(params: &InitializeParams) -> ClientSupport {
        let ClientCapabilities { general, text_document, window, workspace, .. } =
            &params.capabilities;
        let encodings = general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let has_utf8 = encodings.is_some_and(|it| it.contains(&PositionEncodingKind::UTF8));
        let formats =
            text_document.as_ref().and_then(|it| it.hover.as_ref()?.content_format.as_ref());
        let refresh = workspace.as_ref().and_then(|it| it.inlay_hint.as_ref()?.refresh_support);
        let resolves =
            text_document.as_ref().and_then(|it| it.inlay_hint.as_ref()?.resolve_support.as_ref());
        let outline = text_document.as_ref().and_then(|it| it.document_symbol.as_ref());
        let options = params.initialization_options.as_ref();
        ClientSupport {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            commands: options.is_some_and(|options| options["clientCommands"] == true),
            markdown_hover: formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            hint_refresh: refresh == Some(true),
            hint_tooltips: resolves
                .is_some_and(|it| it.properties.iter().any(|it| it == "tooltip")),
            nested_outline: outline.and_then(|it| it.hierarchical_document_symbol_support)
                == Some(true),
            configuration: workspace.as_ref().and_then(|it| it.configuration) == Some(true),
            show_document: window
                .as_ref()
                .is_some_and(|it| it.show_document.as_ref().is_some_and(|it| it.support)),
            progress: window.as_ref().and_then(|it| it.work_done_progress) == Some(true),
            versioned_edits: workspace
                .as_ref()
                .and_then(|it| it.workspace_edit.as_ref()?.document_changes)
                == Some(true),
            disabled_actions: text_document
                .as_ref()
                .and_then(|it| it.code_action.as_ref()?.disabled_support)
                == Some(true),
        }
    }
}
