//! `memssa loops` on IR, which needs no compiler.

use std::process::Command;

use serde_json::{Value, json};

use crate::{memssa, temporary_file};

const BRIGHTEN: &str = include_str!("../../docs/examples/brighten.ll");
const SCALE: &str = include_str!("../../docs/examples/scale.ll");

fn fields(object: &Value) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().cloned()).join(" ")
}

#[test]
fn json_has_its_fields_and_the_lines_of_the_loads() {
    let run = memssa(&["loops", "-", "--format", "json"], BRIGHTEN);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let (each, loads) = (&report["loops"][0], report["loops"][0]["loads"].as_array().unwrap());
    assert_eq!(fields(&report), "dependencies inputs loops omitted unanalysed version");
    assert_eq!(
        fields(each),
        "depth fallback function input iterations line loads notVectorizedBecause remedies share source stores vectorized"
    );
    assert_eq!(fields(&loads[0]), "answer library lines name source state writers");
    assert_eq!((&each["function"], loads.len()), (&json!("brighten"), 3));
    for load in loads {
        let line = BRIGHTEN.lines().nth(load["lines"][0].as_u64().unwrap() as usize - 1);
        assert!(line.unwrap().contains(" = load ") && load["state"] == "blocked", "{load}");
    }
}

#[test]
fn without_debug_information_it_says_how_to_get_more() {
    let run = memssa(&["loops", "-"], SCALE);
    assert!(run.stdout.starts_with("<stdin>:"), "{}", run.stdout);
    assert!(run.stderr.contains("compile with -g"), "{}", run.stderr);
}

#[test]
fn unoptimised_ir_gets_advice() {
    let advises = |text: &str| memssa(&["loops", "-"], text).stderr.contains("Compile with -O2");
    assert!(advises(&SCALE.replace(") {", ") noinline optnone {")) && !advises(SCALE));
}

#[test]
fn a_missing_compiler_is_named_and_does_not_stop_the_ir() {
    let [source, ir] =
        [("loops.c", ""), ("loops.ll", BRIGHTEN)].map(|it| temporary_file(it.0, it.1));
    let mut command = Command::new(env!("CARGO_BIN_EXE_memssa"));
    command.args(["loops", &source, &ir]).env("PATH", "").env_remove("MEMSSA_CLANG");
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("needs clang: install it"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("brighten: 3 stuck loads"));
}

#[test]
fn a_wrong_call_names_its_cause() {
    let source = temporary_file("kept.c", "int kept;");
    for (arguments, cause) in [
        (&["-", "--", "-O3"][..], "IR is not compiled"),
        (&["-", "--function", "brigten"], "did you mean `brighten`"),
        (&["-", "--save-ir", "unused.ll"], "exactly one source"),
        (&[&source, "--save-ir", &source], "would replace it"),
    ] {
        let run = memssa(&[&["loops"], arguments].concat(), BRIGHTEN);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments:?}");
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn a_broken_function_is_reported_and_the_others_are_surveyed() {
    let run = memssa(&["loops", "-"], format!("{BRIGHTEN}define void @g() {{\n  store\n}}\n"));
    assert!(run.status == 1 && run.stderr.contains("error: "), "{}", run.stderr);
    assert!(run.stdout.contains("brighten: 3 stuck loads"), "{}", run.stdout);
}
