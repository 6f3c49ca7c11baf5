//! The handshake: what the server offers to this client.

use memssa_document::Encoding;
use serde_json::Value;
use tower_lsp::lsp_types::*;

use super::code_actions::KINDS;
use super::commands::COMMANDS;
use super::completion::TRIGGERS;
use crate::server::{ClientSupport, Server};

pub(super) fn initialize(server: &Server, params: &InitializeParams) -> InitializeResult {
    // The connection has moved the client's capabilities here.
    let capabilities = params.capabilities.experimental.as_ref().unwrap_or(&Value::Null);
    let options = params.initialization_options.as_ref().unwrap_or(&Value::Null);
    let support = server.support.get_or_init(|| ClientSupport::new(capabilities, options).into());
    let capabilities = ServerCapabilities {
        position_encoding: Some(match support.encoding == Encoding::Utf8 {
            true => PositionEncodingKind::UTF8,
            false => PositionEncodingKind::UTF16,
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
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(TRIGGERS.map(str::to_owned).into()),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        rename_provider: Some(match support.prepare_rename {
            true => OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            }),
            false => OneOf::Left(true),
        }),
        code_action_provider: Some(match support.action_literals {
            true => CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(KINDS.iter().map(|&kind| kind.into()).collect()),
                ..Default::default()
            }),
            false => true.into(),
        }),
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
