//! The moves of the `memcpy` pass.

use expect_test::expect;

use super::{check, moved, optimized};
use crate::Pass;

#[test]
fn a_copy_of_undefined_memory_goes() {
    let body = "%t = alloca [16 x i8]
        store i8 1, ptr %t
        call void @llvm.lifetime.start(ptr %t)
        $0call void @llvm.memcpy(ptr %p, ptr %t, i64 16, i1 false)
        ret i32 0";
    check(
        "Drop",
        body,
        &[("i1 false", "i1 true")],
        expect![[r#"
        %t = alloca [16 x i8]
        store i8 1, ptr %t
        call void @llvm.lifetime.start(ptr %t)
        ret i32 0
        -- It is volatile or atomic
    "#]],
    );
    let written = super::module(&body.replace("call void @llvm.lifetime.start(ptr %t)", ""));
    assert!(!optimized(&written.replace("$0", ""), &[Pass::Memcpy]).1.contains("drop"));
}

#[test]
fn a_copy_of_a_memset_becomes_one() {
    let body = "call void @llvm.memset(ptr %q, i8 7, i64 16, i1 false)
        %half = getelementptr i8, ptr %q, i64 8
        $0tail call void @llvm.memcpy(ptr align 4 %p, ptr %half, i64 8, i1 false) ; stays
        ret i32 0";
    let twins = [("i64 16", "i64 15"), ("i64 16, i1 false", "i64 16, i1 true")];
    check(
        "Turn",
        body,
        &twins,
        expect![[r#"
        call void @llvm.memset(ptr %q, i8 7, i64 16, i1 false)
        %half = getelementptr i8, ptr %q, i64 8
        call void @llvm.memset.p0.i64(ptr align 4 %p, i8 7, i64 8, i1 false) ; stays
        ret i32 0
        -- Line 2 is not sure to have written all of its source
        -- Line 2 is volatile or atomic
    "#]],
    );
}

#[test]
fn undefined_bytes_take_the_value_of_the_memset() {
    let body = "%t = alloca [16 x i8]
        call void @llvm.memset(ptr %t, i8 7, i64 8, i1 false)
        $0call void @llvm.memcpy(ptr %p, ptr %t, i64 16, i1 false)
        ret i32 0";
    check(
        "Turn",
        body,
        &[("x i8]", "x i8]\nstore i128 0, ptr %t")],
        expect![[r#"
        %t = alloca [16 x i8]
        call void @llvm.memset(ptr %t, i8 7, i64 8, i1 false)
        call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 16, i1 false)
        ret i32 0
        -- Line 4 is not sure to have written all of its source
    "#]],
    );
}

#[test]
fn a_copy_of_a_copy_reads_the_original() {
    let body = "%t = alloca [16 x i8]
        call void @llvm.memcpy(ptr %t, ptr align 16 %q, i64 16, i1 false)
        %part = getelementptr i8, ptr %t, i64 4
        $0call void @llvm.memcpy(ptr %p, ptr %part, i64 12, i1 false)
        ret i32 0";
    let twins = [
        ("i64 12", "i64 13"),
        ("%part =", "store i8 0, ptr %p\n%part ="),
        ("%part =", "store i64 0, ptr %t\n%part ="),
        ("%part =", "fence release\n%part ="),
    ];
    check(
        "Forward",
        body,
        &twins,
        expect![[r#"
        %t = alloca [16 x i8]
        call void @llvm.memcpy(ptr %t, ptr align 16 %q, i64 16, i1 false)
        %part = getelementptr i8, ptr %t, i64 4
        %part.7 = getelementptr i8, ptr %q, i64 4
        call void @llvm.memmove.p0.p0.i64(ptr %p, ptr align 4 %part.7, i64 12, i1 false)
        ret i32 0
        -- Line 3 is not sure to have written all of its source
        -- Line 4 may write or free the original first (not proved to be another object)
        -- Line 4 may write its source, and is neither a copy nor a memset
        -- Line 4 may write its source, and is neither a copy nor a memset
    "#]],
    );
}

#[test]
fn a_copy_back_goes() {
    let body = "call void @llvm.memcpy(ptr %p, ptr %q, i32 %n, i1 false)
        $0call void @llvm.memcpy(ptr %q, ptr %p, i32 %n, i1 false)
        ret i32 0";
    check(
        "Forward",
        body,
        &[("memcpy", "memmove"), ("i32 %n, i1", "i32 4, i1")],
        expect![[r#"
        call void @llvm.memcpy(ptr %p, ptr %q, i32 %n, i1 false)
        ret i32 0
        -- Line 2 may copy between overlapping bytes
        -- Line 2 is not sure to have written all of its source
    "#]],
    );
}

#[test]
fn a_call_fills_the_destination_itself() {
    let body = "%t = alloca i64, align 8
        call void @make(ptr %t)
        %field = getelementptr i8, ptr %p, i64 8
        $0call void @llvm.memcpy(ptr align 8 %field, ptr %t, i64 8, i1 false)
        ret i32 0";
    let twins = [
        ("ptr align 8", "ptr align 4"),
        ("i64 8, i1", "i64 4, i1"),
        ("%field =", "%v = load i8, ptr %q\n%field ="),
        ("%field =", "%v = load i8, ptr %t\n%field ="),
        ("%field =", "br label %next\nnext:\n%field ="),
        ("%field =", "call void @may_exit()\n%field ="),
        ("getelementptr i8, ptr %p, i64 8", "select i1 %c, ptr %p, ptr %q"),
        ("@make(ptr captures(none))", "@make(ptr captures(address))"),
    ];
    check(
        "Build",
        body,
        &twins,
        expect![[r#"
        %t = alloca i64, align 8
        %field = getelementptr i8, ptr %p, i64 8
        call void @make(ptr %field)
        ret i32 0
        -- Line 3 counts on more alignment than the other pointer is known to have
        -- It copies only part of its source
        -- Line 4 may read or write its destination first (not proved to be another object)
        -- Line 4 uses its source too
        -- Line 3 fills its source in another block
        -- Line 4 may unwind or never finish, and the destination is neither `writable` nor `dead_on_unwind`
        -- Line 4 computes its destination too late
        -- Line 3 may keep or compare the address of a local
    "#]],
    );
}

#[test]
fn a_result_is_written_early_only_where_unwinding_discards_it() {
    let text = "declare void @make(ptr captures(none))
define void @f(ptr noalias writable dead_on_unwind dereferenceable(8) %p) {
  %t = alloca i64, align 1
  call void @make(ptr %t)
  $0call void @llvm.memcpy(ptr %p, ptr %t, i64 8, i1 false)
  ret void
}";
    assert!(moved("Build", text).unwrap().contains("  call void @make(ptr %p)\n  ret"));
    let twins = [
        " writable",
        " dead_on_unwind",
        " writable dead_on_unwind",
        " dereferenceable(8)",
        " noalias",
    ];
    let refusals =
        twins.map(|promise| moved("Build", &text.replace(promise, "")).unwrap_err() + "\n");
    expect![[r#"
        Line 4 may unwind or never finish, and the destination is not known to be `writable` in full
        Line 4 may unwind or never finish, and the destination is not `noalias` and `dead_on_unwind`
        Line 4 may unwind or never finish, and the destination is neither `writable` nor `dead_on_unwind`
        Line 4 may unwind or never finish, and the destination is not known to be `writable` in full
        Line 4 may read or write its destination first (`reachable`)
    "#]].assert_eq(&refusals.concat());
}

#[test]
fn a_local_destination_starts_its_life_earlier_and_is_realigned() {
    let body = "%d = alloca i64, align 1
        %t = alloca i64, align 8
        br label %loop
        loop:
        call void @llvm.lifetime.start(ptr %t)
        call void @make(ptr %t), !noalias !0
        call void @llvm.lifetime.start(ptr %d)
        $0call void @llvm.memcpy(ptr %d, ptr %t, i64 8, i1 false)
        br label %loop";
    let twins = [
        ("call void @llvm.lifetime.start(ptr %t)", ""),
        ("!noalias !0", "!noalias !0\ncall void @llvm.lifetime.end(ptr %d)"),
    ];
    check(
        "Build",
        body,
        &twins,
        expect![[r#"
        %d = alloca i64, align 8
        %t = alloca i64, align 8
        br label %loop
        loop:
        call void @llvm.lifetime.start(ptr %t)
        call void @llvm.lifetime.start(ptr %d)
        call void @make(ptr %d)
        br label %loop
        -- Line 7 may run again, and find what it left in the source
        -- Line 8 may read or write its destination first (`passed-to-call`)
    "#]],
    );
}

#[test]
fn a_kept_pointer_must_not_be_used_or_compared() {
    let body = "%d = alloca i64
        %t = alloca i64
        call void @keep(ptr %t)
        $0call void @llvm.memcpy(ptr %d, ptr %t, i64 8, i1 false)
        %v = load i32, ptr %d
        ret i32 %v";
    let twins = [
        ("%v =", "call void @anything()\n%v ="),
        ("%v =", "call void @llvm.lifetime.end(ptr %t)\ncall void @keep(ptr %d)\n%v ="),
    ];
    check(
        "Build",
        body,
        &twins,
        expect![[r#"
        %d = alloca i64
        %t = alloca i64
        call void @keep(ptr %d)
        %v = load i32, ptr %d
        ret i32 %v
        -- Line 4 may keep or compare the address of a local
        -- Line 4 may keep or compare the address of a local
    "#]],
    );
}

#[test]
fn a_byval_argument_needs_no_copy() {
    let body = "%t = alloca i64
        call void @llvm.memcpy(ptr %t, ptr align 8 %q, i64 8, i1 false)
        %v = load i32, ptr %t
        $0call void @keep(ptr byval(i64) align 8 %t)
        ret i32 %v";
    let twins = [
        ("ptr align 8 %q", "ptr align 4 %q"),
        ("byval(i64)", "byval(i128)"),
        ("%v =", "call void @anything()\n%v ="),
    ];
    check(
        "Pass",
        body,
        &twins,
        expect![[r#"
        %t = alloca i64
        call void @llvm.memcpy(ptr %t, ptr align 8 %q, i64 8, i1 false)
        %v = load i32, ptr %t
        call void @keep(ptr byval(i64) align 8 %q)
        ret i32 %v
        -- It counts on more alignment than the other pointer is known to have
        -- Line 3 is not sure to have written all of its source
        -- Line 4 may write or free the original first (`reachable`)
    "#]],
    );
}

#[test]
fn two_locals_become_one() {
    let body = "%d = alloca i32, align 8
        %s = alloca i32, align 4
        call void @llvm.lifetime.start(ptr %s)
        store i32 %n, ptr %s, !noalias !0
        call void @llvm.lifetime.start(ptr %d)
        $0call void @llvm.memcpy(ptr %d, ptr %s, i64 4, i1 false)
        %w = load i32, ptr %s
        store i8 1, ptr %d
        %v = load i32, ptr %d
        ret i32 %v";
    let twins = [
        ("%v =", "%x = load i32, ptr %s\n%v ="),
        ("%w =", "store i32 0, ptr %s\n%w ="),
        ("$0", "store i8 0, ptr %d\n$0"),
        ("%w =", "store ptr %s, ptr %p\n%w ="),
        (
            "%w =",
            "call void @keep(ptr captures(address) readonly %s)\ncall void @keep(ptr captures(address) %d)\n%w =",
        ),
    ];
    check(
        "Merge",
        body,
        &twins,
        expect![[r#"
        %s = alloca i32, align 8
        store i32 %n, ptr %s
        %w = load i32, ptr %s
        store i8 1, ptr %s
        %v = load i32, ptr %s
        ret i32 %v
        -- Line 10 may use one local while the other holds something else
        -- Line 11 may use one local while the other holds something else
        -- It may use one local while the other holds something else
        -- Line 8 may keep or compare the address of a local
        -- Line 9 may keep or compare the address of a local
    "#]],
    );
}

#[test]
fn a_memmove_that_cannot_overlap_is_a_memcpy() {
    let body = "%next = getelementptr i8, ptr %p, i64 8
        $0call void @llvm.memmove(ptr %p, ptr %next, i64 8, i1 false)
        ret i32 0";
    check(
        "Make",
        body,
        &[("i64 8, i1", "i64 9, i1"), ("false", "true")],
        expect![[r#"
        %next = getelementptr i8, ptr %p, i64 8
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %next, i64 8, i1 false)
        ret i32 0
        -- It may copy between overlapping bytes
        -- It is volatile or atomic
    "#]],
    );
}

#[test]
fn an_intrinsic_is_declared_once_and_never_for_typed_pointers() {
    let function = |name: &str, ty: &str| {
        format!(
            "define void @{name}({ty} noalias %p, {ty} %q) {{\r
  call void @llvm.memmove.p0.p0.i32({ty} %p, {ty} %q, i32 8, i1 false)\r
  ret void\r
}}\r\n"
        )
    };
    let text = function("f", "ptr") + &function("g", "ptr") + &function("old", "i8*");
    let (after, report) = optimized(&text, &[Pass::Memcpy]);
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    expect![[r#"
        define void @f(ptr noalias %p, ptr %q) {
          call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 8, i1 false)
          ret void
        }

        declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
        define void @g(ptr noalias %p, ptr %q) {
          call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 8, i1 false)
          ret void
        }
        define void @old(i8* noalias %p, i8* %q) {
          call void @llvm.memmove.p0.p0.i32(i8* %p, i8* %q, i32 8, i1 false)
          ret void
        }
        2: memcpy: make the memmove a memcpy
        2: memcpy: cannot forward the copy's source: it copies memory as the function found it
        6: memcpy: make the memmove a memcpy
        6: memcpy: cannot forward the copy's source: it copies memory as the function found it
        10: memcpy: cannot forward the copy's source: it copies memory as the function found it
        10: memcpy: cannot make the memmove a memcpy: it has typed pointers, which would need casts
    "#]]
    .assert_eq(&(after.replace('\r', "") + &report));
}
