//! The graph as LSP carries it. `memssa-ide` tests what it shows.

use serde_json::{Value, json};

use crate::client::{Client, SMALL, URI, at, range};

fn client(capabilities: Value, has_commands: bool) -> Client {
    let options = json!({"clientCommands": has_commands});
    let mut client =
        Client::start_with(json!({"capabilities": capabilities, "initializationOptions": options}));
    client.open(&format!("@g = global i8 0\n\n; A comment.\n{SMALL}"));
    client
}

/// The code actions at a line, which these clients get as bare commands.
fn actions(client: &mut Client, line: u32) -> Vec<Value> {
    let params = json!({"textDocument": {"uri": URI}, "range": range((line, 0), (line, 0)),
        "context": {"diagnostics": [], "only": ["source.graph"]}});
    let actions = client.request("textDocument/codeAction", params);
    actions.as_array().unwrap().clone()
}

#[test]
fn a_graph_is_sent_once_and_then_only_its_selection() {
    let mut client = client(json!({}), true);
    let first = client.request_at("memssa/graph", 3, 0);
    assert_eq!((&first["title"], &first["line"]), (&json!("@f"), &json!(3)));
    assert!(first["picture"]["svg"].as_str().unwrap().contains("MemoryUse(1)"));

    let mut params = at(3, 0);
    params["known"] = first["id"].clone();
    params["select"] = json!([{"line": 6, "character": 0}, {"line": 5, "character": 0}]);
    let second = client.request("memssa/graph", params);
    assert_eq!(second["picture"], Value::Null);
    assert_eq!(second["selected"], json!({"line": 5, "character": 7}));
    assert_eq!(client.request_at("memssa/graph", 0, 0), Value::Null);
}

#[test]
fn each_definition_has_a_lens() {
    for (has_commands, name) in [(true, "memssa.showGraph"), (false, "memssa.openGraphInBrowser")] {
        let mut client = client(json!({}), has_commands);
        let lenses = client.request("textDocument/codeLens", json!({"textDocument": {"uri": URI}}));
        let arguments = json!([URI, {"line": 3, "character": 0}]);
        let command = json!({"title": "MemorySSA graph", "command": name, "arguments": arguments});
        assert_eq!(lenses, json!([{"range": range((3, 0), (3, 6)), "command": command}]));
        assert_eq!(actions(&mut client, 5).is_empty(), has_commands);
    }
}

#[track_caller]
fn take_page(url: &Value) {
    let path = url.as_str().unwrap().parse::<memssa_lsp::Url>().unwrap().to_file_path().unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains(">@f (line 4)</option>"));
    std::fs::remove_file(path).unwrap();
}

#[test]
fn the_code_action_has_the_client_open_a_page() {
    let mut client = client(json!({"window": {"showDocument": {"support": true}}}), false);
    assert_eq!(actions(&mut client, 0), [] as [Value; 0]);
    let command = actions(&mut client, 5).remove(0);
    let id = client.ask("workspace/executeCommand", command);
    let show = client.incoming("window/showDocument");
    assert_eq!(show["params"]["external"], true);
    client.send(json!({"id": show["id"], "result": {"success": true}}));
    assert_eq!(client.response(&id)["result"], show["params"]["uri"]);
    take_page(&show["params"]["uri"]);
}

#[test]
fn a_client_that_cannot_open_a_page_is_told_where_it_is() {
    let mut client = client(json!({}), false);
    let command = actions(&mut client, 5).remove(0);
    let url = client.request("workspace/executeCommand", command);
    let message = client.incoming("window/showMessage");
    assert_eq!(message["params"]["message"], format!("The graph is in {}", url.as_str().unwrap()));
    take_page(&url);
}
