//! Moves as code actions.

use serde_json::{Value, json};

use crate::client::{Client, SMALL, URI, range};

/// Those that move or remove code.
fn actions(client: &mut Client, line: u32) -> Value {
    let context = json!({"diagnostics": [], "only": ["refactor"]});
    let params = json!({"textDocument": {"uri": URI}, "range": range((line, 0), (line, 0)), "context": context});
    client.request("textDocument/codeAction", params)
}

#[test]
fn a_move_is_one_versioned_edit_and_a_refusal_names_its_line() {
    let mut client = Client::start_with(json!({"capabilities": {
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {"codeAction": {"disabledSupport": true}},
    }}));
    client.open(SMALL);
    client.edit((1, 12), (1, 13), "2");
    let edits = json!([
        {"range": range((1, 21), (2, 23)), "newText": ""},
        {"range": range((3, 10), (3, 12)), "newText": "2"},
    ]);
    let change = json!({"textDocument": {"uri": URI, "version": client.version}, "edits": edits});
    let forward = json!({
        "title": "Replace %v by a known value from line 2",
        "kind": "refactor.rewrite",
        "edit": {"documentChanges": [change]},
    });
    assert_eq!(actions(&mut client, 2), json!([forward]));

    let remove = json!({
        "title": "Remove the store as dead — Line 3 may read the stored value (same-pointer)",
        "kind": "refactor.rewrite",
        "disabled": {"reason": "Line 3 may read the stored value (same-pointer)"},
    });
    assert_eq!(actions(&mut client, 1), json!([remove]));
}

#[test]
fn a_plain_client_gets_plain_edits_and_no_refusals() {
    let mut client = Client::with_text(SMALL);
    assert_eq!(actions(&mut client, 2)[0]["edit"]["changes"][URI][1]["newText"], "1");
    assert_eq!(actions(&mut client, 1), json!([]));
}
