use std::fmt::Write;

use expect_test::{Expect, expect};
use memssa_analysis::mssa::AccessId;
use serde_json::json;

use super::{MOST_EXPLAINED, MOST_TRIED, Selection, Selector};
use crate::features::graph::tests::{LOOP, graph};
use crate::fixture::{DIAMOND, place, with_cursor};
use crate::{Document, GraphQuery};

#[track_caller]
fn check_links(text: &str, at: &str, expected: Expect) {
    let (document, offset) = with_cursor(text, at);
    let mut out = String::new();
    for link in graph(text, at)["selection"]["links"].as_array().unwrap() {
        let access = link["access"].as_u64().map(|it| it as usize);
        let other = document.graph(&GraphQuery { offset, access, ..GraphQuery::default() });
        let start = other.unwrap().selected().unwrap();
        let other = place(&document, start..document.line_at(start).end);
        writeln!(out, "{other} {} {}", link["roles"], link["tag"]).unwrap();
    }
    expected.assert_eq(&out);
}

#[test]
fn a_load_is_linked_to_what_it_depends_on() {
    check_links(
        LOOP,
        "$0  %x = load",
        expect![[r#"
            7 body: ["clobber","defining"] "defining · clobber"
            10 store i32 %y, ptr @a ["writer"] "writes, earlier iteration"
            5 store i32 1, ptr @a ["writer"] "writes"
        "#]],
    );
    check_links(
        LOOP,
        "$0%z = load",
        expect![[r#"
            10 store i32 %y, ptr @a ["clobber","defining","writer"] "defining · clobber · writes"
        "#]],
    );
}

#[test]
fn a_store_is_linked_to_its_clobber_and_its_readers() {
    check_links(
        LOOP,
        "$0store i32 %y, ptr @a",
        expect![[r#"
            7 body: ["clobber","defining"] "defining · clobber"
            10 store i32 %y, ptr @a ["writer"] "writes, earlier iteration"
            5 store i32 1, ptr @a ["writer"] "writes"
            8 load i32, ptr @a, align 4, !range !0 ["reader"] "reads, later iteration"
            14 load i32, ptr @a ["reader"] "reads"
        "#]],
    );
    check_links(
        &DIAMOND.replace("2, ptr @a", "2, ptr @b"),
        "$0store i32 2",
        expect![[r#"
            5 store i32 1, ptr @a ["defining"] "defining"
            3 @f(i1 %c) { ["clobber","writer"] "clobber · initial memory"
            11 load i32, ptr @b ["reader"] "reads"
            12 load i32, ptr @b ["reader"] "reads"
        "#]],
    );
}

#[test]
fn a_phi_is_linked_to_its_operands() {
    check_links(
        LOOP,
        "bo$0dy:",
        expect![[r#"
        5 store i32 1, ptr @a ["defining"] "from entry"
        11 store i32 %y, ptr @b ["defining"] "from body"
    "#]],
    );
}

/// A function that repeats `instruction`, and then loads.
fn repeated(instruction: &str, times: usize) -> String {
    let body = format!("{instruction}\n").repeat(times);
    format!("define i8 @f(ptr %p, ptr %q) {{\n{body}%x = load i8, ptr %p\nret i8 %x\n}}\n")
}

#[test]
fn edges_beyond_twenty_of_a_role_are_counted() {
    let text = repeated("store i8 0, ptr %q", 25);
    let selection = &graph(&text, "$0%x = load")["selection"];
    // Twenty stores and `liveOnEntry`.
    assert_eq!(
        (selection["links"].as_array().unwrap().len(), &selection["omitted"]),
        (21, &json!(5))
    );
}

#[test]
fn a_writer_in_the_loop_of_a_load_is_drawn_before_all_others() {
    let text = repeated("store i8 0, ptr %q", 25)
        .replace("%x =", "br label %body\nbody:\n%x =")
        .replace("ret i8 %x", "store i8 1, ptr %q\nbr label %body");
    let links = &graph(&text, "$0%x = load")["selection"]["links"];
    assert_eq!(links[1]["tag"], "may write, earlier iteration");
}

/// What a page holds for the last few accesses, and what a panel gets for them.
fn page_and_panel(text: &str, few: usize) -> (Vec<Selection>, Vec<Selection>) {
    let document = Document::new(text.to_owned());
    let function = document.function_at(text.find("define").unwrap()).unwrap();
    let (selector, accesses) =
        (Selector::new(&function), Vec::from_iter(function.ssa().accesses()));
    let last = &accesses[accesses.len().saturating_sub(few)..];
    let mut wanted: Vec<AccessId> = last.to_vec();
    wanted.sort_unstable();
    (selector.select_each(&wanted), last.iter().map(|&access| selector.select(access)).collect())
}

#[test]
fn a_page_and_a_panel_select_alike() {
    let instructions = [
        "store i32 0, ptr %p",
        "store i8 0, ptr %q",
        "store i32 0, ptr @a",
        "load i32, ptr %p",
        "load i32, ptr @a",
        "load atomic i32, ptr %q acquire, align 4",
        "call void @g()",
        "call void @g() memory(read)",
    ];
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = "@a = global i32 0\ndeclare void @g()\n".to_owned();
        text += "define void @f(ptr %p, ptr %q, i1 %c) {\nbr label %b0\n";
        for block in 0..5 {
            let [first, second] = [(); 2].map(|()| random.choice(instructions).unwrap());
            let (next, other) = (block + 1, random.usize(..=5));
            writeln!(
                text,
                "b{block}:\n{first}\n{second}\nbr i1 %c, label %b{next}, label %b{other}"
            )
            .unwrap();
        }
        let (page, panel) = page_and_panel(&(text + "b5:\nret void\n}\n"), usize::MAX);
        assert_eq!(json!(page), json!(panel), "seed {seed}");
    }
}

#[test]
fn the_page_of_a_large_function_says_what_it_leaves_to_the_focus() {
    let last = |accesses: usize| {
        let (mut page, mut panel) =
            page_and_panel(&repeated("store i8 0, ptr %p", accesses - 1), 1);
        (page.remove(0), panel.remove(0))
    };
    let (page, panel) = last(MOST_TRIED);
    assert_eq!(json!(page), json!(panel));

    let (page, panel) = last(MOST_TRIED + 1);
    assert_eq!(json!(page.links), json!(panel.links));
    assert!(
        page.explanation.contains("1 certain writer") && page.explanation.contains("--focus 62")
    );

    let (page, panel) = last(MOST_EXPLAINED + 1);
    assert_eq!(page.links.drawn[0].tag, "defining · clobber");
    assert_eq!(panel.links.drawn[0].tag, "defining · clobber · writes");
    assert!(page.explanation.contains("For writers and readers"));
}
