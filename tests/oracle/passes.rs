//! The commands that run `opt` or `llvm-reduce` themselves.

use std::fs;

use expect_test::{Expect, expect};

use crate::fixtures;
use crate::tools::{MEMSSA, output, run};

#[track_caller]
fn check(module: &str, places: &[&str], passes: &str, expected: Expect) {
    let history =
        |it| run(MEMSSA, &["history", &format!("-:{it}"), "--passes", passes], module).stdout;
    expected.assert_eq(&String::from_iter(places.iter().map(history)));
}

fn case(name: &str) -> String {
    fs::read_to_string(fixtures::path("history").join(name)).unwrap()
}

/// Its first instruction is on line 2.
fn function(body: &str) -> String {
    format!(
        "define void @f(ptr noalias %p, ptr noalias %q, ptr noalias %r) {{\n{body}\nret void\n}}"
    )
}

#[test]
fn the_store_that_goes_is_told_by_its_value() {
    check(
        &case("blames-surviving-store.ll"),
        &["3", "4"],
        "dse",
        expect![[r#"
            `store i32 1, ptr %p` in `f`
              at the start  it has no writer
              DSEPass       removed: nothing reads it before it is overwritten (line 4)
            `store i32 2, ptr %p` in `f`
              at the start  may be written by `store i32 1, ptr %p` (line 3)
              DSEPass       `store i32 1, ptr %p` (line 3) is gone: no writer is left; LLVM's clobber is now `liveOnEntry`
        "#]],
    );
}

#[test]
fn of_two_equal_stores_neither_is_sure() {
    check(
        &function("store i32 1, ptr %p\nstore i32 1, ptr %p"),
        &["2"],
        "dse",
        expect![[r#"
            `store i32 1, ptr %p` in `f`
              at the start  it has no writer
              DSEPass       removed: nothing reads it before it is overwritten (line 3) (unsure: the accesses look alike)
        "#]],
    );
}

#[test]
fn a_new_address_or_name_is_no_event() {
    check(
        &case("phantom-gone.ll"),
        &["@f:%v"],
        "instcombine",
        expect![[r#"
        the memory at `%q` in `f`
          at the start  may be written by `store i32 %n, ptr %p` (line 11)
    "#]],
    );
    let numbered = "define i32 @f(ptr %0, ptr %1) {\nstore i32 1, ptr %0\n%3 = load i32, ptr %1\nret i32 %3\n}";
    check(
        numbered,
        &["3"],
        "instnamer",
        expect![[r#"
        the memory at `%1` in `f`
          at the start  may be written by `store i32 1, ptr %0` (line 2)
    "#]],
    );
}

#[test]
fn a_rewritten_access_is_not_removed() {
    check(
        &case("rewritten-called-removed.ll"),
        &["3"],
        "memcpyopt",
        expect![[r#"
        the `memmove` to the memory at `%d` in `f`
          at the start   it has no writer
          MemCpyOptPass  rewritten as `call @llvm.memcpy.p0.p0.i64(%d, %s, 16, false)`
    "#]],
    );
    let shortened = "call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 32, i1 false)\nstore i64 1, ptr %p";
    check(
        &function(shortened),
        &["2"],
        "dse",
        expect![[r#"
        the `memset` to the memory at `%p` in `f`
          at the start  it has no writer
          DSEPass       shortened from 32 to 24 bytes
    "#]],
    );
    let forwarded = "%a = alloca i64\ncall void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)
        store volatile i8 0, ptr %r\ncall void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %a, i64 8, i1 false)";
    check(
        &function(forwarded),
        &["5"],
        "memcpyopt",
        expect![[r#"
        the `memcpy` to the memory at `%q` in `f`
          at the start   may be written by the `memcpy` to `%a` (line 3)
          MemCpyOptPass  rewritten as `call @llvm.memcpy.p0.p0.i64(%q, %p, 8, false)`
    "#]],
    );
}

#[test]
fn a_merged_access_names_the_wider_one() {
    check(
        &function("store i32 0, ptr %p\nstore i8 1, ptr %p"),
        &["3"],
        "dse",
        expect![[r#"
        `store i8 1, ptr %p` in `f`
          at the start  may be written by `store i32 0, ptr %p` (line 2)
          DSEPass       merged into `store i32 1, ptr %p` (line 2)
    "#]],
    );
    let each = |line: fn(usize) -> String| {
        let address = |it| {
            format!(
                "%p{it} = getelementptr i32, ptr %p, i64 {it} %q{it} = getelementptr i32, ptr %q, i64 {it}"
            )
        };
        function(&String::from_iter((0..4).map(|it| format!("{} {}\n", address(it), line(it)))))
    };
    check(
        &each(|it| format!("store i32 0, ptr %p{it}")),
        &["3"],
        "memcpyopt",
        expect![[r#"
        `store i32 0, ptr %p1` in `f`
          at the start   it has no writer
          MemCpyOptPass  merged into the `memset` to the memory at `%p0` (line 2)
    "#]],
    );
    let copies = each(|it| format!("%v{it} = load i32, ptr %q{it}\nstore i32 %v{it}, ptr %p{it}"));
    let copies = format!("target triple = \"x86_64\" {copies}");
    check(
        &copies,
        &["4", "5"],
        "slp-vectorizer",
        expect![[r#"
        the memory at `%q1` in `f`
          at the start       it has no writer
          SLPVectorizerPass  merged into `%1 = load <4 x i32>, ptr %q0` (line 2)
        `store i32 %v1, ptr %p1` in `f`
          at the start       it has no writer
          SLPVectorizerPass  merged into `store <4 x i32> %1, ptr %p0` (line 3)
    "#]],
    );
}

#[test]
fn a_failure_of_opt_is_passed_on() {
    let refused = output(
        MEMSSA,
        &["history", "-:2", "--passes", "nonsense"],
        &function("store i8 0, ptr %p"),
    );
    assert!(!refused.status.success());
    assert!(String::from_utf8(refused.stderr).unwrap().contains("unknown pass name 'nonsense'"));
}

#[test]
fn a_reduced_module_keeps_the_standing_and_nothing_else() {
    let body =
        "store i32 1, ptr %q\nstore i32 2, ptr %q\n%noise = load i8, ptr %r\n%v = load i32, ptr %p";
    let reduced = run(MEMSSA, &["reduce", "-:@f:%v", "--check-limit", "1"], &function(body)).stdout;
    run("opt-22", &["-passes=verify", "-disable-output"], &reduced);
    assert!(!reduced.contains("load i8") && !reduced.contains("memssa"), "{reduced}");
    let line = reduced.lines().position(|it| it.ends_with("; HERE")).unwrap() + 1;
    let answer = run(MEMSSA, &["why", &format!("-:{line}"), "--check-limit", "1"], &reduced).stdout;
    assert!(answer.contains("LLVM 22 gave up"), "{answer}");
}
