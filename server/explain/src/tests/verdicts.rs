//! What holds a load in its loop.

use memssa_analysis::explain::HoistVerdict;

use super::{ask, looping, module};

#[track_caller]
fn in_loop(body: &str) -> &'static str {
    let bump = "define void @bump(ptr %x) {\nstore i32 0, ptr %x\nret void\n}";
    verdict(&module(&looping(body), bump))
}

#[track_caller]
fn verdict(text: &str) -> &'static str {
    ask(text, "%v = ", |_, it| match it.in_loop.unwrap().verdict {
        HoistVerdict::Varies(_) => "varies",
        HoistVerdict::Updated => "updated",
        HoistVerdict::Blocked => "blocked",
        HoistVerdict::Follows(_) => "follows",
        HoistVerdict::Guarded(..) => "guarded",
        HoistVerdict::Pinned(_) => "pinned",
        HoistVerdict::Free => "free",
        HoistVerdict::Unknown => "unknown",
    })
}

fn guarded(code: &str) -> String {
    format!("br i1 %c, label %then, label %latch\nthen:\n{code}")
}

#[test]
fn a_loop_updates_or_only_may_write() {
    assert_eq!(in_loop("%v = load i32, ptr %p\nstore i32 0, ptr %q"), "blocked");
    assert_eq!(in_loop("%v = load i32, ptr %p\nstore i32 0, ptr %p"), "updated");
    assert_eq!(in_loop("%v = load i32, ptr %p\ncall void @bump(ptr %q)"), "blocked");
    assert_eq!(in_loop("%v = load i32, ptr %p\ncall void @bump(ptr %p)"), "updated");
    assert_eq!(in_loop("%v = load i32, ptr @a\ncall void @bump(ptr @b)"), "free");
}

#[test]
fn a_guard_is_blamed_only_for_an_address_that_stays() {
    assert_eq!(in_loop(&guarded("%v = load i32, ptr %p")), "guarded");
    assert_eq!(in_loop(&guarded("%v = load i32, ptr @a")), "free");
    assert_eq!(
        in_loop(&guarded("%at = getelementptr i32, ptr %p, i64 %i\n%v = load i32, ptr %at")),
        "varies"
    );
}

#[test]
fn an_address_is_as_steady_as_the_load_that_it_comes_from() {
    let chain =
        |store| format!("%to = load ptr, ptr @slot\n%v = load i32, ptr %to, !tbaa !3\n{store}");
    assert_eq!(in_loop(&chain("")), "free");
    assert_eq!(in_loop(&chain("store float 0.0, ptr %q, !tbaa !4")), "follows");
    assert_eq!(in_loop(&chain("store ptr %q, ptr @slot, !tbaa !4")), "varies");
}

#[test]
fn causes_inside_the_loop_come_first_and_hold_every_writer_once() {
    let body = looping(
        "%v = load i32, ptr %p\nstore i32 0, ptr %q\ncall void @opaque()\nstore i32 1, ptr %q",
    );
    let causes = ask(&module(&format!("store i32 0, ptr %p\n{body}"), ""), "%v = ", |_, it| {
        Vec::from_iter(it.causes.iter().map(|it| (it.is_blocker, it.writers.len())))
    });
    assert_eq!(causes, [(true, 2), (true, 1), (false, 1)]);
}

/// The verdict on `%v` behind a branch, with code before the loop.
#[track_caller]
fn hold_after(before: &str, load: &str) -> &'static str {
    let body = format!("{before}\n{}", looping(&guarded(load)));
    verdict(&module(&body, "declare void @release(ptr) memory(argmem: readwrite)"))
}

