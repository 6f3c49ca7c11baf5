//! Origins, the order of captures, and induction.

use super::{case, gain, looping, module, twins, writers};

#[test]
fn a_cursor_stays_in_its_object_through_nested_loops() {
    let text = case("nested-cursor").replace("%key", "%v");
    assert_eq!(writers(&text, "%v = "), ["call @reset(%self)"]);
    twins(&text, "[ %out, %entry ]", "[ %self, %entry ]", "distinct-origins");
}

#[test]
fn another_field_of_any_element_is_no_writer() {
    twins(&case("other-field"), "i64 %i, i32 0", "i64 %n, i32 1", "stride-gap");
}

#[test]
fn a_call_cannot_reach_what_escapes_only_after_it() {
    let text = case("escapes-later");
    assert_eq!(writers(&text, "%v = "), ["store i32 1, ptr %x"]);
    twins(&text, "  store i32 1", "  call void @keep(ptr %x)\n  store i32 1", "captured-later");
}

#[test]
fn an_escape_counts_for_the_next_iteration() {
    let body = "store i32 1, ptr %x\ncall void @opaque()\n%v = load i32, ptr %x\n; here";
    let text = module(&format!("%x = alloca i32\n{}\ncall void @keep(ptr %x)", looping(body)), "");
    twins(&text, "; here", "store ptr %x, ptr @slot", "captured-later");
}

#[test]
fn an_escape_on_one_path_counts() {
    let body = "%x = alloca i32\nbr i1 %c, label %then, label %join\nthen:\ncall void @keep(ptr %x)\nret void
        join:\nstore i32 1, ptr %x\ncall void @opaque()\n%v = load i32, ptr %x";
    twins(&module(body, ""), "%x)\nret void", "%x)\nbr label %join", "captured-later");
}

#[test]
fn order_proves_nothing_after_setjmp() {
    let body = "%x = alloca i32\ncall i32 @mark()\ncall void @opaque()\n%v = load i32, ptr %x\ncall void @keep(ptr %x)";
    twins(
        &module(body, "declare i32 @mark() nounwind"),
        "nounwind",
        "returns_twice",
        "captured-later",
    );
}

#[test]
fn a_pointer_loaded_before_the_escape_is_another() {
    let body = "%x = alloca i32\n%old = load ptr, ptr @slot\nstore ptr %x, ptr @slot\n%new = load ptr, ptr @slot
        store i32 0, ptr %old\n%v = load i32, ptr %x";
    twins(&module(body, ""), "0, ptr %old", "0, ptr %new", "captured-later");
}

fn triangle(start: &str, step: &str) -> String {
    let inner = format!(
        "%first = {start}\nbr label %inner\ninner:\n%j = phi i64 [ %first, %loop ], [ %on, %inner ]
        %pivot = getelementptr inbounds i32, ptr %p, i64 %i\n%v = load i32, ptr %pivot
        %cell = getelementptr inbounds i32, ptr %p, i64 %j\nstore i32 %v, ptr %cell
        %on = {step}\nbr i1 %c, label %inner, label %done\ndone:"
    );
    module(&looping(&inner), "")
}

#[test]
fn an_index_that_starts_above_and_grows_never_comes_back() {
    let text = triangle("add nsw i64 %i, 1", "add nsw i64 %j, 1");
    twins(&text, "add nsw i64 %i, 1", "add nsw i64 %i, 0", "induction");
    twins(&text, "add nsw i64 %i, 1", "add i64 %i, 1", "induction");
    twins(&text, "add nsw i64 %j, 1", "add i64 %j, 1", "induction");
    twins(&text, "add nsw i64 %j, 1", "add nsw i64 %j, -1", "induction");
    twins(&text.replace("store i32 %v", "store i32 0"), "load i32", "load i64", "induction");
}

#[test]
fn an_index_that_starts_below_and_falls_never_comes_back() {
    twins(&triangle("add nsw i64 %i, -1", "sub nsw i64 %j, 1"), "sub nsw", "add nsw", "induction");
}

#[test]
fn an_earlier_row_has_written_the_pivot() {
    let text = triangle("add nsw i64 %i, 1", "add nsw i64 %j, 1");
    assert_eq!(writers(&text, "%v = "), ["store i32 %v, ptr %cell"]);
    assert_eq!(gain(&text, "%v = "), Some("induction"));
}
