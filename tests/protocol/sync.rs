//! Edits: their order, their encodings, and that they leave what a fresh open would.

use serde_json::json;

use crate::client::{Client, SMALL, URI, describe_hint, range};

#[test]
fn a_request_sees_exactly_the_edits_before_it() {
    let mut client = Client::with_text(SMALL);
    let mut asked = Vec::new();
    for lines in 1..=3000 {
        client.edit((0, 0), (0, 0), "\n");
        if lines % 5 == 0 {
            let params = json!({"textDocument": {"uri": URI}, "range": range((0, 0), (9999, 0))});
            asked.push((lines, client.ask("textDocument/inlayHint", params)));
        }
    }
    for (lines, id) in asked {
        let hint = describe_hint(&client.response(&id)["result"][1]);
        assert_eq!(hint, format!("{}:23 MemoryUse(1)", lines + 2));
    }
}

#[test]
fn columns_are_in_the_agreed_encoding() {
    for (encoding, width) in [("utf-16", 3), ("utf-8", 6)] {
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let mut client = Client::start_with(json!({"capabilities": capabilities}));
        client.open("define void @f(ptr %p) {\r\n%\"😀é\" = load i8, ptr %p\r\nret void\r\n}");
        assert_eq!(client.hints(), [format!("1:{} MemoryUse(liveOnEntry)", 21 + width)]);
        client.edit((1, 11 + width), (1, 11 + width), "volatile ");
        assert_eq!(client.hints(), [format!("1:{} 1 = MemoryDef(liveOnEntry)", 30 + width)]);
        assert_eq!(client.diagnostics(), json!([]));
    }
}

#[test]
fn the_changes_of_one_message_apply_in_turn() {
    let mut client = Client::with_text("garbage");
    client.change(json!([
        {"text": SMALL},
        {"range": range((1, 0), (1, 0)), "text": "  fence seq_cst\n"},
        {"range": range((2, 0), (3, 0)), "text": ""},
    ]));
    assert_eq!(client.hints(), ["1:15 1 = MemoryDef(liveOnEntry)", "2:23 MemoryUse(1)"]);
}

#[test]
fn positions_past_the_end_mean_the_end() {
    let mut client = Client::with_text(SMALL);
    client.edit((1, 999), (1, 999), ", align 4");
    client.edit((99, 0), (98, 7), "define void @g() {\nfence seq_cst\nret void\n}");
    let expected =
        ["1:30 1 = MemoryDef(liveOnEntry)", "2:23 MemoryUse(1)", "6:13 1 = MemoryDef(liveOnEntry)"];
    assert_eq!(client.hints(), expected);
}
