use serde_json::{Value, json};

use crate::memssa;

const LOG: &str = include_str!("../../docs/examples/scale.log");

#[test]
fn json_has_each_event_with_its_line_in_the_log() {
    let run = memssa(&["history", "-:12", "--format", "json"], LOG);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let event = |pass, line, change, text| {
        json!({"pass": pass, "otherPasses": [], "line": line, "change": change, "text": text,
               "copies": 1, "sure": true})
    };
    let events = [
        event("at the start", 12, "appeared", "its loop does not write it"),
        event("LICMPass", 71, "hoisted", "hoisted out of the loop at %loop"),
    ];
    let load = json!({"name": "v", "function": "scale", "source": null, "events": events});
    let answer: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(answer, json!({"version": 1, "loads": [load], "notes": []}));
}

#[test]
fn a_wrong_call_names_its_place_and_its_cause() {
    for (arguments, input, start) in [
        (&["-:3"][..], "define void @f() { ret void }", "<stdin>: error: this is no log"),
        (&["-:1"], LOG, "<stdin>:1: error: this line has no memory access"),
        (&["-:999"], LOG, "<stdin>:999: error: the file has no such line"),
        (&["-"], LOG, "-: error: expected a file, a colon and a line"),
        (&["-", "--at", "a.c:1"], LOG, "<stdin>: error: no memory access in any dump"),
        (&["-", "--function", "g"], LOG, "<stdin>: error: no function named `g`"),
        (&["-:12", "--keep-log", "log.ll"], LOG, "-: error: `--keep-log` is for a source file"),
        (&["-:12", "--", "-O3"], LOG, "memssa: error: what follows `--`"),
    ] {
        let run = memssa(&[&["history"], arguments].concat(), input);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments:?}");
        assert!(run.stderr.starts_with(start), "{}", run.stderr);
    }
}
