//! The outline, workspace symbols, folding, references, rename, and hovers on names.

use serde_json::{Value, json};

use crate::client::{Client, DIAMOND, SMALL, URI, at, open_message, places, range};

fn document() -> Value {
    json!({"textDocument": {"uri": URI}})
}

fn fields<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap_or("")).collect()
}

#[test]
fn the_outline_nests_blocks_in_their_function() {
    let nested = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let mut client = Client::start_with(json!({"capabilities": {"textDocument": nested}}));
    client.open(DIAMOND);
    let outline = client.request("textDocument/documentSymbol", document());
    assert_eq!(fields(&outline, "name"), ["@a", "@b", "@_Z1fb"]);
    let function = &outline[2];
    assert_eq!(function["detail"], "f(bool)");
    assert_eq!(function["range"], range((2, 0), (12, 1)));
    assert_eq!(function["selectionRange"], range((2, 11), (2, 17)));
    assert_eq!(fields(&function["children"], "name"), ["%entry", "%then", "%join"]);
}

#[test]
fn the_outline_can_lead_with_the_authors_names() {
    let nested = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let options = json!({"demangledOutline": true});
    let mut client = Client::start_with(
        json!({"capabilities": {"textDocument": nested}, "initializationOptions": options}),
    );
    client.open("declare void @f()\ndeclare void @_ZNK3gfx5Image5tallyEPi(ptr, ptr)\n");
    let outline = client.request("textDocument/documentSymbol", document());
    assert_eq!(fields(&outline, "name"), ["@f", "Image::tally @_ZNK3gfx5Image5tallyEPi"]);
}

#[test]
fn the_outline_is_flat_for_a_client_that_cannot_nest() {
    let outline = Client::with_text(DIAMOND).request("textDocument/documentSymbol", document());
    assert_eq!(fields(&outline, "containerName"), ["", "", "", "@_Z1fb", "@_Z1fb", "@_Z1fb"]);
}

#[test]
fn workspace_symbols_come_from_every_open_file() {
    let mut client = Client::with_text(DIAMOND);
    let mut other = open_message(SMALL, 0);
    other["params"]["textDocument"]["uri"] = json!("file:///other.ll");
    client.send(other);
    let mut search = |query| {
        let symbols = client.request("workspace/symbol", json!({"query": query}));
        let describe = |it: &Value| format!("{} {}", it["name"], it["location"]["uri"]);
        let mut found: Vec<_> = symbols.as_array().unwrap().iter().map(describe).collect();
        found.sort();
        found
    };
    let mangled = r#""f(bool) @_Z1fb" "file:///test.ll""#;
    assert_eq!(search("F"), [r#""@f" "file:///other.ll""#, mangled]);
    assert_eq!(search("bool"), [mangled]);
    assert!(search("g").is_empty());
}

#[test]
fn functions_blocks_and_metadata_fold() {
    let mut client = Client::with_text(&format!("{DIAMOND}!0 = !{{}}\n!1 = !{{}}\n"));
    let folds = [(13, 14), (2, 11), (3, 5), (6, 8), (9, 11)]
        .map(|(start, end)| json!({"startLine": start, "endLine": end}));
    assert_eq!(client.request("textDocument/foldingRange", document()), json!(folds));
}

#[test]
fn references_include_the_definition_if_asked_to() {
    let mut client = Client::with_text(DIAMOND);
    let mut references = |with_definition| {
        let mut params = at(7, 20);
        params["context"] = json!({"includeDeclaration": with_definition});
        places(&client.request("textDocument/references", params))
    };
    assert_eq!(references(true), ["1:0-2", "7:19-21", "10:21-23"]);
    assert_eq!(references(false), ["7:19-21", "10:21-23"]);
}

#[test]
fn highlights_tell_the_definition_from_the_uses() {
    let highlights =
        Client::with_text(DIAMOND).request_at("textDocument/documentHighlight", 11, 11);
    let expected = json!([
        {"range": range((10, 2), (10, 4)), "kind": 3},
        {"range": range((11, 10), (11, 12)), "kind": 2},
    ]);
    assert_eq!(highlights, expected);
}

fn rename(line: u32, character: u32, name: &str) -> Value {
    let mut params = at(line, character);
    params["newName"] = json!(name);
    params
}

#[test]
fn rename_quotes_a_name_that_needs_it() {
    let mut client = Client::with_text(DIAMOND);
    assert_eq!(client.request_at("textDocument/prepareRename", 5, 20), range((5, 19), (5, 23)));
    let edits = &client.request("textDocument/rename", rename(5, 20, "a b"))["changes"][URI];
    assert_eq!(places(edits), ["5:19-23", "6:0-4"]);
    assert_eq!(fields(edits, "newText"), ["\"a b\""; 2]);
}

#[test]
fn a_refused_rename_says_why() {
    let mut client = Client::with_text(DIAMOND);
    let id = client.ask("textDocument/rename", rename(5, 20, "join"));
    let error = json!({"code": -32803, "message": "`%join` is already defined on line 10."});
    assert_eq!(client.response(&id)["error"], error);
    assert_eq!(client.refusal("textDocument/prepareRename", at(4, 3)), -32803);
}

#[test]
fn each_kind_of_name_has_a_hover() {
    let mut client = Client::with_text(
        r#"define void @f(ptr %p) {
  store i8 0, ptr %p, !tbaa !0, !noalias !3
  call void @_Z1gv() #0
  ret void
}
declare void @_Z1gv() memory(read)
attributes #0 = { memory(none) }
!0 = !{!1, !1, i64 0}
!1 = !{!"char", !2, i64 0}
!2 = !{!"root"}
!3 = !{!4}
!4 = distinct !{!4, !5, !"scope"}
!5 = distinct !{!5, !"domain"}
"#,
    );
    for (line, character, expected) in [
        (1, 19, "`ptr`, an argument"),
        (1, 29, "`char` → `root`"),
        (1, 42, "`scope` in the domain `domain`"),
        (2, 14, "`g()`\n\n`memory(read)`: only reads any memory."),
        (2, 22, "touches no memory"),
    ] {
        let hover = client.request_at("textDocument/hover", line, character);
        assert!(hover["contents"]["value"].as_str().unwrap().contains(expected), "{hover}");
    }
}

#[test]
fn a_completion_replaces_the_word_with_its_sigil() {
    let list = Client::with_text(SMALL).request_at("textDocument/completion", 3, 11);
    assert_eq!(fields(&list["items"], "label"), ["%v", "%p"]);
    let first = json!({
        "label": "%v", "kind": 6, "detail": "i32", "sortText": "0000",
        "textEdit": {"range": range((3, 10), (3, 12)), "newText": "%v"},
    });
    assert_eq!((&list["items"][0], &list["isIncomplete"]), (&first, &json!(false)));
}
