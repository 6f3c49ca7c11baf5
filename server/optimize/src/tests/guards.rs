//! What the LangRef lets a program count on, besides addresses. In each scrap, `«a|b»` is the whole
//! difference: with `a` the move is refused, and with `b` it is made.

use super::{module, moved};

const DECLARATIONS: &str = r#"
declare void @poll(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)
declare void @tick() nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @lane() nounwind willreturn memory(none)
declare i32 @status() nounwind willreturn memory(inaccessiblemem: read)
declare void @take(ptr byval(i32)) nounwind willreturn memory(none)
declare i32 @sum(<2 x ptr>) nounwind willreturn memory(argmem: read)
declare noalias ptr @malloc(i64) nounwind willreturn allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias ptr @pool(i64) nounwind willreturn allocsize(0) memory(inaccessiblemem: readwrite)
!2 = !{!"root"}
!3 = !{!"table", !2, i64 0}
!4 = !{!3, !3, i64 0, i64 1}
"#;

#[track_caller]
fn check(verb: &str, body: &str, reason: &str) {
    check_module(verb, &(module(body) + DECLARATIONS), reason);
}

#[track_caller]
fn check_module(verb: &str, text: &str, reason: &str) {
    let [refused, made] = [0, 1].map(|side| {
        let runs = text.split(['«', '»']).enumerate();
        let choose = |(index, run): (usize, &str)| match index % 2 {
            0 => run.to_owned(),
            _ => run.split('|').nth(side).unwrap().to_owned(),
        };
        moved(verb, &runs.map(choose).collect::<String>())
    });
    let refusal = refused.expect_err(text);
    assert!(refusal.contains(reason), "{refusal}\n{text}");
    made.expect(text);
}

/// `lines` as the body of a loop, after which `%x` is used.
fn in_loop(lines: &str) -> String {
    format!(
        "e: br label %loop\nloop: {lines}\nbr i1 %c, label %loop, label %exit\nexit: ret i32 %x"
    )
}

/// A load that runs under a guard in a loop, after `before`. `%p` is dereferenceable on entry.
fn guarded(attributes: &str, before: &str, after: &str) -> String {
    let body = format!(
        "e: {before}\nbr label %loop\nloop: br i1 %c, label %use, label %latch
         use: $0%x = load i32, ptr %p\nbr label %latch
         latch: br i1 %c, label %loop, label %exit\nexit: {after}\nret i32 0"
    );
    let text = module(&body).replacen("ptr %p", "ptr align 4 dereferenceable(4) %p", 1);
    text.replacen(") {", &format!(") {attributes} {{"), 1) + DECLARATIONS
}

#[test]
fn a_call_that_reads_does_not_sink_past_a_release() {
    for release in [
        "store atomic i32 1, ptr @b «release|monotonic», align 4",
        "atomicrmw add ptr @b, i32 1 «release|monotonic»",
        "cmpxchg ptr @b, i32 0, i32 1 «release|monotonic» monotonic",
    ] {
        check("Sink", &in_loop(&format!("$0%x = call i32 @pure(ptr @a)\n{release}")), "is atomic");
    }
    let call = "$0%x = call i32 @pure(ptr @a)\ncall void @poll(ptr @b)«| nosync»";
    check("Sink", &in_loop(call), "may-synchronise");
}

#[test]
fn other_threads_cannot_reach_a_local_that_is_not_captured() {
    let local = |body: &str| body.replace("e: ", "e: %l = alloca i32\n«store ptr %l, ptr %q|»\n");
    let release =
        "$0%x = call i32 @pure(ptr captures(none) %l)\nstore atomic i32 1, ptr @b release, align 4";
    check("Sink", &local(&in_loop(release)), "is atomic");
    check(
        "Hoist",
        &local(&in_loop("call void @tick()\n$0%x = load i32, ptr %l")),
        "may-synchronise",
    );
    let tail = "tail call void @anything()\n$0%x = load i32, ptr %l";
    check("Hoist", &local(&in_loop(tail)), "may-synchronise");
}

#[test]
fn a_cmpxchg_orders_when_it_fails_too() {
    for read in ["load i32, ptr @a", "call i32 @pure(ptr @a)"] {
        let lines =
            format!("cmpxchg ptr @b, i32 0, i32 1 monotonic «acquire|monotonic»\n$0%x = {read}");
        check("Hoist", &in_loop(&lines), "is atomic");
    }
}

