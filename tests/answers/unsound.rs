//! The cases that LLVM, or a careless move, gets wrong. Each has a twin that differs by one scrap.

use memssa_document::Document;
use memssa_optimize::OptimizeOptions;

use crate::{fixtures, why};

fn case_and_twin(name: &str, (old, new): (&str, &str)) -> [String; 2] {
    let text = fixtures::read(&format!("unsound/{name}.ll"));
    assert!(text.contains(old), "no `{old}` in {name}");
    let twin = text.replace(old, new);
    [text, twin]
}

/// Whether some move's note holds `words`.
fn moves(text: &str, words: &str) -> bool {
    let document = Document::new(text.to_owned());
    let notes =
        memssa_optimize::optimize(&document, &OptimizeOptions::default(), &mut Vec::new()).unwrap();
    notes.iter().any(|note| note.message.contains(words))
}

#[test]
fn each_wrong_move_is_refused_and_made_in_the_twin() {
    for (name, words, change) in [
        ("cmpxchg-acquire-on-failure", "hoist `%v`", ("monotonic acquire", "monotonic monotonic")),
        (
            "conditional-typed-store",
            "the store out",
            (
                "br i1 %never, label %rare, label %latch\nrare:\n  %old = load i32, ptr %cell, !tbaa !3",
                "%old = add i32 %k, 0",
            ),
        ),
        ("histogram-writer-missed", "replace `%v`", ("ptr @bucket, i32", "ptr null, i32")),
        ("mustprogress-volatile-memset-loop", "hoist `%v`", ("i64 4, i1 true", "i64 4, i1 false")),
        ("sink-call-into-funclet", "sink `%n`", ("call i32 @peek(ptr %p)", "load i32, ptr null")),
        ("sink-call-past-release-store", "sink `%n`", ("@handed release", "@handed monotonic")),
        (
            "speculate-after-free",
            "hoist `%v`",
            ("@munmap(ptr, i64)", "@munmap(ptr, i64) nofree nosync"),
        ),
        ("synchronising-call", "hoist `%v`", ("noinline nounwind", "nosync nounwind")),
    ] {
        let found = case_and_twin(name, change).map(|text| moves(&text, words));
        assert_eq!(found, [false, true], "{name}");
    }
}

#[test]
fn a_keyword_in_a_name_is_no_directive() {
    let directive = ("declare void @predict_uselistorder()", "uselistorder ptr @f, { 1, 0 }");
    let found =
        case_and_twin("name-holds-a-keyword", directive).map(|it| moves(&it, "replace `%v`"));
    assert_eq!(found, [true, false]);
}

#[test]
fn each_missed_writer_is_found_and_spared_in_the_twin() {
    for (name, writer, change) in [
        ("cmpxchg-acquire-on-failure", "= cmpxchg", ("monotonic acquire", "monotonic monotonic")),
        ("histogram-writer-missed", "call void", ("ptr @bucket, i32", "ptr null, i32")),
        ("sret-size-hides-writer", "store i32 1", ("sret(i32)", "byval(i32)")),
        ("synchronising-call", "= call i32 @ready", ("noinline nounwind", "nosync nounwind")),
    ] {
        let found = case_and_twin(name, change).map(|text| {
            let line =
                text.lines().position(|it| it.starts_with(' ') && it.contains(writer)).unwrap();
            let answer = why(&text, "%v = load");
            answer["writers"].as_array().unwrap().iter().any(|it| it["line"] == line + 1)
        });
        assert_eq!(found, [true, false], "{name}");
    }
}

#[test]
fn a_fault_that_llvm_shares_is_named_as_its_flaw() {
    let case = |name: &str| fixtures::read(&format!("unsound/{name}.ll"));
    let scrap = |lines: &str| {
        format!(
            "@a = global i32 0\ndeclare i32 @status() memory(inaccessiblemem: read)\n\
             define void @f(ptr noalias sret(i32) %p, i64 %n) {{\n{lines}\nret void\n}}"
        )
    };
    let popped = "%l = alloca i32, i64 %n\ntail call void @llvm.stackrestore(ptr null)\n%v = load i32, ptr %l";
    let wide = "%q = getelementptr i8, ptr %p, i64 %n\nstore i64 0, ptr %q\n%v = load i32, ptr %p";
    for (flaw, text) in [
        ("failure-ordering", case("cmpxchg-acquire-on-failure")),
        ("call-synchronises", case("synchronising-call")),
        ("pointer-vector", case("histogram-writer-missed")),
        ("tail-intrinsic", scrap(popped)),
        ("least-size", scrap(wide)),
        ("volatile-state", scrap("store volatile i32 0, ptr @a\n%v = call i32 @status()")),
    ] {
        assert_eq!(why(&text, "%v = ")["flaw"], flaw);
        assert!(fixtures::read("../../docs/rules.md").contains(&format!("| `{flaw}` |")), "{flaw}");
    }
}
