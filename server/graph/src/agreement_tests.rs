//! After any edits, the panel has what a fresh open gives, and its causes are those of `why --all`.

use std::collections::BTreeMap;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use memssa_document::Document;
use memssa_explain::{Question, WhyFormat, WhyOptions};
use serde_json::{Value, json};

use super::{GraphOptions, GraphQuery, GraphView};
use crate::export::graph_file;

/// The parts of a module, each with what may stand in its place.
const PARTS: &[&[&str]] = &[
    &["", "; a remark\n", "\n\n"],
    &["@a = global i32 0\n", "@a = constant i32 0\n", "@a = internal global i32 0\n"],
    &["@b = global i32 0\n", "@b = alias i32, ptr @a\n"],
    &["%pair = type { i32, i32 }\n", "%pair = type { {}, i32 }\n"],
    &["declare void @outside(ptr) "],
    &["\n", "#0\n", "memory(argmem: write)\n", "memory(write)\n", "nosync\n"],
    &["define void @inside(ptr %p) {\n", "define weak void @inside(ptr %p) {\n"],
    &["store i32 0, ptr @a\n", "store i32 0, ptr %p\n", "\ncall void @outside(ptr %p)\n"],
    &["ret void\n}\n"],
    &[
        "define i32 @f(ptr %p, ptr %q, ptr %r, i1 %c) {\n%s = getelementptr %pair, ptr %p, i64 0, i32 1\n",
    ],
    &["", "store i32 1, ptr %p\n", "store i32 1, ptr @b\n"],
    &["br label %loop\nloop:\n%v = load i32, ptr %p, !tbaa !3, !dbg !9\n%w = load i32, ptr @a\n"],
    &["store i32 2, ptr %q, !tbaa !4\n", "store i32 2, ptr %s\n"],
    &["store i32 3, ptr %r\n", "store i32 3, ptr @b\n", "fence acquire\n"],
    &["call void @outside(ptr %q)\ncall void @inside(ptr %r)\n"],
    &["br i1 %c, label %loop, label %exit\nexit:\nret i32 %v\n}\n"],
    &["attributes #0 = { nounwind }\n", "attributes #0 = { memory(argmem: readwrite) }\n"],
    &["!0 = !{!\"root\"}\n!1 = !{!\"int\", !0}\n!2 = !{!\"float\", !0}\n!3 = !{!1, !1, i64 0}\n"],
    &["!4 = !{!2, !2, i64 0}\n", "!4 = !{!1, !1, i64 0}\n"],
    &["!7 = !DIFile(filename: \"a.c\", directory: \"\")\n"],
    &["!8 = distinct !DISubprogram(name: \"f\", file: !7)\n"],
    &["!9 = !DILocation(line: 3, scope: !8)\n", "!9 = !DILocation(line: 4, scope: !8)\n"],
];

fn ask(document: &Document, offset: usize, view: GraphView, known: Option<&str>) -> Value {
    let (select, known) = (vec![offset], known.map(str::to_owned));
    json!(
        crate::live::graph(document, &GraphQuery { offset, view, access: None, select, known })
            .unwrap()
    )
}

/// The reason of each writer, by its line.
fn causes(first_line: &Value, index: &Value, selection: &Value) -> BTreeMap<u64, String> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let (entries, mut causes) = (list(&index["entries"]), BTreeMap::new());
    for reason in list(&selection["groups"]).iter().flat_map(|it| list(&it["reasons"])) {
        for access in list(&reason["accesses"]) {
            let entry = entries.iter().find(|it| it["access"] == access).unwrap();
            let line = first_line.as_u64().unwrap() + entry["line"].as_u64().unwrap() + 1;
            causes.insert(line, reason["text"].as_str().unwrap().to_owned());
        }
    }
    causes
}

fn causes_in_panel(graph: &Value) -> BTreeMap<u64, String> {
    causes(&graph["line"], &graph["picture"]["index"], &graph["selection"])
}

