//! What the client can do.
//!
//! It is read from plain JSON. The types of `lsp-types` refuse the whole handshake for one value
//! that they do not know, which the protocol tells a server to ignore.

use memssa_document::Encoding;
use serde_json::Value;
use tower_lsp::lsp_types::SymbolKind;

#[derive(Clone, Debug, Default)]
pub(crate) struct ClientSupport {
    pub(crate) encoding: Encoding,
    /// The client implements the commands of our own extension, such as `memssa.goTo`.
    pub(crate) commands: bool,
    /// A link in a hover may run one of those commands.
    pub(crate) command_links: bool,
    /// One may also run `memssa.showWriters`.
    pub(crate) writers_link: bool,
    /// The client searches the outline by name alone, so it wants demangled names there.
    pub(crate) demangled_outline: bool,
    pub(crate) markdown_hover: bool,
    pub(crate) hint_refresh: bool,
    /// The client asks for a hint's tooltip when it needs it.
    pub(crate) hint_tooltips: bool,
    pub(crate) nested_outline: bool,
    pub(crate) outline_kinds: SymbolKinds,
    pub(crate) search_kinds: SymbolKinds,
    /// The client answers `workspace/configuration`.
    pub(crate) configuration: bool,
    /// The client may announce new settings only to a server that has registered for them.
    pub(crate) configuration_registration: bool,
    pub(crate) progress: bool,
    pub(crate) show_document: bool,
    pub(crate) apply_edit: bool,
    pub(crate) versioned_edits: bool,
    pub(crate) prepare_rename: bool,
    /// Without this, a code action must be a bare command.
    pub(crate) action_literals: bool,
    pub(crate) disabled_actions: bool,
}

impl ClientSupport {
    /// `options` are the initialization options.
    pub(crate) fn new(capabilities: &Value, options: &Value) -> ClientSupport {
        let [general, document, window, workspace] =
            ["general", "textDocument", "window", "workspace"].map(|name| &capabilities[name]);
        let has_utf8 = strings(&general["positionEncodings"]).any(|it| it == "utf-8");
        // The client lists its favourite first.
        let hover_format = strings(&document["hover"]["contentFormat"])
            .find(|format| ["markdown", "plaintext"].contains(format));
        let mut resolved = strings(&document["inlayHint"]["resolveSupport"]["properties"]);
        let (outline, actions) = (&document["documentSymbol"], &document["codeAction"]);
        let disabled_actions = actions["disabledSupport"] == true;
        ClientSupport {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            commands: options["clientCommands"] == true,
            command_links: options["commandLinks"] == true,
            writers_link: options["writersLink"] == true,
            demangled_outline: options["demangledOutline"] == true,
            markdown_hover: hover_format == Some("markdown"),
            hint_refresh: workspace["inlayHint"]["refreshSupport"] == true,
            hint_tooltips: resolved.any(|property| property == "tooltip"),
            nested_outline: outline["hierarchicalDocumentSymbolSupport"] == true,
            outline_kinds: SymbolKinds::new(outline),
            search_kinds: SymbolKinds::new(&workspace["symbol"]),
            configuration: workspace["configuration"] == true,
            configuration_registration: workspace["didChangeConfiguration"]["dynamicRegistration"]
                == true,
            progress: window["workDoneProgress"] == true,
            show_document: window["showDocument"]["support"] == true,
            apply_edit: workspace["applyEdit"] == true,
            versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            prepare_rename: document["rename"]["prepareSupport"] == true,
            // Only a literal can be disabled.
            action_literals: actions["codeActionLiteralSupport"].is_object() || disabled_actions,
            disabled_actions,
        }
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The kinds of symbol that the client can show.
#[derive(Clone, Debug, Default)]
pub(crate) struct SymbolKinds(Vec<SymbolKind>);

impl SymbolKinds {
    fn new(capability: &Value) -> SymbolKinds {
        // A client that lists none knows those of the protocol's first version, `File` to `Array`.
        let listed = capability["symbolKind"]["valueSet"].as_array().cloned();
        let numbers = listed.unwrap_or_else(|| (1..=18).map(Value::from).collect());
        SymbolKinds(numbers.into_iter().flat_map(serde_json::from_value).collect())
    }

    /// The first of `choices` that the client knows, or else any that it knows.
    pub(crate) fn choose(&self, choices: &[SymbolKind]) -> SymbolKind {
        let known = choices.iter().find(|kind| self.0.contains(kind));
        known.or(self.0.first()).copied().unwrap_or(SymbolKind::VARIABLE)
    }
}
