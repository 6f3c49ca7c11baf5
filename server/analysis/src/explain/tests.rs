use ir_grammar::Function;

use super::*;
use crate::alias::{Flaw, Limit};
use crate::fixture::parse;
use crate::mssa::{AccessId, CHECK_LIMIT, Clobbers, Mode};

const PRELUDE: &str = "
@a = global [8 x i32] zeroinitializer
@b = global [8 x i32] zeroinitializer
declare void @opaque()
declare noalias ptr @calloc(i64, i64) memory(inaccessiblemem: readwrite)
declare i32 @peek(ptr) memory(argmem: read)
declare i32 @memcmp(ptr, ptr, i64) memory(argmem: read)
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
";

/// Asks about the access of `%v`.
fn ask<T>(body: &str, question: impl FnOnce(&mut Explainer<'_>, AccessId) -> T) -> T {
    let header =
        "target triple = \"x86_64-linux-gnu\"\ndefine void @f(ptr %p, ptr %q, i1 %c, i64 %n)";
    let function: Function = parse(&format!("{header} {{\nentry:\n{body}\nret void\n}}{PRELUDE}"));
    let flow = Flow::new(&function);
    let ssa = MemorySsa::new(&function, &flow);
    let is_subject =
        |&it: &_| function.source.values[it].name.as_ref().is_some_and(|it| it.to_string() == "v");
    let subject = ssa.access(function.instructions().find(is_subject).unwrap()).unwrap();
    question(&mut Explainer::new(&function, &flow, &ssa), subject)
}

/// Each writer by its number. The readers of every Def must say the same.
#[track_caller]
fn check(body: &str, expected: &str) {
    let found = ask(body, |explainer, subject| {
        let (ssa, writers) = (explainer.ssa, explainer.writers(subject));
        for def in ssa.accesses() {
            let as_reader =
                explainer.readers(def).readers.into_iter().find(|it| it.access == subject);
            let as_writer = writers.writers.iter().find(|it| it.access == def);
            assert_eq!(as_reader.map(|it| Dependence { access: def, ..it }).as_ref(), as_writer);
        }
        let words = writers.writers.iter().map(|it| {
            format!("{} {:?} {:?}", ssa.number(it.access).unwrap(), it.certainty, it.iteration)
                .to_lowercase()
        });
        Vec::from_iter(words.chain(writers.reaches_entry.then(|| "entry".to_owned()))).join(", ")
    });
    assert_eq!(found, expected);
}

fn standing(body: &str) -> Standing {
    ask(body, |explainer, subject| {
        let Explainer { function, flow, ssa, .. } = *explainer;
        let answers = Clobbers::new(function, flow, ssa, Mode::Optimized, CHECK_LIMIT);
        explainer.standing(subject, answers.get(subject).unwrap())
    })
}

fn flaw(body: &str) -> Option<Flaw> {
    if let Standing::Unsound { flaw, .. } = standing(body) { Some(flaw) } else { None }
}

fn limit(body: &str) -> Option<Limit> {
    if let Standing::GaveUp { limit, .. } = standing(body) { Some(limit) } else { None }
}

fn looping(body: &str) -> String {
    let counter = "%i = phi i64 [ 0, %entry ], [ %next, %loop ]";
    format!("br label %loop\nloop:\n{body}\n%next = add i64 %i, 1\nbr i1 %c, label %loop, label %exit\nexit:")
        .replacen("loop:\n", &format!("loop:\n{counter}\n"), 1)
}

#[test]
fn only_a_certain_covering_write_hides_those_above() {
    let after = |write| format!("store i32 0, ptr %p\n{write}\n%v = load i32, ptr %p");
    check(&after("store i32 1, ptr %p"), "2 must same");
    check(&after("store i64 1, ptr %p"), "2 must same");
    check(&after("store atomic i32 1, ptr %p release, align 4"), "2 must same");
    check(&after("store i16 1, ptr %p"), "2 partial same, 1 must same");
    check(&after("store i32 1, ptr %q"), "2 may same, 1 must same");
    check(&after("cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic"), "2 may same, 1 must same");
}

#[test]
fn a_memset_covers_only_what_it_is_sure_to_reach() {
    let set = |length| {
        let fill = format!("call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 {length}, i1 false)");
        format!("{fill}\n%at = getelementptr i8, ptr %p, i64 4\n%v = load i32, ptr %at")
    };
    check(&set("8"), "1 must same");
    check(&set("7"), "1 partial same, entry");
    check(&set("%n"), "1 may same, entry");
    check(&set("4"), "entry");
}

#[test]
fn an_allocation_gives_its_object_its_first_contents() {
    let text =
        "call void @opaque()\n%new = call ptr @calloc(i64 1, i64 4)\n%v = load i32, ptr %new";
    check(text, "2 must same");
    check(&text.replace("ptr %new", "ptr %p"), "1 may same, entry");
}

#[test]
fn an_address_is_followed_through_a_phi() {
    let text = "store i32 0, ptr @b\nbr i1 %c, label %then, label %join\nthen:\nstore i32 1, ptr @a\nbr label %join
        join:\n%at = phi ptr [ @b, %entry ], [ @a, %then ]\n%v = load i32, ptr %at";
    check(text, "1 must same, 2 must same");
    check(&text.replace("[ @a, %then ]", "[ %p, %then ]"), "1 may same, 2 may same, entry");
    // On one path to it the first store is certain, and on the other it is passed.
    check(&text.replace("1, ptr @a", "1, ptr %q"), "1 may same, 2 may same, entry");
}

#[test]
fn offsets_from_a_counter_hold_only_within_an_iteration() {
    let text = looping(
        "%here = getelementptr i32, ptr %p, i64 %i\n%after = getelementptr i8, ptr %here, i64 4
        store i32 0, ptr %after\n%v = load i32, ptr %here",
    );
    check(&text, "1 may earlier, entry");
    check(&text.replace("i32, ptr %p", "i64, ptr %p"), "entry");
    check(
        &text.replace("i64 %i\n", "i64 %n\n").replace("ptr %here\n", "ptr %p\n"),
        "1 may same, entry",
    );
}

#[test]
fn a_pointer_that_steps_is_known_in_the_iteration_before() {
    let text = looping(
        "%at = phi ptr [ %p, %entry ], [ %on, %loop ]\n%v = load i32, ptr %at
        %on = getelementptr i8, ptr %at, i64 4\nstore i32 0, ptr %on",
    );
    check(&text, "1 must earlier, entry");
}

#[test]
fn phis_that_swap_meet_across_iterations() {
    let text = looping(
        "%x = phi ptr [ @a, %entry ], [ %y, %loop ]\n%y = phi ptr [ @b, %entry ], [ %x, %loop ]
        %v = load i32, ptr %x\nstore i32 0, ptr %y",
    );
    check(&text, "1 must earlier, entry");
}

#[test]
fn a_loop_before_the_access_is_no_earlier_iteration() {
    let text = "br label %head\nhead:\nbr i1 %c, label %body, label %exit\nbody:\nstore i32 0, ptr %p\nbr label %head
        exit:\n%v = load i32, ptr %p";
    check(text, "1 must same, entry");
}

#[test]
fn a_scope_lapses_only_if_it_is_declared_in_the_loop() {
    let declaration = "call void @llvm.experimental.noalias.scope.decl(metadata !0)\n";
    let body = "%v = load i32, ptr %p, !noalias !0\nstore i32 0, ptr %q, !alias.scope !0";
    let (inside, outside) =
        (looping(&format!("{declaration}{body}")), declaration.to_owned() + &looping(body));
    check(&inside, "1 may earlier, entry");
    check(&outside, "entry");
    assert_eq!([flaw(&inside), flaw(&outside)], [Some(Flaw::ScopePerIteration), None]);
}

#[test]
fn unreachable_code_sees_nothing() {
    check("store i32 0, ptr %p\nret void\ndead:\n%v = load i32, ptr %p", "");
}

#[test]
fn a_search_past_its_budget_proves_nothing() {
    let text = "fence acquire\n".repeat(SEARCH_LIMIT as usize + 1) + "%v = load i32, ptr %p";
    let writers = ask(&format!("store i32 0, ptr %p\n{text}"), |explainer, subject| {
        explainer.writers(subject)
    });
    assert!(!writers.is_complete && writers.reaches_entry);
}

#[test]
fn llvm_gives_up_only_where_there_was_more_to_find() {
    let stores = |count| "store i32 0, ptr @a\n".repeat(count) + "%v = load i32, ptr @b";
    assert_eq!([limit(&stores(101)), limit(&stores(100))], [Some(Limit::Checks), None]);
    assert_eq!(limit(&stores(101).replace("@b", "@a")), None);

    let uses = |count| {
        let loads = "load i32, ptr %local\n".repeat(count);
        format!("%local = alloca i32\n{loads}call void @opaque()\n%v = load i32, ptr %local")
    };
    assert_eq!([limit(&uses(100)), limit(&uses(99))], [Some(Limit::Uses), None]);
    assert_eq!(limit(&uses(100).replace("call", "store ptr %local, ptr @a\ncall")), None);
}

#[test]
fn each_flaw_is_named_and_its_twin_is_not_accused() {
    #[track_caller]
    fn twins(text: &str, from: &str, to: &str, expected: Flaw) {
        assert_eq!([flaw(text), flaw(&text.replace(from, to))], [Some(expected), None]);
    }
    let selects = looping(
        "%odd = trunc i64 %i to i1\n%x = select i1 %odd, ptr @a, ptr @b\n%y = select i1 %odd, ptr @b, ptr @a
        %v = load i32, ptr %x\nstore i32 0, ptr %y",
    );
    twins(&selects, "i1 %odd,", "i1 %c,", Flaw::ValuePerIteration);
    let call = looping(
        "%here = getelementptr i32, ptr %p, i64 %i\n%after = getelementptr i8, ptr %here, i64 4
        %v = call i32 @memcmp(ptr %here, ptr %here, i64 4)\nstore i32 0, ptr %after",
    );
    twins(&call, "i32, ptr %p", "i64, ptr %p", Flaw::CallPerIteration);
    let site = "store i32 0, ptr %q, !alias.scope !0\ncall i32 @peek(ptr %p), !noalias !0\n%v = call i32 @peek(ptr %p)";
    twins(site, "%p), !noalias !0", "%p)", Flaw::CallSiteIgnored);
    let ordering = "load atomic i32, ptr @a acquire, align 4\n%v = call i32 @peek(ptr @b)";
    twins(ordering, "acquire", "monotonic", Flaw::OrderingIgnored);
    let mask = "%at = getelementptr i8, ptr %p, i64 4\n%masked = call ptr @llvm.ptrmask.p0.i64(ptr %at, i64 -8)
        %on = getelementptr i8, ptr %masked, i64 2\nstore i8 0, ptr %on\n%v = load i32, ptr %p";
    twins(mask, "i64 4", "i64 0", Flaw::PointerMask);
    let search = "store i8 0, ptr @a\n%v = call i32 @memcmp(ptr %p, ptr %q, i64 64)";
    twins(search, "i64 64", "i64 32", Flaw::EarlyStop);
}
