//! Every expectation here is what `opt-22` prints.

use expect_test::{Expect, expect};

use super::*;
use crate::cfg::Flow;
use crate::fixture;

const GLOBALS: &str = "@a = global i32 0\n@b = global i32 0\n@fixed = constant i32 0\n!0 = !{}";

struct Analysis {
    function: ir_grammar::Function,
    flow: Flow,
    ssa: MemorySsa,
    clobbers: Clobbers,
}

fn analyse(mode: Mode, body: &str) -> Analysis {
    let text = format!("define void @f(i1 %c, ptr %p, i64 %n) {{\n{body}\n}}\n{GLOBALS}");
    let function = fixture::parse(&text);
    let flow = Flow::new(&function);
    let ssa = MemorySsa::new(&function, &flow);
    let clobbers = Clobbers::new(&function, &flow, &ssa, mode, CHECK_LIMIT);
    Analysis { function, flow, ssa, clobbers }
}

fn check(mode: Mode, body: &str, expected: Expect) {
    let Analysis { function, ssa, clobbers, .. } = analyse(mode, body);
    let printer = Printer::new(&function, &ssa, &clobbers);
    let lines = ssa.accesses().map(|access| format!("{}\n", printer.annotation(access)));
    expected.assert_eq(&lines.collect::<String>());
}

/// The number of the last access's clobber and whether the budget ran out, by optimiser and walker.
fn last_answers(body: &str) -> [(u32, bool); 2] {
    [Mode::Optimized, Mode::Walker].map(|mode| {
        let Analysis { ssa, clobbers, .. } = analyse(mode, &format!("{body} ret void"));
        let clobber = clobbers.get(ssa.accesses().last().unwrap()).unwrap();
        (
            ssa.number(clobber.access).unwrap_or(0),
            matches!(clobber.cause, Cause::OutOfBudget { .. }),
        )
    })
}

