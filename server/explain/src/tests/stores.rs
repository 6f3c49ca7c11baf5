//! What becomes of a store, in words and in JSON.

use expect_test::{Expect, expect};
use memssa_document::Document;
use memssa_document::markup::plain;
use serde_json::{Value, json};

use super::{ask, fixture, looping, module};
use crate::{InputFile, LoopsOptions, Prose, Question, Report, WhyFormat, WhyOptions, why};

fn verdict(text: &str, scrap: &str) -> String {
    ask(text, scrap, |function, it| plain(Prose::new(function).verdict(&it)))
}

#[track_caller]
fn check(bodies: &[&str], expected: Expect) {
    let verdicts = bodies.iter().map(|body| verdict(&module(body, ""), "store i32 1") + "\n");
    expected.assert_eq(&verdicts.collect::<String>());
}

/// `line` counts from 1.
fn answer(text: &str, line: usize) -> Value {
    let options = WhyOptions { format: WhyFormat::Json, all: true, compiler: None };
    let (_, json) =
        why(&Document::new(text.to_owned()), Question::Line(line - 1), options).unwrap();
    serde_json::from_str(&json).unwrap()
}

#[test]
fn a_kept_store_names_what_keeps_it() {
    check(
        &[
            "store i32 1, ptr %p",
            "store i32 1, ptr %p\n%v = load i32, ptr %p",
            "store i32 1, ptr %p\n%v = load i32, ptr %q",
            "store i32 1, ptr %p\ncall void @opaque() memory(none)\nstore i32 2, ptr %p",
            "%own = alloca i32\nstore ptr %own, ptr @slot\nstore i32 1, ptr %own\ncall void @opaque()",
            "%own = alloca i32\nstore i32 1, ptr %own\ncall void @keep(ptr %own)",
        ],
        expect![[r#"
            `store i32 1, ptr %p` (line 3) is kept: the function returns (line 4), and its caller may read it.
            `store i32 1, ptr %p` (line 3) is kept: `%v = load i32, ptr %p` (line 4) reads it.
            `store i32 1, ptr %p` (line 3) is kept: `%v = load i32, ptr %q` (line 4) may read it (not proved to be another object).
            `store i32 1, ptr %p` (line 3) is kept: the call to `@opaque` (line 4) may unwind or never finish, and the memory could then be seen.
            `store i32 1, ptr %own` (line 5) is kept: the call to `@opaque` (line 6) may read it, as the object escapes at line 4.
            `store i32 1, ptr %own` (line 4) is kept: the call to `@keep` (line 5) may read it through an argument.
        "#]],
    );
}

#[test]
fn a_store_to_one_address_stays_in_its_loop_or_can_leave() {
    let bodies = ["%v = load i32, ptr %q\nstore i32 1, ptr %p", "store i32 1, ptr %p"].map(looping);
    check(
        &[&bodies[0], &bodies[1]],
        expect![[r#"
            `store i32 1, ptr %p` (line 7) stays in the loop at %loop, since `%v = load i32, ptr %q` (line 6) may read its memory (not proved to be another object).
            `store i32 1, ptr %p` (line 6) can leave the loop at %loop. It is kept: the function returns (line 12), and its caller may read it.
        "#]],
    );
}

#[test]
fn a_store_that_is_overwritten_before_the_escape_has_no_reader() {
    let text = fixture("writes/overwritten-before-escape");
    let line = |scrap| text.lines().position(|it| it.contains(scrap)).unwrap() + 1;
    let [dead, kept] = ["store i32 1", "store i32 2"].map(|it| answer(&text, line(it)));
    expect!["`store i32 1, ptr %a` (line 6) is dead: nothing reads it before it is overwritten (line 8), and the object escapes only at line 9."].assert_eq(&verdict(&text, "store i32 1"));
    assert_eq!(dead["readers"], json!([]));
    assert_eq!(dead["removal"]["possible"], true);
    assert_eq!(dead["removal"]["by"][0]["line"], line("store i32 2"));
    assert_eq!(kept["removal"]["possible"], false);
    assert_eq!(kept["removal"]["by"][0]["line"], line("call void @escape"));
    assert_eq!(kept["readers"][0]["line"], line("call void @escape"));
}

#[test]
fn a_store_can_be_needless_in_five_ways() {
    let text = fixture("writes/dead-in-five-ways");
    let firsts = text.split("define").skip(1).map(|function| {
        let store = function.lines().find(|it| it.contains("store")).unwrap();
        let offset = text.find(function).unwrap() + function.find(store).unwrap();
        let line = text[..offset].matches('\n').count() + 1;
        format!("{}\n", answer(&text, line)["removal"]["reason"].as_str().unwrap())
    });
    expect![[r#"
        It is dead: nothing reads it before its object is freed (line 6).
        It is dead: nothing reads it before it is overwritten (line 12).
        It is dead: nothing reads it before its object dies with the function (line 18).
        It is redundant: it writes back what `%v = load i32, ptr %p` (line 21) read, and nothing changes that in between.
        It is dead: nothing reads it before it is overwritten (line 27, line 29).
    "#]].assert_eq(&firsts.collect::<String>());
}

#[test]
fn two_constant_addresses_are_apart_unless_their_bytes_meet() {
    let body = |status: u32| {
        let mode = "ptr inttoptr (i64 4160 to ptr)";
        format!(
            "store i32 1, {mode}\n%v = load i32, ptr inttoptr (i64 {status} to ptr)\nstore i32 2, {mode}"
        )
    };
    check(
        &[&body(4156), &body(4157)],
        expect![[r#"
            `store i32 1, ptr inttoptr (i64 4160 to ptr)` (line 3) is dead: nothing reads it before it is overwritten (line 5). LLVM takes `%v = load i32, ptr inttoptr (i64 4156 to ptr)` (line 4) for a reader, though it is none. The addresses are different constants, and LLVM does not compare those.
            `store i32 1, ptr inttoptr (i64 4160 to ptr)` (line 3) is kept: `%v = load i32, ptr inttoptr (i64 4157 to ptr)` (line 4) may read it (not proved to be another object).
        "#]],
    );
}

#[test]
fn loops_lists_a_stuck_store_with_the_read_that_holds_it() {
    let body =
        "%at = getelementptr i32, ptr %q, i64 %i\n%v = load i32, ptr %at\nstore i32 %v, ptr %p";
    let report = |body: &str| {
        let origin = InputFile { file: "a.ll".to_owned(), command: None };
        let document = Document::new(module(&looping(body), ""));
        Report::of(&document, origin, LoopsOptions::default()).0
    };
    let stuck = report(body);
    let text =
        format!("{}\n{}", stuck.entries(false, &|it| it.file.clone())[0], stuck.summary(false));
    expect![[r#"
        a.ll:4:1: f: 1 stuck store
          store: the memory at `%p`
          cause: `%v = load i32, ptr %at` (line 7) may read its memory (not proved to be another object).
        1 stuck store in 1 loop."#]].assert_eq(&text);
    let json: Value = serde_json::from_str(&stuck.to_json()).unwrap();
    let store = &json["loops"][0]["stores"][0];
    assert_eq!((&store["lines"], &store["writers"][0]["line"]), (&json!([8]), &json!(7)));
    assert_eq!(
        report(&body.replace("ptr %p", "ptr %at")).summary(false),
        "No load is stuck in a loop."
    );
}
