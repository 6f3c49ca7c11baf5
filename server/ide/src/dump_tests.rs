//! The editor's features, on a function that has its annotations as comments.

use expect_test::expect;
use memssa_document::Document;

use crate::fixture::{place, with_cursor};

const DUMP: &str = "MemorySSA for function: f
define i32 @f(ptr %p) {
entry:
; 8 = MemoryDef(liveOnEntry)
  store i32 1, ptr %p
  br label %next
next:
; 6 = MemoryPhi({entry,8})
; 1 = MemoryDef(6)
  store i32 2, ptr %p
  call void @pure()
; MemoryUse(8)
  %v = load i32, ptr %p
  ret i32 %v
}
";

#[test]
fn an_annotation_gets_no_second_hint() {
    let hinted = |text: &str| {
        let document = Document::new(text.to_owned());
        let hints = crate::hints(&document, 0..text.len());
        Vec::from_iter(hints.iter().map(|it| document.line_number(it.offset) + 1))
    };
    assert_eq!(hinted(DUMP), [0; 0]);
    let noted = "define void @f(ptr %p) {\n; 1 = MemoryDef(liveOnEntry)\n  store i8 0, ptr %p\n  store i8 1, ptr %p\n  ret void\n}\n";
    assert_eq!(hinted(noted), [4]);
    assert_eq!(crate::diagnostics(&Document::new(noted.to_owned())), []);
    assert_eq!(hinted(&noted.replace("; 1", "; CHECK: 1")), [3, 4]);
}

#[test]
fn numbers_opcodes_and_labels_lead_where_the_dump_says() {
    for (at, expected) in [
        ("Use($08)", "5 store"),
        ("%v = $0load", "5 store"),
        ("Def(6$0)", "7 next:"),
        ("{entry,$08}", "5 store"),
        ("ne$0xt:", "5 store"),
        ("; $01 =", "10 store"),
        ("live$0OnEntry", "2 @f"),
    ] {
        let (document, cursor) = with_cursor(DUMP, at);
        let found = crate::definition(&document, cursor).into_iter().map(|it| place(&document, it));
        assert_eq!(found.collect::<Vec<_>>(), [expected], "{at}");
    }
}

#[test]
fn the_hover_leads_to_the_skipped_store() {
    let (document, cursor) = with_cursor(DUMP, "%v = $0load");
    let link = |offset| format!("#{}", document.line_number(offset) + 1);
    expect![[r#"
        **MemoryUse(8)**. The memory at `%p` ([line 13](#13)) has **2 writers, 1 of them certain**.

        The call to `@pure` ([line 11](#11)): it may run any code, and it may write what `%p` points to. What defines `@pure` is missing from the file; with it, the answer may be better. And 1 more.

        **The dump is wrong**: MemoryUse(8) skips the store on [line 10](#10), which writes its memory."#]].assert_eq(&crate::hover(&document, cursor).unwrap().text.to_markdown(link));
}

#[test]
fn the_hover_of_a_label_shows_the_phi_that_only_the_dump_has() {
    let (document, cursor) = with_cursor(DUMP, "ne$0xt:");
    expect![[r#"
        6 = MemoryPhi, as the dump has it

        - From `entry`: 8 on line 5

        A fresh MemorySSA has no phi here: it is always 8. It can keep EarlyCSE and DSE from removing an access below."#]].assert_eq(&crate::hover(&document, cursor).unwrap().text.to_string());
}

#[test]
fn a_diagnostic_names_the_right_line_after_an_edit_above() {
    let mut document = Document::new(format!("; note\n{DUMP}"));
    let mut checker = crate::Checker::new(document.clone());
    while checker.step() {}
    document.edit(0..0, "\n\n");
    checker.update(document.clone());
    while checker.step() {}
    let error = checker.diagnostics().into_iter().find(|it| it.code == "skips-writer").unwrap();
    assert!(error.message.contains("the store on line 13,"), "{}", error.message);
    assert_eq!(place(&document, error.cause.unwrap()), "13 store");
}
