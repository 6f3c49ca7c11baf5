//! Code motion keeps a module valid, and keeps what its program does.

use std::collections::{BTreeMap, BTreeSet};

use crate::fixtures::{self, path as fixture};
use crate::random_flow;
use crate::random_program::{self, Style};
use crate::tools::{MEMSSA, Printed, keep, output, run};

pub(crate) const PASSES: [&str; 6] =
    ["licm", "gvn-hoist", "sink-stores", "forward", "memcpy", "dse"];
/// The first two words of each kind of move.
const KINDS: &[&str] = &[
    "licm: hoist",
    "licm: sink",
    "licm: keep",
    "gvn-hoist: hoist",
    "sink-stores: merge",
    "forward: replace",
    "memcpy: drop",
    "memcpy: build",
    "memcpy: turn",
    "memcpy: forward",
    "memcpy: pass",
    "memcpy: merge",
    "memcpy: make",
    "dse: remove",
    "dse: shorten",
];
const BATCH: u64 = 100;

pub(crate) fn optimize(module: &str, passes: &[&str]) -> Printed {
    let printed = run(MEMSSA, &["optimize", "-", "--passes", &passes.join(",")], module);
    let verified = run("opt-22", &["-passes=verify", "-disable-output"], &printed.stdout);
    assert_eq!(verified.stderr, "");
    printed
}

pub(crate) fn execute(module: &str) -> String {
    run("lli-22", &["-O0"], module).stdout
}

/// Counts the reported moves by their first two words, such as `licm: sink`.
fn count_moves(report: &str, counts: &mut BTreeMap<String, usize>) {
    for (_, message) in report.lines().filter_map(|line| line.split_once(" note: ")) {
        let kind = message.split(' ').take(2).collect::<Vec<_>>().join(" ");
        *counts.entry(kind).or_default() += 1;
    }
}

/// No move may rest on the body of such a callee. The lines stay as they are.
fn with_weak_callees(module: &str) -> String {
    let module = module.replace("define internal ", "define ");
    module.replace("define ptr ", "define weak ptr ").replace("define void ", "define weak void ")
}

#[test]
fn random_programs_print_the_same() {
    let programs = crate::tools::programs();
    let (mut counts, mut past_callees) = (BTreeMap::new(), 0);
    for batch in 0..u64::div_ceil(programs, BATCH) {
        let style = if batch % 4 == 3 { Style::Traced } else { Style::Free };
        let mut module = random_program::module(batch * BATCH..(batch + 1) * BATCH, style);
        let mut passes = PASSES.repeat(2);
        if batch % 2 == 1 {
            // Without names, every move renumbers.
            module = run("opt-22", &["-S", "-passes=strip"], &module).stdout;
        }
        if batch > 0 {
            fastrand::Rng::with_seed(batch).shuffle(&mut passes);
        }
        let path = keep(&format!("batch-{batch}.ll"), &module);
        let moved = optimize(&module, &passes);
        let (expected, found) = (execute(&module), execute(&moved.stdout));
        let first = expected.lines().zip(found.lines()).find(|(before, after)| before != after);
        assert!(expected == found, "{path}, {passes:?}: (before, after) = {first:?}");
        count_moves(&moved.stderr, &mut counts);
        let blind = optimize(&with_weak_callees(&module), &passes).stderr;
        let blind = BTreeSet::from_iter(blind.lines());
        past_callees += moved.stderr.lines().filter(|it| !blind.contains(it)).count();
    }
    println!("{counts:?}, {past_callees} by callees' bodies");
    assert!(past_callees >= 20, "{past_callees}");
    assert_eq!(
        BTreeSet::from_iter(counts.keys().map(|it| &**it)),
        BTreeSet::from_iter(KINDS.iter().copied())
    );
    assert!(counts.values().all(|&count| count >= 20), "{counts:?}");
}

#[test]
fn awkward_control_flow_stays_valid() {
    let functions: String = (0..400).map(|seed| random_flow::function(seed, true)).collect();
    let module = functions + random_flow::DECLARATIONS;
    let moved = optimize(&module, &PASSES);
    assert!(moved.stdout.matches(".preheader:").count() > 10);
}

#[test]
fn a_c_program_prints_the_same() {
    let source = std::fs::read_to_string(fixture("workload.c")).unwrap();
    let clang = ["-xc", "-", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"];
    let early = "-passes=function(sroa,simplifycfg,loop-simplify,loop(loop-rotate))";
    for debug_info in ["-g0", "-g"] {
        let raw = run("clang-22", &[&clang[..], &[debug_info]].concat(), &source).stdout;
        let expected = execute(&raw);
        assert_eq!(expected.lines().count(), 6);
        let mut counts = BTreeMap::new();
        for module in [run("opt-22", &["-S", early], &raw).stdout, raw] {
            let moved = optimize(&module, &PASSES);
            assert_eq!(execute(&moved.stdout), expected);
            count_moves(&moved.stderr, &mut counts);
        }
        counts.retain(|kind, _| !kind.starts_with("memcpy"));
        assert_eq!(counts.len(), 8, "{counts:?}");
    }
}

#[test]
fn the_cases_that_llvm_gets_wrong_keep_their_results() {
    let status = |module: &str| output("lli-22", &["-O0"], module).status.code();
    let read = |name| std::fs::read_to_string(fixture("cases").join(name)).unwrap();
    let (scopes, selects) = (read("scope-per-iteration.ll"), read("pingpong-select.ll"));
    assert_eq!(status(&optimize(&scopes, &PASSES).stdout), Some(5));
    assert_eq!(status(&optimize(&selects, &PASSES).stdout), Some(3));
    assert_eq!(status(&run("opt-22", &["-S", "-passes=loop-mssa(licm)"], &scopes).stdout), Some(1));
    let temporary = fixtures::read("unsound/temporary-outlives-iteration.ll");
    assert_eq!(status(&run("opt-22", &["-S", "-passes=memcpyopt"], &temporary).stdout), Some(0));
}

#[test]
fn the_cases_that_a_careless_move_breaks_keep_their_results() {
    for (name, status) in [
        ("cmpxchg-acquire-on-failure", 7),
        ("conditional-typed-store", 7),
        ("histogram-writer-missed", 7),
        ("sink-call-past-release-store", 2),
        ("speculate-after-free", 0),
        ("synchronising-call", 8),
        ("temporary-outlives-iteration", 7),
    ] {
        let moved = optimize(&fixtures::read(&format!("unsound/{name}.ll")), &PASSES).stdout;
        assert_eq!(output("lli-22", &["-O0"], &moved).status.code(), Some(status), "{name}");
    }
}

#[test]
fn old_text_stays_valid_for_llvm_14() {
    let clang = ["-xc", "-", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"];
    let raw = run("clang-14", &clang, &fixtures::read("workload.c")).stdout;
    let early = run("opt-14", &["-S", "-passes=sroa,simplifycfg,loop-rotate"], &raw).stdout;
    for module in [raw, early] {
        let moved = optimize(&module, &PASSES).stdout;
        assert_ne!(moved, module);
        assert_eq!(run("lli-14", &["-O0"], &moved).stdout, execute(&module));
    }
    let moved = optimize(&fixtures::read("unsound/typed-pointer-phi.ll"), &PASSES).stdout;
    assert!(moved.contains("= phi i32* "), "{moved}");
    run("llvm-as-14", &["-disable-output"], &moved);
}
