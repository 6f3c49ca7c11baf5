//! What release 0.1.0 promised to scripts. A later release may add to this, and change none of it.

use serde_json::Value;

use crate::{memssa, temporary_file};

const BRIGHTEN: &str = include_str!("../../docs/examples/brighten.ll");
const GAVE_UP: &str = include_str!("../fixtures/cases/gep-depth-limit.ll");
const UNSOUND: &str = include_str!("../fixtures/cases/scope-per-iteration.ll");

const PLACE: &str = "line:number access:string";
const FRAME: &str = "file:string directory:string line:number column:number function:string";
const RELATION: &str = "certainty:string iteration:string rule:string reason:string";

fn json(call: &str, input: &str) -> Value {
    let arguments = Vec::from_iter(call.split(' ').chain(["--format", "json"]));
    serde_json::from_str(&memssa(&arguments, input).stdout).unwrap()
}

/// `fields` lists `name:type`.
#[track_caller]
fn has(object: &Value, fields: &str) {
    for (name, expected) in fields.split(' ').map(|field| field.split_once(':').unwrap()) {
        let found = match object.get(name) {
            None => "missing",
            Some(Value::Null) => "null",
            Some(Value::Bool(_)) => "boolean",
            Some(Value::Number(_)) => "number",
            Some(Value::String(_)) => "string",
            Some(Value::Array(_)) => "array",
            Some(Value::Object(_)) => "object",
        };
        assert_eq!(found, expected, "`{name}` of {object}");
    }
}

#[track_caller]
fn is_located(access: &Value) {
    has(access, PLACE);
    has(&access["source"], FRAME);
    has(&access["frames"][0], FRAME);
}

#[test]
fn every_flag_and_every_value_is_taken() {
    let out = temporary_file("released.html", "");
    for call in [
        "--help",
        "-h",
        "--version",
        "-V",
        "help print",
        "print - --function brighten --walker --check-limit 5 --format text",
        "print - --function @brighten --unoptimized --format json",
        "why -:35 --format text",
        "why -:35 --format json",
        "check -",
        "graph - --function brighten --view blocks --format html -o OUT",
        "graph - --focus 35 --view instructions --format svg --output OUT",
        "graph - --focus 35 --view accesses --format dot -o -",
        "optimize - --passes licm,gvn-hoist,sink-stores,forward,dse --function brighten -o OUT",
        "optimize - --refusals --output OUT",
        "lsp --stdio --help",
        "completions bash",
        "completions zsh",
        "completions fish",
        "completions powershell",
        "completions elvish",
    ] {
        let arguments = call.split(' ').map(|word| if word == "OUT" { &out } else { word });
        let run = memssa(&Vec::from_iter(arguments), BRIGHTEN);
        assert_eq!(run.status, 0, "{call}: {}", run.stderr);
    }
}

#[test]
fn statuses_and_the_start_of_a_message() {
    let broken = memssa(&["check", "-"], "@g = global ptr @h\n");
    assert!(broken.status == 1 && broken.stderr.starts_with("<stdin>:1:17: error: "));
    assert_eq!(memssa(&["why", "-:1"], BRIGHTEN).status, 2);
}

#[test]
fn the_fields_of_print() {
    let printed = json("print - --walker", &format!(";--- a.ll\n{BRIGHTEN}"));
    assert_eq!(printed["version"], 1);
    let function = &printed["functions"][0];
    has(function, "name:string line:number part:string");
    let accesses = function["accesses"].as_array().unwrap();
    let first = |kind: &str| accesses.iter().find(|access| access["kind"] == kind).unwrap();
    accesses.iter().for_each(|access| has(access, PLACE));
    has(first("use"), "definingAccess:number clobber:number");
    has(first("def"), "number:number definingAccess:number clobber:number");
    has(first("phi"), "number:number");
    has(&first("phi")["incoming"][0], "block:string access:number");
}

#[test]
fn the_fields_of_why() {
    let load = json("why -:35", BRIGHTEN);
    assert_eq!((&load["version"], &load["standing"]), (&1.into(), &"agrees".into()));
    is_located(&load);
    has(&load, "reachesEntry:boolean complete:boolean readersComplete:boolean constant:null");
    has(&load, "passed:array readers:array");
    has(&load["clobber"], PLACE);
    for related in [&load["writers"][0], &json("why -:39", BRIGHTEN)["readers"][0]] {
        is_located(related);
        has(related, RELATION);
    }
    let fix = &load["fixes"][0];
    has(fix, "title:string");
    has(&fix["frees"][0], PLACE);
    has(&fix["edits"][0], "line:number column:number length:number text:string");

    let constant = "@g = constant i8 0\ndefine i8 @f() {\n  %v = load i8, ptr @g\n  ret i8 %v\n}";
    has(&json("why -:3", constant), "constant:string source:null frames:array");
}

#[test]
fn the_fields_of_why_where_llvm_differs() {
    let gave_up = json("why -:37", GAVE_UP);
    assert_eq!(gave_up["standing"], "gave-up");
    has(&gave_up, "limit:string");
    has(&gave_up["trueClobber"], PLACE);
    has(&gave_up["passed"][0], "line:number access:string rule:string");

    let unsound = json("why -:18", UNSOUND);
    assert_eq!(unsound["standing"], "unsound");
    has(&unsound, "flaw:string");
    has(&unsound["skipped"], PLACE);
}
