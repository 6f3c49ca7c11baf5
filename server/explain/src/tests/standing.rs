//! A standing is established, or else it is `unjudged`.

use memssa_document::{Document, Severity};

use super::{ask, fixture, module};

#[track_caller]
fn standing(body: &str) -> &'static str {
    ask(&module(body, ""), "%v = ", |_, it| it.llvm.unwrap().standing.name())
}

#[test]
fn llvm_agrees_only_where_its_answer_is_a_writer() {
    assert_eq!(standing("store i32 0, ptr %q\n%v = load i32, ptr %p"), "agrees");
    assert_eq!(standing("store i32 0, ptr @a\n%v = load i32, ptr @b"), "agrees");
    assert_eq!(standing("ret void\ndead:\n%v = load i32, ptr %p"), "unjudged");
}

#[test]
fn an_answer_that_a_limit_made_never_agrees() {
    let after = |stores| {
        let between = "store i32 0, ptr @a\n".repeat(stores);
        standing(&format!("store i32 0, ptr @b\n{between}%v = load i32, ptr @b"))
    };
    assert_eq!([after(99), after(100)], ["agrees", "gave-up"]);
    // LLVM gives up here too, and is right by luck.
    let before = "store i32 0, ptr @a\n".repeat(100);
    assert_eq!(
        standing(&format!("{before}store i32 0, ptr @b\n%v = load i32, ptr @b")),
        "unjudged"
    );
}

#[test]
fn unsound_is_a_warning_only_where_the_addresses_meet() {
    let severities =
        |text: String| Vec::from_iter(super::findings(&text).iter().map(|it| (it.2, it.1)));
    let scopes = fixture("cases/scope-per-iteration");
    assert_eq!(
        severities(scopes.replace("ptr @cell, i32 2", "ptr null, i32 2")),
        [("unsound", Severity::Hint)]
    );
    assert_eq!(severities(scopes), [("unsound", Severity::Warning)]);
    assert_eq!(severities(fixture("cases/pingpong-select")), [("unsound", Severity::Warning)]);
}

#[test]
fn giving_up_is_a_hint() {
    let stores = "store i32 0, ptr @a\n".repeat(101);
    let [(_, severity, code, _)] =
        &super::findings(&module(&(stores + "load i32, ptr @b"), ""))[..]
    else {
        panic!()
    };
    assert_eq!((*severity, *code), (Severity::Hint, "gave-up"));
}

#[test]
fn a_list_that_is_incomplete_says_so() {
    let text = module("store i32 0, ptr %q\n%v = load i32, ptr %p", "");
    let mut document = Document::new(text.clone());
    document.cancel_on(std::sync::Arc::new(true.into()));
    let entries = crate::writer_hierarchy(&document, text.find("%v =").unwrap()).unwrap();
    assert_eq!(entries.last().unwrap().name, "This list is incomplete");
}
