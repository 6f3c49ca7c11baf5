use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::{memssa, spawn};

const MODULE: &str = r#"@a = global i32 0
@b = global i32 0

define i32 @f(i1 %c) {
entry:
  store i32 1, ptr @a
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr @b
  br label %join
join: ; preds = %then, %entry
  %x = load i32, ptr @a
  ret i32 %x
}

; Function Attrs: nounwind
define void @"g h"() {
  ret void
}
"#;

#[track_caller]
fn check(flags: &[&str], input: &str, expected: Expect) {
    let run = memssa(&[&["print", "-"], flags].concat(), input);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    expected.assert_eq(&run.stdout);
}

/// The line above the load.
fn answer(flags: &[&str]) -> String {
    let output = memssa(&[&["print", "-"], flags].concat(), MODULE).stdout;
    output.lines().take_while(|line| !line.contains("load")).last().unwrap().to_owned()
}

#[test]
fn functions_keep_their_own_text() {
    check(
        &[],
        MODULE,
        expect![[r#"
        MemorySSA for function: f
        define i32 @f(i1 %c) {
        entry:
        ; 1 = MemoryDef(liveOnEntry)
          store i32 1, ptr @a
          br i1 %c, label %then, label %join
        then:
        ; 2 = MemoryDef(1)
          store i32 2, ptr @b
          br label %join
        join: ; preds = %then, %entry
        ; 3 = MemoryPhi({entry,1},{then,2})
        ; MemoryUse(1)
          %x = load i32, ptr @a
          ret i32 %x
        }
        MemorySSA for function: g h
        define void @"g h"() {
          ret void
        }
    "#]],
    );
}

#[test]
fn flags_choose_the_answer() {
    assert_eq!(answer(&[]), "; MemoryUse(1)");
    assert_eq!(answer(&["--unoptimized"]), "; MemoryUse(3)");
    assert_eq!(answer(&["--check-limit", "1"]), "; MemoryUse(3)");
    assert_eq!(
        answer(&["--walker"]),
        "; MemoryUse(1) - clobbered by 1 = MemoryDef(liveOnEntry)->liveOnEntry"
    );
}

#[test]
fn a_function_is_chosen_by_any_spelling_of_its_name() {
    for name in ["g h", "@\"g h\"", "\"g\\20h\""] {
        let run = memssa(&["print", "-", "--function", name], MODULE);
        assert_eq!(
            run.stdout,
            "MemorySSA for function: g h\ndefine void @\"g h\"() {\n  ret void\n}\n"
        );
    }
}

#[test]
fn annotations_get_lines_of_their_own() {
    let input =
        "define void @f(ptr %p) { br label %l l: store i8 0, ptr %p load i8, ptr %p br label %l }";
    check(
        &[],
        input,
        expect![[r#"
        MemorySSA for function: f
        define void @f(ptr %p) { br label %l l:
        ; 2 = MemoryPhi({%0,liveOnEntry},{l,1})
        ; 1 = MemoryDef(2)
        store i8 0, ptr %p
        ; MemoryUse(1)
        load i8, ptr %p br label %l }
    "#]],
    );
}

#[test]
fn comments_that_look_like_annotations_are_left_out() {
    let input = r#"define void @f(ptr %";MemoryUse(7)") {
; 7 = MemoryDef(6)
  ; CHECK: MemoryUse(7)
  ; An ordinary comment on Memory.
  load i8, ptr %";MemoryUse(7)" ; MemoryUse(8)
  ret void
}
"#;
    check(
        &[],
        input,
        expect![[r#"
        MemorySSA for function: f
        define void @f(ptr %";MemoryUse(7)") {
          ; An ordinary comment on Memory.
        ; MemoryUse(liveOnEntry)
          load i8, ptr %";MemoryUse(7)"
          ret void
        }
    "#]],
    );
}

#[test]
fn line_endings_do_not_show() {
    let print = |input: &str| memssa(&["print", "-"], input).stdout;
    assert_eq!(print(&MODULE.replace('\n', "\r\n")), print(MODULE));
}

#[test]
fn errors_are_reported_and_the_rest_is_printed() {
    let run = memssa(&["print", "-"], MODULE.replace("2, ptr @b", "2, ptr @missing"));
    assert_eq!(
        (run.status, run.stderr.as_str()),
        (1, "<stdin>:9:20: error: `@missing` is not defined\n")
    );
    assert!(run.stdout.contains("; MemoryUse(") && run.stdout.contains("function: g h"));
}

#[test]
fn json_holds_every_access() {
    let run = memssa(&["print", "-", "--format", "json", "--walker"], MODULE);
    let accesses = json!([
        {"line": 6, "kind": "def", "access": "1 = MemoryDef(liveOnEntry)", "number": 1, "definingAccess": 0, "clobber": 0},
        {"line": 9, "kind": "def", "access": "2 = MemoryDef(1)", "number": 2, "definingAccess": 1, "clobber": 0},
        {"line": 11, "kind": "phi", "access": "3 = MemoryPhi({entry,1},{then,2})", "number": 3,
         "incoming": [{"block": "entry", "access": 1}, {"block": "then", "access": 2}]},
        {"line": 12, "kind": "use", "access": "MemoryUse(1)", "definingAccess": 1, "clobber": 1},
    ]);
    let functions = json!([
        {"name": "f", "line": 4, "accesses": accesses},
        {"name": "\"g h\"", "line": 17, "accesses": []},
    ]);
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parse(&run.stdout), json!({"version": 1, "functions": functions}));

    let run = memssa(&["print", "-", "--format", "json"], "@g = global i8 0");
    assert_eq!(parse(&run.stdout), json!({"version": 1, "functions": []}));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let function = |number| format!("define void @f{number}() {{\n  ret void\n}}\n");
    let mut child = spawn(&["print", "-"], (0..5000).map(function).collect::<String>());
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
