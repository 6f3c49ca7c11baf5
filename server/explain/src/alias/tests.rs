use expect_test::{Expect, expect};

use super::*;

const PAIR: &str = include_str!("../../../../tests/fixtures/explain/pair.ll");
const CALLEE: &str = include_str!("../../../../tests/fixtures/explain/inside-the-callee.ll");

fn ask(text: &str, operands: [&str; 2], function: Option<&str>) -> String {
    let operands = operands.map(|it| it.parse().unwrap());
    let answer = alias(&Document::new(text.to_owned()), &operands, function, WhyFormat::Text);
    answer.map_or_else(|error| error.to_string(), |(_, text)| text.replace("\n\n", " / "))
}

#[track_caller]
fn check(text: &str, pairs: &[[&str; 2]], expected: Expect) {
    let answers = pairs.iter().map(|&pair| ask(text, pair, None) + "\n");
    expected.assert_eq(&String::from_iter(answers));
}

#[test]
fn pointers_and_lines_get_the_rule_and_its_reason() {
    let pairs = [["%a", "%b"], ["5", "7"], ["5", "%y"], ["%q", "%a"], ["%p", "%a"]];
    check(
        PAIR,
        &pairs,
        expect![[r#"
            `%a` and `%b` do not alias: they are the bytes [0,4) and [4,8) from one base. / NoAlias, by the rule `disjoint-offsets`. LLVM 22 agrees.
            `store i32 1, ptr %b` (line 5) and `%x = load i32, ptr %a` (line 7) do not alias: they are the bytes [4,8) and [0,4) from one base. / NoAlias, by the rule `disjoint-offsets`. LLVM 22 agrees.
            `store i32 1, ptr %b` (line 5) and `%y = load i32, ptr %b` (line 8) start at the same address: they use one pointer. / MustAlias, by the rule `same-pointer`. LLVM 22 agrees.
            `%q` and `%a` do not alias: one points into the `noalias` argument `%q`, the other into the argument `%p`. / NoAlias, by the rule `argument-vs-local`. LLVM 22 agrees.
            `%p` and `%a` may alias: both go through `%p`, at offsets that may overlap. No load or store gives `%p` a size, so any bytes around it count. / MayAlias. LLVM 22 agrees.
        "#]],
    );
    check(
        &PAIR.replace("noalias %q", "%q"),
        &[["%q", "%a"]],
        expect![[r#"
        `%q` and `%a` may alias: nothing says that `%q` and `%p` point into different objects. / MayAlias. LLVM 22 agrees.
    "#]],
    );
    check(
        &PAIR.replace("%x = load i32", "%w = load i64, ptr %a\n%x = load i32"),
        &[["%a", "%b"]],
        expect![[r#"
            `%a` and `%b` overlap: they are the bytes [0,8) and [4,8) from one base. / PartialAlias, by the rule `overlapping-offsets`. LLVM 22 agrees.
        "#]],
    );
}

#[test]
fn a_call_is_judged_by_its_body_where_llvm_sees_only_attributes() {
    check(
        CALLEE,
        &[["23", "%step"], ["%count", "23"]],
        expect![[r#"
            The call to `@bump` (line 23) neither reads nor writes the memory of `%step = load i64, ptr %step.at` (line 24): that follows from a callee's body. / NoModRef, by the rule `callee-body`. LLVM 22 answers ModRef, which is safe but imprecise.
            The call to `@bump` (line 23) may read and write the memory of `%count = load i64, ptr %counter` (line 25): other code may reach `%counter`. / ModRef, by the rule `reachable`. LLVM 22 agrees.
        "#]],
    );
}

#[test]
fn an_answer_that_holds_within_one_iteration_says_so() {
    let text = "define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %j = add nsw i64 %i, 1
  %this = getelementptr inbounds i32, ptr %p, i64 %i
  %next = getelementptr inbounds i32, ptr %p, i64 %j
  %v = load i32, ptr %this
  store i32 %v, ptr %next
  br label %loop
}";
    check(
        text,
        &[["%this", "%next"]],
        expect![[r#"
        `%this` and `%next` do not alias: they are the bytes [0,4) and [4,8) from one base. That holds within one iteration, and not from one to another. / NoAlias, by the rule `disjoint-offsets`. LLVM 22 agrees.
    "#]],
    );
    check(
        &text.replace("%v, ptr %next", "%v, ptr %this"),
        &[["9", "10"]],
        expect![[r#"
        `%v = load i32, ptr %this` (line 9) and `store i32 %v, ptr %this` (line 10) start at the same address: they use one pointer. That holds within one iteration, and not from one to another. / MustAlias, by the rule `same-pointer`. LLVM 22 agrees.
    "#]],
    );
}

#[test]
fn a_limit_and_a_flaw_of_llvm_are_named() {
    let step = |it| format!("%p{} = getelementptr i8, ptr %p{it}, i64 1\n", it + 1);
    let steps = String::from_iter((0..30).map(step));
    let deep = format!("define void @f(ptr noalias %p0, ptr %q) {{\n{steps}ret void\n}}");
    check(
        &deep,
        &[["%p30", "%q"]],
        expect![[r#"
            `%p30` and `%q` do not alias: one points into the `noalias` argument `%p0`, the other into the argument `%q`. No load or store gives `%p30` or `%q` a size, so any bytes around it count. / NoAlias, by the rule `argument-vs-local`. LLVM 22 answers MayAlias, having given up at its `search-depth-limit`.
        "#]],
    );

    let larger = "define void @f(ptr noalias sret(i8) %out) {
  store i32 1, ptr %out
  %other = getelementptr i8, ptr %out, i64 1
  %w = load i16, ptr %other
  ret void
}";
    check(
        larger,
        &[["2", "4"]],
        expect![[r#"
            `store i32 1, ptr %out` (line 2) and `%w = load i16, ptr %other` (line 4) overlap: they are the bytes [0,4) and [1,3) from one base. / PartialAlias, by the rule `overlapping-offsets`. LLVM 22 answers NoAlias, which is unsound. It takes `sret`, `allocsize` and their like for the size of the object, which may be larger.
        "#]],
    );
}

#[test]
fn what_cannot_be_asked_is_refused_with_its_cause() {
    let pairs = [
        ["%counter", "%counter"],
        ["%cell", "%counter"],
        ["%sum", "%counter"],
        ["%gone", "24"],
        ["7", "24"],
        ["22", "24"],
        ["23", "26"],
        ["23", "%counter"],
    ];
    check(
        CALLEE,
        &pairs,
        expect![[r#"
        these values are in `@bump` and in `@replaceable`; choose a function with --function, or give a line
        no function has both of these values
        `%sum` is no pointer, and no memory access
        `@run` has no `%gone`
        this line is not in `@add`
        this line has no memory access: name a load, a store or a call
        a call or a fence has no one address. A call can be compared with the line of a load or a store; `memssa why` explains the rest
        a call or a fence has no one address. A call can be compared with the line of a load or a store; `memssa why` explains the rest
    "#]],
    );
    assert!(ask(CALLEE, ["%counter", "%counter"], Some("run")).contains("MustAlias"));
    assert_eq!(ask(CALLEE, ["7", "5"], Some("run")), "this line is not in `run`");
}
