//! Each piece of evidence against `noalias` on `@f`'s first parameter, with a twin that has none.

use std::sync::Arc;

use ir_grammar::{Identifier, TextModule};

use super::PointsTo;

const PRELUDE: &str = "
%S = type { ptr, ptr, i32 }
@a = internal global %S zeroinitializer
@b = internal global %S zeroinitializer
@shared = global %S zeroinitializer
@slot = internal global ptr null
declare void @unknown()
declare ptr @strchr(ptr, i32) memory(argmem: read)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define ptr @same(ptr %x) { ret ptr %x }
define void @set(ptr %to, ptr %value) {
  store ptr %value, ptr %to
  ret void
}";

const WRITES_Q: &str = "store i32 0, ptr %q";
const WRITES_BUFFER: &str = "%data = load ptr, ptr %p\nstore i8 0, ptr %data";

/// `@f` reads a field of `%p` and then runs `body`. `@main` has the locals `%x`, `%y` and `%z`.
fn is_contradicted(body: &str, main: &str) -> bool {
    let text = format!(
        "define void @f(ptr %p, ptr %q) {{
           %field = getelementptr %S, ptr %p, i64 0, i32 2
           %v = load i32, ptr %field
           {body}
           ret void
         }}
         define void @main(i1 %c, i64 %i, ptr %function) {{
           %x = alloca %S\n%y = alloca %S\n%z = alloca %S
           {main}
           ret void
         }}{PRELUDE}"
    );
    let module = TextModule::new(&text);
    let functions = module.functions().map(|(_, parsed)| {
        assert!(parsed.diagnostics.is_empty(), "{:?}\n{text}", parsed.diagnostics);
        Arc::new(parsed.value)
    });
    PointsTo::new(functions, []).unwrap().has_other_access(&Identifier::from_spelling("f"), 0)
}

/// `HOLE` is filled with what contradicts the promise, and then with what does not.
#[track_caller]
fn twins(body: &str, main: &str, [contradicting, harmless]: [&str; 2]) {
    let with = |it| is_contradicted(&body.replace("HOLE", it), &main.replace("HOLE", it));
    assert_eq!([with(contradicting), with(harmless)], [true, false]);
}

#[test]
fn a_caller_passes_two_pointers_into_one_object() {
    for second in [
        "getelementptr i8, ptr HOLE, i64 0",
        "getelementptr i8, ptr HOLE, i64 %i",
        "select i1 %c, ptr HOLE, ptr %z",
        "call ptr @same(ptr HOLE)",
        "call ptr @strchr(ptr HOLE, i32 0)",
    ] {
        twins(WRITES_Q, &format!("%w = {second}\ncall void @f(ptr %x, ptr %w)"), ["%x", "%y"]);
    }
}

#[test]
fn two_readers_may_share_an_object() {
    twins("HOLE", "call void @f(ptr %x, ptr %x)", [WRITES_Q, "%w = load i32, ptr %q"]);
}

#[test]
fn calls_do_not_mix_their_arguments() {
    let main = "%s = call ptr @same(ptr %x)\n%t = call ptr @same(ptr %y)
        call void @f(ptr %s, ptr %t)\ncall void @f(ptr %t, ptr HOLE)";
    twins(WRITES_Q, main, ["%y", "%x"]);
}

#[test]
fn the_fields_of_a_struct_stay_apart() {
    let main = "%second = getelementptr %S, ptr %z, i64 0, i32 1
        call void @set(ptr %z, ptr %x)\ncall void @set(ptr %second, ptr HOLE)
        %s = load ptr, ptr %z\n%t = load ptr, ptr %second\ncall void @f(ptr %s, ptr %t)";
    twins(WRITES_Q, main, ["%x", "%y"]);
}

#[test]
fn a_struct_points_into_itself() {
    twins(WRITES_BUFFER, "store ptr HOLE, ptr %x\ncall void @f(ptr %x, ptr null)", ["%x", "%y"]);
    twins(&format!("store ptr HOLE, ptr %p\n{WRITES_BUFFER}"), "", ["%field", "%q"]);
    let copied = "store ptr HOLE, ptr %z
        call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %z, i64 24, i1 0)
        call void @f(ptr %x, ptr null)";
    twins(WRITES_BUFFER, copied, ["%x", "%y"]);
    // No call shows it, but other structs of the type are made so.
    let inner = "%inner = getelementptr %S, ptr %x, i64 0, i32 2\nstore ptr HOLE, ptr %x";
    twins(WRITES_BUFFER, inner, ["%inner", "%y"]);
}

#[test]
fn only_the_field_that_leads_back_counts_against_other_structs_of_the_type() {
    let main = "%back = getelementptr %S, ptr %x, i64 0, i32 HOLE\nstore ptr %x, ptr %back";
    twins(WRITES_BUFFER, main, ["0", "1"]);
}

#[test]
fn an_index_into_an_array_of_numbers_leaves_the_fields_apart() {
    let main = "%back = getelementptr %S, ptr %x, i64 0, i32 1\nstore ptr %x, ptr %back
        %array = getelementptr i8, ptr %x, i64 16
        %element = getelementptr [2 x HOLE], ptr %array, i64 0, i64 %i";
    twins(WRITES_BUFFER, main, ["ptr", "i16"]);
}

#[test]
fn the_results_of_a_hook_are_apart_and_those_of_a_method_are_not() {
    let main = "%slot = getelementptr %S, ptr %z, i64 0, i32 1
        %context = load ptr, ptr %z\n%hook = load ptr, ptr HOLE
        %s = call ptr %hook(ptr %context)\n%t = call ptr %hook(ptr %context)
        call void @f(ptr %s, ptr %t)";
    twins(WRITES_Q, main, ["%context", "%slot"]);
}

#[test]
fn the_object_is_written_by_name() {
    let call = "call void @f(ptr HOLE, ptr null)";
    twins(
        "%w = load ptr, ptr @slot\nstore i8 0, ptr %w",
        &format!("store ptr @a, ptr @slot\n{call}"),
        ["@a", "@b"],
    );
    twins("call void @set(ptr HOLE, ptr null)", "", ["@a", "@slot"]);
}

#[test]
fn unknown_code_can_name_a_global_that_is_not_internal() {
    twins("call void @unknown()", "call void @f(ptr HOLE, ptr null)", ["@shared", "@a"]);
}

#[test]
fn a_call_through_a_pointer_counts_once_the_address_is_taken() {
    twins(WRITES_Q, "store ptr HOLE, ptr %z\ncall void %function(ptr %x, ptr %x)", ["@f", "@set"]);
}

#[test]
fn a_function_is_its_own_caller() {
    twins(&format!("{WRITES_Q}\ncall void @f(ptr %q, ptr HOLE)"), "", ["%q", "%p"]);
}
