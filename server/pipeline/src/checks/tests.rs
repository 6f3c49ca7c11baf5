use expect_test::{Expect, expect};
use memssa_document::Document;

use super::{checks_update_at, stale_checks, update_checks};
use crate::fixture::{DIAMOND, place};

const TEST: &str = include_str!("../../../../docs/examples/test.ll");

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
        (&again.text, again.warnings, stale_checks(&updated)),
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
    let lines = stale_checks(&document)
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
fn checks_that_hold_and_remarks_stay() {
    let body = "; OTHER: for another run\n; Seen in a bug. CHECK: 7 = MemoryDef(6)\n; CHECK-NEXT: store i32 0\n\
        ; A remark\n  store i32 0, ptr %p\n; CHECK-NOT: MemoryUse\n; CHECK: add i32\n  \
        %x = add i32 1, 2";
    let other = "; RUN: opt -passes=gvn -S %s | FileCheck %s --check-prefix OTHER\n";
    check(
        &(run("", "") + other + &function(body)),
        expect![[r#"
            ; CHECK-LABEL: define {{.*}}@f(
            define void @f(ptr noalias %p, ptr %q) {
            ; OTHER: for another run
            ; Seen in a bug.
            ; CHECK: 1 = MemoryDef(liveOnEntry)
            ; CHECK-NEXT: store i32 0
            ; A remark
              store i32 0, ptr %p
            ; CHECK-NOT: MemoryUse
            ; CHECK: add i32
              %x = add i32 1, 2
              ret void
            }
        "#]],
    );
}

#[test]
fn a_negative_check_is_repeated_around_the_new_checks_in_its_range() {
    let body = "; CHECK-LABEL: @f(\n; CHECK-NOT: MemoryPhi\n  store i32 0, ptr %q\n; CHECK: load\n  load i32, ptr %p";
    check(
        &(run("", "") + &function(body)),
        expect![[r#"
        define void @f(ptr noalias %p, ptr %q) {
        ; CHECK-LABEL: @f(
        ; CHECK-NOT: MemoryPhi
        ; CHECK: 1 = MemoryDef(liveOnEntry)
        ; CHECK-NOT: MemoryPhi
          store i32 0, ptr %q
        ; CHECK: MemoryUse(liveOnEntry)
        ; CHECK-NOT: MemoryPhi
        ; CHECK: load
          load i32, ptr %p
          ret void
        }
    "#]],
    );
}

#[test]
fn a_label_or_a_quoted_instruction_that_fails_goes_with_a_warning() {
    let body = "; CHECK-LABEL: @g(\n; CHECK: 1 = MemoryDef\n; CHECK-NEXT: store i32 0, i32* %q\n  store i32 0, i32* %q";
    check(
        &(run("", "") + &function(body)),
        expect![[r#"
        ; CHECK-LABEL: define {{.*}}@f(
        define void @f(ptr noalias %p, ptr %q) {
        ; CHECK: 1 = MemoryDef
        ; CHECK-NEXT: store {{.*}}%q
          store i32 0, i32* %q
          ret void
        }
        3: this check fails, and was removed: `@g(`
        5: this check fails, and was removed: `store i32 0, i32* %q`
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
            ; NEAR: MemoryUse(1)
            ; ALL-NEXT: load {{.*}}%p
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
            ; FAR-NOT: this prefix is not needed
            ; NEAR-NOT: this prefix is not needed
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
        run("", "")
            + "; RUN: true && opt -S %s | FileCheck %s -check-prefix A && FileCheck %s < %t\n"
            + &text,
        run("", "") + "; RUN: sh -c 'opt -S %s | FileCheck %s'\n" + &text,
        run("", "") + "; RUN: opt -S %s | %verify\n" + &text,
        run("", "") + "; RUN: opt -S %s | FileCheck %s --check-prefix=%target\n" + &text,
        run("", "").replace("FileCheck %s", "FileCheck") + &text,
        run("", "") + "; XFAIL: *\n" + &text,
        run("", "") + "; OTHER: [[@LINE+1]]\n" + &text,
        run("", "") + "/* CHECK: ret */\n" + &text,
        run("", "") + "; CHECK: mul\n" + &text,
        run("", "") + "; CHECK-DAG: store\n" + &text,
        run("", "") + "; CHECK-NOT: MemoryDef\n" + &text,
        run("", "") + "; CHECK: [[D:.]] = MemoryDef(7)\n; CHECK-NOT: MemoryUse([[D]])\n" + &text,
        run("", "")
            + &function("; CHECK: MemoryDef\n; CHECK-NEXT: store i8 -1\n  store i8 255, ptr %p"),
        run("", "") + "; CHECK: store i8 255\n" + &function("  store i8 255, ptr %p"),
        run("", "") + "; CHECK: MemoryUse\n; CHECK: ; preds = %0\n" + &text,
        run("", "") + "; CHECK-LABEL: @g(ptr %0)\ndefine void @g(ptr) { ret void }\n",
    ];
    expect![[r#"
        1: no `RUN` line runs FileCheck. Add `; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s`
        5: the `RUN` lines need a prefix each, or one for those that print the same here
        2: the output of this line is not known, since it runs `gvn`, so it needs other prefixes than `CHECK`
        1: the output of this line is not known, since it gives `opt` `aa-pipeline=tbaa`, so it needs `memssa update-checks --opt opt`
        1: the output of this line is not known, since it gives FileCheck `match-full-lines`, and no other line only prints MemorySSA
        1: the output of this line is not known, since it lacks `2>&1`, and no other line only prints MemorySSA
        2: this function has errors: `memssa check` lists them
        2: the output of this line is not known, since it does not pipe `opt` into FileCheck, so it needs other prefixes than `CHECK`
        2: the output of this line is not known, since it does not pipe `opt` into FileCheck, so it needs other prefixes than `CHECK`
        2: the output of this line is not known, since it does not run `print<memoryssa>` once, so it needs other prefixes than `CHECK`
        2: the output of this line is not known, since it does not run `print<memoryssa>` once, so it needs other prefixes than `%target`
        1: the output of this line is not known, since it does not give FileCheck `%s`, and no other line only prints MemorySSA
        2: this test is expected to fail, and new checks could make it pass
        2: `@LINE` counts the file's lines, which new checks would move
        2: FileCheck reads a check here, outside a `;` comment
        2: this check is not known to hold, and no new one would stand for it: `mul`. Change or remove it
        2: this check is not known to hold, and no new one would stand for it: `store`. Change or remove it
        2: this check is not known to hold, and no new one would stand for it: `MemoryDef`. Change or remove it
        3: this check is not known to hold, and no new one would stand for it: `MemoryUse([[D]])`. Change or remove it
        4: this check is not known to hold, and no new one would stand for it: `store i8 -1`. Change or remove it
        2: this check is not known to hold, and no new one would stand for it: `store i8 255`. Change or remove it
        3: this check is not known to hold, and no new one would stand for it: `; preds = %0`. Change or remove it
        2: this check is not known to hold, and no new one would stand for it: `@g(ptr %0)`. Change or remove it"#]].assert_eq(&refusals.map(|it| update(&it)).join("\n"));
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
    for (range, new) in checks_update_at(&document, 0).unwrap().unwrap().edits.into_iter().rev() {
        text.replace_range(range, &new);
    }
    assert_eq!(text, update_checks(&document).unwrap().text);
    assert!(checks_update_at(&document, TEST.find("store").unwrap()).is_none());
    assert!(checks_update_at(&Document::new(text), 0).is_none());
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
