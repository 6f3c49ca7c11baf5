//! Bad bytes cost at most their own message.

use serde_json::{Value, json};

use crate::client::{Client, open_message};

const UNKNOWN: &str = r#"{"jsonrpc":"2.0","id":"probe","method":"unknown"}"#;

#[test]
fn a_body_that_is_no_message_is_refused() {
    let mut client = Client::start();
    for (body, id, code) in [
        ("{not json", Value::Null, -32700),
        ("", Value::Null, -32700),
        (&"[".repeat(100_000), Value::Null, -32700),
        ("[1, 2]", Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":"x","method":7}"#, json!("x"), -32600),
    ] {
        client.send_body(body.as_bytes());
        assert_eq!(client.response(&id)["error"]["code"], code);
    }
    client.assert_alive();
}

#[test]
fn headers_are_read_leniently() {
    let mut client = Client::start();
    let length = UNKNOWN.len();
    for header in [
        format!("content-length: {length}\r\n\r\n"),
        format!("CONTENT-LENGTH:{length}\n\n"),
        format!("Content-Length: {length}\r\nContent-Type: application/vscode-jsonrpc\r\n\r\n"),
        format!("junk\r\n\r\nContent-Length: many\r\n\r\nContent-Length: {length}\r\n\r\n"),
    ] {
        client.send_bytes((header + UNKNOWN).as_bytes());
        assert_eq!(client.response(&json!("probe"))["error"]["code"], -32601);
    }
}

#[test]
fn a_length_that_is_too_short_loses_one_message() {
    let mut client = Client::start();
    client.send_bytes(format!("Content-Length: 10\r\n\r\n{UNKNOWN}").as_bytes());
    assert_eq!(client.response(&Value::Null)["error"]["code"], -32700);
    client.assert_alive();
}

#[test]
fn a_reply_to_nothing_is_ignored() {
    let mut client = Client::start();
    client.send(json!({"id": 999, "result": null}));
    client.assert_alive();
}

/// The column of the hint after a store to a global with this name, given as the bytes of JSON.
fn hint_after_name(name: &[u8]) -> Vec<String> {
    let text = "define void @f() {\nstore i8 0, ptr @\"NAME\"\nret void\n}";
    let message = open_message(text, 0).to_string();
    let (before, after) = message.split_once("NAME").unwrap();
    let mut client = Client::start();
    client.send_body(&[before.as_bytes(), name, after.as_bytes()].concat());
    client.hints()
}

#[test]
fn text_that_is_not_unicode_keeps_its_length() {
    let expected = hint_after_name(b"abcd");
    assert_eq!(expected, ["1:23 1 = MemoryDef(liveOnEntry)"]);
    assert_eq!(hint_after_name(br"a\ud83dcd"), expected);
    assert_eq!(hint_after_name(br"\ude00\ud83d\ude00\ud83d"), expected);
    assert_eq!(hint_after_name(b"a\xffcd"), expected);
    assert_eq!(hint_after_name(br"\ud83d\\ud83d"), hint_after_name(b"1234567"));
}
