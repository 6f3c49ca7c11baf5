//! A lit test's checks in an editor.

use serde_json::{Value, json};

use crate::client::{Client, URI, common_capabilities, range};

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

/// The one quick fix on the `RUN` line of the manual's example, with more checks above its load.
fn action(capabilities: Value, checks: &str) -> (Client, Value, String) {
    let test =
        include_str!("../../docs/examples/test.ll").replace("  %v =", &format!("{checks}\n  %v ="));
    let mut client = Client::start_with(json!({"capabilities": capabilities}));
    client.open(&test);
    let context = json!({"diagnostics": [], "only": ["quickfix"]});
    let params =
        json!({"textDocument": {"uri": URI}, "range": range((0, 0), (0, 0)), "context": context});
    let action = client.request("textDocument/codeAction", params)[0].take();
    (client, action, test)
}

#[test]
fn the_action_shows_the_warnings_of_the_command_line() {
    let checks = "; CHECK: MemoryUse(2)\n; CHECK-NEXT: %old = load";
    let warning = "this check fails, and was removed: `%old = load`";
    let expected = json!({"type": 2, "message": format!("line 6: {warning}")});

    let (mut client, literal, test) = action(common_capabilities(), checks);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, test).unwrap();
    let mut memssa = std::process::Command::new(env!("CARGO_BIN_EXE_memssa"));
    let stderr = memssa.arg("update-checks").arg(file.path()).output().unwrap().stderr;
    assert!(String::from_utf8(stderr).unwrap().contains(&format!(":6:1: warning: {warning}")));
    assert!(literal["edit"].is_object());
    client.request("workspace/executeCommand", literal["command"].clone());
    assert_eq!(client.incoming("window/showMessage")["params"], expected);

    let (mut client, command, _) = action(json!({"workspace": {"applyEdit": true}}), checks);
    client.ask("workspace/executeCommand", command);
    let request = client.incoming("workspace/applyEdit");
    client.send(json!({"id": request["id"], "result": {"applied": true}}));
    assert_eq!(client.incoming("window/showMessage")["params"], expected);
}

#[test]
fn the_action_says_why_a_file_is_refused() {
    let capabilities = json!({"textDocument": {"codeAction": {"disabledSupport": true}}});
    let (_, action, _) = action(capabilities, "; CHECK: mul");
    let reason = action["disabled"]["reason"].as_str().unwrap();
    assert!(reason.starts_with("line 5: this check is not known to hold"), "{reason}");
    assert!(action["edit"].is_null());
}
