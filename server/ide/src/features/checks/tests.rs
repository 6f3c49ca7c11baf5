use expect_test::{Expect, expect};

use super::{checks_update_at, update_checks};
use crate::fixture::{DIAMOND, place};
use crate::{Checker, Document};

const TEST: &str = include_str!("../../../../../docs/examples/test.ll");

/// A `RUN` line, with more flags for `opt` and for FileCheck.
fn run(opt: &str, file_check: &str) -> String {
    format!("; RUN: opt -passes='print<memoryssa>' {opt} < %s 2>&1 | FileCheck %s {file_check}\n")
}

fn function(body: &str) -> String {
    format!("define void @f(ptr noalias %p, ptr %q) {{\n{body}\n  ret void\n}}\n")
}

/// The new text below the `RUN` lines with its warnings, or the refusal.
fn update(text: &str) -> String {
    let document = Document::new(text.to_owned());
    let line = |offset| document.line_number(offset) + 1;
    let update = match update_checks(&document) {
        Ok(update) => update,
        Err(refusal) => return format!("{}: {}", line(refusal.range.start), refusal.message),
    };
    let updated = Document::new(update.text.clone());
    let again = update_checks(&updated).unwrap();
    assert_eq!(
        (&again.text, again.warnings, updated.diagnostics()),
        (&update.text, vec![], vec![])
    );
    let lines = update.text.split_inclusive('\n').filter(|it| !it.contains("RUN:"));
    let warnings =
        update.warnings.iter().map(|it| format!("{}: {}\n", line(it.range.start), it.message));
    lines.map(str::to_owned).chain(warnings).collect()
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&update(text));
}

#[track_caller]
fn check_stale(text: &str, expected: Expect) {
    let document = Document::new(text.to_owned());
    let mut checker = Checker::new(document.clone());
    while checker.step() {}
    assert_eq!(checker.diagnostics(), document.diagnostics());
    let lines = document
        .diagnostics()
        .into_iter()
        .map(|it| format!("{}: {}\n", place(&document, it.range), it.message));
    expected.assert_eq(&String::from_iter(lines));
}