#[test]
fn a_branch_is_not_blamed_for_bytes_that_were_accessed_before_the_loop() {
    let load = "%v = load i32, ptr %p, align 4";
    assert_eq!(hold_after("load i32, ptr %p, align 4", load), "free");
    assert_eq!(hold_after("store i64 0, ptr %p, align 8", load), "free");
    assert_eq!(hold_after("call void @release(ptr %p)\nload i32, ptr %p, align 4", load), "free");
    for before in [
        "load i32, ptr %q, align 4",
        "load i16, ptr %p, align 4",
        "load i32, ptr %p, align 1",
        "load volatile i32, ptr %p, align 4",
        "load i32, ptr %p, align 4\ncall void @release(ptr %p)",
    ] {
        assert_eq!(hold_after(before, load), "guarded", "{before}");
    }
    let field =
        |flags| format!("%at = getelementptr {flags} i8, ptr %p, i64 4\n%v = load i8, ptr %at");
    let before = "%first = getelementptr i8, ptr %p, i64 4\nload i8, ptr %first";
    assert_eq!(hold_after(before, &field("")), "free");
    assert_eq!(hold_after(before, &field("inbounds")), "guarded");
}

#[test]
fn the_access_must_lie_on_every_way() {
    let ways = |second: &str| {
        let body = format!(
            "br i1 %c, label %one, label %two\none:\nload i32, ptr %p\nbr label %loop
             two:\n{second}\nbr label %loop\nloop:\n{}\nbr label %latch
             latch:\nbr i1 %c, label %loop, label %exit\nexit:",
            guarded("%v = load i32, ptr %p")
        );
        verdict(&module(&body, ""))
    };
    assert_eq!([ways("store i32 0, ptr %p"), ways("")], ["free", "guarded"]);
    assert_eq!(in_loop(&format!("load i32, ptr %p\n{}", guarded("%v = load i32, ptr %p"))), "free");
}

#[test]
fn a_store_by_the_same_access_path_updates() {
    let chain = |again: &str, offset| {
        in_loop(&format!(
            "%io = load ptr, ptr %p\n%room = getelementptr i8, ptr %io, i64 8\n%v = load i32, ptr %room
             {again}\n%at = getelementptr i8, ptr %again, i64 {offset}\nstore i32 0, ptr %at"
        ))
    };
    assert_eq!(chain("%again = load ptr, ptr %p", 8), "updated");
    assert_eq!(chain("%again = load ptr, ptr %p", 4), "blocked");
    assert_eq!(chain("%again = load ptr, ptr %q", 8), "blocked");
    let joined = |from| {
        guarded(&format!(
            "%new = load ptr, ptr {from}\nbr label %join
             join:\n%again = phi ptr [ %io, %loop ], [ %new, %then ]"
        ))
        .replace("%latch", "%join")
    };
    assert_eq!([chain(&joined("%p"), 8), chain(&joined("%q"), 8)], ["updated", "blocked"]);
}

#[test]
fn a_library_function_updates_its_output() {
    let library = "@optarg = external global ptr\n@text = global [9 x i8] zeroinitializer
        declare i32 @__isoc99_sscanf(ptr, ptr, ...)\ndeclare i32 @getopt(i32, ptr, ptr)
        declare i64 @read(i32, ptr, i64)\n";
    let text = |call: &str, base: &str, offset: u8| {
        let load =
            format!("%at = getelementptr i8, ptr {base}, i64 {offset}\n%v = load i8, ptr %at");
        module(&looping(&format!("call {call}\n{load}")), library)
    };
    let scan = "i32 (ptr, ptr, ...) @__isoc99_sscanf(ptr %q, ptr @a, ptr %p, ptr @text)";
    let (read, options) = ("i64 @read(i32 0, ptr %p, i64 8)", "i32 @getopt(i32 1, ptr %p, ptr %q)");
    for (call, base, offset, expected) in [
        (scan, "%p", 0, "updated"),
        (scan, "%p", 4, "blocked"),
        (scan, "%q", 0, "blocked"),
        (scan, "@text", 8, "updated"),
        (read, "%p", 7, "updated"),
        (read, "%p", 8, "blocked"),
        (options, "@optarg", 0, "updated"),
        (options, "@text", 0, "blocked"),
    ] {
        assert_eq!(verdict(&text(call, base, offset)), expected, "{call} {base} {offset}");
    }
    let own = "define i64 @read(i32, ptr, i64) {\ncall void @opaque()\nret i64 0\n}";
    let text = text(read, "%p", 0).replace("declare i64 @read(i32, ptr, i64)", own);
    assert_eq!(verdict(&text), "blocked");
}
