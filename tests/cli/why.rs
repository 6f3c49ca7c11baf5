use serde_json::{Value, json};

use crate::{memssa, temporary_file};

const TEXT: &str = "\
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}
";

#[test]
fn json_has_the_writers_and_the_edits_of_each_fix() {
    let run = memssa(&["why", "-:3", "--format", "json"], TEXT);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let mut answer: Value = serde_json::from_str(&run.stdout).unwrap();
    let fix = json!({
        "title": "`noalias` on `%p`: frees 1 load from a clobber",
        "frees": [{"line": 3, "access": "MemoryUse(liveOnEntry)"}],
        "edits": [{"line": 1, "column": 18, "length": 0, "text": " noalias"}],
    });
    assert!(answer["fixes"].take().as_array().unwrap().contains(&fix));
    // The load would stay, with a better answer.
    assert_eq!(answer["remedies"].take(), json!([]));
    let writer = json!({
        "line": 2, "access": "1 = MemoryDef(liveOnEntry)", "source": null, "frames": [],
        "certainty": "may", "iteration": "same", "rule": "unknown",
        "reason": "`%p` and `%q` are both arguments without `noalias`.",
    });
    let expected = json!({
        "version": 1, "line": 3, "access": "MemoryUse(1)", "source": null, "frames": [],
        "reachesEntry": true, "complete": true, "constant": null,
        "clobber": {"line": 2, "access": "1 = MemoryDef(liveOnEntry)"},
        "writers": [writer], "passed": [], "readers": [], "readersComplete": true, "fixes": null,
        "name": "*q", "llvmVersion": 22, "standing": "agrees", "remedies": null, "restsOn": [],
    });
    assert_eq!(answer, expected);
}

#[test]
fn a_write_has_its_readers() {
    let run = memssa(&["why", "--format=json", "-:2"], TEXT);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["readers"][0]["line"], 3);
    assert!(memssa(&["why", "-:2"], TEXT).stdout.contains("1 reader"));
}

#[test]
fn a_wrong_place_is_named() {
    let file = temporary_file("why.ll", TEXT);
    for (line, cause) in [(4, "has no memory access"), (70, "no such line")] {
        let run = memssa(&["why", &format!("{file}:{line}")], "");
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(
            run.stderr.starts_with(&format!("{file}:{line}: error: "))
                && run.stderr.contains(cause)
        );
    }
    for place in [file.clone(), format!("{file}:0"), format!("{file}:three")] {
        let run = memssa(&["why", &place], "");
        assert!(run.status == 2 && run.stderr.contains("a colon and a line"), "{}", run.stderr);
    }
}

#[test]
fn a_broken_function_is_explained_and_reported() {
    let run = memssa(&["why", "-:3"], TEXT.replace("i32 1, ptr %p", "i32 1,"));
    assert_eq!(run.status, 1);
    assert!(
        run.stdout.contains("could not be read") && run.stderr.starts_with("<stdin>:"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_place_in_the_source_is_found_by_its_debug_location() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/examples/brighten.ll");
    let run = memssa(&["why", file, "--at", "brighten.c:5:22", "--format", "json"], "");
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["name"], "b->bias");
    let run = memssa(&["why", file, "--at", "brighten.c:99"], "");
    assert!(run.status == 2 && run.stderr.contains("brighten.c:99"), "{}", run.stderr);
}

#[test]
fn all_names_each_write_that_was_passed() {
    let text = TEXT.replace("ptr %q) {", "ptr noalias %q) {");
    assert!(!memssa(&["why", "-:3"], &text).stdout.contains("line 2"));
    assert!(memssa(&["why", "-:3", "--all"], &text).stdout.contains("line 2"));
}
