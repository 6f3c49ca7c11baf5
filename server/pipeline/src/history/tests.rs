use expect_test::{Expect, expect};
use memssa_document::{Document, Markup};
use memssa_explain::Question;

use super::{Direction, HistoryError, Subject, history, nearest_change};
use crate::fixture::with_cursor;

const SCALE: &str = include_str!("../../../../docs/examples/scale.log");

/// Lines 1 and 2 of `a.c`.
const DEBUG: &str = r#"
!0 = !DIFile(filename: "a.c", directory: "/")
!9 = distinct !DISubprogram(name: "f", file: !0)
!1 = !DILocation(line: 1, column: 1, scope: !9)
!2 = !DILocation(line: 2, column: 1, scope: !9)
"#;

/// A log of `@f`, with its body at the start and after each pass.
fn log(start: &str, passes: &[(&str, &str)]) -> String {
    let dump = |title: &str, body: &str| {
        format!(
            "*** IR Dump {title} ***\n; ModuleID = 'a'\ndeclare void @use(i32) memory(none)\n\
             define void @f(ptr %p, ptr %q, i1 %c) !dbg !9 {{\n{body}\nret void\n}}{DEBUG}"
        )
    };
    let later = passes.iter().map(|(pass, body)| dump(&format!("After {pass} on f"), body));
    [dump("At Start", start)].into_iter().chain(later).collect()
}

fn follow(text: &str, subject: Subject<'_>) -> Result<String, HistoryError> {
    history(&Document::new(text.to_owned()), subject).map(|it| it.to_text(false))
}

#[track_caller]
fn check(start: &str, passes: &[(&str, &str)], expected: Expect) {
    expected.assert_eq(&follow(&log(start, passes), Subject::Function("f")).unwrap());
}

