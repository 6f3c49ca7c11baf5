//! Writers, readers, fixes and LLVM's standing.

use serde_json::{Value, json};

use crate::client::{Client, DIAMOND, SMALL, URI, common_capabilities, places, range};

#[test]
fn writers_are_incoming_and_readers_outgoing() {
    let mut client = Client::with_text(SMALL);
    let load = client.request_at("textDocument/prepareCallHierarchy", 2, 0)[0].take();
    assert_eq!(load["name"], "%v = load i32, ptr %p");
    let writer =
        client.request("callHierarchy/incomingCalls", json!({"item": load}))[0]["from"].take();
    assert_eq!(writer["detail"], "must · 1 = MemoryDef(liveOnEntry)");
    let reader =
        client.request("callHierarchy/outgoingCalls", json!({"item": writer}))[0]["to"].take();
    assert_eq!(reader["selectionRange"], load["selectionRange"]);
    assert_eq!(client.request_at("textDocument/prepareCallHierarchy", 3, 3), Value::Null);
}

#[test]
fn an_opcode_lights_its_writers() {
    let mut client = Client::with_text(SMALL);
    let highlights = client.request_at("textDocument/documentHighlight", 2, 8);
    assert_eq!(places(&highlights), ["1:2-7", "2:7-11"]);
    assert_eq!([&highlights[0]["kind"], &highlights[1]["kind"]], [3, 2]);
}

#[test]
fn the_writers_end_with_the_entry_if_it_is_reached() {
    let mut client = Client::with_text(&SMALL.replace("1, ptr %p", "1, ptr @g"));
    assert_eq!(places(&client.request_at("memssa/writers", 2, 0)), ["1:2-7", "0:11-13"]);
    assert_eq!(Client::with_text(DIAMOND).request_at("memssa/writers", 0, 0), Value::Null);
}

#[test]
fn a_quick_fix_frees_the_load() {
    let mut client = Client::with_text(&format!(
        "{}@g = global i32 0\n",
        SMALL.replace("1, ptr %p", "1, ptr @g")
    ));
    let context = json!({"diagnostics": [], "only": ["quickfix"]});
    let params =
        json!({"textDocument": {"uri": URI}, "range": range((2, 0), (2, 0)), "context": context});
    let actions = client.request("textDocument/codeAction", params);
    let [action] = &actions.as_array().unwrap()[..] else { panic!("{actions}") };
    assert!(action["title"].as_str().unwrap().ends_with("(the program must keep this promise)"));
    let edit = &action["edit"]["changes"][URI][0];
    client.change(json!([{"range": edit["range"], "text": edit["newText"]}]));
    assert!(client.hints()[1].ends_with("MemoryUse(liveOnEntry)"));
}

#[test]
fn an_unsound_answer_is_a_warning() {
    let mut client = Client::with_text(include_str!("../fixtures/cases/pingpong-select.ll"));
    let diagnostics = client.diagnostics();
    assert_eq!(places(&diagnostics), ["13:9-13"]);
    assert_eq!(
        (&diagnostics[0]["code"], &diagnostics[0]["severity"]),
        (&json!("unsound"), &json!(2))
    );
}

#[test]
fn a_source_line_is_found_from_the_folder_of_the_ir() {
    let text = include_str!("../../docs/examples/brighten.ll");
    let line = text.lines().position(|line| line.contains("load i32, ptr %bias")).unwrap();
    let mut client = Client::with_text(text);
    let found = client.request_at("memssa/sourceLine", line as u32, 0);
    assert_eq!(found, json!([{"uri": "file:///brighten.c", "range": range((4, 21), (4, 21))}]));
    assert_eq!(client.request_at("memssa/sourceLine", 0, 0), Value::Null);

    let position = json!({"line": 4, "character": 21});
    let origin = json!({"file": "brighten.c", "directory": ".", "position": position});
    assert_eq!(client.request_at("memssa/sourceOrigin", line as u32, 0), origin);
    let reason = json!({"reason": "This line has no instruction."});
    assert_eq!(client.request_at("memssa/sourceOrigin", 0, 0), reason);
}

const CALLEE: &str = include_str!("../fixtures/explain/inside-the-callee.ll");

fn hover(client: &mut Client, line: u32, character: u32) -> String {
    let hover = client.request_at("textDocument/hover", line, character);
    hover["contents"]["value"].as_str().unwrap().to_owned()
}

#[test]
fn a_call_that_writes_leads_to_the_store_inside() {
    let mut client = Client::with_text(CALLEE);
    assert!(hover(&mut client, 24, 12).contains(&format!("({URI}#L7,3)")));
    let load = client.request_at("textDocument/prepareCallHierarchy", 24, 0)[0].take();
    let writers = client.request("callHierarchy/incomingCalls", json!({"item": load}));
    assert_eq!(writers[1]["from"]["selectionRange"], range((6, 2), (6, 7)));
}

#[test]
fn an_edit_of_a_callee_changes_its_callers_hover() {
    let mut client = Client::with_text(CALLEE);
    let links_to_store = |client: &mut Client| hover(client, 23, 11).contains("#L7,3)");
    assert!(!links_to_store(&mut client));
    // Two calls down, the store grows into the second field.
    client.edit((6, 8), (6, 16), "i128 0");
    assert!(links_to_store(&mut client));
    client.edit((6, 8), (6, 14), "i64 0");
    assert!(!links_to_store(&mut client));
}

#[test]
fn an_edit_of_a_callee_changes_its_callers_diagnostics() {
    let mut client = Client::with_text(
        "define i32 @waits(ptr %p) {
  %own = alloca i32
  call void @signal(ptr %own)
  %v = load i32, ptr %p
  ret i32 %v
}
define void @signal(ptr %flag) memory(argmem: readwrite) {
  %seen = load atomic i32, ptr %flag seq_cst, align 4
  ret void
}
",
    );
    assert_eq!(places(&client.diagnostics()), ["3:7-11"]);
    client.edit((7, 37), (7, 44), "monotonic");
    assert_eq!(client.diagnostics(), json!([]));
}

#[test]
fn further_writers_are_a_link_for_a_client_that_can_list_them() {
    let stores = "store i32 1, ptr %q\n".repeat(8);
    let text =
        format!("define void @f(ptr %p, ptr %q) {{\n{stores}%v = load i32, ptr %p\nret void\n}}");
    for has_list in [true, false] {
        let options = json!({"commandLinks": true, "writersLink": has_list});
        let mut client = Client::start_with(
            json!({"capabilities": common_capabilities(), "initializationOptions": options}),
        );
        client.open(&text);
        let hover = hover(&mut client, 9, 6);
        assert!(hover.contains("7 more"), "{hover}");
        assert_eq!(hover.contains("](command:memssa.showWriters?"), has_list, "{hover}");
    }
}
