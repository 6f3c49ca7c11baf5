use expect_test::expect;

use super::check;

#[test]
fn a_load_takes_the_stored_value() {
    check(
        "Replace",
        "e: store i32 7, ptr @a
         br label %loop
         loop:
         $0%x = load i32, ptr @a
         store i32 %x, ptr @b
         br label %loop",
        &[
            ("%x, ptr @b", "%x, ptr %p"),
            ("store i32 7", "store i8 7"),
            ("store i32 7", "store volatile i32 7"),
            ("7, ptr @a", "7, ptr %p"),
            ("7, ptr @a", "7, ptr @b"),
            ("e:", "e: br i1 %c, label %then, label %loop  then:"),
        ],
        expect![[r#"
            e: store i32 7, ptr @a
            br label %loop
            loop:
            store i32 7, ptr @b
            br label %loop
            -- Line 6 may write its memory (not proved to be another object)
            -- Line 2 stores another type there
            -- Line 2 is volatile or atomic
            -- Line 2 may write its memory (not proved to be another object)
            -- It follows no store or load that has its value
            -- Line 2 stores there, but not on every path to it
        "#]],
    );
}

#[test]
fn a_load_takes_an_equal_earlier_one() {
    check(
        "Replace",
        "e: br label %loop
         loop: %x = load i32, ptr @a, !range !1
         store i32 0, ptr @b
         $0%y = load i32, ptr @a
         store i32 %y, ptr %p
         br label %loop",
        &[
            ("ptr @b", "ptr %q"),
            ("store i32 0, ptr @b", "%flag = load atomic i32, ptr @b acquire, align 4"),
            (
                "store i32 0, ptr @b",
                "br i1 %c, label %t, label %j  t: call void @anything()  br label %j  j:",
            ),
        ],
        expect![[r#"
            e: br label %loop
            loop: %x = load i32, ptr @a
            store i32 0, ptr @b
            store i32 %x, ptr %p
            br label %loop
            -- Line 4 may write its memory (not proved to be another object)
            -- Line 4 is atomic, and may pass memory between threads
            -- Line 4 may write its memory (`reachable`)
        "#]],
    );
}

#[test]
fn a_store_that_every_path_overwrites_is_dead() {
    check(
        "Remove",
        "e:
         $0store i16 1, ptr @a
         br i1 %c, label %left, label %right
         left: store i32 2, ptr @a  ret i32 0
         right: %x = load i32, ptr @b
         call void @llvm.memset.p0.i64(ptr @a, i8 0, i64 4, i1 false)  ret i32 0",
        &[
            ("store i32 2", "store i8 2"),
            ("ptr @b", "ptr %p"),
            ("%x = load i32, ptr @b", "call void @may_exit()"),
            ("%x = load i32, ptr @b", "fence release"),
            ("store i32 2, ptr @a  ret i32 0", "br label %left"),
            ("store i16", "store volatile i16"),
        ],
        expect![[r#"
            e:
            br i1 %c, label %left, label %right
            left: store i32 2, ptr @a  ret i32 0
            right: %x = load i32, ptr @b
            call void @llvm.memset.p0.i64(ptr @a, i8 0, i64 4, i1 false)  ret i32 0
            -- Line 5 leaves the function with the stored value in place
            -- Line 6 may read the stored value (not proved to be another object)
            -- Line 6 may unwind or never finish, and the memory could then be seen
            -- Line 6 is atomic, and may pass memory between threads
            -- Line 5 may unwind or never finish, and the memory could then be seen
            -- It is volatile or atomic
        "#]],
    );
}

#[test]
fn a_store_to_an_object_that_dies_unread_is_dead() {
    check(
        "Remove",
        "e: %own = alloca i32
         br label %loop
         loop: %x = load i32, ptr %own
         $0store i32 1, ptr %own
         call void @anything()
         call void @llvm.lifetime.end.p0(ptr %own)
         br i1 %c, label %loop, label %exit
         exit: ret i32 0",
        &[
            ("call void @llvm.lifetime.end.p0(ptr %own)", ""),
            ("alloca i32", "alloca i32  store ptr %own, ptr %p"),
        ],
        expect![[r#"
            e: %own = alloca i32
            br label %loop
            loop: %x = load i32, ptr %own
            call void @anything()
            call void @llvm.lifetime.end.p0(ptr %own)
            br i1 %c, label %loop, label %exit
            exit: ret i32 0
            -- Line 4 may read the stored value (`same-pointer`)
            -- Line 6 may read the stored value (`captured`)
        "#]],
    );
}

#[test]
fn a_store_of_the_next_iteration_overwrites_only_a_fixed_address() {
    check(
        "Remove",
        "e: br label %loop
         loop: %at = phi ptr [ %p, %e ], [ %q, %body ]
         store i32 0, ptr %p  br i1 %c, label %body, label %exit
         body:
         $0store i32 1, ptr %p
         br label %loop
         exit: ret i32 0",
        &[(
            "ptr %p  br i1 %c, label %body, label %exit\nbody:\n$0store i32 1, ptr %p",
            "ptr %at  br i1 %c, label %body, label %exit\nbody:\n$0store i32 1, ptr %at",
        )],
        expect![[r#"
            e: br label %loop
            loop: %at = phi ptr [ %p, %e ], [ %q, %body ]
            store i32 0, ptr %p  br i1 %c, label %body, label %exit
            body:
            br label %loop
            exit: ret i32 0
            -- Line 8 leaves the function with the stored value in place
        "#]],
    );
}

#[test]
fn an_invariant_load_stands_for_later_ones() {
    let body = "%v = load i32, ptr %p, !invariant.load !0
        call void @anything()
        %w = $0load i32, ptr %p
        ret i32 %w";
    check(
        "Replace",
        body,
        &[(", !invariant.load !0", "")],
        expect![[r#"
        %v = load i32, ptr %p, !invariant.load !0
        call void @anything()
        ret i32 %v
        -- Line 3 may write its memory (`reachable`)
    "#]],
    );
}

#[test]
fn nothing_writes_memory_after_its_invariant_starts() {
    let body = "store i32 1, ptr %p
        %i = call ptr @llvm.invariant.start(i64 4, ptr %p)
        call void @anything()
        %v = $0load i32, ptr %p
        ret i32 %v";
    let twins = [
        ("i64 4", "i64 3"),
        ("%i =", "store i32 2, ptr %q\n%i ="),
        ("call void @any", "call void @llvm.invariant.end(ptr %i, i64 4, ptr %p)\ncall void @any"),
    ];
    check(
        "Replace",
        body,
        &twins,
        expect![[r#"
        store i32 1, ptr %p
        %i = call ptr @llvm.invariant.start(i64 4, ptr %p)
        call void @anything()
        ret i32 1
        -- Line 4 may write its memory (`reachable`)
        -- Line 3 may write its memory (not proved to be another object)
        -- Line 5 may write its memory (`reachable`)
    "#]],
    );
}

#[test]
fn a_phi_of_one_address_is_that_address() {
    let body = "%field = getelementptr i8, ptr %p, i64 4
        %v = load i32, ptr %field
        br i1 %c, label %join, label %then
        then:
        %again = getelementptr i8, ptr %p, i64 4
        br label %join
        join:
        %same = phi ptr [ %field, %0 ], [ %again, %then ]
        %w = $0load i32, ptr %same
        ret i32 %w";
    check(
        "Replace",
        body,
        &[("[ %again,", "[ %q,")],
        expect![[r#"
            %field = getelementptr i8, ptr %p, i64 4
            %v = load i32, ptr %field
            br i1 %c, label %join, label %then
            then:
            %again = getelementptr i8, ptr %p, i64 4
            br label %join
            join:
            %same = phi ptr [ %field, %0 ], [ %again, %then ]
            ret i32 %v
            -- It follows no store or load that has its value
        "#]],
    );
}
