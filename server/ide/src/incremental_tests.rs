//! An edited document answers as a freshly opened one does, and redoes no more than it must.

use std::sync::Arc;

use memssa_document::{Analysis, Document, FunctionView, Settings};

use crate::Checker;
use crate::hints::hints;
use crate::hover::hover;

const MODULE: &str = r#"target datalayout = "e-i64:64"
%pair = type { i32, i32 }
@"g😀" = global i32 0
define i32 @caller(ptr %p) {
  call void @callee(ptr %p)
  %v = load i32, ptr @"g😀"
  ret i32 %v
}
define i32 @tagged(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  store float 0.0, ptr %q, !tbaa !3, !dbg !5
  br label %join
join:
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define void @fields(ptr %p) {
  %second = getelementptr %pair, ptr %p, i64 0, i32 1
  store i32 0, ptr %second
  %v = load i32, ptr %p
  call void @missing()
  call void @leaf()
  ret void
}
define void @leaf() nounwind {
  fence acquire
  ret void
}
define i32 @waits(ptr %p) {
  %own = alloca i32
  call void @signal(ptr %own)
  %v = load i32, ptr %p
  ret i32 %v
}
define void @signal(ptr %flag) memory(argmem: readwrite) {
  %seen = load atomic i32, ptr %flag seq_cst, align 4
  ret void
}
declare void @callee(ptr) #0
attributes #0 = { memory(read) }
!0 = !{!"root"}
!1 = !{!"float", !0}
!2 = !{!"int", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !DILocation(line: 1, scope: !0)
"#;

fn analyses(document: &Document) -> Vec<(String, Arc<Analysis>)> {
    let definitions = document.definitions_in(0..document.len());
    definitions.map(|it| (it.name().unwrap().to_string(), FunctionView::new(it).analysis)).collect()
}

fn redone(before: &[(String, Arc<Analysis>)], document: &Document) -> Vec<String> {
    let is_new = |analysis: &_| !before.iter().any(|(_, old)| Arc::ptr_eq(old, analysis));
    analyses(document).into_iter().filter(|it| is_new(&it.1)).map(|it| it.0).collect()
}

fn replace(document: &mut Document, old: &str, new: &str) {
    let start = document.text(0..document.len()).find(old).unwrap();
    document.edit(start..start + old.len(), new);
}

fn analysed_again_after(old: &str, new: &str) -> Vec<String> {
    let mut document = Document::new(MODULE.to_owned());
    let before = analyses(&document);
    replace(&mut document, old, new);
    redone(&before, &document)
}

/// Returns the number of steps that it took.
fn finish(checker: &mut Checker) -> usize {
    let mut steps = 0;
    while !checker.is_done() {
        checker.step();
        steps += 1;
    }
    steps
}

#[test]
fn an_edit_in_a_body_redoes_that_function_alone() {
    assert_eq!(analysed_again_after("acquire", "release"), ["@leaf"]);
    assert_eq!(analysed_again_after("acquire", "{ \""), ["@leaf"]);
}

#[test]
fn an_edit_to_an_item_redoes_the_functions_that_read_it() {
    assert_eq!(analysed_again_after("memory(read)", "memory(write)"), ["@caller"]);
    assert_eq!(analysed_again_after("(ptr) #0", "(ptr readonly) #0"), ["@caller"]);
    assert_eq!(analysed_again_after("global i32", "constant i32"), ["@caller"]);
    assert_eq!(analysed_again_after("{ i32, i32 }", "{ i8, i8 }"), ["@fields"]);
    assert_eq!(analysed_again_after("\"float\", !0", "\"float\", !2"), ["@tagged"]);
    assert_eq!(analysed_again_after("() nounwind", "() memory(none)"), ["@fields", "@leaf"]);
    assert_eq!(analysed_again_after("i64:64", "i64:32").len(), 6);
}

#[test]
fn defining_a_name_redoes_the_functions_that_missed_it() {
    assert_eq!(
        analysed_again_after("attributes", "declare void @missing()\nattributes"),
        ["@fields"]
    );
}

#[test]
fn an_edit_that_means_nothing_to_a_function_redoes_none() {
    for (old, new) in [
        ("line: 1", "line: 2"),
        ("memory(read) }", "memory( read ) } ; as before"),
        ("target", "\n\n; a comment\ntarget"),
        ("!0 = ", "!9 = !{}\n!0 = "),
        (MODULE, MODULE),
    ] {
        assert_eq!(analysed_again_after(old, new), [""; 0], "{new}");
    }
}

#[test]
fn a_new_check_limit_redoes_all() {
    let mut document = Document::new(MODULE.to_owned());
    let before = analyses(&document);
    document.set_settings(Settings { check_limit: 1, ..Settings::default() });
    assert_eq!(redone(&before, &document).len(), 6);
}

#[test]
fn requests_that_arrive_together_share_one_analysis() {
    let body = "  store i8 0, ptr %p\n".repeat(5000);
    let document = Document::new(format!("define void @f(ptr %p) {{\n{body}  ret void\n}}"));
    let [first, second] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| analyses(&document))).map(|it| it.join().unwrap())
    });
    assert!(Arc::ptr_eq(&first[0].1, &second[0].1));
}

