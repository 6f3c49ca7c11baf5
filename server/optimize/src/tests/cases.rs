//! Each reported case moves, or is refused, as its opening comment says.

use expect_test::{Expect, expect};

use super::optimized;
use crate::Pass;

fn read(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../tests/fixtures/cases/{name}.ll",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// Expects the lines of a pass's report that hold `topic`.
#[track_caller]
fn check(name: &str, pass: Pass, topic: &str, expected: Expect) {
    let (_, report) = optimized(&read(name), &[pass]);
    let lines = report.split_inclusive('\n').filter(|line| line.contains(topic));
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn an_acquire_load_lets_a_load_sink_but_not_rise() {
    let marked = read("acquire-load").replace("%data = ", "$0%data = ");
    expect!["Line 10 is atomic, and may pass memory between threads"]
        .assert_eq(&super::moved("Hoist", &marked).unwrap_err());
    check(
        "acquire-load",
        Pass::Licm,
        "%data",
        expect![[r#"
        11: licm: sink `%data` out of the loop at `%spin`
    "#]],
    );
}

#[test]
fn a_conditional_store_stays() {
    check(
        "conditional-store",
        Pass::Licm,
        "the store",
        expect![[r#"
        17: licm: cannot hoist the store out of the loop: line 13 may keep it from running, and the move would invent a write
        17: licm: cannot sink the store out of the loop: line 13 may keep it from running, and the move would invent a write
    "#]],
    );
}

#[test]
fn a_write_of_an_earlier_iteration_blocks() {
    check(
        "scope-per-iteration",
        Pass::Licm,
        "hoist `%seen",
        expect![[r#"
            18: licm: cannot hoist `%seen` out of the loop: line 15 may write its memory (not proved to be another object)
        "#]],
    );
    check(
        "pingpong-select",
        Pass::Licm,
        "hoist `%old",
        expect![[r#"
        14: licm: cannot hoist `%old` out of the loop: line 10 is needed for an operand, and may change from one iteration to the next
    "#]],
    );
    check(
        "previous-element",
        Pass::Licm,
        "hoist `%prev",
        expect![[r#"
        10: licm: cannot hoist `%prev` out of the loop: line 7 is needed for an operand, and may change from one iteration to the next
    "#]],
    );
}

#[test]
fn noalias_does_not_cover_a_loaded_pointer() {
    check(
        "loaded-pointer-not-noalias",
        Pass::Licm,
        "hoist `",
        expect![[r#"
            9: licm: hoist `%dst` out of the loop at `%bb1`
            10: licm: hoist `%kp` out of the loop at `%bb1`
            11: licm: cannot hoist `%k` out of the loop: line 15 may write its memory (not proved to be another object)
            13: licm: cannot hoist `%x` out of the loop: line 8 is needed for an operand, and may change from one iteration to the next
        "#]],
    );
}

#[test]
fn an_unbounded_index_is_reported_as_unproved() {
    check(
        "index-range",
        Pass::Licm,
        "hoist `%pivot",
        expect![[r#"
            8: licm: cannot hoist `%pivot` out of the loop: line 12 may write its memory (same base, not proved to be another offset)
        "#]],
    );
}

#[test]
fn a_limit_of_llvms_blocks_nothing() {
    let text = read("gep-depth-limit")
        .replace("  store i8 1,", "  %first = load i8, ptr @b\n  store i8 1,");
    assert_eq!(optimized(&text, &[Pass::Forward]).0.matches("ret i8 %first").count(), 2);
}

#[test]
fn a_merged_load_keeps_the_weaker_promises() {
    check(
        "hoist-merges-metadata",
        Pass::GvnHoist,
        "",
        expect![[r#"
        7: gvn-hoist: hoist `%a` from every arm of the branch in `%entry`
        22: gvn-hoist: cannot hoist `%a` from every arm of the branch: line 25 may keep it from running, and the address is not known to be dereferenceable
    "#]],
    );
    let (after, _) = optimized(&read("hoist-merges-metadata"), &[Pass::GvnHoist]);
    assert!(after.contains("entry:\n  %a = load i16, ptr %p, align 1\n"), "{after}");
}

#[test]
fn a_load_is_forwarded_only_where_no_writer_intervenes() {
    check(
        "awkward-syntax",
        Pass::Forward,
        "",
        expect![[r#"
        14: forward: cannot replace `%"v;1"` by a known value: line 11 may write its memory (`same-pointer`)
    "#]],
    );
    check(
        "globals-aa-in-pipeline",
        Pass::Forward,
        "%d",
        expect![[r#"
            10: forward: cannot replace `%d` by a known value: line 9 may write its memory (not proved to be another object)
        "#]],
    );
    check(
        "one-untagged-access",
        Pass::Forward,
        "",
        expect![[r#"
            9: forward: replace `%untagged` by a known value from line 8
            8: forward: cannot replace `%tagged` by a known value: it follows no store or load that has its value
        "#]],
    );
}
