use expect_test::expect;

use super::{check, module, moved};

#[test]
fn a_load_leaves_with_its_address() {
    check(
        "Hoist",
        "e: br label %loop
         loop: %i = phi i32 [ 0, %e ], [ %x, %loop ]
         store i32 %i, ptr @b
         %at = getelementptr i8, ptr @a, i32 %n
         $0%x = load i32, ptr %at, !range !1
         br i1 %c, label %loop, label %exit
         exit: ret i32 0",
        &[
            ("ptr @b", "ptr %p"),
            ("@a, i32 %n", "@a, i32 %i"),
            ("load i32", "load volatile i32"),
            ("store i32 %i, ptr @b", "fence acquire"),
            ("store i32 %i, ptr @b", "store atomic i32 %i, ptr @b release, align 4"),
            ("store i32 %i, ptr @b", "call void @may_exit()"),
            ("br label %loop", "indirectbr ptr %p, [label %loop]"),
        ],
        expect![[r#"
            e:
              %at = getelementptr i8, ptr @a, i32 %n
              %x = load i32, ptr %at, !range !1
             br label %loop
            loop: %i = phi i32 [ 0, %e ], [ %x, %loop ]
            store i32 %i, ptr @b
            br i1 %c, label %loop, label %exit
            exit: ret i32 0
            -- Line 4 may write its memory (not proved to be another object)
            -- Line 3 is needed for an operand, and may change from one iteration to the next
            -- It is volatile or atomic
            -- Line 4 is atomic, and may pass memory between threads
            -- Line 4 is atomic, and may pass memory between threads
            -- Line 4 may keep it from running, and the address is not known to be dereferenceable
            -- Line 2 enters the loop by an edge that cannot be split
        "#]],
    );
}

#[test]
fn a_guarded_load_must_be_harmless_and_loses_its_promises() {
    check(
        "Hoist",
        "e: br label %loop
         loop: br i1 %c, label %then, label %exit
         then:
         $0%x = load i32, ptr @a, align 4, !range !1, !noundef !0
         br label %loop
         exit: ret i32 0",
        &[
            ("ptr @a", "ptr %p"),
            ("load i32, ptr @a, align 4, !range !1", "load i64, ptr @a, align 4"),
            ("align 4", "align 8"),
            ("@a = global i32 0", "@a = extern_weak global i32"),
            ("%n) {", "%n) sanitize_address {"),
        ],
        expect![[r#"
            e:
              %x = load i32, ptr @a, align 4
             br label %loop
            loop: br i1 %c, label %then, label %exit
            then:
            br label %loop
            exit: ret i32 0
            -- Line 3 may keep it from running, and the address is not known to be dereferenceable
            -- Line 3 may keep it from running, and the address is not known to be dereferenceable
            -- Line 3 may keep it from running, and the address is not known to be aligned
            -- Line 3 may keep it from running, and the address is not known to be dereferenceable
            -- Line 3 may keep it from running, and a sanitizer could report a needless load
        "#]],
    );
}

#[test]
fn a_guarded_division_must_not_trap() {
    check(
        "Hoist",
        "e: br label %loop
         loop: br i1 %c, label %then, label %exit
         then:
         %index = sdiv i32 %n, 3
         $0%x = call i32 @safe(i32 %index) speculatable nounwind willreturn memory(read)
         br label %loop
         exit: ret i32 0
         }
         declare i32 @safe(i32)
         define void @g() { ret void",
        &[
            ("%n, 3", "3, %n"),
            ("%n, 3", "%n, -1"),
            ("speculatable", ""),
            ("(i32 %index)", "(i32 noundef %index)"),
        ],
        expect![[r#"
            e:
              %index = sdiv i32 %n, 3
              %x = call i32 @safe(i32 %index) speculatable nounwind willreturn memory(read)
             br label %loop
            loop: br i1 %c, label %then, label %exit
            then:
            br label %loop
            exit: ret i32 0
            -- Line 3 may keep it from running, and a division could trap
            -- Line 3 may keep it from running, and a division could trap
            -- Line 3 may keep it from running, and the call is not known to be safe to speculate
            -- Line 3 may keep it from running, and the call is not known to be safe to speculate
        "#]],
    );
}

#[test]
fn a_call_may_only_read() {
    check(
        "Hoist",
        "e: br label %loop
         loop: store i32 0, ptr @b
         $0%x = call i32 @pure(ptr @a)
         br i1 %c, label %loop, label %exit
         exit: ret i32 0",
        &[
            ("(ptr @a)", "(ptr %p)"),
            ("(ptr @a)", "(ptr @a) convergent"),
            ("(ptr @a)", "(ptr @a) memory(argmem: read) [ \"deopt\"() ]"),
            ("@pure(ptr) nounwind", "@pure(ptr)"),
        ],
        expect![[r#"
            e:
              %x = call i32 @pure(ptr @a)
             br label %loop
            loop: store i32 0, ptr @b
            br i1 %c, label %loop, label %exit
            exit: ret i32 0
            -- Line 3 may write its memory (`read-by-call`)
            -- It is convergent
            -- It has a flag, attribute, bundle or type that may tie it to its place
            -- It may write, unwind or never return
        "#]],
    );
}

#[test]
fn a_store_leaves_if_it_is_sure_to_run_and_nothing_reads_first() {
    check(
        "Hoist",
        "e: br label %loop
         loop: %x = load i32, ptr @b
         $0store i32 %n, ptr @a
         call void @peek()
         br i1 %c, label %loop, label %exit
         exit: ret i32 0",
        &[
            ("ptr @b", "ptr %p"),
            ("call void @peek()", "store i32 1, ptr %p"),
            ("%x = load i32, ptr @b", "br i1 %c, label %then, label %exit then:"),
            ("%x = load i32, ptr @b", "call void @may_exit()"),
        ],
        expect![[r#"
            e:
              store i32 %n, ptr @a
             br label %loop
            loop: %x = load i32, ptr @b
            call void @peek()
            br i1 %c, label %loop, label %exit
            exit: ret i32 0
            -- Line 3 may read the stored value (not proved to be another object)
            -- Line 5 may write its memory (not proved to be another object)
            -- Line 3 may keep it from running, and the move would invent a write
            -- Line 3 may keep it from running, and the move would invent a write
        "#]],
    );
}

#[test]
fn a_load_stays_within_its_objects_life() {
    check(
        "Hoist",
        "e: %own = alloca i32  %other = alloca i32
         br label %loop
         loop: call void @llvm.lifetime.start.p0(ptr %other)
         $0%x = load i32, ptr %own
         br i1 %c, label %loop, label %exit
         exit: ret i32 0",
        &[("(ptr %other)", "(ptr %own)")],
        expect![[r#"
            e: %own = alloca i32  %other = alloca i32
            %x = load i32, ptr %own
            br label %loop
            loop: call void @llvm.lifetime.start.p0(ptr %other)
            br i1 %c, label %loop, label %exit
            exit: ret i32 0
            -- Line 4 may write its memory (`passed-to-call`)
        "#]],
    );
}

#[test]
fn an_inner_loop_must_be_sure_to_end() {
    let text = module(
        "e: br label %outer
         outer: br label %inner
         inner: store i32 0, ptr @b  br i1 %c, label %inner, label %latch
         latch: $0%x = load i32, ptr %p
         br label %outer",
    );
    let text = text.replace("ptr %p,", "ptr noalias %p,");
    let guarded =
        Err("Line 4 may keep it from running, and the address is not known to be dereferenceable"
            .into());
    assert_eq!(moved("Hoist", &text), guarded);
    let text = text.replace("%n) {", "%n) mustprogress {");
    assert!(moved("Hoist", &text).is_ok());
    for progress in
        ["load atomic i32, ptr @b monotonic, align 4", "call void @anything() nounwind willreturn"]
    {
        assert_eq!(moved("Hoist", &text.replace("store i32 0, ptr @b", progress)), guarded);
    }
}

#[test]
fn a_load_leaves_as_many_loops_as_it_can() {
    let text = module(
        "e: br label %outer
         outer: store i32 0, ptr @b
         br label %inner
         inner:
         $0%x = load i32, ptr @a
         br i1 %c, label %inner, label %outer",
    );
    let home = |text: &str| {
        let after = moved("Hoist", text).unwrap();
        after[..after.find("%x =").unwrap()].matches(':').count()
    };
    assert_eq!([home(&text), home(&text.replace("ptr @b", "ptr @a"))], [1, 2]);
}

#[test]
fn a_missing_preheader_is_made() {
    check(
        "Hoist",
        "e:
         br i1 %c, label %loop, label %side
         side:
         invoke void @anything() to label %loop unwind label %pad
         loop: ; preds = %loop, %side, %e
         %i = phi i32 [ 0, %e ], [ %x, %loop ], [ 1, %side ]
         $0%x = load i32, ptr %p
         br label %loop
         pad: landingpad i8 cleanup  ret i32 0",
        &[],
        expect![[r#"
            e:
            br i1 %c, label %loop.preheader, label %side
            side:
            invoke void @anything() to label %loop.preheader unwind label %pad

            loop.preheader:
            %i.ph = phi i32 [ 0, %e ], [ 1, %side ]
            %x = load i32, ptr %p
            br label %loop
            loop: ; preds = %loop.preheader, %loop
            %i = phi i32 [ %i.ph, %loop.preheader ], [ %x, %loop ]
            br label %loop
            pad: landingpad i8 cleanup  ret i32 0
        "#]],
    );
}

#[test]
fn nothing_moves_in_a_function_with_errors() {
    let text = module(
        "e: br label %loop\nloop: $0%x = load i32, ptr %p\n%y = add i32 0, 0\nbr label %loop",
    );
    assert!(moved("Hoist", &text).is_ok());
    let twins = [
        ("0, 0", "0,"),
        ("0, 0", "0, %missing"),
        ("0, 0", "0, %y"),
        ("add i32 0, 0", "frobnicate i32 0"),
        ("%n) {", "%n) presplitcoroutine {"),
    ];
    let reasons =
        twins.map(|(old, new)| moved("Move", &text.replace(old, new)).unwrap_err() + "\n");
    expect![[r#"
        Line 4 has an error
        Line 4 has an error
        Line 4 is not valid IR, or not IR that memssa knows
        Line 4 is not valid IR, or not IR that memssa knows
        Line 2 begins a coroutine that is not split yet
    "#]]
    .assert_eq(&reasons.concat());
}
