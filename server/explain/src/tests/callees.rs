//! What the bodies of callees prove, and where they prove nothing.

use memssa_analysis::explain::Reason;
use memssa_analysis::summaries::{Opacity, SummarySource};
use memssa_document::Document;

use super::{ask, case, gain, module, twins, writers};

/// `%v` is the second field of `%p`, which is passed to `@g`.
fn calling(callees: &str) -> String {
    module(
        "%second = getelementptr inbounds i8, ptr %p, i64 4\ncall void @g(ptr %p)\n%v = load i32, ptr %second, !tbaa !3",
        callees,
    )
}

fn g(body: &str) -> String {
    calling(&format!(
        "define void @g(ptr %x) personality ptr @personality {{\n{body}\nret void\n}}"
    ))
}

/// The nearest writer's reason, and the functions that its `via` leads into.
fn derivation(text: &str, scrap: &str) -> (Reason, Vec<String>) {
    ask(text, scrap, |_, it| {
        let derivation = &it.writers[0].derivation;
        (
            derivation.reason.clone(),
            Vec::from_iter(derivation.via.iter().map(|it| it.function.to_string())),
        )
    })
}

#[test]
fn a_call_writes_what_its_callees_do() {
    let text = case("inside-the-callee");
    assert_eq!(writers(&text, "%step = "), [""; 0]);
    assert_eq!(gain(&text, "%step = "), Some("callee-body"));
    assert_eq!(derivation(&text, "%count = "), (Reason::CalleeWrites, vec!["add".to_owned()]));
    let (weak, _) = derivation(&text, "%weak = ");
    assert!(matches!(weak, Reason::UnknownCode { opacity: Some(Opacity::Replaceable), .. }));
    for scrap in ["%step = ", "%count = ", "%weak = "] {
        assert!(ask(&text, scrap, |_, it| it.fixes.is_empty() && it.remedies.is_empty()));
    }
}

#[test]
fn offsets_types_and_globals_keep_a_callee_apart() {
    twins(&g("store i32 0, ptr %x"), "store i32", "store i64", "callee-body");
    twins(
        &g("call void @llvm.memset.p0.i64(ptr %x, i8 0, i64 4, i1 false)"),
        "i64 4, i1",
        "i64 5, i1",
        "callee-body",
    );
    twins(
        &g("%y = load ptr, ptr @slot\nstore float 0.0, ptr %y, !tbaa !4"),
        "%y, !tbaa !4",
        "%y, !tbaa !3",
        "callee-body",
    );
    twins(
        &g("%own = alloca i32\nstore i32 0, ptr %own"),
        "0, ptr %own",
        "0, ptr @a",
        "callee-body",
    );
    let global = module(
        "call void @g()\n%v = load i32, ptr @a",
        "define void @g() {\nstore i32 0, ptr @b\nret void\n}",
    );
    twins(&global, "0, ptr @b", "0, ptr @a", "callee-body");
}

#[test]
fn a_body_that_may_be_replaced_or_is_cut_out_proves_nothing() {
    let text = g("store i32 0, ptr %x");
    for linkage in ["weak", "linkonce"] {
        twins(&text, "define void @g", &format!("define {linkage} void @g"), "callee-body");
    }
    twins(&text, "store i32 0, ptr %x\nret void", "unreachable", "callee-body");
    twins(&text, "store i32 0, ptr %x", "store i32 0,", "callee-body");
    let interposed = text.clone()
        + "!llvm.module.flags = !{!9}\n!9 = !{i32 1, !\"SemanticInterposition\", i32 0}";
    twins(&interposed, "tion\", i32 0", "tion\", i32 1", "callee-body");
    assert_eq!(
        gain(&text.replace("define void @g", "define linkonce_odr void @g"), "%v = "),
        Some("equivalent-body")
    );
}

