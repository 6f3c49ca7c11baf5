//! Running a program judges its writers: each byte that a load gives names the write that it saw.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use memssa_document::Document;
use memssa_explain::{Question, WhyFormat};
use rayon::prelude::*;
use serde_json::Value;

use crate::random_program::{self, Style};
use crate::tools;

const BATCH: u64 = 50;
/// The rules that LLVM lacks. No other test runs a program to judge them.
const OUR_RULES: [&str; 6] = [
    "distinct-origins",
    "captured-later",
    "not-kept-by-callee",
    "callee-body",
    "equivalent-body",
    "induction",
];

/// What a program did in one run. Reads and writes go by their lines.
enum Event {
    Write(u64),
    /// With the line of each write that it saw. 0 is the entry.
    Read(u64, BTreeSet<u64>),
    Turn {
        cycle: u64,
        is_natural: bool,
    },
}

struct Read {
    answer: Value,
    /// The cycles around it.
    cycles: Vec<u64>,
}

/// How often each kind of claim was put to the test.
type Counts = BTreeMap<String, usize>;

fn numbers<'a>(words: impl Iterator<Item = &'a str>) -> Vec<u64> {
    words.map(|word| word.parse().unwrap()).collect()
}

/// Each run of a traced module, with the seed of its program.
fn runs(text: &str) -> Vec<(u64, Vec<Event>)> {
    let (mut lines, mut seed) = (BTreeMap::new(), 0);
    for (line, number) in text.lines().zip(1..) {
        if let Some(rest) = line.strip_prefix("define i64 @p") {
            seed = rest.split('(').next().unwrap().parse().unwrap();
        } else if let Some((_, mark)) = line.split_once(" ; ") {
            let mut words = mark.split(' ');
            lines.insert((seed, words.next().unwrap(), numbers(words)[0]), number);
        }
    }
    let output = tools::run("lli-22", &["-O0"], text).stdout;
    let output = Vec::from_iter(output.lines());
    let run = |run: &[&str]| {
        let (last, events) = run.split_last().unwrap();
        let seed: u64 = last.split(' ').nth(1).unwrap().parse().unwrap();
        let write = |id| if id == 0 { 0 } else { lines[&(seed, "write", id)] };
        let event = |event: &&str| {
            let mut words = event.split(' ');
            match (words.next().unwrap(), &numbers(words)[..]) {
                ("write", &[id]) => Event::Write(write(id)),
                ("turn", &[cycle, natural]) => Event::Turn { cycle, is_natural: natural == 1 },
                ("read", &[id, bytes, value]) => {
                    let ids = value.to_le_bytes().into_iter().take(bytes as usize);
                    Event::Read(
                        lines[&(seed, "read", id)],
                        ids.map(|it| write(it.into())).collect(),
                    )
                }
                _ => panic!("{event}"),
            }
        };
        (seed, events.iter().map(event).collect())
    };
    output.split_inclusive(|line| line.starts_with("run ")).map(run).collect()
}

impl Read {
    fn writer(&self, line: u64) -> Option<&Value> {
        self.answer["writers"].as_array().unwrap().iter().find(|writer| writer["line"] == line)
    }

    /// Judges the answer by one execution, which saw these writes after those events.
    fn judge(
        &self,
        seen: &BTreeSet<u64>,
        before: &[Event],
        counts: &mut Counts,
    ) -> Result<(), String> {
        let mut count = |claim: &str| *counts.entry(claim.to_owned()).or_default() += 1;
        let is_own_turn =
            |it: &Event| matches!(it, Event::Turn { cycle, .. } if self.cycles.contains(cycle));
        let earlier = &before[..before.iter().rposition(is_own_turn).unwrap_or(0)];
        for &line in seen {
            if line == 0 && self.answer["reachesEntry"] == true {
                continue;
            }
            let writer = self.writer(line).ok_or(format!("line {line} is missed"))?;
            if writer["iteration"] == "earlier" {
                count("earlier");
                // Only care across iterations finds such a writer.
                if writer["reason"].as_str().unwrap().contains("Only within one iteration") {
                    count("lapsed");
                }
                if !earlier.iter().any(|it| matches!(*it, Event::Write(write) if write == line)) {
                    return Err(format!("line {line} ran in no earlier iteration"));
                }
            }
        }
        if let Some(line) = self.certain_writer(before, earlier.len()) {
            count("must");
            if *seen != BTreeSet::from([line]) {
                return Err(format!("line {line} was the last writer, and did not write it all"));
            }
        }
        Ok(())
    }

