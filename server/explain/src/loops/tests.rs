//! Reports on scraps of IR. `tests/oracle/loops.rs` starts from source, with real compilers.

use expect_test::{Expect, expect};
use memssa_document::Document;
use serde_json::{Value, json};

use super::{InputFile, LoopsOptions, Report};

const ALL: LoopsOptions<'_> = LoopsOptions {
    function: None,
    all: true,
    compiler: None,
    remarks: None,
    profile: None,
    has_run: false,
    most_explained: None,
};

/// `body` is in a loop that counts `%i`. It may branch to `%latch`.
fn looping(name: &str, body: &str) -> String {
    format!(
        "define void @{name}(ptr %p, ptr %q, i1 %c) {{
         entry:
           br label %loop
         loop:
           %i = phi i64 [ 0, %entry ], [ %next, %latch ]
           %element = getelementptr i32, ptr %q, i64 %i
           {body}
           br label %latch
         latch:
           %next = add i64 %i, 1
           br i1 %c, label %loop, label %exit
         exit:
           ret void
         }}\n"
    )
}

const BLOCKED: &str = "%v = load i32, ptr %p\nstore i32 %v, ptr %element";
const UPDATED: &str = "%v = load i32, ptr %p\n%w = add i32 %v, 1\nstore i32 %w, ptr %p";

#[track_caller]
fn report(text: &str, options: LoopsOptions<'_>) -> Report {
    let origin = InputFile { file: "a.ll".to_owned(), command: None };
    let (report, problems) = Report::of(&Document::new(text.to_owned()), origin, options);
    assert!(problems.is_empty(), "{problems:?}");
    report
}

fn loops(report: &Report) -> Vec<Value> {
    serde_json::from_str::<Value>(&report.to_json()).unwrap()["loops"].as_array().unwrap().clone()
}

