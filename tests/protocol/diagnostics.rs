//! What the server sends by itself: diagnostics, progress, and requests to refresh the hints.

use serde_json::{Value, json};

use crate::client::{Client, SMALL, URI, range};

const REFRESH: &str = "workspace/inlayHint/refresh";

const CALLER: &str = "\
define i32 @f(ptr %p) {
  call void @g()
  %v = load i32, ptr %p
  ret i32 %v
}
declare void @g() #0
attributes #0 = { nounwind }
";

fn refreshing_client() -> Client {
    let capabilities = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
    let mut client = Client::start_with(json!({"capabilities": capabilities}));
    client.open(CALLER);
    assert_eq!(client.diagnostics(), json!([]));
    client
}

#[test]
fn diagnostics_follow_edits_to_other_items() {
    let mut client = Client::with_text(CALLER);
    client.edit((5, 14), (5, 15), "h");
    let expected = json!([{
        "range": range((1, 12), (1, 14)),
        "severity": 1,
        "code": "undefined-name",
        "source": "memssa",
        "message": "`@g` is not defined",
    }]);
    assert_eq!(client.diagnostics(), expected);
    client.edit((5, 14), (5, 15), "g");
    assert_eq!(client.diagnostics(), json!([]));
}

#[test]
fn a_half_typed_line_is_an_error_and_leaves_the_rest_annotated() {
    let mut client = Client::with_text(SMALL);
    client.edit((1, 0), (1, 0), "  %x = add i32\n");
    let diagnostics = client.diagnostics();
    assert_eq!(diagnostics[0]["code"], "syntax");
    assert_eq!(diagnostics[0]["range"]["start"]["line"], 1);
    assert!(client.hints().last().unwrap().starts_with("3:23 MemoryUse("));
}

#[test]
fn closing_clears_the_diagnostics() {
    let mut client = Client::with_text("define void @f() { ret i32 %x }");
    assert_ne!(client.diagnostics(), json!([]));
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": URI}}));
    assert_eq!(
        client.incoming("textDocument/publishDiagnostics")["params"]["diagnostics"],
        json!([])
    );
    assert_eq!(client.raw_hints(), Value::Null);
}

#[test]
fn hints_are_refreshed_after_an_edit_that_reaches_other_functions() {
    let mut client = refreshing_client();
    client.edit((2, 23), (2, 23), ", align 4");
    client.diagnostics();
    assert_eq!(client.hints(), ["1:16 1 = MemoryDef(liveOnEntry)", "2:32 MemoryUse(1)"]);
    assert_eq!(client.count_received(REFRESH), 0);

    client.edit((6, 18), (6, 26), "memory(none)");
    client.incoming(REFRESH);
    assert_eq!(client.hints(), ["2:32 MemoryUse(liveOnEntry)"]);
}

#[test]
fn a_burst_of_edits_is_not_a_burst_of_refreshes() {
    let mut client = refreshing_client();
    for number in 0..1000 {
        client.edit((7, 0), (7, 0), &format!("@g{number} = global i8 0\n"));
    }
    // No refresh is ever answered, and nothing waits for that.
    assert_eq!(client.diagnostics(), json!([]));
    client.incoming(REFRESH);
    assert!(client.count_received(REFRESH) < 100);
}

#[test]
fn a_long_check_reports_progress_and_lets_requests_pass() {
    let mut client =
        Client::start_with(json!({"capabilities": {"window": {"workDoneProgress": true}}}));
    let body = "  store i32 1, ptr %p\n".repeat(20);
    let function = |number| format!("define void @f{number}(ptr %p) {{\n{body}  ret void\n}}\n");
    let count = if cfg!(debug_assertions) { 10_000 } else { 200_000 };
    client.open(&(0..count).map(function).collect::<String>());

    let token = client.await_progress("Checking IR");
    assert_ne!(client.request_at("textDocument/hover", 1, 3), Value::Null);
    client.receive(|it| it["params"] == json!({"token": token, "value": {"kind": "end"}}));
    assert_eq!(client.diagnostics(), json!([]));
}