#[test]
fn only_a_real_update_is_called_one() {
    check(
        "br label %loop\nloop:\nstore i32 0, ptr %q\n%v = load i32, ptr %p\nstore i32 1, ptr %p\n\
         br i1 %c, label %loop, label %end\nend:",
        &[],
        expect![[r#"
            the memory at `%p` in `f`
              at the start  updated in its loop, by `store i32 1, ptr %p` (line 9)
        "#]],
    );
}

#[test]
fn new_numbers_are_no_event() {
    check(
        "%1 = add i32 0, 0\n%2 = load i32, ptr %p\n%3 = load i32, ptr %q",
        &[("DCEPass", "%1 = load i32, ptr %p\n%2 = load i32, ptr %q")],
        expect![[r#"
            the memory at `%p` in `f`
              at the start  it has no writer

            the memory at `%q` in `f`
              at the start  it has no writer
        "#]],
    );
}

#[test]
fn a_load_does_not_become_another_that_takes_its_number() {
    check(
        "%1 = load i32, ptr %p\n%2 = load i32, ptr %q\ncall void @use(i32 %2)",
        &[("DCEPass", "%1 = load i32, ptr %q\ncall void @use(i32 %1)")],
        expect![[r#"
            the memory at `%p` in `f`
              at the start  it has no writer
              DCEPass       removed, since nothing uses it

            the memory at `%q` in `f`
              at the start  it has no writer
        "#]],
    );
}

#[test]
fn a_scalar_load_is_unrolled_beside_its_vector() {
    let start = "%wide = load <4 x i32>, ptr %q, !dbg !1\n%v = load i32, ptr %p, !dbg !1";
    let unrolled = format!(
        "{start}\n%next = getelementptr i8, ptr %p, i64 4\n%v.1 = load i32, ptr %next, !dbg !1"
    );
    check(
        start,
        &[("LoopUnrollPass", &unrolled)],
        expect![[r#"
        the memory at `%q` (a.c:1:1) in `f`
          at the start  it has no writer

        the memory at `%p` (a.c:1:1) in `f`
          at the start    it has no writer
          LoopUnrollPass  copied: there are 2 now
    "#]],
    );
}

#[test]
fn the_loads_of_one_macro_stay_apart() {
    check(
        "%1 = load i32, ptr %p, !dbg !1\n%2 = load i32, ptr %q, !dbg !1\ncall void @use(i32 %2)",
        &[("DCEPass", "%1 = load i32, ptr %q, !dbg !1\ncall void @use(i32 %1)")],
        expect![[r#"
            the memory at `%p` (a.c:1:1) in `f`
              at the start  it has no writer
              DCEPass       removed, since nothing uses it

            the memory at `%q` (a.c:1:1) in `f`
              at the start  it has no writer
        "#]],
    );
}

#[test]
fn a_replacement_is_named() {
    check(
        "store i32 7, ptr %p, !dbg !1\n%v = load i32, ptr %p, !dbg !2\ncall void @use(i32 %v)",
        &[("GVNPass", "store i32 7, ptr %p, !dbg !1\ncall void @use(i32 7)")],
        expect![[r#"
            the memory at `%p` (a.c:2:1) in `f`
              at the start  may be written by `store i32 7, ptr %p` (a.c:1)
              GVNPass       replaced by the value of `store i32 7, ptr %p` (a.c:1)
        "#]],
    );
    check(
        "%1 = load i32, ptr %p, !dbg !1\n%2 = load i32, ptr %p, !dbg !2\ncall void @use(i32 %2)",
        &[("EarlyCSEPass", "%1 = load i32, ptr %p, !dbg !1\ncall void @use(i32 %1)")],
        expect![[r#"
            the memory at `%p` (a.c:1:1) in `f`
              at the start  it has no writer

            the memory at `%p` (a.c:2:1) in `f`
              at the start  it has no writer
              EarlyCSEPass  replaced by an earlier load (a.c:1)
        "#]],
    );
}

#[test]
fn writers_come_and_go() {
    let load = "%v = load i32, ptr %p, !dbg !2";
    check(
        load,
        &[("InlinerPass", &format!("store i32 7, ptr %q, !dbg !1\n{load}")), ("DSEPass", load)],
        expect![[r#"
            the memory at `%p` (a.c:2:1) in `f`
              at the start  it has no writer
              InlinerPass   may now be written by `store i32 7, ptr %q` (a.c:1); LLVM's clobber is now that
              DSEPass       `store i32 7, ptr %q` (a.c:1) is gone: no writer is left; LLVM's clobber is now `liveOnEntry`
        "#]],
    );
}

#[test]
fn a_move_shows_by_the_branch_that_it_crosses() {
    let (load, branch) = ("%v = load i32, ptr %p", "br i1 %c, label %then, label %end\nthen:");
    let rest = "call void @use(i32 %v)\nbr label %end\nend:";
    let [above, below] = [format!("{load}\n{branch}\n{rest}"), format!("{branch}\n{load}\n{rest}")];
    check(
        &above,
        &[("SinkingPass", &below), ("SimplifyCFGPass", &above)],
        expect![[r#"
        the memory at `%p` in `f`
          at the start     it has no writer
          SinkingPass      sunk below the branch (line 21)
          SimplifyCFGPass  hoisted above the branch (line 38)
    "#]],
    );
}

#[test]
fn the_loads_of_two_arms_are_merged() {
    let diamond = |above: &str, left: &str, right: &str, below: &str| {
        format!(
            "{above}\nbr i1 %c, label %left, label %right\nleft:\n{left}\nbr label %end\n\
             right:\n{right}\nbr label %end\nend:\n{below}"
        )
    };
    let left = "%a = load i32, ptr %p, !dbg !1\n%x = add i32 %a, 1";
    let right = "%b = load i32, ptr %p, !dbg !2\n%y = add i32 %b, 1";
    check(
        &diamond("", left, right, ""),
        &[("SimplifyCFGPass", &diamond(left, "", "", ""))],
        expect![[r#"
            the memory at `%p` (a.c:1:1) in `f`
              at the start     it has no writer
              SimplifyCFGPass  hoisted above the branch (line 29)

            the memory at `%p` (a.c:2:1) in `f`
              at the start     it has no writer
              SimplifyCFGPass  merged with a load on another path (a.c:1)
        "#]],
    );
    let [left, right] = ["%a = load i32, ptr %p", "%b = load i32, ptr %q"];
    let values = "%v = phi i32 [%a, %left], [%b, %right]";
    let pointers = "%v.in = phi ptr [%p, %left], [%q, %right]\n%v = load i32, ptr %v.in";
    check(
        &diamond("", left, right, values),
        &[("InstCombinePass", &diamond("", "", "", pointers))],
        expect![[r#"
            the memory at `%p` in `f`
              at the start     it has no writer
              InstCombinePass  merged with a load on another path (line 35)

            the memory at `%q` in `f`
              at the start     it has no writer
              InstCombinePass  merged with a load on another path (line 35)

            the memory at `%v.in` in `f`
              InstCombinePass  appears; it has no writer
        "#]],
    );
}

#[test]
fn a_change_without_a_dump_is_not_put_down_to_the_next_pass() {
    let text = log("%v = load i32, ptr %p", &[("OnOther", "unreachable")])
        .replace("OnOther on f", "OnOther on g");
    let hollow = text.replace("unreachable\nret void", "unreachable");
    let filtered = log(
        "%v = load i32, ptr %p",
        &[("DCEPass on f filtered out ***\n*** IR Dump After Later", "")],
    );
    let histories = [hollow, filtered].map(|it| follow(&it, Subject::Function("f")).unwrap());
    expect![[r#"
        the memory at `%p` in `f`
          at the start   it has no writer
          up to OnOther  removed with `f`
        the memory at `%p` in `f`
          at the start  it has no writer
          up to Later   removed, since nothing uses it
    "#]]
    .assert_eq(&histories.concat());
}

#[test]
fn a_copy_without_evidence_is_unsure() {
    let tail = "call void @use(i32 %1)";
    check(
        &format!("%1 = load i32, ptr %p\n{tail}"),
        &[("SomePass", &format!("%1 = load i32, ptr %p\n{tail}\n%2 = load i32, ptr %p"))],
        expect![[r#"
            the memory at `%p` in `f`
              at the start  it has no writer
              SomePass      copied: there are 2 now (unsure: the accesses look alike)
        "#]],
    );
}

#[test]
fn each_dump_of_an_access_gives_the_same_history() {
    let loads = SCALE.lines().enumerate().filter(|(_, line)| line.contains("%data = load"));
    let histories =
        Vec::from_iter(loads.map(|(line, _)| follow(SCALE, Subject::Place(Question::Line(line)))));
    assert_eq!(histories, vec![histories[0].clone(); 3]);
    expect![[r#"
        the memory at `%v` in `scale`
          at the start  its loop does not write it
          LICMPass      hoisted out of the loop at %loop
    "#]]
    .assert_eq(histories[0].as_ref().unwrap());
}

#[test]
fn a_log_may_be_saved_in_any_way() {
    let saved = format!("\u{feff}{}", SCALE.replace('\n', "\r\n"));
    let [clean, saved] = [SCALE, &saved].map(|it| follow(it, Subject::Function("scale")).unwrap());
    assert_eq!(clean, saved);
}

#[test]
fn a_wrong_question_says_what_is_wrong() {
    let line = |line| Subject::Place(Question::Line(line));
    let source = Subject::Place(Question::Source { file: "a.c", line: 1, column: None });
    assert_eq!(follow(crate::fixture::DIAMOND, line(10)), Err(HistoryError::NoLog));
    assert_eq!(follow(SCALE, line(0)), Err(HistoryError::NoAccess));
    assert_eq!(follow(SCALE, line(1000)), Err(HistoryError::NoSuchLine));
    assert_eq!(follow(SCALE, source), Err(HistoryError::NoLocation));
    assert_eq!(follow(&log("", &[]), Subject::Function("f")), Err(HistoryError::NoLoads));
}

#[test]
fn dumps_that_differ_only_in_the_numbers_of_nodes_are_one_version() {
    let load = |node| format!("%v = load i32, ptr %p, !dbg !{node}");
    let text = log(&load(1), &[("A", &load(2)), ("B", &load(1)), ("C", "fence seq_cst")]);
    let document = Document::new(text);
    let log = super::Log::of(&document);
    let definition = document.definitions_in(0..document.len()).next().unwrap();
    let timeline = super::Timeline::of(&log, definition).unwrap();
    assert_eq!(timeline.next_change(timeline.first().unwrap()).unwrap().run, 3);
}

#[test]
fn steps_skip_the_dumps_in_which_nothing_happens() {
    let (document, start) = with_cursor(SCALE, "$0%data = load");
    let hoisted = nearest_change(&document, start, Direction::Next).unwrap();
    assert_eq!(hoisted.passes(), "LICMPass");
    assert_eq!(hoisted.offset, SCALE.rfind("load ptr, ptr %v").unwrap());
    assert!(nearest_change(&document, hoisted.offset, Direction::Next).is_none());
    let back = nearest_change(&document, hoisted.offset, Direction::Previous).unwrap();
    assert_eq!(back.offset, SCALE.find("load ptr, ptr %v").unwrap());
    assert!(nearest_change(&document, start, Direction::Previous).is_none());
}

/// `@f` is inlined into `@g` and then deleted. `@g` has a load of its own from the same line.
fn inlining_log(location: &str, inlined_location: &str) -> String {
    let callee = format!(
        "define internal i32 @f(ptr %p) !dbg !9 {{\n%v = load i32, ptr %p{location}\nret i32 %v\n}}\n"
    );
    let dump = |title: &str, callee: &str, body: &str| {
        format!(
            "*** IR Dump {title} ***\n; ModuleID = 'a'\n{callee}define i32 @g(ptr %p, ptr %q) !dbg !8 {{\n\
             %own = load i32, ptr %q, !dbg !3\n{body}\nret i32 %r\n}}{DEBUG}\
             !8 = distinct !DISubprogram(name: \"g\", file: !0)\n\
             !3 = !DILocation(line: 1, column: 1, scope: !8)\n\
             !4 = !DILocation(line: 1, column: 1, scope: !9, inlinedAt: !3)\n"
        )
    };
    dump("At Start", &callee, "%r = call i32 @f(ptr %p), !dbg !3")
        + &dump("After InlinerPass on (g)", "", &format!("%r = load i32, ptr %p{inlined_location}"))
}

#[test]
fn steps_cross_an_inlining_both_ways() {
    let text = inlining_log(", !dbg !1", ", !dbg !4");
    let (document, start) = with_cursor(&text, "%v = $0load");
    let copy = nearest_change(&document, start, Direction::Next).unwrap();
    assert_eq!((copy.text().as_str(), copy.is_gone), ("inlined into `g`", false));
    assert_eq!(copy.offset, text.rfind("load i32, ptr %p").unwrap());
    let back = nearest_change(&document, copy.offset, Direction::Previous).unwrap();
    assert_eq!((back.text().as_str(), back.offset), ("inlined from `f`", start));
}

#[test]
fn without_locations_a_step_names_the_caller_and_no_copy() {
    let text = inlining_log("", "");
    let (document, start) = with_cursor(&text, "%v = $0load");
    let lost = nearest_change(&document, start, Direction::Next).unwrap();
    assert!(lost.is_gone && lost.text().contains("inlined into `g`"), "{lost:?}");
    assert_eq!(lost.offset, text.rfind("@g(").unwrap());
}

#[test]
fn an_access_is_gone_unless_another_takes_its_place() {
    let first = "%a = load i32, ptr %p\ncall void @use(i32 %a)";
    let start = format!("{first}\n%b = load i32, ptr %p\ncall void @use(i32 %b)");
    for (value, is_gone) in [("%a", false), ("7", true)] {
        let text = log(&start, &[("GVNPass", &format!("{first}\ncall void @use(i32 {value})"))]);
        let (document, load) = with_cursor(&text, "%b = $0load");
        assert_eq!(nearest_change(&document, load, Direction::Next).unwrap().is_gone, is_gone);
    }
}

#[test]
fn a_hover_has_the_last_change_once_there_is_one() {
    let document = Document::new(SCALE.to_owned());
    let hovers = SCALE.match_indices("load ptr, ptr %v").map(|(offset, _)| {
        let (function, mut text) = (document.function_at(offset).unwrap(), Markup::default());
        super::describe_last_change(&function, function.instruction_at(offset).unwrap(), &mut text);
        let text = text.to_markdown(|_| String::new());
        text.lines().find(|it| it.contains("Last change")).unwrap_or("none").to_owned()
    });
    expect![[r#"
        none
        none
        **Last change**, [LICMPass](): hoisted out of the loop at [%loop]()."#]]
    .assert_eq(&Vec::from_iter(hovers).join("\n"));
}

#[test]
fn many_events_of_one_kind_are_one() {
    let each = |line: &dyn Fn(usize) -> String| String::from_iter((0..4).map(line));
    let copies =
        each(&|it| format!("%v.{it} = load i32, ptr %p, !dbg !2\ncall void @use(i32 %v.{it})\n"));
    check(
        "%v = load i32, ptr %p, !dbg !2\ncall void @use(i32 %v)",
        &[
            ("LoopUnrollPass", &copies),
            ("GVNPass", &each(&|it| format!("call void @use(i32 {it})\n"))),
        ],
        expect![[r#"
            the memory at `%p` (a.c:2:1) in `f`
              at the start    it has no writer
              LoopUnrollPass  copied: there are 4 now
              GVNPass         all 4 copies: replaced by `3` (the first; the others are similar)
        "#]],
    );
}