#[test]
fn recursion_settles() {
    let recursive = g("%stop = load i1, ptr %x\nbr i1 %stop, label %end, label %more\nmore:
        %y = getelementptr inbounds i8, ptr %x, i64 0\ncall void @h(ptr %y)\nbr label %end\nend:")
        + "define void @h(ptr %x) {\nstore i32 0, ptr %x\ncall void @g(ptr %x)\nret void\n}";
    twins(&recursive, "ptr %x, i64 0", "ptr %x, i64 1", "callee-body");
}

#[test]
fn what_a_body_cannot_show_may_write() {
    let text = g("store i32 0, ptr %x\n; here");
    for unknown in [
        "call void @opaque()",
        "call void %x()",
        "fence acquire",
        "load atomic i32, ptr @a acquire, align 4",
    ] {
        twins(&text, "; here", unknown, "callee-body");
    }
    assert_eq!(derivation(&g("fence acquire"), "%v = ").0, Reason::Synchronises);
}

#[test]
fn a_write_on_the_way_to_a_panic_matters_only_to_a_landing_pad() {
    let callee = "define void @g(ptr %x, i1 %bad) {\nbr i1 %bad, label %panic, label %fine
        panic:\nstore i32 0, ptr %x\ncall void @opaque()\nunreachable\nfine:\nret void\n}";
    let body = "invoke void @g(ptr %p, i1 %c) to label %join unwind label %pad
        pad:\n%e = landingpad i32 cleanup\nresume i32 %e\njoin:\n%v = load i32, ptr %p";
    twins(&module(body, callee), "resume i32 %e", "br label %join", "callee-body");
    twins(&module(body, callee), "unreachable", "br label %fine", "callee-body");
}

fn lending(callee: &str) -> String {
    let body = "%x = alloca i32\n%r = call ptr (ptr, ...) @g(ptr %x, ptr %p)\nstore i32 1, ptr %x\ncall void @opaque()\n%v = load i32, ptr %x";
    module(body, &format!("define ptr @g(ptr %y, ...) {{\n{callee}\n}}"))
}

#[test]
fn a_callee_keeps_a_pointer_in_any_form() {
    let text = lending("; here\nret ptr null");
    for keeps in ["store ptr %y, ptr @slot", "ptrtoint ptr %y to i64", "call void @keep(ptr %y)"] {
        twins(&text, "; here", keeps, "not-kept-by-callee");
    }
    twins(&text, "ptr %x, ptr %p", "ptr %p, ptr %x", "not-kept-by-callee");
    twins(
        &lending("ret ptr %y"),
        "store i32 1",
        "call void @keep(ptr %r)\nstore i32 1",
        "not-kept-by-callee",
    );
}

#[test]
fn a_callee_may_reload_a_pointer_that_it_does_not_capture() {
    let inner =
        "define void @h(ptr captures(none) %y) {\n%cell = alloca ptr\nstore ptr null, ptr %cell
        %same = load ptr, ptr %cell\nstore i32 0, ptr %same\nret void\n}";
    let outer = format!("define void @g(ptr %y) {{\ncall void @h(ptr %y)\nret void\n}}\n{inner}");
    for callee in ["@g", "@h"] {
        let body = format!("%x = alloca i32\ncall void {callee}(ptr %x)\n%v = load i32, ptr %x");
        twins(&module(&body, &outer), "store ptr null", "store ptr %y", "callee-body");
    }
}

#[test]
fn what_a_callee_keeps_before_longjmp_counts_after_setjmp() {
    let callee = "declare i32 @mark() nounwind
        define void @g(ptr %y, i1 %bad) {\nbr i1 %bad, label %jump, label %fine
        jump:\nstore ptr %y, ptr @slot\ncall void @opaque()\nunreachable\nfine:\nret void\n}";
    let body = "%x = alloca i32\ncall i32 @mark()\nstore i32 1, ptr %x\ncall void @opaque()
        %v = load i32, ptr %x\ncall void @g(ptr %x, i1 %c)";
    twins(&module(body, callee), "nounwind", "returns_twice", "not-kept-by-callee");
}