#[test]
fn each_access_gets_its_annotation_and_its_instruction() {
    check(
        &(run("", "") + DIAMOND),
        expect![[r#"
        @a = global i32 0
        @b = global i32 0
        ; CHECK-LABEL: define {{.*}}@f(
        define i32 @f(i1 %c) {
        entry:
        ; CHECK: 1 = MemoryDef(liveOnEntry)
        ; CHECK-NEXT: store {{.*}}@a
          store i32 1, ptr @a
          br i1 %c, label %then, label %join
        then:
        ; CHECK: 2 = MemoryDef(1)
        ; CHECK-NEXT: store {{.*}}@a
          store i32 2, ptr @a
          br label %join
        join: ; preds = %then, %entry
        ; CHECK: 3 = MemoryPhi({entry,1},{then,2})
        ; CHECK: MemoryUse(3)
        ; CHECK-NEXT: %x = load {{.*}}@a
          %x = load i32, ptr @a
        ; CHECK: MemoryUse(liveOnEntry)
        ; CHECK-NEXT: %y = load {{.*}}@b
          %y = load i32, ptr @b
          ret i32 %x
        }
    "#]],
    );
}

#[test]
fn other_checks_stay_where_they_hold_and_go_with_a_warning_elsewhere() {
    let body = "; OTHER: for another run\n; CHECK: 7 = MemoryDef(6)\n; CHECK-NEXT: store i32 0\n\
        ; A remark\n  store i32 0, ptr %p\n; CHECK-NOT: MemoryUse\n; CHECK: mul\n; CHECK: add i32\n  \
        %x = add i32 1, 2";
    let other = "; RUN: opt -passes=gvn -S %s | FileCheck %s --check-prefix OTHER\n";
    check(
        &(run("", "") + other + &function(body)),
        expect![[r#"
        ; CHECK-LABEL: define {{.*}}@f(
        define void @f(ptr noalias %p, ptr %q) {
        ; OTHER: for another run
        ; A remark
        ; CHECK: 1 = MemoryDef(liveOnEntry)
        ; CHECK-NEXT: store {{.*}}%p
          store i32 0, ptr %p
        ; CHECK-NOT: MemoryUse
        ; CHECK: add i32
          %x = add i32 1, 2
          ret void
        }
        10: this check is of no access, and was removed: `mul`
    "#]],
    );
}

#[test]
fn runs_share_a_prefix_where_they_agree() {
    let runs = run("", "--check-prefixes=ALL,FAR")
        + &run("-memssa-check-limit=0", "--check-prefixes=ALL,NEAR");
    check(
        &(runs.clone() + &function("  store i32 0, ptr %q\n  load i32, ptr %p")),
        expect![[r#"
        ; ALL-LABEL: define {{.*}}@f(
        define void @f(ptr noalias %p, ptr %q) {
        ; ALL: 1 = MemoryDef(liveOnEntry)
        ; ALL-NEXT: store {{.*}}%q
          store i32 0, ptr %q
        ; FAR: MemoryUse(liveOnEntry)
        ; FAR-NEXT: load {{.*}}%p
        ; NEAR: MemoryUse(1)
        ; NEAR-NEXT: load {{.*}}%p
          load i32, ptr %p
          ret void
        }
    "#]],
    );
    check(
        &(runs + &function("  fence seq_cst")),
        expect![[r#"
        ; ALL-LABEL: define {{.*}}@f(
        define void @f(ptr noalias %p, ptr %q) {
        ; ALL: 1 = MemoryDef(liveOnEntry)
        ; ALL-NEXT: fence
          fence seq_cst
          ret void
        }
        ; FAR: {{.*}}
        ; NEAR: {{.*}}
    "#]],
    );
}

#[test]
fn what_cannot_be_known_is_refused() {
    let text = function("  store i32 0, ptr %q\n  load i32, ptr %p");
    let refusals = [
        text.clone(),
        run("", "") + &run("-memssa-check-limit=0", "") + &text,
        run("", "") + &run("-passes=gvn", "") + &text,
        run("-aa-pipeline=tbaa", "") + &text,
        run("", "--match-full-lines") + &text,
        run("", "").replace("2>&1", "") + &text,
        run("", "") + &function("  store i32"),
    ];
    expect![[r#"
        1: no `RUN` line runs FileCheck. Add `; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s`
        5: the `RUN` lines need a prefix each, or one for those that print the same here
        2: the output of this line is not known, since it runs `gvn`, so it needs other prefixes than `CHECK`
        1: the output of this line is not known, since it gives `opt` `aa-pipeline=tbaa`, and no other line only prints MemorySSA
        1: the output of this line is not known, since it gives FileCheck `match-full-lines`, and no other line only prints MemorySSA
        1: the output of this line is not known, since it lacks `2>&1`, and no other line only prints MemorySSA
        2: this function has errors: `memssa check` lists them"#]].assert_eq(&refusals.map(|it| update(&it)).join("\n"));
}

#[test]
fn a_file_keeps_its_line_endings_and_its_mark() {
    let saved = format!("\u{feff}{}", TEST.replace('\n', "\r\n"));
    let [clean, saved] =
        [TEST, &saved].map(|it| update_checks(&Document::new(it.to_owned())).unwrap().text);
    assert_eq!(saved, format!("\u{feff}{}", clean.replace('\n', "\r\n")));
}

#[test]
fn the_action_makes_the_same_text_and_is_offered_only_on_a_line_for_a_tool() {
    let document = Document::new(TEST.to_owned());
    let mut text = TEST.to_owned();
    for (range, new) in checks_update_at(&document, 0).unwrap().into_iter().rev() {
        text.replace_range(range, &new);
    }
    assert_eq!(text, update_checks(&document).unwrap().text);
    assert_eq!(checks_update_at(&document, TEST.find("store").unwrap()), None);
    assert_eq!(checks_update_at(&Document::new(text), 0), None);
}

#[test]
fn a_check_is_stale_if_filecheck_would_fail_on_it() {
    let test = |checks: &str| {
        let body = format!(
            "  store i32 0, ptr %q\n{checks}\n  %v = load i32, ptr %p\n  %w = load i32, ptr %q"
        );
        run("", "") + &function(&body)
    };
    check_stale(
        &test("; CHECK: MemoryUse(2)"),
        expect![[r#"
        4 ; CHECK: MemoryUse(2): this check is stale: `opt` prints `MemoryUse(liveOnEntry)` here
    "#]],
    );
    check_stale(
        &test("; CHECK: MemoryUse(1)\n; CHECK-NEXT: %v = load"),
        expect![[r#"
        4 ; CHECK: MemoryUse(1): this check is stale: `opt` prints `MemoryUse(liveOnEntry)` here
    "#]],
    );
    check_stale(
        &test("; CHECK: 2 = MemoryPhi("),
        expect![[r#"
        4 ; CHECK: 2 = MemoryPhi(: this check is stale: `opt` prints no such line for this function
    "#]],
    );
    for right in [
        "; CHECK:  ; MemoryUse(liveOnEntry)",
        "; CHECK: MemoryUse(1)",
        "; CHECK: MemoryUse(1)\n; CHECK-NEXT: %w = load",
        "; CHECK: MemoryUse([[N]])",
        "; CHECK-NOT: MemoryUse(2)",
        "; COM: CHECK: MemoryUse(2)",
        "; OTHER: MemoryUse(2)",
    ] {
        check_stale(&test(right), expect![""]);
    }
    check_stale(&test("; CHECK: MemoryUse(2)").replace("'print", "'gvn,print"), expect![""]);
}
