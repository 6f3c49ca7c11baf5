//! The custom requests behind the editor's commands.

use std::path::Path;

use memssa_lsp::Url;
use serde_json::{Value, json};

use crate::client::{Client, DIAMOND, SMALL, places};

#[test]
fn the_defining_access_and_the_clobber_are_found_from_anywhere_on_the_line() {
    let mut client = Client::with_text(DIAMOND);
    for character in [0, 4, 20, 28] {
        assert_eq!(places(&client.request_at("memssa/definingAccess", 7, character)), ["4:2-7"]);
        assert_eq!(places(&client.request_at("memssa/clobber", 7, character)), ["2:11-17"]);
    }
    assert_eq!(places(&client.request_at("memssa/definingAccess", 9, 0)), ["4:2-7", "7:2-7"]);
    assert_eq!(places(&client.request_at("memssa/clobber", 9, 0)), ["4:2-7", "7:2-7"]);
    assert_eq!(client.request_at("memssa/definingAccess", 11, 4), Value::Null);
    assert_eq!(client.request_at("memssa/clobber", 11, 4), Value::Null);
}

#[test]
fn a_function_is_copied_with_its_annotations() {
    let copy = Client::with_text(SMALL).request_at("memssa/annotatedFunction", 1, 0);
    let expected = SMALL
        .replace("  store", "; 1 = MemoryDef(liveOnEntry)\n  store")
        .replace("  %v", "; MemoryUse(1)\n  %v");
    assert_eq!(copy, expected);
    assert_eq!(
        Client::with_text(DIAMOND).request_at("memssa/annotatedFunction", 0, 0),
        Value::Null
    );
}

#[test]
fn the_tooltip_of_a_hint_is_the_hover_of_its_instruction() {
    let hints = json!({"inlayHint": {"resolveSupport": {"properties": ["tooltip"]}}});
    let mut client = Client::start_with(json!({"capabilities": {"textDocument": hints}}));
    client.open(SMALL);
    let hint = client.raw_hints()[1].take();
    let tooltip = client.request("inlayHint/resolve", hint)["tooltip"].take();
    assert!(tooltip["value"].as_str().unwrap().contains("store i32 1, ptr %p"));
    assert_eq!(tooltip, client.request_at("textDocument/hover", 2, 7)["contents"]);
}

#[test]
fn a_function_is_read_from_a_file_that_is_not_open() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("not open é.ll");
    std::fs::write(&path, format!("{SMALL}declare void @g()\n{DIAMOND}")).unwrap();
    let uri = Url::from_file_path(&path).unwrap();
    let mut client = Client::start();
    let functions = json!([
        {"name": "@f", "demangled": null, "part": null, "line": 0},
        {"name": "@_Z1fb", "demangled": "f(bool)", "part": null, "line": 8},
    ]);
    assert_eq!(client.request("memssa/listFunctions", json!({"uri": uri})), functions);

    let excerpt = client.request("memssa/extractFunction", json!({"uri": uri, "name": "@_Z1fb"}));
    client.open(excerpt.as_str().unwrap());
    assert_eq!(client.diagnostics(), json!([]));
    assert_eq!(client.hints().last().unwrap(), "8:23 MemoryUse(3)");

    assert_eq!(client.refusal("memssa/extractFunction", json!({"uri": uri, "name": "g"})), -32803);
    let missing = Url::from_file_path(path.with_extension("missing")).unwrap();
    assert_eq!(client.refusal("memssa/listFunctions", json!({"uri": missing})), -32803);
}

#[test]
fn another_scheme_is_not_taken_for_the_file_on_disk() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("revised.ll");
    std::fs::write(&path, SMALL).unwrap();
    let file = Url::from_file_path(&path).unwrap();
    let mut client = Client::start();
    assert_eq!(client.request("memssa/disassemble", json!({"uri": file})), SMALL);
    let revision = json!({"uri": format!("git:{}?HEAD", file.path()), "name": "@f"});
    for method in ["memssa/disassemble", "memssa/listFunctions", "memssa/extractFunction"] {
        assert_eq!(client.refusal(method, revision.clone()), -32803);
    }
}
