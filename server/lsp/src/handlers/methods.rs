//! The table of methods. It holds no logic.

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::{
    accesses, capabilities, code_actions, commands, completion, definition, diagnostics,
    disassemble, explain, graph, hints, history, hover, large_files, outline, references, rename,
    settings, source_line,
};
use crate::server::Server;

/// Custom methods are registered here, under `memssa/`.
pub(crate) fn service() -> (LspService<Server>, ClientSocket) {
    let builder = LspService::build(Server::new)
        .custom_method("memssa/definingAccess", accesses::defining_access)
        .custom_method("memssa/clobber", accesses::clobber)
        .custom_method("memssa/writers", accesses::writers)
        .custom_method("memssa/sourceLine", source_line::location)
        .custom_method("memssa/sourceOrigin", source_line::origin)
        .custom_method("memssa/annotatedFunction", accesses::annotated_function)
        .custom_method("memssa/nextChange", history::next_change)
        .custom_method("memssa/previousChange", history::previous_change)
        .custom_method("memssa/graph", graph::graph)
        .custom_method("memssa/graphPage", graph::page)
        .custom_method("memssa/listFunctions", large_files::list_functions)
        .custom_method("memssa/extractFunction", large_files::extract_function)
        .custom_method("memssa/disassemble", disassemble::disassemble);
    #[cfg(debug_assertions)]
    let builder = builder
        .custom_method("memssa/debug/fault", super::faults::provoke)
        .custom_method("memssa/debug/panic", super::faults::panic_in_notification);
    builder.finish()
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let result = capabilities::initialize(self, &params);
        settings::initialize(self, &params);
        Ok(result)
    }

    async fn initialized(&self, _: InitializedParams) {
        settings::subscribe(self);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        settings::change(self, &params);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let versions = self.open(params.text_document);
        tokio::spawn(diagnostics::keep_current(self.client.clone(), versions));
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

    async fn inlay_hint_resolve(&self, hint: InlayHint) -> Result<InlayHint> {
        hints::resolve(self, hint).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.query_at(params.text_document_position_params, hover::hover).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.query_at(params.text_document_position, completion::completion).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.query_at(params.text_document_position_params, definition::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let place = params.text_document_position;
        self.query_at(place, move |it, at| references::references(it, at, params.context)).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.query_at(params.text_document_position_params, references::highlights).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.query_at(params.text_document_position_params, explain::prepare).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        explain::incoming(self, params.item).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        explain::outgoing(self, params.item).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.query(&params.text_document.uri, outline::outline).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        outline::search(self, params.query).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.query(&params.text_document.uri, outline::folds).await
    }

    async fn prepare_rename(
        &self,
        place: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.query_at(place, rename::prepare).await?.transpose()
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let place = params.text_document_position;
        self.query_at(place, move |it, at| rename::rename(it, at, &params.new_name))
            .await?
            .transpose()
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.query(&params.text_document.uri, graph::lenses).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.query(&uri, move |it| code_actions::code_actions(it, &params)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, params).await
    }
}
