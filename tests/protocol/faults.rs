//! Handlers that panic, run long or await the client. Only debug builds can be asked for those.

use serde_json::json;

use crate::client::{Client, SMALL, URI};

const FAULT: &str = "memssa/debug/fault";

#[test]
fn a_panic_fails_only_its_request() {
    let mut client = Client::with_text(SMALL);
    assert_eq!(client.refusal(FAULT, json!({"fault": "panic"})), -32603);
    assert_eq!(client.refusal(FAULT, json!({"fault": "panicInJob", "uri": URI})), -32603);
    client.assert_alive();
}

#[test]
fn a_panic_in_a_notification_loses_nothing_else() {
    let mut client = Client::start();
    client.send(json!({"method": "memssa/debug/panic"}));
    client.await_log("asked to panic");
    client.assert_alive();
}

#[test]
fn a_long_request_shows_progress_until_it_ends() {
    let capabilities = json!({"window": {"workDoneProgress": true}});
    let mut client = Client::start_with(json!({"capabilities": capabilities}));
    client.open(SMALL);
    client.diagnostics();
    let id = client.ask(FAULT, json!({"fault": "workUntilCancelled", "uri": URI}));
    let token = client.await_progress("Analysing IR");
    client.notify("$/cancelRequest", json!({"id": id}));
    client.receive(|it| it["params"] == json!({"token": token, "value": {"kind": "end"}}));
}

#[test]
fn long_requests_block_nothing_and_stop_when_cancelled() {
    let mut client = Client::with_text(SMALL);
    let work = json!({"fault": "workUntilCancelled", "uri": URI});
    let ids: Vec<_> = (0..8).map(|_| client.ask(FAULT, work.clone())).collect();
    ids.iter().for_each(|_| client.await_log("started"));
    client.assert_alive();
    for id in &ids {
        client.notify("$/cancelRequest", json!({"id": id}));
        assert_eq!(client.response(id)["error"]["code"], -32800);
        client.await_log("stopped");
    }
}

#[test]
fn the_end_of_the_input_does_not_wait_for_a_long_request() {
    let mut client = Client::with_text(SMALL);
    client.ask(FAULT, json!({"fault": "workUntilCancelled", "uri": URI}));
    client.await_log("started");
    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn a_late_reply_to_a_cancelled_handler_is_harmless() {
    let mut client = Client::start();
    let id = client.ask(FAULT, json!({"fault": "awaitClient"}));
    let question = client.incoming("workspace/inlayHint/refresh");
    client.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(client.response(&id)["error"]["code"], -32800);
    client.send(json!({"id": question["id"], "result": null}));
    client.assert_alive();
}

#[test]
fn a_reply_gets_through_behind_a_burst() {
    let mut client = Client::with_text(SMALL);
    let id = client.ask(FAULT, json!({"fault": "awaitClient"}));
    let question = client.incoming("workspace/inlayHint/refresh");
    for _ in 0..500 {
        client.edit((5, 0), (5, 0), " ");
    }
    client.send(json!({"id": question["id"], "result": null}));
    assert_eq!(client.response(&id).get("error"), None);
}

#[test]
#[cfg(target_os = "linux")]
fn waiting_requests_take_no_threads() {
    let mut client = Client::with_text(SMALL);
    let tasks = format!("/proc/{}/task", client.child.id());
    let threads = || std::fs::read_dir(&tasks).unwrap().count();
    client.diagnostics();
    let idle = threads();
    let work = json!({"fault": "workUntilCancelled", "uri": URI});
    let ids: Vec<_> = (0..60).map(|_| client.ask(FAULT, work.clone())).collect();
    (0..12).for_each(|_| client.await_log("started"));
    // This answer shows that every request before it has been read.
    assert_eq!(client.refusal("memssa/unknown", json!({})), -32601);
    assert!(threads() <= idle + 12, "{} threads, and {idle} when idle", threads());
    for id in &ids {
        client.notify("$/cancelRequest", json!({"id": id}));
    }
    client.assert_alive();
}

#[test]
fn a_flood_of_requests_holds_back_neither_the_replies_nor_the_end() {
    let mut client = Client::with_text(SMALL);
    let ids: Vec<_> =
        (0..200).map(|_| client.ask(FAULT, json!({"fault": "awaitClient"}))).collect();
    for _ in &ids {
        let question = client.incoming("workspace/inlayHint/refresh");
        client.send(json!({"id": question["id"], "result": null}));
    }
    ids.iter().for_each(|id| assert_eq!(client.response(id).get("error"), None));

    for _ in 0..200 {
        client.ask(FAULT, json!({"fault": "workUntilCancelled", "uri": URI}));
    }
    client.await_log("started");
    client.send(json!({"method": "exit"}));
    assert_eq!(client.exit_code(), Some(1));
}
