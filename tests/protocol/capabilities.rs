//! A client gets only what it says that it understands.

use serde_json::{Value, json};

use crate::client::{Client, SMALL, URI, at, range};

fn client(capabilities: Value) -> Client {
    let mut client = Client::start_with(json!({"capabilities": capabilities}));
    client.open(&format!("{SMALL}%pair = type {{ i8, i8 }}\n"));
    client
}

fn offered(capabilities: Value) -> Value {
    Client::spawn().request("initialize", json!({"capabilities": capabilities}))["capabilities"]
        .take()
}

fn refactorings(client: &mut Client) -> Value {
    let context = json!({"diagnostics": [], "only": ["refactor"]});
    let place = range((2, 0), (2, 0));
    let params = json!({"textDocument": {"uri": URI}, "range": place, "context": context});
    client.request("textDocument/codeAction", params)
}

#[test]
fn what_the_server_does_not_know_or_use_cannot_fail_the_handshake() {
    let params = json!({
        "trace": "compact",
        "rootUri": "/no/scheme",
        "workspaceFolders": [{"uri": "", "name": "unnamed"}],
        "capabilities": {
            "general": {"positionEncodings": [7, "utf-8"]},
            "workspace": {"workspaceEdit": {"resourceOperations": ["link"], "failureHandling": "retry"}},
            "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}},
        },
    });
    let mut client = Client::spawn();
    assert_eq!(client.request("initialize", params)["capabilities"]["positionEncoding"], "utf-8");
    client.assert_alive();
    assert_eq!(client.request_at("textDocument/hover", 2, 8)["contents"]["kind"], "markdown");
}

#[test]
fn a_hover_is_in_the_format_that_the_client_prefers() {
    for (formats, kind) in [
        (json!(null), "plaintext"),
        (json!(["plaintext"]), "plaintext"),
        (json!(["plaintext", "markdown"]), "plaintext"),
        (json!(["markdown", "plaintext"]), "markdown"),
    ] {
        let mut client = client(json!({"textDocument": {"hover": {"contentFormat": formats}}}));
        let hover = client.request_at("textDocument/hover", 2, 8);
        assert_eq!(hover["contents"]["kind"], kind);
        let text = hover["contents"]["value"].as_str().unwrap();
        assert!(text.contains("MemoryUse(1)"), "{text}");
        assert_eq!(text.contains("](file:"), kind == "markdown", "{text}");
    }
}

#[test]
fn options_are_announced_only_to_a_client_that_reads_them() {
    let bare = offered(json!({}));
    assert_eq!([&bare["renameProvider"], &bare["codeActionProvider"]], [true, true]);
    let full = offered(json!({"textDocument": {
        "rename": {"prepareSupport": true},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
    }}));
    assert_eq!(full["renameProvider"]["prepareProvider"], true);
    assert_eq!(full["codeActionProvider"]["codeActionKinds"][0], "quickfix");
}

#[test]
fn without_literals_a_code_action_is_a_command_that_applies_its_edit() {
    assert_eq!(refactorings(&mut client(json!({}))), json!([]));

    let mut client = client(json!({"workspace": {"applyEdit": true}}));
    let command = refactorings(&mut client)[0].take();
    assert!(command["command"].is_string() && command.get("edit").is_none(), "{command}");
    for is_applied in [true, false] {
        let id = client.ask("workspace/executeCommand", command.clone());
        let request = client.incoming("workspace/applyEdit");
        assert_eq!(request["params"]["edit"]["changes"][URI][1]["newText"], "1");
        client.send(json!({"id": request["id"], "result": {"applied": is_applied}}));
        assert_eq!(client.response(&id).get("error").is_none(), is_applied);
    }
}

#[test]
fn a_symbol_has_a_kind_that_the_client_knows() {
    let (class, variable, structure) = (5, 13, 23);
    for (known, kind) in [
        (json!(null), class),
        (json!([class, structure]), structure),
        (json!([variable]), variable),
    ] {
        let symbols = json!({"symbolKind": {"valueSet": known}});
        let mut editor = client(json!({"textDocument": {"documentSymbol": symbols}}));
        let outline =
            editor.request("textDocument/documentSymbol", json!({"textDocument": {"uri": URI}}));
        assert_eq!(outline.as_array().unwrap().last().unwrap()["kind"], kind);

        let mut editor = client(json!({"workspace": {"symbol": symbols}}));
        assert_eq!(editor.request("workspace/symbol", json!({"query": "pair"}))[0]["kind"], kind);
    }
}

#[test]
fn a_rename_names_its_version_if_the_client_can_check_that() {
    let mut client = client(json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}));
    client.edit((1, 12), (1, 13), "2");
    let mut params = at(2, 3);
    params["newName"] = json!("w");
    let edit = client.request("textDocument/rename", params);
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({"uri": URI, "version": 1}));
    assert_eq!(edit.get("changes"), None);
}
