//! Dead, redundant and shortened writes.

use expect_test::expect;

use super::{check, module, optimized};
use crate::Pass;

#[test]
fn several_writes_together_cover_one() {
    check(
        "Remove",
        "e: %high = getelementptr i8, ptr %p, i64 4
         $0call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
         store i32 1, ptr %p
         %x = load i32, ptr %p
         store i32 2, ptr %high
         ret i32 %x",
        &[
            ("store i32 2", "store i16 2"),
            ("load i32, ptr %p", "load i32, ptr %high"),
            ("i1 false", "i1 true"),
        ],
        expect![[r#"
            e: %high = getelementptr i8, ptr %p, i64 4
            store i32 1, ptr %p
            %x = load i32, ptr %p
            store i32 2, ptr %high
            ret i32 %x
            -- Line 7 leaves the function with the stored value in place
            -- Line 5 may read the stored value (`overlapping-offsets`)
            -- It is volatile or atomic
        "#]],
    );
}

#[test]
fn a_write_of_unknown_length_is_covered_by_one_as_long() {
    check(
        "Remove",
        "e: %m = add i32 %n, 0
         $0call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 false)
         call void @llvm.memset.p0.i32(ptr %p, i8 1, i32 %n, i1 false)
         ret i32 0",
        &[("i8 1, i32 %n", "i8 1, i32 %m"), ("i8 1, i32 %n", "i8 1, i32 1000")],
        expect![[r#"
            e: %m = add i32 %n, 0
            call void @llvm.memset.p0.i32(ptr %p, i8 1, i32 %n, i1 false)
            ret i32 0
            -- Line 5 leaves the function with the stored value in place
            -- Line 5 leaves the function with the stored value in place
        "#]],
    );
}

#[test]
fn a_store_before_a_free_is_dead() {
    check(
        "Remove",
        "e: %at = getelementptr i32, ptr %p, i32 %n
         $0store i32 1, ptr %at
         call void @release(ptr %p)
         ret i32 0",
        &[("@release(ptr %p)", "@release(ptr %q)"), ("allockind(\"free\")", "")],
        expect![[r#"
            e: %at = getelementptr i32, ptr %p, i32 %n
            call void @release(ptr %p)
            ret i32 0
            -- Line 4 may read the stored value (`passed-to-call`)
            -- Line 4 may read the stored value (`passed-to-call`)
        "#]],
    );
}

#[test]
fn a_store_to_an_allocation_that_nobody_gets_is_dead() {
    check(
        "Remove",
        "e: %new = call ptr @zeroed(i64 8)
         $0store i32 1, ptr %new
         call void @anything()
         ret i32 0",
        &[
            ("ret i32 0", "store ptr %new, ptr %p  ret i32 0"),
            ("noalias ptr @zeroed", "ptr @zeroed"),
        ],
        expect![[r#"
            e: %new = call ptr @zeroed(i64 8)
            call void @anything()
            ret i32 0
            -- Line 5 leaves the function with the stored value in place
            -- Line 4 may read the stored value (`reachable`)
        "#]],
    );
}

#[test]
fn an_argument_may_be_dead_once_the_function_is_left() {
    let body = "e: store i32 1, ptr %p\ncall void @may_exit()\nstore i32 2, ptr %p\nret i32 0";
    let stores_left = |attribute: &str| {
        let text = module(body).replacen("ptr %p", &format!("ptr {attribute} %p"), 1);
        optimized(&text, &[Pass::Dse]).0.matches("store").count()
    };
    assert_eq!(
        ["", "dead_on_unwind", "dead_on_return", "dead_on_return(2)"].map(stores_left),
        [2, 1, 0, 2]
    );
}

#[test]
fn a_call_that_initializes_overwrites() {
    check(
        "Remove",
        "e: %own = alloca i32
         $0store i32 1, ptr %own
         call void @init(ptr %own, ptr %p)
         %x = load i32, ptr %own
         ret i32 %x",
        &[
            ("(0, 4)", "(0, 2)"),
            ("ptr %own, ptr %p", "ptr %own, ptr %own"),
            ("alloca i32", "alloca i32  store ptr %own, ptr %q"),
        ],
        expect![[r#"
            e: %own = alloca i32
            call void @init(ptr %own, ptr %p)
            %x = load i32, ptr %own
            ret i32 %x
            -- Line 4 may read the stored value (`passed-to-call`)
            -- Line 4 may read the stored value (`captured`)
            -- Line 4 may read the stored value (`captured`)
        "#]],
    );
}

#[test]
fn a_load_cannot_read_an_object_that_escapes_later() {
    check(
        "Remove",
        "e: %own = alloca i32
         $0store i32 1, ptr %own
         %found = load ptr, ptr %p
         %x = load i32, ptr %found
         store i32 2, ptr %own
         store ptr %own, ptr %q
         ret i32 %x",
        &[("alloca i32", "alloca i32  store ptr %own, ptr %q")],
        expect![[r#"
            e: %own = alloca i32
            %found = load ptr, ptr %p
            %x = load i32, ptr %found
            store i32 2, ptr %own
            store ptr %own, ptr %q
            ret i32 %x
            -- Line 5 may read the stored value (not proved to be another object)
        "#]],
    );
}

#[test]
fn a_store_of_what_was_loaded_is_redundant() {
    check(
        "Remove",
        "e: %x = load i32, ptr @a
         br i1 %c, label %left, label %join
         left: store i32 1, ptr @b  br label %join
         join:
         $0store i32 %x, ptr @a
         ret i32 0",
        &[
            ("1, ptr @b", "1, ptr %p"),
            ("load i32, ptr @a", "load i32, ptr @b"),
            ("load i32", "load volatile i32"),
        ],
        expect![[r#"
            e: %x = load i32, ptr @a
            br i1 %c, label %left, label %join
            left: store i32 1, ptr @b  br label %join
            join:
            ret i32 0
            -- Line 7 leaves the function with the stored value in place
            -- Line 7 leaves the function with the stored value in place
            -- Line 7 leaves the function with the stored value in place
        "#]],
    );
}

#[test]
fn a_store_of_what_every_path_stored_is_redundant() {
    check(
        "Remove",
        "e: br i1 %c, label %left, label %right
         left: store i32 -1, ptr %p  br label %join
         right: call void @llvm.memset.p0.i64(ptr %p, i8 255, i64 8, i1 false)  br label %join
         join: call void @peek()
         $0store i32 -1, ptr %p
         ret i32 0",
        &[("i8 255", "i8 1"), ("i64 8", "i64 2"), ("call void @peek()", "call void @anything()")],
        expect![[r#"
            e: br i1 %c, label %left, label %right
            left: store i32 -1, ptr %p  br label %join
            right: call void @llvm.memset.p0.i64(ptr %p, i8 255, i64 8, i1 false)  br label %join
            join: call void @peek()
            ret i32 0
            -- Line 7 leaves the function with the stored value in place
            -- Line 7 leaves the function with the stored value in place
            -- Line 7 leaves the function with the stored value in place
        "#]],
    );
}

#[test]
fn a_value_of_an_earlier_iteration_is_another_value() {
    let body = "e: br label %loop
        loop: %i = phi i32 [ 1, %e ], [ %next, %loop ]
        call void @peek()
        store i32 %i, ptr %p
        %next = add i32 %i, 1
        br i1 %c, label %loop, label %exit
        exit: ret i32 0";
    let text = module(body);
    assert_eq!(optimized(&text, &[Pass::Dse]).0, text);
}

#[test]
fn a_zero_in_zeroed_memory_is_redundant() {
    check(
        "Remove",
        "e: %new = call ptr @zeroed(i64 8)
         %at = getelementptr i8, ptr %new, i32 %n
         $0store i8 0, ptr %at
         store ptr %new, ptr %p
         ret i32 0",
        &[
            ("i8 0", "i8 1"),
            ("alloc,zeroed", "alloc,uninitialized"),
            ("%at =", "store i8 1, ptr %new  %at ="),
        ],
        expect![[r#"
            e: %new = call ptr @zeroed(i64 8)
            %at = getelementptr i8, ptr %new, i32 %n
            store ptr %new, ptr %p
            ret i32 0
            -- Line 6 leaves the function with the stored value in place
            -- Line 6 leaves the function with the stored value in place
            -- Line 6 leaves the function with the stored value in place
        "#]],
    );
}

#[test]
fn of_two_equal_stores_one_stays() {
    let text = module("e: store i32 7, ptr %p\nstore i32 7, ptr %p\nret i32 0");
    assert_eq!(optimized(&text, &[Pass::Dse]).0.matches("store").count(), 1);
}

#[test]
fn a_memset_loses_its_ends_and_keeps_its_alignment() {
    let shortened = |first: &str, between: &str| {
        let text = module(&format!(
            "e: %last = getelementptr i8, ptr %p, i64 26\n{first}\n{between}
             store i64 7, ptr %p\nstore i48 7, ptr %last\nret i32 0"
        ));
        let after = optimized(&text, &[Pass::Dse]).0;
        let changed =
            after.lines().filter(|line| !text.contains(line) && !line.starts_with("declare"));
        changed.map(|line| format!("{}\n", line.trim())).collect::<String>()
    };
    let memset =
        "call void @llvm.memset.p0.i64(ptr align 4 dereferenceable(32) %p, i8 0, i64 32, i1 false)";
    let copy = "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 32, i1 false)";
    expect![[r#"
        %rest = getelementptr i8, ptr %p, i64 8
        call void @llvm.memset.p0.i64(ptr align 4 %rest, i8 0, i64 20, i1 false)
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 26, i1 false)
    "#]]
    .assert_eq(&(shortened(memset, "") + &shortened(copy, "")));
    assert_eq!(shortened(memset, "call void @peek()"), "");
    assert_eq!(shortened(&memset.replace("false", "true"), ""), "");
}