#[test]
fn the_cache_keeps_only_the_recent() {
    let function = |number| format!("define void @f{number}() {{\n  ret void\n}}\n");
    let document = Document::new((0..5000).map(function).collect());
    hints(&document, 0..document.len());
    let definitions = document.definitions_in(0..document.len());
    let cached: Vec<bool> =
        definitions.map(|it| document.caches.analyses.get(it.slot, |_| true).is_some()).collect();
    assert!(cached.is_sorted() && cached[4700] && !cached[4400]);
}

#[test]
fn the_checker_takes_the_edited_function_first_and_only_its_readers_after() {
    let mut document = Document::new(MODULE.replace("@missing", "@leaf"));
    let mut checker = Checker::new(document.clone());
    replace(&mut document, "fence acquire", "fence");
    assert!(!checker.update(document.clone()));
    checker.step();
    assert_eq!(checker.diagnostics().len(), 1);
    finish(&mut checker);

    replace(&mut document, "fence", "fence release");
    assert!(!checker.update(document.clone()));
    assert_eq!(finish(&mut checker), 1);

    replace(&mut document, "{ i32, i32 }", "{ i8, i8 }");
    assert!(checker.update(document));
    assert_eq!(finish(&mut checker), 2);
}

#[test]
fn a_callees_edit_rechecks_its_caller_only_if_it_does_something_else() {
    let mut document = Document::new(MODULE.replace("@missing", "@leaf"));
    let mut checker = Checker::new(document.clone());
    finish(&mut checker);
    let mut after = |old, new| {
        replace(&mut document, old, new);
        checker.update(document.clone());
        (finish(&mut checker), checker.diagnostics().len())
    };
    assert_eq!(after("  %seen =", "  %sum = add i32 1, 2\n  %seen ="), (1, 1));
    assert_eq!(after("seq_cst", "monotonic"), (2, 0));
    assert_eq!(after("monotonic", "seq_cst"), (2, 1));
}

#[test]
fn a_callers_edit_rechecks_a_warning_that_rests_on_it() {
    let path =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/cases/scope-per-iteration.ll");
    let mut document = Document::new(std::fs::read_to_string(path).unwrap());
    let mut checker = Checker::new(document.clone());
    for (old, new) in [("ptr @cell, i32 2", "ptr null, i32 2"), ("ptr null", "ptr @cell")] {
        finish(&mut checker);
        let before = checker.diagnostics();
        replace(&mut document, old, new);
        checker.update(document.clone());
        finish(&mut checker);
        assert!(
            checker.diagnostics() == crate::diagnostics(&document)
                && checker.diagnostics() != before
        );
    }
}

#[test]
fn the_checker_leaves_alone_what_only_names_an_edited_node() {
    let function = |number| format!("define void @f{number}() {{\n  ret void, !dbg !0\n}}\n");
    let functions: String = (0..50).map(function).collect();
    let mut document = Document::new(functions + "!0 = !DILocation(line: 1)\n");
    let mut checker = Checker::new(document.clone());
    finish(&mut checker);
    let mut steps_after = |old, new| {
        replace(&mut document, old, new);
        checker.update(document.clone());
        finish(&mut checker)
    };
    assert_eq!(steps_after("line: 1", "line: 2"), 1);
    assert_eq!(steps_after("line: 2", "line: \"{"), 1);
    assert_eq!(steps_after("!0 =", "!1 ="), 51);
}

#[test]
fn a_cancelled_snapshot_analyses_nothing() {
    let mut document = Document::new(MODULE.to_owned());
    document.cancel_on(Arc::new(true.into()));
    assert_eq!(hints(&document, 0..document.len()), []);
}

#[test]
fn a_cancelled_check_is_made_up_for_with_the_next_version() {
    let stores = "  store i8 0, ptr %q\n".repeat(3);
    let body = format!("{stores}  %v = load i8, ptr %p\n  ret void\n");
    let mut document =
        Document::new(format!("define void @f(ptr noalias %p, ptr %q) {{\n{body}}}"));
    document.set_settings(Settings { check_limit: 2, ..Settings::default() });
    let mut cancelled = document.clone();
    cancelled.cancel_on(Arc::new(true.into()));
    assert_eq!(crate::diagnostics(&cancelled), []);

    let mut checker = Checker::new(cancelled);
    assert!(!checker.step() && !checker.is_done());
    checker.update(document);
    finish(&mut checker);
    assert_eq!(Vec::from_iter(checker.diagnostics().iter().map(|it| it.code)), ["gave-up"]);
}

