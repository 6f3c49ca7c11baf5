use ir_grammar::{Name, outline};

use super::*;

const LINES: [&str; 25] = [
    "define void @f() {\n",
    "define void @g() { ret void } define void @h() {\r\n",
    "  store i8 0, ptr @\"😀é\"\n",
    "}\n",
    "declare void @g()\n",
    "@a = global i8 0 @b = global i8 1\n",
    "@c = global ptr blockaddress(@f, %1)\n",
    "!0 = !{}\n",
    "!1 = !{!0}\r\n",
    "!40 = !{}",
    "attributes #0 = { nounwind }\n",
    ";--- part\n",
    ";--- part.ll\n",
    "; RUN: split-file\n",
    "; *** IR Dump After Pass ***\n",
    "/*",
    "*/",
    " /* x */ ",
    "@d\n",
    "%t\n",
    "=\n",
    "type {}\n",
    "; ",
    "\"",
    "\n",
];

/// Compares all that a document says with what a plain scan of `text` does.
fn assert_holds(document: &Document, text: &str) {
    assert_eq!(document.text(0..document.len()), text);
    let ties = |text: &str| text.matches("blockaddress").count();
    assert_eq!(document.texts_with_ties().map(ties).sum::<usize>(), ties(text));
    let slots = document.slots_in(0..document.len());
    let items: Vec<_> = slots.flat_map(|(_, slot)| document.items_of(slot)).collect();
    let headings: Vec<_> = outline(text).map(|it| (it.kind, it.name, it.range)).collect();
    assert_eq!(
        Vec::from_iter(items.iter().map(|it| (it.kind(), it.name().cloned(), it.range()))),
        headings
    );

    for part in items.chunk_by(|_, next| next.kind() != ir_grammar::ItemKind::Banner) {
        for name in ["@f", "@g", "@b", "!0", "!1", "!40", "#0"].map(Name::from_spelling) {
            let expected =
                part.iter().find(|item| item.name() == name.as_ref()).map(|it| it.range());
            let found = part[part.len() / 2].part().lookup(&name.unwrap());
            assert_eq!(found.map(ItemRef::range), expected, "{text}");
        }
    }
}

#[test]
fn edits_leave_what_a_scan_of_the_text_finds() {
    for seed in 0..80 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::new();
        let mut document = Document::new(String::new());
        for _ in 0..100 {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let reach = if random.u8(..20) == 0 { 500 } else { 8 };
            let end = text.floor_char_boundary(start + random.usize(..reach));
            let new: String = (0..random.usize(..4)).filter_map(|_| random.choice(LINES)).collect();
            let (snapshot, old_text) = (document.clone(), text.clone());
            document.edit(start..end, &new);
            text.replace_range(start..end, &new);
            assert_holds(&document, &text);
            assert_holds(&Document::new(text.clone()), &text);
            assert_eq!(snapshot.text(0..snapshot.len()), old_text);
        }
    }
}

#[test]
fn keys_are_moved_apart_when_a_place_runs_out_of_them() {
    let mut text = "define void @f() {\n}\n".repeat(4);
    let mut document = Document::new(text.clone());
    for number in 0..300 {
        let function = format!("define void @f{number}() {{\n}}\n");
        document.edit(42..42, &function);
        text.insert_str(42, &function);
    }
    assert_holds(&document, &text);
}

#[test]
fn a_keystroke_replaces_one_chunk_whatever_it_opens() {
    let function = |n| format!("define void @f{n}() #{n} {{\n  ret void\n}}\n");
    let rest = |n| format!("attributes #{n} = {{ nounwind }}\n!{n} = !{{i8 {n}}}\n");
    let text: String = (0..300).map(function).chain((0..300).map(rest)).collect();
    let old = Document::new(text.clone());
    for place in ["@f150", "  ret void", "nounwind }\n!150", "i8 150"] {
        for typed in ["x", "{", "\"", "}", ";"] {
            let at = text.find(place).unwrap();
            let mut new = old.clone();
            new.edit(at..at, typed);
            let changes = new.changes_since(&old);
            assert_eq!((changes.removed.len(), changes.added.len()), (1, 1), "{typed} at {place}");
        }
    }
}

#[test]
fn positions_and_offsets_correspond() {
    let text = LINES.concat();
    let document = Document::new(text.clone());
    for (offset, _) in text.char_indices().chain([(text.len(), ' ')]) {
        let (before, after) = text.split_at(offset);
        let line = before.rsplit('\n').next().unwrap();
        let columns =
            [(Encoding::Utf8, line.len()), (Encoding::Utf16, line.encode_utf16().count())];
        for (encoding, column) in columns {
            let position =
                Position { line: before.matches('\n').count() as u32, column: column as u32 };
            assert_eq!(document.position(offset, encoding), position);
            let is_inside_line_ending = before.ends_with('\r') && after.starts_with('\n');
            assert_eq!(
                document.offset(position, encoding),
                offset - usize::from(is_inside_line_ending)
            );
        }
    }
}

#[test]
fn a_position_inside_a_character_means_its_start() {
    let document = Document::new(";😀".to_owned());
    assert_eq!(document.offset(Position { line: 0, column: 2 }, Encoding::Utf16), 1);
    assert_eq!(document.offset(Position { line: 0, column: 4 }, Encoding::Utf8), 1);
}

#[test]
fn opening_and_closing_a_comment_hides_and_shows_all_between() {
    let mut text: String = (0..200).map(|n| format!("@g{n} = global i8 0\n")).collect();
    let mut document = Document::new(text.clone());
    let defined = |document: &Document| {
        document.items_in(0..document.len()).filter(|item| item.name().is_some()).count()
    };
    for (place, removed, typed, expected) in [
        ("@g10 ", 0, "/*", 10),
        ("@g150 ", 0, "*/", 60),
        ("*/", 1, "", 10),
        ("/@g150", 0, "*", 60),
        ("/*", 2, "", 199),
    ] {
        let start = text.find(place).unwrap();
        document.edit(start..start + removed, typed);
        text.replace_range(start..start + removed, typed);
        assert_holds(&document, &text);
        assert_eq!([defined(&document), defined(&Document::new(text.clone()))], [expected; 2]);
    }
}