fn order(report: &Report) -> Vec<String> {
    loops(report).iter().map(|it| it["function"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn check(text: &str, options: LoopsOptions<'_>, expected: Expect) {
    let report = report(text, options);
    let entries = report.entries(options.all, &|source| source.file.clone());
    let lines =
        entries.iter().map(ToString::to_string).chain([report.summary(options.all), String::new()]);
    expected.assert_eq(&Vec::from_iter(lines).join("\n"));
}

#[test]
fn a_load_has_one_of_four_states_unless_its_address_varies() {
    for (body, expected) in [
        (BLOCKED, &["blocked"][..]),
        (UPDATED, &["updated"]),
        ("br i1 %c, label %then, label %latch\nthen:\n%v = load i32, ptr %p", &["guarded"]),
        ("%v = load i32, ptr %p", &["missed"]),
        ("%v = load i32, ptr %element\nstore i32 %v, ptr %p", &[]),
    ] {
        let loops = loops(&report(&looping("f", body), ALL));
        let loads = loops.iter().flat_map(|it| it["loads"].as_array().unwrap());
        assert_eq!(Vec::from_iter(loads.map(|it| &it["state"])), expected, "{body}");
    }
}

#[test]
fn without_debug_information_the_places_are_lines_of_ir() {
    let text = looping("f", BLOCKED);
    check(
        &text,
        LoopsOptions::default(),
        expect![[r#"
        a.ll:4:1: f: 1 stuck load
          load: the memory at `%p`
          cause: `store i32 %v, ptr %element` (line 8): `%p` and `%q` are both arguments without `noalias`.
          remedy: add `noalias` on `%p`, if the program keeps that promise: 1 load leaves the loop
        1 stuck load in 1 loop.
    "#]],
    );
    assert!(report(&text, ALL).lacks_debug_info());
    assert!(!report("define void @f() { ret void }", ALL).lacks_debug_info());
}

#[test]
fn what_the_loop_really_updates_is_only_counted() {
    let text = looping("f", UPDATED);
    check(
        &text,
        LoopsOptions::default(),
        expect![[r#"
            a.ll:4:1: f: 1 stuck store
              store: the memory at `%p`
              cause: Nothing holds it, yet LLVM has left the store there.
            1 stuck store in 1 loop. `--all` adds 1 that their loop really updates.
        "#]],
    );
    check(
        &text,
        ALL,
        expect![[r#"
            a.ll:4:1: f: 1 stuck store, 1 updated
              updated: the memory at `%p`
              cause: `store i32 %w, ptr %p` (line 9) writes it.
              store: the memory at `%p`
              cause: Nothing holds it, yet LLVM has left the store there.
            a.ll:7:1: updated: the memory at `%p`
            a.ll:9:1: missed: the memory at `%p`
            1 stuck store in 1 loop. Also listed: 1 updated load.
        "#]],
    );
}

#[test]
fn one_function_can_be_chosen() {
    let text = looping("f", BLOCKED) + &looping("g", BLOCKED);
    assert_eq!(order(&report(&text, LoopsOptions { function: Some("g"), ..ALL })), ["g"]);
}

#[test]
fn deeper_loops_and_more_loads_come_first() {
    let two = format!("%r = getelementptr i32, ptr %p, i64 1\n%u = load i32, ptr %r\n{BLOCKED}");
    let nested =
        format!("br label %inner\ninner:\n{BLOCKED}\nbr i1 %c, label %inner, label %done\ndone:");
    let shapes = [("updated", UPDATED), ("one", BLOCKED), ("two", &two), ("nested", &nested)];
    let reports = shapes.map(|(name, body)| report(&looping(name, body), ALL));
    let whole = Report::join(reports);
    assert_eq!(order(&whole), ["nested", "two", "one", "updated"]);
    assert_eq!(Vec::from_iter(loops(&whole).iter().map(|it| it["input"].clone())), [3, 2, 1, 0]);
}

#[test]
fn a_load_counts_for_less_behind_a_branch_or_beside_a_call() {
    let rare = format!("br i1 %c, label %then, label %latch\nthen:\n{BLOCKED}");
    let calling = format!("{BLOCKED}\n{}", "call void @g() memory(none)\n".repeat(3));
    let shapes = [("calling", calling.as_str()), ("rare", &rare), ("plain", BLOCKED)];
    // With these, all three loads have a remedy.
    let text = String::from_iter(shapes.map(|(name, body)| looping(name, body)))
        .replace("(ptr %p", "(ptr align 4 dereferenceable(4) %p");
    let report = report(&(text + "declare void @g()"), ALL);
    assert_eq!(order(&report), ["plain", "rare", "calling"]);
}

#[test]
fn a_profile_puts_the_hottest_loop_first_and_one_that_never_ran_last() {
    let profiled = |name: &str, calls: u32, again: u32| {
        let (count, weights) = (2 * again, 2 * again + 1);
        looping(name, BLOCKED)
            .replace("%c) {", &format!("%c) !prof !{count} {{"))
            .replace("label %exit", &format!("label %exit, !prof !{weights}"))
            + &format!("!{count} = !{{!\"function_entry_count\", i64 {calls}}}\n")
            + &format!("!{weights} = !{{!\"branch_weights\", i32 {again}, i32 1}}\n")
    };
    let functions =
        [profiled("never", 0, 999), looping("unknown", BLOCKED), profiled("often", 50, 1)];
    let report = report(&(functions.concat() + &profiled("long", 2, 99)), ALL);
    assert_eq!(order(&report), ["long", "often", "unknown", "never"]);
    let iterations = Vec::from_iter(loops(&report).iter().map(|it| it["iterations"].clone()));
    assert_eq!(json!(iterations), json!([200, 100, null, 0]));
}

#[test]
fn the_scalar_copy_of_a_vectorized_loop_says_so_and_comes_later() {
    let fallback = looping("fallback", BLOCKED)
        .replace("label %exit", "label %exit, !llvm.loop !0")
        + "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.isvectorized\", i32 1}\n";
    let report = report(&(fallback + &looping("plain", BLOCKED)), ALL);
    assert_eq!(order(&report), ["plain", "fallback"]);
    assert_eq!(
        Vec::from_iter(loops(&report).iter().map(|it| it["fallback"].clone())),
        [false, true]
    );
}

/// Two loads from line 7 of `file`, as unrolling makes them, in a loop on line 6.
fn unrolled_in(file: &str) -> String {
    let copy = |name| format!("%{name} = load i32, ptr %p, !dbg !3\nstore i32 0, ptr %element\n");
    looping("f", &(copy("v") + &copy("w")))
        .replace("%c) {", "%c) !dbg !1 {")
        .replace("label %exit", "label %exit, !dbg !2")
        + &format!(
            "!0 = !DIFile(filename: \"{file}\", directory: \"/home\")
             !1 = distinct !DISubprogram(name: \"f\", file: !0, line: 5)
             !2 = !DILocation(line: 6, column: 3, scope: !1)
             !3 = !DILocation(line: 7, column: 9, scope: !1)\n"
        )
}

#[test]
fn the_copies_of_a_load_count_once() {
    let report = report(&unrolled_in("a.c"), LoopsOptions::default());
    assert_eq!(report.summary(false), "1 stuck load in 1 loop.");
    assert_eq!(loops(&report)[0]["loads"][0]["lines"], json!([7, 9]));
    assert!(!report.lacks_debug_info());
}

#[test]
fn library_code_is_only_counted() {
    let text = unrolled_in("/usr/include/a.h");
    check(
        &text,
        LoopsOptions::default(),
        expect![[r#"
        No load is stuck in a loop. `--all` adds 1 in library code.
    "#]],
    );
    assert_eq!(loops(&report(&text, ALL))[0]["loads"][0]["library"], true);
}

/// As [`unrolled_in`], but the loads are inlined from a function `g` of the file `inner`.
fn inlined_into(outer: &str, inner: &str) -> String {
    unrolled_in(outer).replace("9, scope: !1", "9, scope: !5, inlinedAt: !2")
        + &format!("!4 = !DIFile(filename: \"{inner}\", directory: \"/home\")\n")
        + "!5 = distinct !DISubprogram(name: \"g\", file: !4, line: 1)\n"
}

#[test]
fn a_librarys_loop_is_shown_where_it_runs_the_users_code() {
    let report = report(&inlined_into("/usr/include/a.h", "a.c"), LoopsOptions::default());
    let entries = report.entries(false, &|source| source.file.clone());
    assert_eq!(entries[0].heading, "a.c:7:9: f: 1 stuck load");
}

#[test]
fn what_a_librarys_inlined_code_reads_without_a_name_is_library_code_too() {
    let inlined_from = |file: &str| {
        let text = inlined_into("a.c", file);
        let text = text.replace("ptr %p, !dbg", "ptr inttoptr (i64 64 to ptr), !dbg");
        loops(&report(&text, ALL))[0]["loads"][0]["library"].clone()
    };
    assert_eq!([inlined_from("/usr/include/a.h"), inlined_from("a.h")], [true, false]);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let text = unrolled_in(r"a\1B[2J\0A.c").replace("name: \"f\"", r#"name: "f\1B[2J\0A""#);
    let entry = report(&text, ALL).entries(true, &|source| source.file.clone()).remove(0);
    let lines = [entry.heading].into_iter().chain(entry.notes.into_iter().map(|it| it.1));
    for line in lines.chain(entry.loads) {
        assert!(!line.contains(char::is_control), "{line:?}");
    }
}

/// A load of `%p`, and stores to the first `count` elements of `base`.
fn many_stores(base: &str, count: usize) -> String {
    let store = |it| {
        format!(
            "%a{it} = getelementptr inbounds i32, ptr {base}, i64 {it}\nstore i32 %v, ptr %a{it}\n"
        )
    };
    looping("f", &format!("%v = load i32, ptr %p\n{}", String::from_iter((1..=count).map(store))))
}

#[test]
fn many_stores_to_one_base_give_the_answer_that_few_do() {
    for count in [4, 40] {
        let load = |text: &str| loops(&report(text, ALL))[0]["loads"][0].clone();
        let blocked = load(&many_stores("%q", count));
        let others = format!("and {} more like it", count - 1);
        assert!(blocked["answer"].as_str().unwrap().contains(&others), "{blocked}");
        assert_eq!(
            load(&many_stores("%q", count).replace("ptr %p,", "ptr noalias %p,"))["state"],
            "missed"
        );
        assert_eq!(load(&many_stores("%p", count))["state"], "missed");
        assert_eq!(
            load(&many_stores("%p", count).replace("%p, i64 3\n", "%p, i64 0\n"))["state"],
            "updated"
        );
    }
}

#[test]
fn a_page_explains_its_first_loops_as_the_whole_report_does() {
    let second_load = format!("{BLOCKED}\n%w = load i8, ptr %p");
    let text = [looping("a", BLOCKED), looping("b", &second_load), looping("c", BLOCKED)].concat();
    let [whole, page] = [None, Some(1)].map(|most_explained| {
        report(&text, LoopsOptions { most_explained, ..ALL }).entries(false, &|it| it.file.clone())
    });
    assert_eq!(page[0].to_string(), whole[0].to_string());
    assert!(page.iter().map(|it| &it.heading).eq(whole.iter().map(|it| &it.heading)));
    assert_eq!(Vec::from_iter(page.iter().map(|it| it.is_explained)), [true, false, false]);
}

#[test]
fn a_store_to_a_local_of_one_iteration_is_not_stuck() {
    let stores = |marker: &str| {
        let body = format!("{marker}\nstore i64 %i, ptr %local\ncall void @use(ptr %local)");
        let text = looping("f", &body).replace("entry:", "entry:\n%local = alloca i64");
        loops(&report(&(text + "declare void @use(ptr)"), ALL)).len()
    };
    assert_eq!([stores(""), stores("call void @llvm.lifetime.start.p0(ptr %local)")], [1, 0]);
}
