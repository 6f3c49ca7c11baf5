//! The handshake, the end, and requests that the server does not know.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::client::{Client, SMALL, at, exit_code, open_message};

#[test]
fn exit_after_shutdown_ends_with_0_while_the_input_is_open() {
    for params in [None, Some(Value::Null), Some(json!({}))] {
        let mut client = Client::start();
        let mut shutdown = json!({"id": "last", "method": "shutdown"});
        if let Some(params) = params {
            shutdown["params"] = params;
        }
        client.send(shutdown);
        client.send(json!({"method": "exit"}));
        let response = client.response(&json!("last"));
        assert_eq!(response, json!({"jsonrpc": "2.0", "id": "last", "result": null}));
        assert_eq!(client.exit_code(), Some(0));
    }
}

#[test]
fn exit_without_shutdown_ends_with_1_whatever_follows() {
    let mut client = Client::start();
    let exit = "Content-Length: 33\r\n\r\n{\"jsonrpc\":\"2.0\",\"method\":\"exit\"}";
    client.send_bytes(exit.repeat(2).as_bytes());
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn exit_ends_the_server_though_the_client_has_stopped_reading() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_memssa"));
    let mut server =
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    };
    // The answer is far more than a pipe holds, and only its start is read.
    let comment = format!("; {}\n  ret", "x".repeat(4 << 20));
    send(json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}));
    send(open_message(&SMALL.replace("ret", &comment), 0));
    send(json!({"id": 2, "method": "memssa/annotatedFunction", "params": at(1, 0)}));
    let mut output = BufReader::new(server.stdout.take().unwrap());
    output.skip_until(b'@').unwrap();

    send(json!({"id": 3, "method": "shutdown"}));
    send(json!({"method": "exit"}));
    assert_eq!(exit_code(&mut server), Some(0));
}

#[test]
fn the_end_of_the_input_ends_the_server() {
    let mut client = Client::with_text(SMALL);
    client.send_bytes(b"Content-Length: 99999999999999\r\n\r\n{");
    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn messages_right_behind_initialize_are_served() {
    let mut client = Client::spawn();
    client.ask("initialize", json!({"capabilities": {}}));
    client.assert_alive();
}

#[test]
fn requests_before_initialize_and_after_shutdown_are_refused() {
    let mut client = Client::spawn();
    assert_eq!(client.refusal("textDocument/hover", at(0, 0)), -32002);
    client.request("initialize", json!({"capabilities": {}}));
    client.request("shutdown", Value::Null);
    assert_eq!(client.refusal("textDocument/hover", at(0, 0)), -32600);
}

#[test]
fn unknown_and_malformed_requests_are_refused() {
    let mut client = Client::start();
    client.notify("$/unknown", json!({}));
    assert_eq!(client.refusal("$/unknown", json!({})), -32601);
    assert_eq!(client.refusal("memssa/unknown", json!({})), -32601);
    assert_eq!(client.refusal("textDocument/hover", json!({"position": 7})), -32602);
    assert_eq!(client.refusal("workspace/executeCommand", json!({"command": "unknown"})), -32602);
    client.assert_alive();
}

#[test]
fn a_document_that_is_not_open_has_no_answers() {
    let mut client = Client::start();
    client.edit((0, 0), (0, 0), "x");
    assert_eq!(client.request_at("textDocument/hover", 0, 0), Value::Null);
}

#[test]
fn the_encoding_is_utf8_only_if_offered() {
    for (offered, agreed) in [
        (json!(null), "utf-16"),
        (json!(["utf-16"]), "utf-16"),
        (json!(["utf-32"]), "utf-16"),
        (json!(["utf-32", "utf-16", "utf-8"]), "utf-8"),
    ] {
        let params = json!({"capabilities": {"general": {"positionEncodings": offered}}});
        let result = Client::spawn().request("initialize", params);
        assert_eq!(result["capabilities"]["positionEncoding"], agreed);
    }
}

#[test]
fn cancelling_a_request_that_is_over_or_unknown_is_harmless() {
    let mut client = Client::with_text(SMALL);
    let id = client.ask("textDocument/hover", at(1, 3));
    client.response(&id);
    for id in [id, json!("unknown"), Value::Null] {
        client.notify("$/cancelRequest", json!({"id": id}));
    }
    client.assert_alive();
}
