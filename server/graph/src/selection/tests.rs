use std::fmt::Write;

use expect_test::{Expect, expect};
use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;
use memssa_document::Document;
use serde_json::json;

use super::page::MOST_TRIED;
use super::{Role, Selection, Selector, Step};
use crate::budget::Share;
use crate::fixture::{DIAMOND, with_cursor};
use crate::rows::Rows;
use crate::tests::{LOOP, loops_in_a_row};
use crate::{access_near, line_of};

/// Hands over the selection at the cursor, and a way to name an access by its line and text.
fn with_selection<T>(
    text: &str,
    at: &str,
    look: impl FnOnce(&Selection, &dyn Fn(AccessId) -> String) -> T,
) -> T {
    let (document, offset) = with_cursor(text, at);
    let function = document.function_at(offset).unwrap();
    let rows = Rows::new(&function);
    let name = |access| {
        let row = rows.access(access);
        let text = if row.text.is_empty() { row.annotation } else { row.text };
        format!("{} {text}", line_of(&function, access) + 1)
    };
    look(&Selector::new(&rows).select(access_near(&function, offset).unwrap()), &name)
}

fn links(text: &str, at: &str) -> Vec<String> {
    with_selection(text, at, |Selection { relations, .. }, name| {
        let link = |&access| {
            let tag = relations.tag(access).unwrap();
            format!("{}: {:?} {}\n", name(access), tag.roles, tag.text)
        };
        relations.drawn.iter().map(link).collect()
    })
}

#[track_caller]
fn check_links(text: &str, at: &str, expected: Expect) {
    expected.assert_eq(&links(text, at).concat());
}

#[track_caller]
fn check_slice(text: &str, at: &str, expected: Expect) {
    expected.assert_eq(&with_selection(text, at, |selection, name| {
        let step = |step: &Step| match step {
            &Step::Access(index) => name(AccessId::from_index(index)),
            &Step::Group(index) => {
                let group = &selection.relations.groups[index];
                let place = json!(group.place);
                format!("{} × {:?} {}", group.accesses.len(), group.role, place.as_str().unwrap())
            }
            Step::Open(label) => format!("{label} {{"),
            Step::Close => "}".to_owned(),
            Step::Remark(text) => text.clone(),
        };
        String::from_iter(selection.slice.iter().map(|it| step(it).trim_end().to_owned() + "\n"))
    }));
}

