use expect_test::expect;

use super::check;

#[test]
fn a_load_that_only_the_exit_uses_sinks_with_its_address() {
    check(
        "Sink",
        "e: br label %loop
         loop: %i = phi i32 [ 0, %e ], [ %next, %loop ]
         store i32 0, ptr %q
         %at = getelementptr i8, ptr %p, i32 %i
         $0%x = load i32, ptr %at
         %next = add i32 %i, 1
         br i1 %c, label %loop, label %exit
         exit:
         %last = phi i32 [ %x, %loop ]
         ret i32 %last",
        &[
            ("add i32 %i, 1", "add i32 %x, 1"),
            ("%next = add", "store i32 1, ptr %q  %next = add"),
            ("%next = add", "fence release  %next = add"),
        ],
        expect![[r#"
            e: br label %loop
            loop: %i = phi i32 [ 0, %e ], [ %next, %loop ]
            store i32 0, ptr %q
            %next = add i32 %i, 1
            br i1 %c, label %loop, label %exit
            exit:
            %at = getelementptr i8, ptr %p, i32 %i
            %x = load i32, ptr %at
            ret i32 %x
            -- Line 7 uses it inside the loop
            -- Line 7 may write its memory (not proved to be another object)
            -- Line 7 is atomic, and may pass memory between threads
        "#]],
    );
}

#[test]
fn a_store_sinks_to_every_exit() {
    check(
        "Sink",
        "e: br label %loop
         loop: %i = phi i32 [ 0, %e ], [ 1, %latch ]
         $0store i32 %i, ptr @a
         %x = load i32, ptr @b
         br i1 %c, label %latch, label %early
         latch: br i1 %c, label %loop, label %late
         early:
         ret i32 0
         late:
         ret i32 1",
        &[
            ("ptr @b", "ptr %p"),
            ("%x = load i32, ptr @b", "store i32 0, ptr %p"),
            ("%x = load i32, ptr @b", "call void @may_exit()"),
            ("$0store", "br i1 %c, label %then, label %latch then: $0store"),
            (
                "$0store i32 %i, ptr @a",
                "%at = getelementptr i8, ptr @a, i32 %i  $0store i8 0, ptr %at",
            ),
            ("e: br label %loop", "e: br i1 %c, label %loop, label %late"),
        ],
        expect![[r#"
            e: br label %loop
            loop: %i = phi i32 [ 0, %e ], [ 1, %latch ]
            %x = load i32, ptr @b
            br i1 %c, label %latch, label %early
            latch: br i1 %c, label %loop, label %late
            early:
            store i32 %i, ptr @a
            ret i32 0
            late:
            store i32 %i, ptr @a
            ret i32 1
            -- Line 5 may read the stored value (not proved to be another object)
            -- Line 5 may write its memory (not proved to be another object)
            -- Line 5 may unwind or never finish, and the memory could then be seen
            -- Line 4 may keep it from running, and the move would invent a write
            -- Line 3 is needed for an operand, and may change from one iteration to the next
            -- It has no exit to go to that only the loop leads to
        "#]],
    );
}

#[test]
fn a_store_to_a_local_passes_a_call_but_enters_no_funclet() {
    check(
        "Sink",
        "e: %own = alloca i32
         br label %loop
         loop:
         $0store i32 %n, ptr %own
         call void @anything()  br i1 %c, label %loop, label %exit
         exit:
         ret i32 0",
        &[
            (
                "call void @anything()  br i1 %c, label %loop, label %exit\nexit:",
                "invoke void @anything() to label %loop unwind label %exit\nexit: %pad = cleanuppad within none []",
            ),
            ("declare void @anything()", "declare void @anything() returns_twice"),
        ],
        expect![[r#"
            e: %own = alloca i32
            br label %loop
            loop:
            call void @anything()  br i1 %c, label %loop, label %exit
            exit:
            store i32 %n, ptr %own
            ret i32 0
            -- It has no exit to go to that only the loop leads to
            -- Line 6 may unwind or never finish, and the memory could then be seen
        "#]],
    );
}
