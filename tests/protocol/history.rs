//! A log of passes in an editor.

use serde_json::{Value, json};

use crate::client::Client;

#[test]
fn a_step_has_the_place_the_pass_and_what_it_did() {
    let mut client = Client::with_text(include_str!("../../docs/examples/scale.log"));
    let hoisted = json!({
        "position": {"line": 70, "character": 10},
        "pass": "LICMPass",
        "text": "hoisted out of the loop at %loop",
        "gone": false,
    });
    assert_eq!(client.request_at("memssa/nextChange", 11, 0), hoisted);
    assert_eq!(client.request_at("memssa/nextChange", 70, 0), Value::Null);
    assert_eq!(client.request_at("memssa/previousChange", 70, 0)["position"]["line"], 11);
    assert_eq!(client.request_at("memssa/previousChange", 0, 0), Value::Null);
}