#[test]
fn a_load_is_linked_to_what_it_depends_on() {
    check_links(
        LOOP,
        "$0  %x = load",
        expect![[r#"
        7 4 = MemoryPhi({entry,1},{body,3}): [Clobber, Defining] defining · clobber
        10 store i32 %y, ptr @a: [Writer] writes, earlier iteration
        5 store i32 1, ptr @a: [Writer] writes
    "#]],
    );
    check_links(
        LOOP,
        "$0%z = load",
        expect![[r#"
        10 store i32 %y, ptr @a: [Clobber, Defining, Writer] defining · clobber · writes
    "#]],
    );
}

#[test]
fn a_store_is_linked_to_its_clobber_and_its_readers() {
    check_links(
        LOOP,
        "$0store i32 %y, ptr @a",
        expect![[r#"
        7 4 = MemoryPhi({entry,1},{body,3}): [Clobber, Defining] defining · clobber
        10 store i32 %y, ptr @a: [Writer] writes, earlier iteration
        5 store i32 1, ptr @a: [Writer] writes
        8 %x = load i32, ptr @a: [Reader] reads, later iteration
        14 %z = load i32, ptr @a: [Reader] reads
    "#]],
    );
    check_links(
        &DIAMOND.replace("2, ptr @a", "2, ptr @b"),
        "$0store i32 2",
        expect![[r#"
        5 store i32 1, ptr @a: [Defining] defining
        3 liveOnEntry: [Clobber, Writer] clobber · initial memory
        11 %x = load i32, ptr @b: [Reader] reads
        12 %y = load i32, ptr @b: [Reader] reads
    "#]],
    );
}

#[test]
fn a_phi_is_linked_to_its_operands() {
    check_links(
        LOOP,
        "bo$0dy:",
        expect![[r#"
        5 store i32 1, ptr @a: [Defining] from entry
        11 store i32 %y, ptr @b: [Defining] from body
    "#]],
    );
}

/// A function that repeats `instruction`, and then loads.
fn repeated(instruction: &str, times: usize) -> String {
    let body = format!("{instruction}\n").repeat(times);
    format!("define i8 @f(ptr %p, ptr %q) {{\n{body}%x = load i8, ptr %p\nret i8 %x\n}}\n")
}

#[test]
fn twenty_writers_are_drawn_and_all_are_listed() {
    with_selection(&repeated("store i8 0, ptr %q", 25), "$0%x = load", |selection, _| {
        // Twenty stores and `liveOnEntry`.
        assert_eq!(selection.relations.drawn.len(), 21);
        let listed = selection.relations.groups.iter().map(|group| group.accesses.len());
        assert_eq!(listed.sum::<usize>(), 25);
    });
}

/// The load is in an inner loop. `inner` and `outer` end the two loops.
fn nest(before: &str, inner: &str, outer: &str) -> String {
    format!(
        "define void @f(ptr %p, ptr %q, ptr noalias %r, i1 %c) {{
{before}br label %outer
outer:
br label %inner
exit:
ret void
inner:
%x = load i8, ptr %p
{inner}br i1 %c, label %inner, label %latch
latch:
{outer}br i1 %c, label %outer, label %exit
}}\n"
    )
}

#[test]
fn writers_in_any_enclosing_loop_are_drawn_before_all_others() {
    let before = "store i8 0, ptr %q\n".repeat(25);
    let links =
        links(&nest(&before, "store i8 1, ptr %q\n", "store i8 2, ptr %q\n"), "$0%x = load");
    assert!(links[1].contains("store i8 1") && links[2].contains("store i8 2"), "{links:?}");
}

#[test]
fn a_slice_has_the_writers_and_the_phis_between_and_counts_the_rest() {
    check_slice(
        LOOP,
        "$0%x = load",
        expect![[r#"
        5 store i32 1, ptr @a
        loop body · 1 other access {
        7 4 = MemoryPhi({entry,1},{body,3})
        8 %x = load i32, ptr @a
        10 store i32 %y, ptr @a
        }
        … 2 other accesses in the function
    "#]],
    );
    check_slice(
        DIAMOND,
        "$0store i32 2",
        expect![[r#"
        5 store i32 1, ptr @a
        8 store i32 2, ptr @a
        10 3 = MemoryPhi({entry,1},{then,2})
        11 %x = load i32, ptr @a
        … 1 other access in the function
    "#]],
    );
}

#[test]
fn a_slice_puts_a_loop_before_its_exit_wherever_the_text_has_that() {
    let text = nest("", "store i8 1, ptr %r\n", "store i8 2, ptr %q\n")
        .replace("ret void", "%y = load i8, ptr %p\nret void");
    check_slice(
        &text,
        "$0%y = load",
        expect![[r#"
        1 liveOnEntry
        loop outer · 3 other accesses {
        3 3 = MemoryPhi({%0,liveOnEntry},{latch,2})
        13 store i8 2, ptr %q
        }
        6 %y = load i8, ptr %p
        … 3 other accesses in the function
    "#]],
    );
}

#[test]
fn many_writers_of_one_cause_fold_into_a_row_for_each_place() {
    let stores = "store i8 0, ptr %q\n".repeat(9);
    check_slice(
        &nest(&stores, &stores, &stores),
        "$0%x = load",
        expect![[r#"
        1 liveOnEntry
        9 × Writer outside the loop
        loop outer {
        12 28 = MemoryPhi({%0,9},{latch,27})
        loop inner {
        16 29 = MemoryPhi({outer,28},{inner,18})
        17 %x = load i8, ptr %p
        9 × Writer in this loop
        }
        9 × Writer in an outer loop
        }
    "#]],
    );
}

#[test]
fn a_folded_row_stands_outside_the_loops_that_hold_only_some_of_its_writers() {
    check_slice(
        &loops_in_a_row(30),
        "$0%n29 = load",
        expect![[r#"
        1 liveOnEntry
        29 × Writer outside the loop
        loop head29 · 1 other access {
        323 31 = MemoryPhi({head28,32},{body29,30})
        325 %n29 = load i64, ptr %n
        331 store i32 %v29, ptr %p29
        }
        … 88 other accesses in the function
    "#]],
    );
}

const AMPLE: Share = Share { is_full: true, steps: usize::MAX };

/// What a page with this budget holds for each access, and what a panel gets for it.
fn page_and_panel(text: &str, share: Share) -> (Vec<Selection>, Vec<Selection>) {
    let document = Document::new(text.to_owned());
    let function = document.function_at(text.find("define").unwrap()).unwrap();
    let rows = Rows::new(&function);
    let selector = Selector::new(&rows);
    (selector.select_all(share), selector.users.ids().map(|it| selector.select(it)).collect())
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
        let (page, panel) = page_and_panel(&(text + "b5:\nret void\n}\n"), AMPLE);
        assert_eq!(json!(page), json!(panel), "seed {seed}");
    }
}

#[test]
fn the_page_of_a_large_function_leaves_remedies_to_the_focus() {
    let explanation = |loops| {
        let (page, _) = page_and_panel(&loops_in_a_row(loops), AMPLE);
        page.into_iter().find(|it| it.explanation.contains("MemoryUse")).unwrap().explanation
    };
    // Each loop has four accesses.
    assert!(!explanation(MOST_TRIED / 4 - 1).contains("--focus"));
    assert!(explanation(MOST_TRIED / 4).contains("--focus 6"));
}

#[test]
fn the_lanes_of_a_large_function_find_what_a_panel_does() {
    let body = (0..110).map(|it| format!("%v{it} = load i32, ptr %p\nstore i32 0, ptr %p\n"));
    let text = format!("define void @f(ptr %p) {{\n{}ret void\n}}", String::from_iter(body));
    let (page, panel) = page_and_panel(&text, AMPLE);
    let relations = |all: &[Selection]| json!(Vec::from_iter(all.iter().map(|it| &it.relations)));
    assert_eq!(relations(&page), relations(&panel));
}

#[test]
fn a_page_spends_its_budget_on_stuck_loads_first_and_says_what_it_lacks() {
    let (page, panel) = page_and_panel(&loops_in_a_row(2), Share { steps: 1, ..AMPLE });
    let is_whole = |index: &usize| json!(page[*index]) == json!(panel[*index]);
    let instructions = (0..page.len()).filter(|&it| page[it].operands.len() == 1);
    let (whole, abridged): (Vec<usize>, Vec<usize>) = instructions.partition(is_whole);
    assert_eq!((whole.len(), abridged.len()), (1, 5));
    assert!(
        page[whole[0]]
            .slice
            .iter()
            .any(|it| matches!(it, Step::Open(label) if label.contains("head0")))
    );
    assert!(abridged.iter().all(|&it| page[it].explanation.contains("--focus")));
}

#[test]
fn a_function_that_is_not_drawn_in_full_has_the_writers_of_its_stuck_loads() {
    let text = LOOP.replace("i1 %c)", "i1 %c, ptr %p)").replace("%y, ptr @a", "%y, ptr %p");
    let (page, _) = page_and_panel(&text, Share { is_full: false, ..AMPLE });
    let has_writers =
        |it: &&Selection| it.relations.groups.iter().any(|it| it.role == Role::Writer);
    let explained = Vec::from_iter(page.iter().filter(has_writers));
    assert!(matches!(explained[..], [it] if it.explanation.contains("is reloaded in")));
}

#[test]
fn a_group_is_named_after_its_own_writers() {
    let text = nest("store i8 0, ptr %q\n", &"store i8 1, ptr %q\n".repeat(3), "");
    with_selection(&text, "$0%x = load", |selection, _| {
        let titles = Vec::from_iter(selection.relations.groups.iter().map(|it| &it.title));
        assert_eq!(titles, ["store i8 1, ptr %q, and 2 more", "store i8 0, ptr %q"]);
    });
}