#[test]
fn no_access_passes_a_call_that_may_synchronise() {
    for call in ["call void @poll(ptr @b)«| nosync»", "call void @tick()«| nosync»"] {
        let load = "$0%x = load i32, ptr @a";
        check("Hoist", &in_loop(&format!("{call}\n{load}")), "may-synchronise");
        check(
            "Hoist",
            &in_loop(&format!("{call}\n$0%x = call i32 @pure(ptr @a)")),
            "may-synchronise",
        );
        check("Sink", &in_loop(&format!("{load}\n{call}")), "may-synchronise");
        let store = "%x = add i32 0, 0\n$0store i32 1, ptr @a";
        check("Sink", &in_loop(&format!("{store}\n{call}")), "may read");
        check(
            "Replace",
            &format!("store i32 1, ptr @a\n{call}\n{load}\nret i32 %x"),
            "may-synchronise",
        );
        check("Remove", &format!("{store}\n{call}\nstore i32 2, ptr @a\nret i32 0"), "may read");
    }
    let allocation = "call ptr «@pool|@malloc»(i64 4)\n$0%x = load i32, ptr @a";
    check("Hoist", &in_loop(allocation), "may-synchronise");
}

#[test]
fn an_inner_loop_that_makes_progress_may_never_end() {
    for progress in [
        "call void @llvm.memset(ptr @b, i8 0, i64 4, i1 «true|false»)",
        "call void @llvm.memcpy(ptr @b, ptr @b, i64 4, i1 «true|false»)",
        "call void «@llvm.sideeffect|@llvm.donothing»()",
        "«call void asm sideeffect \"\", \"\"() nounwind willreturn memory(none)|»",
        "load «atomic |»i32, ptr @b« unordered|», align 4",
        "call void @llvm.«memset.element.unordered.atomic(ptr align 4 @b, i8 0, i64 4, i32 4)|donothing()»",
        "call void @llvm.x86.aadd32(ptr @b, i32 1) willreturn «|nosync»",
        "call void @lane() «convergent|»",
    ] {
        let body = format!(
            "e: br label %outer\nouter: br label %inner
             inner: {progress}\nbr i1 %c, label %inner, label %rest
             rest: $0%x = load i32, ptr %p\nbr i1 %c, label %outer, label %exit\nexit: ret i32 %x"
        );
        let text = module(&body).replacen("ptr %p", "ptr noalias %p", 1).replacen(
            ") {",
            ") mustprogress {",
            1,
        );
        check_module("Hoist", &(text + DECLARATIONS), "may keep it from running");
    }
}

#[test]
fn a_volatile_intrinsic_may_trap() {
    let lines = "call void @llvm.memset(ptr @b, i8 0, i64 4, i1 «true|false»)\n$0store i32 1, ptr @a\n%x = add i32 0, 0";
    check("Hoist", &in_loop(lines), "would invent a write");
}

#[test]
fn an_argument_is_dereferenceable_only_until_it_may_be_freed() {
    let call = "call void @anything()";
    for text in [
        guarded("", &format!("«{call}|»"), &format!("«|{call}»")),
        guarded("", &format!("{call} nosync«| nofree»"), ""),
        guarded("", &format!("{call} nofree«| nosync»"), ""),
        guarded("«|nofree nosync»", call, ""),
        guarded("", "«fence release|»", ""),
        guarded("", "store atomic i32 0, ptr @b «monotonic|unordered», align 4", ""),
        guarded("", call, "").replace("dereferenceable(4)", "«sret|byval»(i32)"),
    ] {
        check_module("Hoist", &text, "may free its memory");
    }

    let arms = "«call void @anything()|»\nbr i1 %c, label %left, label %right
                left: call void @may_exit()\n$0%x = load i32, ptr %p\nret i32 %x
                right: %y = load i32, ptr %p\nret i32 %y";
    let text = module(arms).replacen("ptr %p", "ptr align 4 dereferenceable(4) %p", 1);
    check_module("Hoist", &text, "may free its memory");
}

#[test]
fn immutable_memory_may_still_be_freed() {
    let lines = "$0%x = load i32, ptr %p, !tbaa !4\ncall void @anything() nosync«| nofree»";
    check("Sink", &in_loop(lines), "may free its memory");
}

