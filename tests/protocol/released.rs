//! What release 0.1.0 promised to clients. Later releases may add to these lists, never take away.

use std::path::Path;

use memssa_lsp::Url;
use serde_json::{Value, json};

use crate::client::{Client, SMALL, URI, at, range};

/// Whether `actual` has all of `promised`. An object may have more fields, a list more elements,
/// and the string `"*"` stands for any value but `null`.
fn keeps(actual: &Value, promised: &Value) -> bool {
    match (actual, promised) {
        (Value::Object(actual), Value::Object(promised)) => {
            promised.iter().all(|(name, field)| actual.get(name).is_some_and(|it| keeps(it, field)))
        }
        (Value::Array(actual), Value::Array(promised)) => {
            promised.iter().all(|element| actual.iter().any(|it| keeps(it, element)))
        }
        _ => actual == promised || (promised == "*" && !actual.is_null()),
    }
}

#[track_caller]
fn assert_keeps(actual: &Value, promised: Value) {
    assert!(keeps(actual, &promised), "{actual:#}\nlacks some of\n{promised:#}");
}

fn manifest() -> Value {
    let mut manifest: Value =
        serde_json::from_str(include_str!("../../editor-extension/package.json")).unwrap();
    manifest["contributes"].take()
}

#[test]
fn the_features() {
    let capabilities = json!({"textDocument": {
        "rename": {"prepareSupport": true},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
    }});
    let result = Client::spawn().request("initialize", json!({"capabilities": capabilities}));
    let kinds = ["quickfix", "refactor.move", "refactor.rewrite", "source.graph"];
    let promised = json!({
        "textDocumentSync": {"openClose": true, "change": 2},
        "inlayHintProvider": {"resolveProvider": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "callHierarchyProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "foldingRangeProvider": true,
        "renameProvider": {"prepareProvider": true},
        "codeActionProvider": {"codeActionKinds": kinds},
        "codeLensProvider": {},
        "executeCommandProvider": {"commands": ["memssa.openGraphInBrowser"]},
    });
    assert_keeps(&result, json!({"capabilities": promised, "serverInfo": {"name": "memssa"}}));
}

#[test]
fn the_methods_about_a_place() {
    let mut client = Client::with_text(SMALL);
    let store = json!([{"uri": URI, "range": range((1, 2), (1, 7))}]);
    for method in ["memssa/definingAccess", "memssa/clobber", "memssa/writers"] {
        assert_keeps(&client.request_at(method, 2, 8), store.clone());
    }
    assert!(client.request_at("memssa/annotatedFunction", 2, 8).is_string());

    let example = include_str!("../../docs/examples/brighten.ll");
    let load = example.lines().position(|line| line.contains("= load")).unwrap();
    let source = Client::with_text(example).request_at("memssa/sourceLine", load as u32, 0);
    assert_keeps(&source, json!([{"uri": "file:///brighten.c", "range": "*"}]));
}

#[test]
fn the_methods_about_a_file() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("released.ll");
    std::fs::write(&path, SMALL).unwrap();
    let uri = Url::from_file_path(path).unwrap();
    let mut client = Client::start();
    let functions = client.request("memssa/listFunctions", json!({"uri": uri}));
    assert_keeps(&functions, json!([{"name": "@f", "demangled": null, "part": null, "line": 0}]));
    let excerpt =
        client.request("memssa/extractFunction", json!({"uri": uri, "name": "@f", "line": 0}));
    assert!(excerpt.as_str().unwrap().contains(SMALL));

    std::fs::write(uri.to_file_path().unwrap(), b"BC\xC0\xDE").unwrap();
    let id = client.ask("memssa/disassemble", json!({"uri": uri, "llvmDis": "/absent/llvm-dis"}));
    assert!(client.response(&id)["error"]["message"].to_string().contains("/absent/llvm-dis"));
}

#[test]
fn the_methods_of_the_graph() {
    let mut client = Client::with_text(SMALL);
    let page = client.request("memssa/graphPage", json!({"nonce": "0123abcd"}));
    assert!(page.as_str().unwrap().contains("0123abcd"));
    for view in ["blocks", "instructions", "accesses"] {
        let mut params = at(0, 0);
        params["view"] = json!(view);
        params["select"] = json!([{"line": 2, "character": 0}]);
        let graph = client.request("memssa/graph", params.clone());
        let selected = json!({"line": 2, "character": 7});
        let promised = json!({
            "title": "@f", "line": 0, "id": "*", "picture": "*", "selection": "*", "selected": selected,
        });
        assert_keeps(&graph, promised);
        params["known"] = graph["id"].clone();
        assert_keeps(&client.request("memssa/graph", params), json!({"picture": null}));
    }
}

/// The settings' own suite shows what each does.
#[test]
fn the_settings() {
    let settings = [
        ("hints.uses", json!(true)),
        ("hints.defs", json!(true)),
        ("hints.phis", json!(true)),
        ("hints.defClobbers", json!(false)),
        ("checkLimit", json!(100)),
        ("diagnostics.hidden", json!([])),
    ];
    let declared = &manifest()["configuration"]["properties"];
    let mut client = Client::start();
    for (name, default) in settings {
        assert_eq!(declared[format!("memssa.{name}")]["default"], default);
        // The server complains only of a setting that it reads.
        let section = name.rsplit('.').fold(json!("wrong"), |value, key| json!({key: value}));
        client.notify("workspace/didChangeConfiguration", json!({"settings": {"memssa": section}}));
        let message = client.incoming("window/showMessage")["params"]["message"].to_string();
        assert!(message.contains(&format!("memssa.{name} ")), "{message}");
    }
    for name in ["memssa.llvmDis.path", "memssa.server.path"] {
        assert_eq!(declared[name]["default"], "");
    }
}

#[test]
fn the_commands_of_the_extension() {
    let commands = [
        "showGraph",
        "goToDefiningAccess",
        "goToClobber",
        "showWriters",
        "goToSourceLine",
        "copyFunction",
        "openFunction",
        "openExample",
        "openBitcode",
        "restartServer",
    ];
    let promised = json!({
        "commands": commands.map(|name| json!({"command": format!("memssa.{name}")})),
        "languages": [{"id": "llvm", "extensions": [".ll"]}],
        "customEditors": [{"viewType": "memssa.bitcode"}],
    });
    assert_keeps(&manifest(), promised);
}