#[test]
fn random_edits_leave_the_answers_of_a_fresh_open() {
    let scraps =
        ["\"", "{", "}", "\n", "\r\n", ";", "😀", " ", "0", "%", "@", "!", "\n;--- part\n", ""];
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = if seed % 2 == 0 { MODULE.to_owned() } else { MODULE.replace('\n', "\r\n") };
        let mut document = Document::new(text.clone());
        let mut checker = Checker::new(document.clone());
        for _ in 0..40 {
            let mut start = text.floor_char_boundary(random.usize(..=text.len()));
            let mut end = text.floor_char_boundary(start + random.usize(..4).pow(3));
            let mut new = random.choice(scraps).unwrap();
            // Whole lines keep more of the module meaningful.
            if random.bool() {
                start = text[..start].rfind('\n').map_or(0, |at| at + 1);
                end = text[..end].rfind('\n').map_or(0, |at| at + 1);
                new = random.choice(Vec::from_iter(MODULE.split_inclusive('\n'))).unwrap();
            }
            document.edit(start..end, new);
            text.replace_range(start..end, new);
            let fresh = Document::new(text.clone());
            assert_eq!(hints(&document, 0..text.len()), hints(&fresh, 0..text.len()), "{text}");
            for (load, _) in text.match_indices("load i32") {
                assert_eq!(hover(&document, load), hover(&fresh, load), "{text}");
            }

            // The checker may miss versions, and be interrupted.
            match random.u8(..4) {
                0 => {}
                1 => _ = (checker.update(document.clone()), checker.step()),
                _ => {
                    checker.update(document.clone());
                    finish(&mut checker);
                    assert_eq!(checker.diagnostics(), crate::diagnostics(&fresh), "{text}");
                }
            }
        }
    }
}

#[test]
fn random_edits_of_callees_leave_the_answers_of_a_fresh_open() {
    const CALLER: &str =
        "@a = internal global i32 0\n@slot = global ptr null\ndeclare void @opaque()
define void @caller(ptr noalias %p) {
  %own = alloca i32
  call void @first(ptr %own)
  call void @second(ptr %p)
  %x = load i32, ptr %own
  %y = load i32, ptr %p
  %z = load i32, ptr @a
  ret void
}\n";
    let lines = [
        "store i32 0, ptr %p",
        "store i32 0, ptr @a",
        "store ptr %p, ptr @slot",
        "store ptr @a, ptr @slot",
        "call void @second(ptr %p)",
        "call void @third(ptr %p)",
        "call void @first(ptr @a)",
        "call void @opaque()",
        "fence acquire",
        "store i32",
        "",
        "",
    ];
    let callees = ["first", "second", "third"].map(|name| {
        format!(
            "define void @{name}(ptr %p) memory(argmem: readwrite) {{\n ; body\n  ret void\n}}\n"
        )
    });
    let mut hovers = std::collections::BTreeSet::new();
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = CALLER.to_owned() + &callees.concat();
        if seed % 2 == 0 {
            text = text.replace("memory(argmem: readwrite)", "");
        }
        let open = |text: &str| {
            let mut document = Document::new(text.to_owned());
            let globals_aa = seed % 4 < 2;
            document.set_settings(Settings { globals_aa, check_limit: 1, ..Settings::default() });
            document
        };
        let mut document = open(&text);
        let mut checker = Checker::new(document.clone());
        for _ in 0..20 {
            let (end, _) = random.choice(Vec::from_iter(text.match_indices(" ; body"))).unwrap();
            let (start, new) =
                (text[..end].rfind('\n').unwrap() + 1, random.choice(lines).unwrap());
            document.edit(start..end, new);
            text.replace_range(start..end, new);
            let fresh = open(&text);
            assert_eq!(hints(&document, 0..text.len()), hints(&fresh, 0..text.len()), "{text}");
            for (load, _) in text.match_indices("load i32") {
                assert_eq!(hover(&document, load), hover(&fresh, load), "{text}");
                hovers.insert(hover(&document, load).unwrap().text.to_string());
            }
            checker.update(document.clone());
            finish(&mut checker);
            assert_eq!(checker.diagnostics(), crate::diagnostics(&fresh), "{text}");
        }
    }
    assert!(hovers.len() > 20, "the edits changed only {} answers", hovers.len());
}