    /// The writer that ran last, if it is called `must` for the iteration in which it ran.
    /// The read's own iteration starts at the event `start`.
    fn certain_writer(&self, before: &[Event], start: usize) -> Option<u64> {
        for (position, event) in before.iter().enumerate().rev() {
            match *event {
                Event::Write(line) if let Some(writer) = self.writer(line) => {
                    let is_earlier = position < start;
                    match (writer["iteration"] == "earlier", is_earlier) {
                        (true, false) => {}
                        (false, true) => return None,
                        _ => return (writer["certainty"] == "must").then_some(line),
                    }
                }
                // Which edge of an irreducible cycle leads back is a matter of choice.
                Event::Turn { is_natural: false, .. } => return None,
                Event::Write(_) | Event::Read(..) | Event::Turn { .. } => {}
            }
        }
        None
    }
}

fn check(seeds: Range<u64>) -> Counts {
    let text = random_program::module(seeds, Style::Traced);
    let (document, lines) = (Document::new(text.clone()), Vec::from_iter(text.lines()));
    let explain = |line: usize| Read {
        answer: serde_json::from_str(
            &memssa_explain::why(&document, Question::Line(line), WhyFormat::Json.into())
                .map(|it| it.1)
                .unwrap(),
        )
        .unwrap(),
        cycles: numbers(lines[line].split_once(" ; ").unwrap().1.split(' ').skip(2)),
    };
    let (mut reads, mut counts) = (BTreeMap::new(), Counts::new());
    for (seed, events) in runs(&text) {
        for (position, event) in events.iter().enumerate() {
            let Event::Read(line, seen) = event else { continue };
            let read = reads.entry(*line).or_insert_with(|| explain(*line as usize - 1));
            if let Err(fault) = read.judge(seen, &events[..position], &mut counts) {
                let path = tools::keep(&format!("program-{seed}.ll"), &text);
                panic!("{path}:{line} saw the lines {seen:?}: {fault}\n{:#}", read.answer);
            }
        }
    }
    let mut count = |what: &str, more| *counts.entry(what.to_owned()).or_default() += more;
    // Nothing is learnt from passing a Def whose writes no load could show.
    let is_traced =
        |def: &&Value| lines[def["line"].as_u64().unwrap() as usize - 1].contains(" ; write ");
    for Read { answer, .. } in reads.values() {
        let [writers, passed] = ["writers", "passed"].map(|it| answer[it].as_array().unwrap());
        count("reads", 1);
        count("writers", writers.iter().filter(is_traced).count());
        for passed in passed.iter().filter(is_traced) {
            count("passed", 1);
            OUR_RULES.iter().filter(|&&it| passed["rule"] == it).for_each(|rule| count(rule, 1));
        }
    }
    counts
}

#[test]
fn every_write_that_a_load_saw_is_among_its_writers() {
    let programs = tools::programs();
    let batches = (0..programs.div_ceil(BATCH)).into_par_iter();
    let batches = batches.map(|batch| check(batch * BATCH..programs.min((batch + 1) * BATCH)));
    let mut counts = Counts::new();
    for (what, count) in batches.collect::<Vec<_>>().into_iter().flatten() {
        *counts.entry(what).or_default() += count;
    }
    println!("{programs} programs: {counts:?}");
    for claim in OUR_RULES.into_iter().chain(["must", "earlier", "lapsed"]) {
        assert!(counts.get(claim).is_some_and(|&count| count >= 20), "too few of `{claim}`");
    }
    // A list of all Defs would pass too, so a third of the traced ones must be excluded. Each
    // call that synchronises is rightly a writer of all shared memory.
    assert!(2 * counts["passed"] > counts["writers"]);
}
