//! On random modules, every annotation with `--globals-aa` equals opt's.

use rayon::prelude::*;

use crate::control_flow::annotations;
use crate::random_module;
use crate::tools::{self, MEMSSA, run};

/// Returns whether the analysis makes a difference.
fn check(seed: u64) -> bool {
    let module = random_module::module(seed);
    let (printer, mode) = match seed % 2 {
        0 => ("print<memoryssa>", &[][..]),
        _ => ("print<memoryssa-walker>", &["--walker"][..]),
    };
    let passes = format!("-passes=require<globals-aa>,function({printer})");
    let expected = run("opt-22", &["-disable-output", &passes], &module).stderr;
    let [with, without] = [&["print", "-", "--globals-aa"][..], &["print", "-"]]
        .map(|arguments| run(MEMSSA, &[arguments, mode].concat(), &module).stdout);
    if annotations(&with) != annotations(&expected) {
        panic!("{} differs in {printer}", tools::keep(&format!("module-{seed}.ll"), &module));
    }
    with != without
}

#[test]
fn every_annotation_matches() {
    let modules = tools::programs() / 2;
    let changed = (0..modules).into_par_iter().filter(|&seed| check(seed)).count() as u64;
    assert!(2 * changed > modules, "only {changed} of {modules} modules test the analysis");
}
