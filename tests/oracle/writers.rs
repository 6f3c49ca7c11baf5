//! Running a program judges its writers: each byte that a load gives names the write that it saw.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use memssa_ide::{Document, WhyFormat};
use rayon::prelude::*;
use serde_json::Value;

use crate::random_program::{self, Style};
use crate::tools;

const BATCH: u64 = 50;

/// A read, our explanation of it, and the lines of the writes that it really saw. 0 is the entry.
struct Observation {
    seed: u64,
    answer: Value,
    seen: BTreeSet<u64>,
}

fn observe(seeds: Range<u64>) -> Vec<Observation> {
    let text = random_program::module(seeds, Style::Traced);
    let mut lines = BTreeMap::new();
    let mut seed = 0;
    for (line, number) in text.lines().zip(1..) {
        if let Some(rest) = line.strip_prefix("define i64 @p") {
            seed = rest.split('(').next().unwrap().parse().unwrap();
        } else if let Some((_, mark)) = line.split_once(" ; ") {
            lines.insert((seed, mark.to_owned()), number);
        }
    }
    let mut reads: BTreeMap<(u64, u64), BTreeSet<u64>> = BTreeMap::new();
    let output = tools::run("lli-22", &["-O0"], &text).stdout;
    for report in output.lines().filter_map(|line| line.strip_prefix("read ")) {
        let numbers: Vec<u64> = report.split(' ').map(|it| it.parse().unwrap()).collect();
        let [seed, read, bytes, value] = numbers[..] else { panic!("{report}") };
        let writes = value.to_le_bytes().into_iter().take(bytes as usize);
        let seen = writes.map(|id| if id == 0 { 0 } else { lines[&(seed, format!("write {id}"))] });
        reads.entry((seed, lines[&(seed, format!("read {read}"))])).or_default().extend(seen);
    }
    let document = Document::new(text);
    let explain = |((seed, line), seen)| {
        let answer = document.why(line as usize - 1, WhyFormat::Json).unwrap();
        Observation { seed, answer: serde_json::from_str(&answer).unwrap(), seen }
    };
    reads.into_iter().map(explain).collect()
}

impl Observation {
    fn writers(&self) -> &[Value] {
        self.answer["writers"].as_array().unwrap()
    }

    /// Whether it saw a write that is not among those of its writers that `counts` admits.
    fn is_missed(&self, counts: impl Fn(&Value) -> bool) -> bool {
        self.seen.iter().any(|&line| match line {
            0 => self.answer["reachesEntry"] != true,
            _ => !self.writers().iter().any(|writer| writer["line"] == line && counts(writer)),
        })
    }
}

#[test]
fn every_write_that_a_load_saw_is_among_its_writers() {
    let programs = tools::programs();
    let batches = (0..programs.div_ceil(BATCH)).into_par_iter();
    let all: Vec<_> = batches
        .flat_map(|batch| observe(batch * BATCH..programs.min((batch + 1) * BATCH)))
        .collect();
    if let Some(missed) = all.iter().find(|it| it.is_missed(|_| true)) {
        panic!("program {} saw the lines {:?}, but\n{:#}", missed.seed, missed.seen, missed.answer);
    }

    // Without the writers that only care across iterations finds, this very check must fail.
    let is_careless =
        |writer: &Value| !writer["reason"].as_str().unwrap().contains("Only within one iteration");
    let need_care = all.iter().filter(|it| it.is_missed(is_careless)).count();
    assert!(need_care > 0, "no program tests the care across iterations");

    // A list of all Defs would pass too, so most must be excluded.
    let listed: usize = all.iter().map(|it| it.writers().len()).sum();
    let passed: usize = all.iter().map(|it| it.answer["passed"].as_array().unwrap().len()).sum();
    assert!(passed > listed, "{listed} writers, and only {passed} passed");
    println!(
        "{programs} programs, {} reads, {listed} writers, {passed} passed, {need_care} need care",
        all.len()
    );
}
