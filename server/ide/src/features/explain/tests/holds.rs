//! What holds a load in its loop.

use memssa_analysis::internal::Hold;

use super::{ask, looping, module};

#[track_caller]
fn hold(body: &str) -> &'static str {
    let bump = "define void @bump(ptr %x) {\nstore i32 0, ptr %x\nret void\n}";
    ask(&module(&looping(body), bump), "%v = ", |_, it| match it.in_loop.unwrap().hold {
        Hold::Varies(_) => "varies",
        Hold::Updated => "updated",
        Hold::Blocked => "blocked",
        Hold::Follows(_) => "follows",
        Hold::Guarded(_) => "guarded",
        Hold::Free => "free",
        Hold::Unknown => "unknown",
    })
}

fn guarded(code: &str) -> String {
    format!("br i1 %c, label %then, label %latch\nthen:\n{code}")
}

#[test]
fn a_loop_updates_or_only_may_write() {
    assert_eq!(hold("%v = load i32, ptr %p\nstore i32 0, ptr %q"), "blocked");
    assert_eq!(hold("%v = load i32, ptr %p\nstore i32 0, ptr %p"), "updated");
    assert_eq!(hold("%v = load i32, ptr %p\ncall void @bump(ptr %q)"), "blocked");
    assert_eq!(hold("%v = load i32, ptr %p\ncall void @bump(ptr %p)"), "updated");
    assert_eq!(hold("%v = load i32, ptr @a\ncall void @bump(ptr @b)"), "free");
}

#[test]
fn a_guard_is_blamed_only_for_an_address_that_stays() {
    assert_eq!(hold(&guarded("%v = load i32, ptr %p")), "guarded");
    assert_eq!(hold(&guarded("%v = load i32, ptr @a")), "free");
    assert_eq!(
        hold(&guarded("%at = getelementptr i32, ptr %p, i64 %i\n%v = load i32, ptr %at")),
        "varies"
    );
}

#[test]
fn an_address_is_as_steady_as_the_load_that_it_comes_from() {
    let chain =
        |store| format!("%to = load ptr, ptr @slot\n%v = load i32, ptr %to, !tbaa !3\n{store}");
    assert_eq!(hold(&chain("")), "free");
    assert_eq!(hold(&chain("store float 0.0, ptr %q, !tbaa !4")), "follows");
    assert_eq!(hold(&chain("store ptr %q, ptr @slot, !tbaa !4")), "varies");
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
