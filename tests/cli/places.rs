//! Names in place of a line, phis, and other locations than an access's own.

use expect_test::expect;

use crate::memssa;

const MODULE: &str = "define i32 @f(ptr noalias %p, ptr noalias %q, i1 %c) {
entry:
  store i32 1, ptr %q
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %p
  br label %join
join:
  %x = phi i32 [0, %entry], [1, %then]
  %v = load i32, ptr %p
  %w = load i32, ptr %q
  ret i32 %v
}";

fn why(arguments: &[&str]) -> String {
    let run = memssa(&[&["why"], arguments].concat(), MODULE);
    assert_eq!(run.status, if run.stdout.is_empty() { 2 } else { 0 });
    run.stdout + &run.stderr
}

#[test]
fn a_name_stands_for_its_line() {
    assert_eq!(why(&["-:@f:%v"]), why(&["-:10"]));
    assert_eq!(why(&["-:@f:%y"]), "<stdin>: error: `@f` has no instruction or label `%y`\n");
    assert!(why(&["-:@g:%v"]).starts_with("<stdin>: error: no function named `g`"));
}

#[test]
fn a_phi_lists_its_edges() {
    assert_eq!(why(&["-:@f:%join"]), why(&["-:@f:%x"]));
    expect![[r#"
        3 = MemoryPhi({entry,1},{then,2})

        - From `%entry`: 1 = MemoryDef(liveOnEntry) on line 3, `store i32 1, ptr %q`
        - From `%then`: 2 = MemoryDef(1) on line 6, `store i32 2, ptr %p`
        {"version":1,"line":8,"access":"3 = MemoryPhi({entry,1},{then,2})","incoming":[{"block":"entry","line":3,"access":"1 = MemoryDef(liveOnEntry)"},{"block":"then","line":6,"access":"2 = MemoryDef(1)"}]}
    "#]].assert_eq(&(why(&["-:8"]) + &why(&["-:8", "--format", "json"])));
}

#[test]
fn a_low_limit_makes_llvm_give_up() {
    assert!(why(&["-:@f:%w"]).contains("LLVM 22 agrees"));
    assert!(why(&["-:@f:%w", "--check-limit", "1"]).contains("LLVM 22 gave up"));
}

#[test]
fn the_walker_answers_for_another_location() {
    let answers =
        [["-:10", "%q"], ["-:8", "i32, ptr %p"], ["-:3", "%q"], ["-:10", "%r"], ["-:10", "%x"]];
    let answers = answers.map(|[place, location]| why(&[place, "--location", location]));
    expect![[r#"
        For `i8, ptr %q` at this point, the walker of LLVM 22 answers 1 = MemoryDef(liveOnEntry) on line 3, `store i32 1, ptr %q`.

        Its writers:

        - 1 = MemoryDef(liveOnEntry) on line 3, `store i32 1, ptr %q`
        For `i32, ptr %p` at this point, the walker of LLVM 22 answers 3 = MemoryPhi({entry,1},{then,2}) on line 8.

        Its writers:

        - 2 = MemoryDef(1) on line 6, `store i32 2, ptr %p`
        For `i8, ptr %q` at this point, the walker of LLVM 22 answers liveOnEntry.

        It has no writer.
        <stdin>:10: error: cannot ask for `i8, ptr %r` here: undefined value `%r`
        <stdin>:10: error: cannot ask for `i8, ptr %x` here: `%x` has type `i32`, not `ptr`
    "#]].assert_eq(&answers.concat());
}
