//! After any edits, a document answers as a freshly opened one does.
//!
//! The input is a text and then its edits, each after the byte `FF`, which UTF-8 lacks. An edit is
//! two bytes of offset, one byte for the length that it deletes, and the text that it inserts.

#![no_main]

#[path = "../../tests/support/exercise.rs"]
mod exercise;

use libfuzzer_sys::fuzz_target;
use memssa_document::Document;
use memssa_ide::Checker;

const MOST_EDITS: usize = 16;

fuzz_target!(|bytes: &[u8]| {
    let mut pieces = bytes.split(|&byte| byte == 0xFF);
    let mut text = String::from_utf8_lossy(pieces.next().unwrap_or_default()).into_owned();
    let mut document = Document::new(text.clone());
    let mut checker = Checker::new(document.clone());
    while checker.step() {}

    let mut cursor = 0;
    for edit in pieces.take(MOST_EDITS) {
        let Some((&[high, low, length], inserted)) = edit.split_first_chunk() else { continue };
        let offset = usize::from(u16::from_be_bytes([high, low])) % (text.len() + 1);
        cursor = text.floor_char_boundary(offset);
        let deleted = cursor..text.floor_char_boundary(cursor + usize::from(length));
        let inserted = String::from_utf8_lossy(inserted);

        // Fills the cache with results that the edit may outdate.
        memssa_ide::hints(&document, 0..document.len());
        document.edit(deleted.clone(), &inserted);
        text.replace_range(deleted, &inserted);
        // The next edit interrupts the checker.
        checker.update(document.clone());
        checker.step();
    }
    while checker.step() {}

    let fresh = Document::new(text.clone());
    assert_eq!(document.text(0..document.len()), text);
    assert_eq!(memssa_ide::outline(&document), memssa_ide::outline(&fresh));
    assert_eq!(
        memssa_ide::hints(&document, 0..text.len()),
        memssa_ide::hints(&fresh, 0..text.len())
    );
    assert_eq!(memssa_ide::hover(&document, cursor), memssa_ide::hover(&fresh, cursor));
    assert_eq!(checker.diagnostics(), memssa_ide::diagnostics(&fresh));
    exercise::exercise(&document, [cursor]);
});
