//! The handshake: what the client can do, and what the server offers.

use memssa_ide::Encoding;
use tower_lsp::lsp_types::*;

use super::code_actions::KINDS;
use super::commands::COMMANDS;
use super::server::Server;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClientSupport {
    pub(super) encoding: Encoding,
    /// The client implements the commands of our own extension, such as `memssa.goTo`.
    pub(super) commands: bool,
    pub(super) markdown_hover: bool,
    pub(super) hint_refresh: bool,
    /// The client asks for a hint's tooltip when it needs it.
    pub(super) hint_tooltips: bool,
    pub(super) nested_outline: bool,
    /// The client answers `workspace/configuration`.
    pub(super) configuration: bool,
    pub(super) progress: bool,
    pub(super) show_document: bool,
    pub(super) versioned_edits: bool,
    pub(super) disabled_actions: bool,
}

impl ClientSupport {
    fn new(params: &InitializeParams) -> ClientSupport {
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

pub(super) fn initialize(server: &Server, params: &InitializeParams) -> InitializeResult {
    let support = *server.support.get_or_init(|| ClientSupport::new(params));
    let capabilities = ServerCapabilities {
        position_encoding: Some(match support.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            _ => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            ..Default::default()
        })),
        inlay_hint_provider: Some(OneOf::Right(InlayHintServerCapabilities::Options(
            InlayHintOptions { resolve_provider: Some(true), ..Default::default() },
        ))),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(KINDS.iter().map(|&kind| kind.into()).collect()),
            ..Default::default()
        })),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: COMMANDS.iter().map(|(name, _)| (*name).to_owned()).collect(),
            ..Default::default()
        }),
        ..Default::default()
    };
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    InitializeResult {
        capabilities,
        server_info: Some(ServerInfo { name: "memssa".into(), version }),
    }
}
