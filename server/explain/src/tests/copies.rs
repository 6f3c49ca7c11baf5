//! A copy's source and destination, and what can be made of it.

use expect_test::{Expect, expect};
use memssa_document::Document;
use serde_json::{Value, json};

use super::{fixture, module};
use crate::{Question, WhyFormat, WhyOptions, why};

/// About the last copy.
fn answer(text: &str, format: WhyFormat) -> String {
    let line = Vec::from_iter(text.lines()).iter().rposition(|it| it.contains("@llvm.memcpy"));
    let options = WhyOptions { format, all: false, compiler: None };
    why(&Document::new(text.to_owned()), Question::Line(line.unwrap()), options).unwrap().1
}

#[track_caller]
fn check(body: &str, expected: Expect) {
    expected.assert_eq(&answer(&module(body, ""), WhyFormat::Text));
}

#[test]
fn source_and_destination_have_their_own_writers() {
    let text = fixture("writes/copy-source-and-destination");
    expect![[r#"
        The `memcpy` to the memory at `%d` (line 8) can be a memset: all that is defined of its source is from the `memset` to `%t` (line 6).

        Its source, `%t`, is wholly written by the `memset` to `%t` (line 6).

        Until then its destination, `%d`, is partly written by `store i8 1, ptr %d` (line 7), and may be as the function found it.

        It has 0 readers in this function.

        As to its writers, LLVM 22 agrees: 3 = MemoryDef(2), clobbered by 2 = MemoryDef(1) on line 7. `--all` lists 2 writers."#]].assert_eq(&answer(&text, WhyFormat::Text));
    let answer: Value = serde_json::from_str(&answer(&text, WhyFormat::Json)).unwrap();
    let writers = |side: &str| {
        let writers = answer["copy"][side]["writers"].as_array().unwrap().iter();
        Value::from_iter(writers.map(|it| json!([it["line"], it["certainty"]])))
    };
    assert_eq!(writers("source"), json!([[6, "must"]]));
    assert_eq!(writers("destination"), json!([[7, "partial"]]));
    assert_eq!(answer["copy"]["source"]["reachesEntry"], false);
    assert_eq!(answer["copy"]["destination"]["readers"], json!([]));
    assert_eq!(answer["removal"]["possible"], false);
}

#[test]
fn a_copy_that_a_call_can_spare_is_removable() {
    let body = "%t = alloca i64, align 1
        call void @keep(ptr captures(none) %t) nounwind willreturn nosync memory(argmem: write)
        call void @llvm.memcpy(ptr %p, ptr %t, i64 8, i1 false)";
    check(
        body,
        expect![[r#"
        The `memcpy` to the memory at `%p` (line 5) can go: the call to `@keep` (line 4) can write the destination itself.

        Its source, `%t`, may be written by the call to `@keep` (line 4).

        Until then its destination, `%p`, is as the function found it.

        It has 0 readers in this function.

        As to its writers, LLVM 22 agrees: 2 = MemoryDef(1), clobbered by 1 = MemoryDef(liveOnEntry) on line 4. `--all` lists 1 writer."#]],
    );
    let answer: Value = serde_json::from_str(&answer(&module(body, ""), WhyFormat::Json)).unwrap();
    assert_eq!(answer["removal"]["possible"], true);
    assert_eq!(answer["removal"]["by"][0]["line"], 4);
    check(
        &body.replace(" nounwind", ""),
        expect![[r#"
        The `memcpy` to the memory at `%p` (line 5) is kept: the function returns (line 6), and its caller may read it.

        Its source, `%t`, may be written by the call to `@keep` (line 4).

        - It cannot be built in place: the call to `@keep` (line 4) may unwind or never finish, and the destination is neither `writable` nor `dead_on_unwind`.

        Until then its destination, `%p`, is as the function found it.

        It has 0 readers in this function.

        As to its writers, LLVM 22 agrees: 2 = MemoryDef(1), clobbered by 1 = MemoryDef(liveOnEntry) on line 4. `--all` lists 1 writer."#]],
    );
}

#[test]
fn each_move_that_was_tried_has_its_obstacle() {
    check(
        "%s = alloca i64
        %d = alloca i64
        call void @llvm.memmove(ptr %s, ptr %p, i64 8, i1 false)
        store i8 0, ptr %q
        call void @llvm.memcpy(ptr %d, ptr %s, i64 8, i1 false)
        call void @keep(ptr %s)
        %v = load i64, ptr %d",
        expect![[r#"
            The `memcpy` to `%d` (line 7) is kept: `%v = load i64, ptr %d` (line 9) reads it.

            Its source, `%s`, is wholly written by the `memmove` to `%s` (line 5).

            - It cannot be built in place: the call to `@keep` (line 8) uses its source too.
            - It cannot read the original: `store i8 0, ptr %q` (line 6) may write or free the original first (not proved to be another object).
            - It cannot have its two variables merged: the call to `@keep` (line 8) may keep or compare the address of a local.

            Until then its destination, `%d`, is undefined.

            It has 1 reader in this function (line 9).

            As to its writers, LLVM 22 agrees: 3 = MemoryDef(2), clobbered by 1 = MemoryDef(liveOnEntry) on line 5. `--all` lists 1 writer."#]],
    );
}

#[test]
fn a_copy_says_what_its_reader_can_do_without_it() {
    check(
        "%t = alloca i64
        call void @llvm.memcpy(ptr %t, ptr %p, i64 8, i1 false)
        call void @llvm.memmove(ptr %q, ptr %t, i64 8, i1 false)",
        expect![[r#"
            The `memcpy` to `%t` (line 4) is kept: the `memmove` to the memory at `%q` (line 5) reads it. But line 5 can take this copy's source instead.

            Its source, `%p`, is as the function found it.

            Until then its destination, `%t`, is undefined.

            It has 1 reader in this function (line 5).

            As to its writers, LLVM 22 agrees: 1 = MemoryDef(liveOnEntry), clobbered by liveOnEntry."#]],
    );
}