#[test]
fn later_phis_are_numbered_first_and_dead_blocks_see_the_entry() {
    check(
        Mode::Unoptimized,
        "e: br i1 %c, label %a, label %j
         a: store i32 0, ptr @a  br label %j
         j: br i1 %c, label %k, label %b
         b: store i32 1, ptr @a  br label %k
         dead: store i32 2, ptr @a  load i32, ptr @a  br label %k
         k: load i32, ptr @b  load i32, ptr @fixed  ret void",
        expect![[r#"
            1 = MemoryDef(liveOnEntry)
            5 = MemoryPhi({e,liveOnEntry},{a,1})
            2 = MemoryDef(5)
            3 = MemoryDef(liveOnEntry)
            MemoryUse(liveOnEntry)
            4 = MemoryPhi({j,5},{b,2},{dead,liveOnEntry})
            MemoryUse(4)
            MemoryUse(liveOnEntry)
        "#]],
    );
}

#[test]
fn a_phi_has_an_operand_for_each_edge() {
    check(
        Mode::Optimized,
        r#"switch i64 %n, label %"q 9" [ i64 0, label %join  i64 1, label %join ]
           "q 9": store i32 0, ptr @a  br label %join
           join: load i32, ptr @a  load i32, ptr @b  ret void"#,
        expect![[r#"
            1 = MemoryDef(liveOnEntry)
            2 = MemoryPhi({%0,liveOnEntry},{%0,liveOnEntry},{q 9,1})
            MemoryUse(2)
            MemoryUse(liveOnEntry)
        "#]],
    );
}

#[test]
fn the_walker_shows_a_defs_answer_only_once_it_is_cached() {
    check(
        Mode::Walker,
        "e: br label %first
         second: store i32 1, ptr @a  fence acquire  ret void
         first: store i32 0, ptr @a  store i32 0, ptr @b  load i32, ptr @a  br label %second",
        expect![[r#"
            1 = MemoryDef(4)->3 - clobbered by 3 = MemoryDef(liveOnEntry)
            2 = MemoryDef(1) - clobbered by 2 = MemoryDef(1)
            3 = MemoryDef(liveOnEntry)->liveOnEntry - clobbered by liveOnEntry
            4 = MemoryDef(3)->liveOnEntry - clobbered by liveOnEntry
            MemoryUse(3) - clobbered by 3 = MemoryDef(liveOnEntry)->liveOnEntry
        "#]],
    );
}

#[test]
fn the_limit_bites_at_different_places_in_the_two_modes() {
    let (store, load) = ("store i32 0, ptr @a\n", "load i32, ptr @a\n");
    let others = |count| "store i32 0, ptr @b\n".repeat(count);
    let answers = |parts: &[&str]| last_answers(&parts.concat());
    assert_eq!(answers(&[store, &others(98), load]), [(1, false), (1, false)]);
    assert_eq!(answers(&[&others(100), load]), [(0, false), (1, true)]);
    assert_eq!(answers(&[store, &others(100), load]), [(101, true), (2, true)]);
    assert_eq!(answers(&[store, &others(60), load, &others(60), load]), [(1, false), (22, true)]);

    let branch = "br i1 %c, label %long, label %short\nlong:";
    let forgetful = [store, &others(1), load, branch, &others(101), load, "ret void\nshort:"];
    assert_eq!(answers(&[&forgetful.concat(), &others(1), load]), [(2, true), (1, false)]);

    let branch = "br i1 %c, label %then, label %join\nthen:";
    let diamond = [store, &others(60), branch, &others(60), "br label %join\njoin:", load];
    assert_eq!(answers(&diamond), [(61, true), (61, true)]);
}

#[test]
fn an_address_is_translated_only_into_one_that_exists() {
    let body = |earlier| {
        format!(
            "e: %field = getelementptr i8, ptr %p, i64 {earlier}
                store i32 0, ptr %field  store i32 0, ptr %p  br i1 %c, label %then, label %join
             then: store i32 1, ptr %p  br label %join
             join: %base = phi ptr [ %p, %e ], [ %p, %then ]
                %at = getelementptr i8, ptr %base, i64 4  load i32, ptr %at"
        )
    };
    assert_eq!(last_answers(&body(4)), [(1, false); 2]);
    assert_eq!(last_answers(&body(8)), [(4, false); 2]);
}

#[test]
fn an_offset_from_a_global_is_folded_as_it_is_translated() {
    let body = |offset| {
        format!(
            "e: store i16 0, ptr @a  br i1 %c, label %then, label %join
             then: store i16 1, ptr @b  br label %join
             join: %base = phi ptr [ @a, %e ], [ @b, %then ]
                %at = getelementptr i8, ptr %base, i64 {offset}  load i16, ptr %at"
        )
    };
    assert_eq!(last_answers(&body(2)), [(0, false); 2]);
    assert_eq!(last_answers(&body(1)), [(3, false); 2]);
}

#[test]
fn a_phi_answer_names_the_def_that_blocks_it() {
    let body = "e: br label %loop
        loop: load i32, ptr @a  store i32 0, ptr @a  store i32 0, ptr @b  br label %loop";
    let Analysis { ssa, clobbers, .. } = analyse(Mode::Optimized, body);
    let [phi, load, store, _] = ssa.accesses().collect::<Vec<_>>()[..] else { panic!() };
    let clobber = clobbers.get(load).unwrap();
    assert_eq!(clobber.access, phi);
    assert!(matches!(clobber.cause, Cause::Clobbered { def, .. } if def == store));
}

#[test]
fn only_the_walker_honours_invariant_groups() {
    let body = |mark| {
        format!(
            "store i8 0, ptr %p, !invariant.group !0  store i8 0, ptr @a  load i8, ptr %p{mark}\n"
        )
    };
    assert_eq!(last_answers(&body(", !invariant.group !0")), [(2, false), (1, false)]);
    assert_eq!(last_answers(&body("")), [(2, false); 2]);
}

#[test]
fn a_branch_to_the_entry_keeps_the_callers_memory() {
    let Analysis { ssa, clobbers, .. } =
        analyse(Mode::Walker, "e: load i32, ptr @a  store i32 0, ptr @b  br label %e");
    let [phi, load, _] = ssa.accesses().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(ssa[phi].incoming()[0].1, AccessId::LIVE_ON_ENTRY);
    assert_eq!(clobbers.get(load), Some(Clobber::ENTRY));
}

#[test]
fn the_verifier_finds_a_stale_operand() {
    let Analysis { function, flow, mut ssa, .. } =
        analyse(Mode::Unoptimized, "store i32 0, ptr @a  load i32, ptr @a  ret void");
    ssa.set_defining(ssa.accesses().last().unwrap(), AccessId::LIVE_ON_ENTRY);
    assert!(ssa.verify(&function, &flow).unwrap_err().contains("skips its nearest def"));
}

#[test]
fn a_long_chain_of_phis_needs_no_stack() {
    const DEPTH: usize = 20_000;
    let down = (0..DEPTH).map(|level| format!("h{level}: br label %h{}\n", level + 1));
    let up =
        (1..DEPTH).rev().map(|at| format!("l{at}: br i1 %c, label %h{at}, label %l{}\n", at - 1));
    let (down, up): (String, String) = (down.collect(), up.collect());
    let middle = format!("h{DEPTH}: store i32 0, ptr @b  br label %l{}\n", DEPTH - 1);
    let body = format!("{down}{middle}{up}l0: load i32, ptr @a");
    // Phis count towards the optimiser's limit, and are free for the walker.
    assert_eq!(last_answers(&body), [(1, true), (0, false)]);
}
