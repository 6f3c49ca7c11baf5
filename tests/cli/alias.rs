//! `memssa alias`.

use serde_json::{Value, json};

use crate::memssa;

const PAIR: &str = include_str!("../fixtures/explain/pair.ll");

#[test]
fn json_has_both_answers_and_their_rules() {
    let run = memssa(&["alias", "-", "5", "%a", "--format", "json"], PAIR);
    let apart = json!({"result": "NoAlias", "rule": "disjoint-offsets"});
    let mut answer: Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(answer["reason"].take().as_str().unwrap().contains("[4,8) and [0,4)"));
    answer["operands"][0]["name"].take();
    let expected = json!({
        "version": 1,
        "function": "f",
        "operands": [
            {"line": 5, "access": "1 = MemoryDef(liveOnEntry)", "source": null, "name": null, "pointer": "%b", "size": 4},
            {"source": null, "name": null, "pointer": "%a", "size": 4},
        ],
        "llvm": apart,
        "ours": apart,
        "acrossIterations": apart,
        "reason": null,
        "distance": -4,
        "standing": "agrees",
    });
    assert_eq!((run.status, answer), (0, expected));
}

#[test]
fn a_wrong_operand_is_a_wrong_call_that_names_its_place() {
    for (operands, start) in [
        (["3", "5"], "<stdin>:3: error: this line has no memory access"),
        (["5", "99"], "<stdin>:99: error: the file has no such line"),
        (["%a", "%z"], "<stdin>: error: `@f` has no `%z`"),
        (["0", "5"], "error: invalid value '0'"),
        (["%", "5"], "error: invalid value '%'"),
    ] {
        let run = memssa(&[&["alias", "-"], &operands[..]].concat(), PAIR);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.starts_with(start), "{}", run.stderr);
    }
}

#[test]
fn a_function_with_errors_is_answered_and_unjudged() {
    let run = memssa(&["alias", "-", "5", "7", "--format=json"], PAIR.replace("add i32", "add"));
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains(r#""standing":"unjudged""#), "{}", run.stdout);
}
