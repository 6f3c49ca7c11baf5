//! A location in a register.

use expect_test::expect;

use super::{check, module, moved, optimized};
use crate::Pass;

const COUNTING: &str = "e: br label %loop
    loop: %x = load i32, ptr @a
    %y = add i32 %x, 1
    $0store i32 %y, ptr @a
    %z = load i32, ptr @b
    br i1 %c, label %loop, label %exit
    exit: ret i32 0";

/// The store runs in some iterations, and the memory is an uncaptured local.
const SOMETIMES: &str = "e: %own = alloca i32
    call void @llvm.lifetime.start.p0(ptr %own)
    br label %loop
    loop: br i1 %c, label %then, label %latch
    then: %x = load i32, ptr %own
    %y = add i32 %x, 1
    $0store i32 %y, ptr %own
    br label %latch
    latch: call void @may_exit()
    br i1 %c, label %loop, label %exit
    exit: ret i32 0";

/// The blocks that hold a store once the move is made.
fn storing_blocks(text: &str) -> Vec<String> {
    let (after, mut block) = (moved("Keep", text).unwrap(), "");
    let lines = after.lines().filter_map(|line| {
        block = line.split_once(':').map_or(block, |it| it.0);
        line.contains("store i32").then(|| block.to_owned())
    });
    lines.collect()
}

