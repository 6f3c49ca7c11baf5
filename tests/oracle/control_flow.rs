//! On random control flow, every annotation equals opt's in each of its print modes.

use crate::random_flow;
use crate::tools::{MEMSSA, run};

const FUNCTIONS: u64 = 400;

/// The annotation lines of each function.
pub(crate) fn annotations(printed: &str) -> Vec<Vec<&str>> {
    let is_annotation = |line: &&str| line.starts_with("; ") && line.contains("Memory");
    let functions = printed.split(" for function: ").skip(1);
    functions.map(|function| function.lines().filter(is_annotation).collect()).collect()
}

fn check(flag: Option<&str>, pass: &str, limits: &[u64]) {
    for &limit in limits {
        let seeds = limit * FUNCTIONS..(limit + 1) * FUNCTIONS;
        let functions: Vec<_> = seeds.map(|seed| random_flow::function(seed, true)).collect();
        let module = functions.concat() + random_flow::DECLARATIONS;

        let options = [format!("-passes={pass}"), format!("-memssa-check-limit={limit}")];
        let expected = run("opt-22", &["-disable-output", &options[0], &options[1]], &module);
        let limit = limit.to_string();
        let arguments = [&["print", "-", "--check-limit", &limit], flag.as_slice()].concat();
        let found = run(MEMSSA, &arguments, &module);

        let (expected, found) = (annotations(&expected.stderr), annotations(&found.stdout));
        assert_eq!([expected.len(), found.len()], [functions.len(); 2]);
        for ((function, expected), found) in functions.iter().zip(expected).zip(found) {
            let first = expected.iter().zip(&found).find(|(expected, found)| expected != found);
            assert!(expected == found, "limit {limit}: (opt, ours) = {first:?} in\n{function}");
        }
    }
}

#[test]
fn optimized_uses_match() {
    check(None, "print<memoryssa>", &[0, 1, 2, 4, 7, 100]);
}

#[test]
fn walker_matches() {
    check(Some("--walker"), "print<memoryssa-walker>", &[0, 1, 2, 4, 7, 100]);
}

#[test]
fn unoptimized_uses_match() {
    check(Some("--unoptimized"), "print<memoryssa><no-ensure-optimized-uses>", &[4, 100]);
}
