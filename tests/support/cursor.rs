//! What the tests of the features share. No crate uses all of it.
#![allow(dead_code)]

use std::ops::Range;

use memssa_document::Document;

pub(crate) const DIAMOND: &str = "\
@a = global i32 0
@b = global i32 0
define i32 @f(i1 %c) {
entry:
  store i32 1, ptr @a
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr @a
  br label %join
join: ; preds = %then, %entry
  %x = load i32, ptr @a
  %y = load i32, ptr @b
  ret i32 %x
}
";

/// `at` is a scrap of `text` with `$0` for the cursor.
#[track_caller]
pub(crate) fn with_cursor(text: &str, at: &str) -> (Document, usize) {
    let start = text.find(&at.replacen("$0", "", 1)).expect("the scrap must be in the text");
    (Document::new(text.to_owned()), start + at.find("$0").expect("the scrap must have a cursor"))
}

/// The line number, from 1, and the text of a range.
pub(crate) fn place(document: &Document, range: Range<usize>) -> String {
    format!("{} {}", document.line_number(range.start) + 1, document.text(range))
}
