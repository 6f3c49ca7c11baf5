//! A hover rests on the bodies of callees as they are in its own version of the text.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use memssa_analysis::summaries::SummarySource;
use memssa_document::Document;

const TEXT: &str = "\
@a = global i32 0
@b = global i32 0
define i32 @first() {
  call void @set()
  %x = load i32, ptr @a
  ret i32 %x
}
define i32 @second() {
  call void @clear()
  %y = load i32, ptr @a
  ret i32 %y
}
define void @set() {
  store i32 1, ptr @b
  ret void
}
define void @clear() {
  store i32 0, ptr @b
  ret void
}
";

fn has_writer(document: &Document, load: &str) -> bool {
    let hover = crate::hover(document, TEXT.find(load).unwrap()).unwrap();
    !hover.text.to_string().contains("no writer")
}

#[test]
fn each_function_has_its_own_callees() {
    let document = Document::new(TEXT.to_owned());
    assert!(!has_writer(&document, "%x"));
    assert!(!has_writer(&document, "%y"));
}

#[test]
fn an_edit_to_a_callee_shows_in_its_version_alone() {
    let before = Document::new(TEXT.to_owned());
    assert!(!has_writer(&before, "%x"));
    let mut after = before.clone();
    let name = TEXT.find("ptr @b").unwrap() + "ptr @".len();
    after.edit(name..name + 1, "a");
    assert!(has_writer(&after, "%x"));
    assert!(!has_writer(&before, "%x"));
}

#[test]
fn a_cancelled_request_leaves_no_gap_for_the_next() {
    let document = Document::new(TEXT.to_owned());
    let mut cancelled = document.clone();
    cancelled.cancel_on(Arc::new(AtomicBool::new(true)));
    cancelled.function_at(TEXT.find("%x").unwrap()).unwrap().summaries();
    assert!(!has_writer(&document, "%x"));
}

#[test]
fn an_excerpt_proves_nothing_by_the_bodies_that_it_leaves_out() {
    let excerpt = crate::excerpt(&Document::new(TEXT.to_owned()), "first", 0).unwrap();
    let hover = crate::hover(&Document::new(excerpt.clone()), excerpt.find("%x").unwrap()).unwrap();
    assert!(hover.text.to_string().contains("1 possible writer"));
}