#[test]
fn a_tail_marker_does_not_hide_what_an_intrinsic_does_to_the_stack() {
    let after = |call: &str| {
        format!(
            "%l = alloca i32, i32 «%n|1»\nstore i32 1, ptr %l\n{call}\n$0%x = load i32, ptr %l\nret i32 %x"
        )
    };
    check("Replace", &after("tail call void @llvm.stackrestore(ptr %p)"), "stack-restore");
    for call in ["va_start(ptr «%l|%p»)", "memset(ptr «%l|%p», i8 0, i64 4, i1 false)"] {
        let body = after(&format!("tail call void @llvm.{call}")).replace("«%n|1»", "1");
        check("Replace", &body, "may write its memory");
    }
}

#[test]
fn a_vector_of_pointers_is_an_operand_too() {
    let vector = "%v = insertelement <2 x ptr> poison, ptr «@a|@b», i32 0
                  %w = shufflevector <2 x ptr> %v, <2 x ptr> poison, <2 x i32> zeroinitializer";
    let update = "call void @llvm.experimental.vector.histogram.add(<2 x ptr> %w, i32 1, <2 x i1> splat (i1 true))";
    for read in ["load i32, ptr @a", "call i32 @pure(ptr @a)"] {
        check(
            "Hoist",
            &in_loop(&format!("{vector}\n{update}\n$0%x = {read}")),
            "may write its memory",
        );
    }
    let twice =
        |between: &str| format!("$0store i32 1, ptr @a\n{between}\nstore i32 2, ptr @a\nret i32 0");
    check("Remove", &twice(&format!("{vector}\ncall i32 @sum(<2 x ptr> %w)")), "may read");

    let loaded = "%l = alloca i32\n«store ptr %l, ptr %p|»\n%w = load <2 x ptr>, ptr %p\nstore i32 1, ptr %l";
    check(
        "Replace",
        &format!("{loaded}\n{update}\n$0%x = load i32, ptr %l\nret i32 %x"),
        "may write its memory",
    );
}

#[test]
fn an_object_may_be_larger_than_its_attributes_say() {
    let body = "%wide = getelementptr i8, ptr %p, i32 %n
                store i32 1, ptr %p\nstore i64 2, ptr %wide\n$0%x = load i32, ptr %p\nret i32 %x";
    let text = module(body).replacen("ptr %p", "ptr noalias «sret|byval»(i32) %p", 1);
    check_module("Replace", &text, "may write its memory");
    let allocated = format!("%m = call ptr «@pool|@malloc»(i64 4)\n{}", body.replace("%p", "%m"));
    check("Replace", &allocated, "may write its memory");
}

#[test]
fn a_volatile_access_may_change_what_only_a_call_can_read() {
    for access in ["store «volatile |»i32 1, ptr @a", "load «volatile |»i32, ptr @a"] {
        check("Sink", &in_loop(&format!("$0%x = call i32 @status()\n{access}")), "volatile-state");
    }
}

#[test]
fn a_byval_argument_is_read_whatever_the_callee_promises() {
    let body = "$0store i32 1, ptr @a\ncall void @take(ptr byval(i32) «@a|@b»)\nstore i32 2, ptr @a\nret i32 0";
    check("Remove", body, "may read");
}

#[test]
fn no_call_sinks_into_a_funclet() {
    let body = "e: br label %loop
                loop: $0%x = «call i32 @pure(ptr @a)|load i32, ptr @a»
                invoke void @may_exit() to label %done unwind label %cleanup
                cleanup: %clean = cleanuppad within none []
                br i1 %c, label %report, label %leave
                report: %y = add i32 %x, 1\nunreachable
                leave: cleanupret from %clean unwind label %dispatch
                dispatch: %switch = catchswitch within none [label %handler] unwind to caller
                handler: %pad = catchpad within %switch []\ncatchret from %pad to label %loop
                done: ret i32 0";
    check("Sink", body, "opens the funclet");

    // The loop's own exit lies in no funclet, though a path from the handler leads there.
    let outside = body
        .replace("%y = add i32 %x, 1", "«%y = add i32 %x, 1|»")
        .replace("ret i32 0", "ret i32 «0|%x»");
    check(
        "Sink",
        &outside.replace("|load i32, ptr @a", "|call i32 @pure(ptr @a)"),
        "opens the funclet",
    );
}