#[test]
fn a_counter_is_loaded_before_the_loop_and_stored_after_it() {
    check(
        "Keep",
        COUNTING,
        &[
            ("%z = load i32, ptr @b", "store i32 0, ptr %p"),
            ("%z = load i32, ptr @b", "store i8 0, ptr @a"),
            ("%z = load i32, ptr @b", "fence seq_cst"),
        ],
        expect![[r#"
            e:
              %x.promoted = load i32, ptr @a, align 4
             br label %loop
            loop:
            %x.current = phi i32 [ %x.promoted, %e ], [ %y, %loop ]

            %y = add i32 %x.current, 1
            %z = load i32, ptr @b
            br i1 %c, label %loop, label %exit
            exit:
              store i32 %y, ptr @a
             ret i32 0
            -- Line 6 may write its memory (not proved to be another object)
            -- Line 6 may write its memory (`same-pointer`)
            -- Line 6 is atomic, and may pass memory between threads
        "#]],
    );
}

#[test]
fn the_stores_stay_if_anything_else_may_see_them() {
    assert_eq!(storing_blocks(&module(COUNTING)), ["exit"]);
    for observer in ["%z = load i32, ptr %p", "call void @peek()", "call void @may_exit()"] {
        let text = module(&COUNTING.replace("%z = load i32, ptr @b", observer));
        assert_eq!(storing_blocks(&text), ["loop"], "{observer}");
    }
}

#[test]
fn a_write_is_invented_only_where_no_other_thread_can_see_it() {
    check(
        "Keep",
        SOMETIMES,
        &[(
            "ptr %own\n%y = add i32 %x, 1\n$0store i32 %y, ptr %own",
            "ptr %p\n%y = add i32 %x, 1\n$0store i32 %y, ptr %p",
        )],
        expect![[r#"
            e: %own = alloca i32
            call void @llvm.lifetime.start.p0(ptr %own)
            %x.promoted = load i32, ptr %own, align 4
            br label %loop
            loop:
              %x.current = phi i32 [ %x.promoted, %e ], [ %x.current.14, %latch ]
             br i1 %c, label %then, label %latch
            then:
            %y = add i32 %x.current, 1
            br label %latch
            latch:
            %x.current.14 = phi i32 [ %x.current, %loop ], [ %y, %then ]
             call void @may_exit()
            br i1 %c, label %loop, label %exit
            exit:
              store i32 %x.current.14, ptr %own, align 4
             ret i32 0
            -- Line 10 may unwind or never finish, and the memory could then be seen
        "#]],
    );
    for (old, new) in [
        ("alloca i32", "alloca i32  store ptr %own, ptr %p"),
        ("lifetime.start", "lifetime.end"),
        (
            "%own = alloca i32\ncall void @llvm.lifetime.start.p0(ptr %own)",
            "%own = getelementptr i8, ptr @a, i64 0",
        ),
    ] {
        let text = module(SOMETIMES).replace(old, new).replace("call void @may_exit()", "");
        assert_eq!(storing_blocks(&text), ["then"], "{new}");
    }
}

#[test]
fn stores_on_every_path_need_no_load() {
    check(
        "Keep",
        "e: br label %loop
         loop: br i1 %c, label %left, label %right
         left:
         $0store i32 1, ptr %p, align 4  br i1 %c, label %latch, label %early
         right: store i32 %n, ptr %p, align 2  br label %latch
         latch: br i1 %c, label %loop, label %exit
         early: ret i32 1
         exit: ret i32 0",
        &[
            ("latch: br", "latch: store i32 0, ptr %q  br"),
            (
                "br i1 %c, label %left, label %right",
                "switch i32 %n, label %left [ i32 0, label %right  i32 1, label %exit ]",
            ),
            ("e: br label %loop", "e: br i1 %c, label %loop, label %exit"),
        ],
        expect![[r#"
            e: br label %loop
            loop: br i1 %c, label %left, label %right
            left:
              br i1 %c, label %latch, label %early
            right:   br label %latch
            latch:
              %current = phi i32 [ 1, %left ], [ %n, %right ]
             br i1 %c, label %loop, label %exit
            early:
              store i32 1, ptr %p, align 2
             ret i32 1
            exit:
              store i32 %current, ptr %p, align 2
             ret i32 0
            -- Line 7 may write its memory (not proved to be another object)
            -- Line 3 may keep it from running, and the move would invent a write
            -- It has no exit to go to that only the loop leads to
        "#]],
    );
}

#[test]
fn a_location_leaves_a_nest_one_loop_at_a_time() {
    let text = module(
        "e: br label %outer
         outer: br label %inner
         inner: %at = getelementptr i8, ptr %p, i64 4
         %x = load i32, ptr %at
         %y = add i32 %x, 1
         store i32 %y, ptr %at
         br i1 %c, label %inner, label %latch
         latch: br i1 %c, label %outer, label %exit
         exit: ret i32 0",
    );
    let after = optimized(&text, &[Pass::Licm]).0.replace(" \n", "\n");
    expect![[r#"
        define i32 @f(ptr %p, ptr %q, i1 %c, i32 %n) {
        e:
          %at = getelementptr i8, ptr %p, i64 4
          %x.promoted.promoted = load i32, ptr %at, align 4
         br label %outer
        outer:
          %x.promoted.current = phi i32 [ %x.promoted.promoted, %e ], [ %y, %latch ]
         br label %inner
        inner:
        %x.current = phi i32 [ %x.promoted.current, %outer ], [ %y, %inner ]

        %y = add i32 %x.current, 1
        br i1 %c, label %inner, label %latch
        latch: br i1 %c, label %outer, label %exit
        exit:
          store i32 %y, ptr %at
         ret i32 0
    "#]]
    .assert_eq(after.split_once('}').unwrap().0);
}

#[test]
fn nothing_leaves_a_loop_that_disables_licm() {
    let text = |hint: &str| {
        let body = COUNTING.replace("$0", "").replace("label %exit", "label %exit, !llvm.loop !5");
        module(&body) + &format!("!5 = distinct !{{!5, !6}}\n!6 = !{{{hint}}}\n")
    };
    let disabled = text("!\"llvm.licm.disable\"");
    let (after, report) = optimized(&disabled, &[Pass::Licm]);
    assert_eq!(after, disabled);
    expect![[r#"
        3: licm: cannot hoist `%x` out of the loop: line 5 may write its memory (`same-pointer`)
        5: licm: cannot hoist the store out of the loop: line 3 is needed for an operand, and may change from one iteration to the next
        6: licm: cannot hoist `%z` out of the loop: line 7 closes a loop that is marked `llvm.licm.disable`
        3: licm: cannot sink `%x` out of the loop: line 7 closes a loop that is marked `llvm.licm.disable`
        5: licm: cannot keep its memory in a register in the loop: line 7 closes a loop that is marked `llvm.licm.disable`
    "#]].assert_eq(&report);
    for enabled in ["!\"llvm.licm.disable\", i1 false", "!\"llvm.loop.mustprogress\""].map(text) {
        assert_ne!(optimized(&enabled, &[Pass::Licm]).0, enabled);
    }
}

#[test]
fn only_a_call_that_can_reach_an_argument_may_free_it() {
    let body = "e: call void @anything()
        br label %loop
        loop: br i1 %c, label %then, label %exit
        then: $0%x = load i32, ptr %p
        br label %loop
        exit: ret i32 0";
    let hoists = |attributes: &str, before: &str| {
        let text = module(body).replacen(
            "ptr %p",
            &format!("ptr align 4 dereferenceable(8) {attributes} %p"),
            1,
        );
        moved("Hoist", &text.replacen("call void @anything()", before, 1)).is_ok()
    };
    assert!(hoists("noalias", "call void @anything()"));
    assert!(!hoists("", "call void @anything()"));
    assert!(!hoists("noalias", "call void @release(ptr %p)"));
    assert!(!hoists("noalias", "store ptr %p, ptr %q  call void @anything()"));
    let touch = "%other = getelementptr i8, ptr %p, i64 4  store i32 0, ptr %other";
    assert!(hoists("", &format!("call void @anything()  {touch}")));
    assert!(!hoists("", &format!("{touch}  call void @anything()")));
}
