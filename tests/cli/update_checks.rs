use std::fs;

use crate::{memssa, temporary_file};

const TEST: &str = include_str!("../../docs/examples/test.ll");

#[test]
fn a_refused_file_stays_as_it_is_and_the_others_are_updated() {
    let plain = TEST.split_once('\n').unwrap().1;
    let [refused, good] =
        [("no-run.ll", plain), ("run.ll", TEST)].map(|(name, text)| temporary_file(name, text));
    let run = memssa(&["update-checks", &refused, &good], "");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(
        run.stderr.starts_with(&format!("{refused}:1:1: error: no `RUN` line")),
        "{}",
        run.stderr
    );
    assert_eq!(fs::read_to_string(refused).unwrap(), plain);
    let piped = memssa(&["update-checks", "-"], TEST).stdout;
    assert!(piped.contains("; CHECK: MemoryUse(liveOnEntry)\n"));
    assert_eq!(fs::read_to_string(good).unwrap(), piped);
}

#[test]
fn print_leaves_out_the_lines_for_filecheck() {
    let comments = [
        "CHECK: store i32 99",
        "CHECK-be-NEXT: x",
        "LIMIT: x",
        "any-LABEL: x",
        "TODO: x",
        "Stays: x",
    ];
    let text = format!("define void @f() {{\n; {}\n  ret void\n}}\n", comments.join("\n; "));
    let printed =
        "MemorySSA for function: f\ndefine void @f() {\n; TODO: x\n; Stays: x\n  ret void\n}\n";
    assert_eq!(memssa(&["print", "-"], text).stdout, printed);
}
