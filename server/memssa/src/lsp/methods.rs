//! The table of methods. It holds no logic.

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::server::Server;
use super::{capabilities, code_actions, commands, definition, hints, hover};

/// Custom methods are registered here, under `memssa/`.
pub(super) fn service() -> (LspService<Server>, ClientSocket) {
    let builder = LspService::build(Server::new);
    #[cfg(debug_assertions)]
    let builder = builder.custom_method("memssa/debug/fault", super::faults::provoke);
    builder.finish()
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(capabilities::initialize(self, &params))
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(&params);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(&params.text_document.uri).await;
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.query(&params.text_document.uri, move |it| hints::hints(it, params.range)).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.query_at(params.text_document_position_params, hover::hover).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.query_at(params.text_document_position_params, definition::definition).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.query(&uri, move |it| code_actions::code_actions(it, &params)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, params).await
    }
}
