//! A lit test's checks in an editor.

use serde_json::json;

use crate::client::{Client, URI, range};

#[test]
fn a_stale_check_has_a_warning_and_a_fix() {
    let test = include_str!("../../docs/examples/test.ll");
    let mut client = Client::with_text(&test.replace("  %v =", "; CHECK: MemoryUse(2)\n  %v ="));
    let stale = &client.diagnostics()[0];
    assert_eq!((&stale["code"], &stale["range"]), (&json!("stale-check"), &range((4, 0), (4, 21))));

    let context = json!({"diagnostics": [stale], "only": ["quickfix"]});
    let params = json!({"textDocument": {"uri": URI}, "range": stale["range"], "context": context});
    let actions = client.request("textDocument/codeAction", params);
    let is_ours =
        |it: &&serde_json::Value| it["title"] == "Update the MemorySSA checks of this file";
    let action = actions.as_array().unwrap().iter().find(is_ours).unwrap();
    let text = "; CHECK: MemoryUse(liveOnEntry)\n; CHECK-NEXT: %v = load {{.*}}%p\n";
    let edit = json!({"range": range((4, 0), (5, 0)), "newText": text});
    assert_eq!(action["edit"]["changes"][URI].as_array().unwrap().last(), Some(&edit));
}
