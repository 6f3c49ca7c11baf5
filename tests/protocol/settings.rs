//! Settings apply at once, however the client hands them over.

use serde_json::{Value, json};

use crate::client::{Client, DIAMOND, SMALL};

fn configure(client: &mut Client, section: Value) {
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"memssa": section}}));
}

fn labels(client: &mut Client) -> Vec<String> {
    client.hints().iter().map(|hint| hint.split_once(' ').unwrap().1.to_owned()).collect()
}

#[test]
fn each_kind_of_hint_can_be_hidden() {
    let mut client = Client::with_text(DIAMOND);
    configure(&mut client, json!({"hints": {"defs": false, "phis": false}}));
    assert_eq!(labels(&mut client), ["MemoryUse(3)"]);
    configure(&mut client, json!({"hints": {"defs": false, "uses": false}}));
    assert_eq!(labels(&mut client), ["3 = MemoryPhi({entry,1},{then,2})"]);
    configure(&mut client, json!({}));
    assert_eq!(labels(&mut client).len(), 4);
}

#[test]
fn a_def_can_show_its_clobber() {
    let mut client = Client::with_text(DIAMOND);
    configure(&mut client, json!({"hints": {"defClobbers": true}}));
    assert_eq!(labels(&mut client)[1], "2 = MemoryDef(1)->liveOnEntry");
}

#[test]
fn the_check_limit_changes_an_open_file_and_asks_for_a_refresh() {
    let capabilities = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
    let mut client = Client::start_with(json!({"capabilities": capabilities}));
    let stores = "  store i8 0, ptr @b\n".repeat(3);
    let globals = "@a = global i8 0\n@b = global i8 0\n";
    client.open(&format!(
        "{globals}define i8 @f() {{\n{stores}  %x = load i8, ptr @a\n  ret i8 %x\n}}\n"
    ));
    assert_eq!(labels(&mut client)[3], "MemoryUse(liveOnEntry)");
    configure(&mut client, json!({"checkLimit": 1}));
    client.incoming("workspace/inlayHint/refresh");
    assert_eq!(labels(&mut client)[3], "MemoryUse(3)");
}

#[test]
fn with_globals_aa_an_edit_of_one_function_refreshes_the_hints_of_another() {
    let capabilities = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
    let mut client = Client::start_with(json!({"capabilities": capabilities}));
    client.open(
        "@a = internal global i8 0\ndefine i8 @f(ptr %p) {\n  store i8 0, ptr %p\n  \
         %x = load i8, ptr @a\n  ret i8 %x\n}\ndefine ptr @g() {\n  ret ptr null\n}\n",
    );
    assert_eq!(labels(&mut client)[1], "MemoryUse(1)");
    configure(&mut client, json!({"globalsAa": true}));
    client.incoming("workspace/inlayHint/refresh");
    assert_eq!(labels(&mut client)[1], "MemoryUse(liveOnEntry)");
    client.edit((7, 10), (7, 14), "@a");
    client.incoming("workspace/inlayHint/refresh");
    assert_eq!(labels(&mut client)[1], "MemoryUse(1)");
}

#[test]
fn diagnostics_can_be_hidden_by_code() {
    let mut client = Client::with_text(&SMALL.replace("ret i32 %v", "ret i32 %w"));
    assert_eq!(client.diagnostics()[0]["code"], "undefined-name");
    configure(&mut client, json!({"diagnostics": {"hidden": ["undefined-name"]}}));
    while client.diagnostics() != json!([]) {}
    configure(&mut client, json!({"diagnostics": {"hidden": ["syntax"]}}));
    while client.diagnostics()[0]["code"] != "undefined-name" {}
}

#[test]
fn settings_come_with_the_initialization_options() {
    let options = json!({"memssa": {"hints": {"defs": false}}});
    let mut client =
        Client::start_with(json!({"capabilities": {}, "initializationOptions": options}));
    client.open(SMALL);
    assert_eq!(labels(&mut client), ["MemoryUse(1)"]);
}

#[test]
fn a_client_that_sends_no_settings_is_asked_for_them() {
    let workspace = json!({"configuration": true, "inlayHint": {"refreshSupport": true}});
    let mut client = Client::start_with(json!({"capabilities": {"workspace": workspace}}));
    client.open(SMALL);
    client.diagnostics();
    for (hidden, left) in [("defs", "MemoryUse(1)"), ("uses", "1 = MemoryDef(liveOnEntry)")] {
        let request = client.incoming("workspace/configuration");
        assert_eq!(request["params"]["items"][0]["section"], "memssa");
        client.send(json!({"id": request["id"], "result": [{"hints": {hidden: false}}]}));
        client.incoming("workspace/inlayHint/refresh");
        assert_eq!(labels(&mut client), [left]);
        client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    }
}

#[test]
fn a_wrong_value_is_named_and_costs_only_itself() {
    let mut client = Client::with_text(SMALL);
    configure(&mut client, json!({"checkLimit": -1, "hints": {"defs": false}}));
    let message = client.incoming("window/showMessage")["params"]["message"].to_string();
    assert!(
        message.contains("memssa.checkLimit is ignored") && message.contains("-1"),
        "{message}"
    );
    assert_eq!(labels(&mut client), ["MemoryUse(1)"]);
}

#[test]
fn the_server_registers_for_changes_where_the_client_needs_that() {
    let workspace = json!({"didChangeConfiguration": {"dynamicRegistration": true}});
    let mut client = Client::start_with(json!({"capabilities": {"workspace": workspace}}));
    let request = client.incoming("client/registerCapability");
    let registration = &request["params"]["registrations"][0];
    assert_eq!(registration["method"], "workspace/didChangeConfiguration");
    assert_eq!(registration["registerOptions"]["section"], "memssa");

    let mut client = Client::start();
    client.assert_alive();
    assert_eq!(client.count_received("client/registerCapability"), 0);
}
