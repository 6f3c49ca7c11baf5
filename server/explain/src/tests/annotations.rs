//! What an answer rests on, and the annotations that the module contradicts.

use expect_test::expect;
use memssa_document::Document;
use memssa_document::markup::plain;

use super::{ask, findings, fixture, module};
use crate::{Prose, Question, WhyFormat, why};

#[track_caller]
fn rests_on(body: &str, others: &str) -> Vec<String> {
    ask(&module(body, others), "%v = ", |function, it| {
        let cited = Prose::new(function).annotations(&it.annotations);
        cited.into_iter().map(|it| format!("{} {}", it.line, plain(it.words))).collect()
    })
}

#[test]
fn only_an_annotation_that_decides_is_listed() {
    let tagged =
        |to| format!("store float 0.0, ptr {to}, !tbaa !4\n%v = load i32, ptr @a, !tbaa !3");
    assert_eq!(rests_on(&tagged("%q"), ""), ["3 `!tbaa !4`", "4 `!tbaa !3`"]);
    assert_eq!(rests_on(&tagged("@b"), ""), [""; 0]);
}

#[test]
fn a_callees_attribute_is_cited_where_it_is_written() {
    let call = |attribute| format!("call void @g() {attribute}\n%v = load i32, ptr %p");
    assert_eq!(rests_on(&call(""), "declare void @g() memory(read)"), ["7 `memory(read)` on `@g`"]);
    assert_eq!(rests_on(&call("memory(none)"), "declare void @g()"), ["3 `memory(none)` on `@g`"]);
    assert_eq!(rests_on(&call(""), "declare void @g() memory(write)"), [""; 0]);
}

fn answer(text: &str, scrap: &str) -> String {
    let line = text.lines().position(|it| it.contains(scrap) && !it.starts_with(';')).unwrap();
    let text = why(&Document::new(text.to_owned()), Question::Line(line), WhyFormat::Text.into());
    text.unwrap().1.lines().find(|it| it.contains("rests on")).unwrap().to_owned()
}

#[test]
fn an_answer_leads_to_the_annotation_that_lies() {
    expect!["This answer rests on `captures(none)` on parameter 1 of `@keep` (line 3). But `store ptr %p, ptr @g` on line 4 keeps `%p`, although that is `captures(none)`."].assert_eq(&answer(&fixture("dumps/bad-captures"), "%v = "));
    expect!["This answer rests on `noalias` on `%p` (line 2). But `%r = call @k(%a, %a)` on line 10 passes `%a` as the `noalias` parameter 1 and as parameter 2, and the callee writes it through one while it uses the other."].assert_eq(&answer(&fixture("dumps/bad-noalias"), "%v = "));
    expect!["This answer rests on `!noalias !0` (line 5) and `!alias.scope !0` (line 6). But `store i64 99, ptr %msg` on line 5 and `call @send(%msg)` on line 6 access memory through the same pointer, although their `!alias.scope` and `!noalias` say that they never meet."].assert_eq(&answer(&fixture("dumps/stale-scope-on-byval"), "HERE"));
}

#[test]
fn a_contradiction_is_a_warning_and_its_twin_is_none() {
    for (name, lie, truth) in [
        ("bad-captures", "store ptr %p, ptr @g", "store ptr %p, ptr @g\nstore ptr null, ptr @g"),
        ("bad-captures", "(ptr captures(none) %p)", "(ptr %p)"),
        ("bad-noalias", "(ptr %a, ptr %a)", "(ptr %a, ptr null)"),
        (
            "bad-noalias",
            "store i32 2, ptr %q",
            "%r = getelementptr i8, ptr %q, i64 4\nstore i32 2, ptr %r",
        ),
        ("stale-scope-on-byval", "store i64 99, ptr %msg", "load i64, ptr %msg"),
        ("stale-scope-on-byval", "%msg, !noalias !0", "%msg"),
    ] {
        let text = fixture(&format!("dumps/{name}"));
        let warnings =
            |text: &str| findings(text).iter().filter(|it| it.2 == "contradicted").count();
        assert_eq!([warnings(&text), warnings(&text.replace(lie, truth))], [1, 0], "{truth}");
    }
}