/// Those of the last access of `@f`.
fn causes_in_page(document: &Document) -> BTreeMap<u64, String> {
    let options = GraphOptions { function: Some("f".to_owned()), ..GraphOptions::default() };
    let page = graph_file(document, &options).unwrap().text;
    let data = page.split("<option data-contents=\"").nth(1).unwrap().split('"').next().unwrap();
    let json = miniz_oxide::inflate::decompress_to_vec_zlib(&BASE64_STANDARD.decode(data).unwrap());
    let contents: Value = serde_json::from_slice(&json.unwrap()).unwrap();
    let selections = contents["selections"].as_array().unwrap();
    causes(&contents["line"], &contents["index"], selections.last().unwrap())
}

fn causes_of_why(document: &Document, offset: usize) -> BTreeMap<u64, String> {
    let question = Question::Line(document.line_number(offset));
    let answer = |format| {
        memssa_explain::why(document, question, WhyOptions { format, all: true, compiler: None })
            .unwrap()
            .1
    };
    let json: Value = serde_json::from_str(&answer(WhyFormat::Json)).unwrap();
    let text = answer(WhyFormat::Text);
    let cause = |writer: &Value| {
        let reason = writer["reason"].as_str().unwrap();
        assert!(text.contains(reason), "{text}");
        (writer["line"].as_u64().unwrap(), reason.replace('`', ""))
    };
    json["writers"].as_array().unwrap().iter().map(cause).collect()
}

fn range_of(parts: &[&str], index: usize) -> Range<usize> {
    let start = parts[..index].concat().len();
    start..start + parts[index].len()
}

#[test]
fn after_any_edits_the_panel_agrees_with_a_fresh_open_and_with_why() {
    let editable = Vec::from_iter((0..PARTS.len()).filter(|&it| PARTS[it].len() > 1));
    let mut new_answers_in_old_pictures = 0;
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let view =
            random.choice([GraphView::Blocks, GraphView::Accesses, GraphView::Slice]).unwrap();
        let subject = random.choice(["%v = load", "%w = load", "store i32 2"]).unwrap();
        let mut parts = Vec::from_iter(PARTS.iter().map(|it| *random.choice(*it).unwrap()));
        let (mut document, mut shown) = (Document::new(parts.concat()), Value::Null);
        for _ in 0..15 {
            let index = *random.choice(&editable).unwrap();
            let new = random.choice(PARTS[index]).unwrap();
            document.edit(range_of(&parts, index), new);
            parts[index] = new;
            let text = parts.concat();
            let offset = text.find(subject).unwrap();

            let mut graph = ask(&document, offset, view, shown["id"].as_str());
            if graph["picture"].is_null() {
                graph["picture"] = shown["picture"].take();
                new_answers_in_old_pictures +=
                    usize::from(graph["selection"] != shown["selection"]);
            }
            shown = graph;
            let fresh = Document::new(text.clone());
            assert_eq!(shown, ask(&fresh, offset, view, None), "seed {seed}\n{text}");
            assert_eq!(
                causes_in_panel(&shown),
                causes_of_why(&fresh, offset),
                "seed {seed}\n{text}"
            );
        }
    }
    assert!(new_answers_in_old_pictures > 0);
}

#[test]
fn a_callee_that_is_too_large_for_a_hover_is_read_as_why_reads_it() {
    let text = format!(
        "@a = global i32 0\n@b = global i32 0\n\
        define void @large() {{\n;{}\nstore i32 0, ptr @b\nret void\n}}\n\
        define i32 @f(ptr %p, ptr %q) {{\nstore i32 0, ptr %p\nstore i32 0, ptr %q\n\
        call void @large()\n%v = load i32, ptr @a\nret i32 %v\n}}\n",
        "x".repeat(600 << 10)
    );
    let (offset, document) = (text.find("%v").unwrap(), Document::new(text));
    let expected = causes_of_why(&document, offset);
    assert_eq!(Vec::from_iter(expected.keys().copied()), [9, 10]);
    assert_ne!(expected[&9], expected[&10]);
    assert_eq!(causes_in_panel(&ask(&document, offset, GraphView::Slice, None)), expected);
    assert_eq!(causes_in_page(&document), expected);
}
