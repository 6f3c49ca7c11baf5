//! Hints, hovers and definitions as LSP carries them. `memssa-ide` tests what they say.

use serde_json::{Value, json};

use crate::client::{Client, SMALL, URI, common_capabilities, range};

fn location(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"uri": URI, "range": range(start, end)})
}

#[test]
fn the_numbers_of_a_hint_are_locations() {
    let hints = Client::with_text(SMALL).raw_hints();
    let store = location((1, 2), (1, 7));
    assert_eq!(
        hints[0]["label"][2],
        json!({"value": "liveOnEntry", "location": location((0, 11), (0, 13))})
    );
    let label = json!([{"value": "MemoryUse("}, {"value": "1", "location": store}, {"value": ")"}]);
    assert_eq!(
        hints[1],
        json!({"position": {"line": 2, "character": 23}, "label": label, "paddingLeft": true})
    );
}

#[test]
fn our_extension_gets_a_command_for_what_is_no_symbol() {
    let options = json!({"clientCommands": true});
    let mut client =
        Client::start_with(json!({"capabilities": {}, "initializationOptions": options}));
    client.open(SMALL);
    let hints = client.raw_hints();
    let number = &hints[1]["label"][1];
    assert_eq!(number["command"]["command"], "memssa.goTo");
    assert_eq!(number["command"]["arguments"], json!([URI, {"line": 1, "character": 2}]));
    assert_eq!(number.get("location"), None);

    // VS Code asks for the definition at a location, so that must lead back to it.
    let entry = &hints[0]["label"][2]["location"];
    assert_eq!(client.request_at("textDocument/definition", 0, 11), json!([entry]));
}

#[test]
fn a_vast_phi_keeps_its_whole_text_and_its_first_thousand_links() {
    let each = |part: fn(u32) -> String| String::from_iter((1..=1200).map(part));
    let table = each(|case| format!("i32 {case}, label %b{case} "));
    let arms = each(|case| format!("b{case}:\n  store i32 0, ptr %p\n  br label %join\n"));
    let header = "define void @f(i32 %x, ptr %p) {\nentry:\n  switch i32 %x, label %b1";
    let text = format!("{header} [{table}]\n{arms}join:\n  ret void\n}}\n");
    let params = json!({"textDocument": {"uri": URI}, "range": range((3603, 0), (3604, 0))});
    let hints = Client::with_text(&text).request("textDocument/inlayHint", params);

    let parts = hints[0]["label"].as_array().unwrap();
    assert_eq!(parts.iter().filter(|part| part.get("location").is_some()).count(), 1000);
    let label = String::from_iter(parts.iter().map(|part| part["value"].as_str().unwrap()));
    let edges = label.strip_prefix("1201 = MemoryPhi({").unwrap().strip_suffix("})").unwrap();
    let mut edges = Vec::from_iter(edges.split("},{"));
    edges.sort_by_key(|edge| (edge.len(), *edge));
    assert_eq!(edges, Vec::from_iter((1..=1200).map(|case| format!("b{case},{case}"))));
}

#[test]
fn only_the_hints_of_the_range_are_sent() {
    let params = json!({"textDocument": {"uri": URI}, "range": range((2, 0), (3, 0))});
    let hints = Client::with_text(SMALL).request("textDocument/inlayHint", params);
    assert_eq!(hints.as_array().unwrap().len(), 1);
    assert_eq!(hints[0]["position"]["line"], 2);
}

#[test]
fn a_hover_quotes_and_links_the_clobber() {
    let hover = Client::with_text(SMALL).request_at("textDocument/hover", 2, 8);
    assert_eq!(hover["contents"]["kind"], "markdown");
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(
        text.contains("(file:///test.ll#L2,3)") && text.contains("store i32 1, ptr %p"),
        "{text}"
    );
}

#[test]
fn a_link_in_a_hover_can_be_a_command() {
    let options = json!({"commandLinks": true});
    let mut client = Client::start_with(
        json!({"capabilities": common_capabilities(), "initializationOptions": options}),
    );
    client.open(SMALL);
    let hover = client.request_at("textDocument/hover", 2, 8);
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(text.contains("](command:memssa.goTo?%5B%22file%3A%2F%2F%2Ftest%2Ell%22"), "{text}");
}

#[test]
fn definition_follows_memory_and_names() {
    let mut client = Client::with_text(SMALL);
    let mut definition =
        |line, character| client.request_at("textDocument/definition", line, character);
    assert_eq!(definition(2, 8), json!([location((1, 2), (1, 7))]));
    assert_eq!(definition(3, 11), json!([location((2, 2), (2, 4))]));
    assert_eq!(definition(4, 0), Value::Null);
}
