//! Which promises are offered, and what they are said to gain.

use memssa_document::markup::plain;

use super::{ask, case, looping, module};
use crate::Prose;
use crate::fixes::quick_fixes;

#[track_caller]
fn fixes(text: &str, scrap: &str) -> Vec<String> {
    ask(text, scrap, |function, it| {
        Vec::from_iter(it.fixes.iter().map(|it| plain(Prose::new(function).fix(it))))
    })
}

#[test]
fn no_promise_contradicts_a_declaration() {
    let text = case("impossible-promises");
    for (start, _) in text.match_indices("  %v = load") {
        let marked =
            format!("{}  %w{}", &text[..start], text[start + 4..].replacen("i32 %v", "i32 %w", 1));
        for fix in fixes(&marked, "%w = ") {
            assert!(fix.starts_with("`memory(") && fix.contains("`@other`"), "{fix}");
        }
    }
}

#[test]
fn no_promise_takes_a_function_from_its_job() {
    let has_fix = |name: &str, parameter: &str| {
        let declaration =
            format!("declare void @{name}({parameter}) nosync memory(argmem: readwrite)");
        !fixes(
            &module(&format!("call void @{name}(ptr %p)\n%v = load i32, ptr %p"), &declaration),
            "%v = ",
        )
        .is_empty()
    };
    assert!(has_fix("inspect", "ptr") && has_fix("unblock", "ptr"));
    assert!(!has_fix("release", "ptr allocptr") && !has_fix("fill", "ptr writeonly"));
    for name in ["free", "_ZdlPv", "fread", "__isoc99_sscanf", "stat64", "_ZNSi4readEPcl"] {
        assert!(!has_fix(name, "ptr"), "{name}");
    }
}

#[test]
fn no_promise_reaches_across_a_lock_an_atomic_or_a_barrier() {
    let across = |code: &str| {
        let callees = "declare void @pthread_mutex_lock(ptr)\ndeclare void @spin_lock(ptr)\ndeclare void @wait_all() convergent
            define void @acquire() {\nfence acquire\nret void\n}";
        let body = looping(&format!("%v = load i32, ptr %p\nstore i32 0, ptr %q\n{code}"));
        ask(&module(&body, callees), "%v = ", |_, it| it.fixes.len() + it.remedies.len())
    };
    assert!(across("call void @opaque()") > 0);
    for code in [
        "call void @pthread_mutex_lock(ptr @a)",
        "call void @spin_lock(ptr @a)",
        "call void @wait_all()",
        "call void @acquire()",
        "atomicrmw add ptr @a, i32 1 acq_rel",
    ] {
        assert_eq!(across(code), 0, "{code}");
    }
}

#[test]
fn no_promise_contradicts_a_caller() {
    let with = |second| {
        let caller = format!(
            "define void @g() {{\ncall void @f(ptr @a, ptr {second}, i1 0, i64 0)\nret void\n}}"
        );
        fixes(&module("store i32 0, ptr %q\n%v = load i32, ptr %p", &caller), "%v = ").len()
    };
    assert_eq!([with("@b"), with("@a")], [2, 0]);
}

#[test]
fn only_loads_that_would_really_go_are_counted() {
    let body = "%v = load i32, ptr %p\n%at = getelementptr i32, ptr %p, i64 %i\n%varying = load i32, ptr %at
        store i32 0, ptr %q\nbr i1 %c, label %then, label %latch\nthen:
        %far = getelementptr i8, ptr %p, i64 8\n%rare = load i32, ptr %far";
    let text = module(&looping(body), "");
    assert_eq!(fixes(&text, "%v = ")[0], "`noalias` on `%p`: frees 1 load in this loop");
    assert_eq!(ask(&text, "%v = ", |_, it| it.remedies[0].guarded), 1);
    assert_eq!(fixes(&text, "%varying = "), [""; 0]);
    assert_eq!(
        fixes(&text, "%rare = ")[0],
        "`noalias` on `%p` and `dereferenceable(12)` on `%p`: frees 2 loads in this loop"
    );
}

#[test]
fn a_promise_may_leave_only_the_loops_own_updates() {
    let body = "%v = load i32, ptr %p\nstore i32 0, ptr %q\nstore i32 1, ptr %p";
    assert_eq!(
        fixes(&module(&looping(body), ""), "%v = ")[0],
        "`noalias` on `%p`: frees 1 load in this loop"
    );
    assert_eq!(fixes(&module(&looping(&body.replace("i32 1,", "i8 1,")), ""), "%v = "), [""; 0]);
}

#[test]
fn a_guard_alone_asks_for_dereferenceable() {
    let text =
        module(&looping("br i1 %c, label %then, label %latch\nthen:\n%v = load i32, ptr %p"), "")
            .replace("(ptr %p,", "(ptr align 2 %p,");
    let document = memssa_document::Document::new(text.clone());
    let mut fixed = text.clone();
    for (range, new) in quick_fixes(&document, text.find("%v =").unwrap())[0].edits.iter().rev() {
        fixed.replace_range(range.clone(), new);
    }
    assert!(fixed.contains("(ptr dereferenceable(4) align 4 %p,"), "{fixed}");
}

#[test]
fn old_ir_gets_old_attributes() {
    let fixes = fixes(&case("typed-pointer-fix"), "%v = ");
    assert_eq!(fixes, ["`nocapture` on parameter 1 of `@keep`: frees 1 load from a clobber"]);
}
