//! Settings, in each of the ways in which clients hand them over: in the initialization options,
//! in `workspace/didChangeConfiguration`, or when asked. All hold the section `memssa`.

use memssa_document::{Llvm, Settings};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::notification::{DidChangeConfiguration, Notification};
use tower_lsp::lsp_types::*;

use crate::server::Server;

const SECTION: &str = "memssa";

#[derive(Deserialize)]
enum LlvmChoice {
    #[serde(rename = "auto")]
    Auto,
    #[serde(rename = "22")]
    V22 = 22,
    #[serde(rename = "23")]
    V23 = 23,
}

pub(super) fn initialize(server: &Server, params: &InitializeParams) {
    if let Some(options) = &params.initialization_options {
        apply(server, &options[SECTION]);
    }
}

/// A notification without our section only says that something changed.
pub(super) fn change(server: &Server, params: &DidChangeConfigurationParams) {
    let section = &params.settings[SECTION];
    if section.is_null() { pull(server) } else { apply(server, section) }
}

/// Asks for the settings, and to be told when they change.
pub(super) fn subscribe(server: &Server) {
    pull(server);
    if server.supports(|it| it.configuration_registration) {
        let method = DidChangeConfiguration::METHOD.to_owned();
        let register_options = Some(json!({"section": SECTION}));
        let registration = Registration { id: method.clone(), method, register_options };
        let client = server.client.clone();
        tokio::spawn(async move { client.register_capability(vec![registration]).await });
    }
}

fn pull(server: &Server) {
    if !server.supports(|it| it.configuration) {
        return;
    }
    let server = server.clone();
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        if let Ok([section]) = server.client.configuration(vec![item]).await.as_deref() {
            apply(&server, section);
        }
    });
}

fn apply(server: &Server, section: &Value) {
    if section.is_null() {
        return;
    }
    let mut reader = Reader { section, faults: Vec::new() };
    let mut settings = Settings::default();
    reader.read("checkLimit", &mut settings.check_limit);
    reader.read("globalsAa", &mut settings.globals_aa);
    let mut llvm = LlvmChoice::Auto;
    reader.read("llvm", &mut llvm);
    settings.llvm = Llvm::with_number(llvm as u32);
    reader.read("hints.uses", &mut settings.hints.uses);
    reader.read("hints.defs", &mut settings.hints.defs);
    reader.read("hints.phis", &mut settings.hints.phis);
    reader.read("hints.defClobbers", &mut settings.hints.def_clobbers);
    reader.read("diagnostics.hidden", &mut settings.hidden_diagnostics);

    let can_refresh = server.supports(|it| it.hint_refresh);
    let needs_refresh = server.set_settings(&settings) && can_refresh;
    let (client, faults) = (server.client.clone(), reader.faults);
    tokio::spawn(async move {
        for fault in faults {
            client.show_message(MessageType::WARNING, fault).await;
        }
        if needs_refresh {
            _ = client.inlay_hint_refresh().await;
        }
    });
}

/// Reads one setting at a time, so that a wrong value costs only itself.
struct Reader<'a> {
    section: &'a Value,
    faults: Vec<String>,
}

impl<'a> Reader<'a> {
    fn read<T: Deserialize<'a>>(&mut self, key: &str, setting: &mut T) {
        let value = key.split('.').fold(self.section, |value, name| &value[name]);
        match Option::deserialize(value) {
            Ok(Some(value)) => *setting = value,
            Ok(None) => {}
            Err(error) => {
                self.faults.push(format!("The setting {SECTION}.{key} is ignored: {error}."))
            }
        }
    }
}