#[test]
fn a_result_points_where_the_returned_argument_does() {
    let callee = "define ptr @g(ptr %y, ptr %z) {\n%on = getelementptr inbounds i8, ptr %y, i64 4\nret ptr %on\n}";
    let body = "%r = call ptr @g(ptr @a, ptr @b)\nstore i32 0, ptr %r\n%v = load i64, ptr @b";
    twins(&module(body, callee), "i8, ptr %y", "i8, ptr %z", "callee-body");
}

#[test]
fn a_callee_writes_what_it_allocates() {
    let callee = "declare noalias ptr @malloc(i64) memory(inaccessiblemem: readwrite)
        define ptr @g() {\n%new = call ptr @malloc(i64 4)\nstore i32 0, ptr %new\nret ptr %new\n}";
    twins(
        &module("%r = call ptr @g()\n%v = load i32, ptr %p", callee),
        "i32, ptr %p",
        "i32, ptr %r",
        "callee-body",
    );
}

#[test]
fn a_store_is_no_writer_of_a_call_that_does_not_touch_it() {
    let callee = "define i32 @g() {\n%x = load i32, ptr @b\nret i32 %x\n}";
    twins(
        &module("store i32 0, ptr @a\n%v = call i32 @g()", callee),
        "i32, ptr @b",
        "i32, ptr @a",
        "callee-body",
    );
}

#[test]
fn a_hover_says_where_its_budget_ends() {
    let text = g(&"store i32 0, ptr %x\n".repeat(30_000));
    let hover = super::glance(&text, "load i32").to_string();
    assert!(hover.contains("past the limit"), "{hover}");
    assert_eq!(gain(&text, "%v = "), Some("callee-body"));
}

#[test]
fn the_hierarchy_leads_to_the_store_inside() {
    let text = case("inside-the-callee");
    let entries =
        crate::writer_hierarchy(&Document::new(text.clone()), text.find("%count =").unwrap());
    let names = Vec::from_iter(entries.unwrap().into_iter().map(|it| it.name));
    assert_eq!(names, ["call @bump(%counter)", "↳ store i64 %new, ptr %cell", "liveOnEntry"]);
}

#[test]
fn unknown_code_is_a_better_reason_than_errno() {
    let (reason, _) = derivation(&g("call void @opaque()"), "%v = ");
    assert!(matches!(reason, Reason::UnknownCode { .. }), "{reason:?}");
    let only_errno = g("call void @math()") + "declare void @math() nosync memory(errnomem: write)";
    assert_eq!(derivation(&only_errno, "%v = ").0, Reason::Errno);
}

#[test]
fn an_answer_is_the_same_whichever_callees_were_read_before() {
    let link = |name, next, first, second| {
        format!(
            "define void @{name}(ptr %x, ptr %y) {{
               store i32 0, ptr %x, !tbaa !{first}
               call void @{next}(ptr %y, ptr %x)
               store i32 0, ptr %x, !tbaa !{second}
               %v = load i32, ptr %y
               ret void
             }}\n"
        )
    };
    let ring = [link("g", "h", 3, 4), link("h", "k", 4, 3), link("k", "g", 4, 4)].concat();
    let text = module("call void @h(ptr %p, ptr %q)\n%v = load i32, ptr %p", &ring);
    let loads = Vec::from_iter(text.match_indices("%v = ").map(|it| it.0));
    let sites = |document: &Document, offset| {
        let function = document.function_at(offset).unwrap().thorough();
        let call = function.ir().instructions().find(|&it| function.ir().call(it).is_some());
        function.summaries().writes(function.ir(), call.unwrap(), 10)
    };
    for &wanted in &loads {
        let fresh = sites(&Document::new(text.clone()), wanted);
        assert_eq!(fresh.len(), 6);
        for &earlier in &loads {
            let document = Document::new(text.clone());
            sites(&document, earlier);
            assert_eq!(sites(&document, wanted), fresh);
        }
    }
}
