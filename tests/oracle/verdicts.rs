//! `why`, `loops`, the graph and `optimize` say one thing of every load in a loop.

use std::collections::{BTreeMap, BTreeSet};

use memssa_document::Document;
use memssa_explain::{Question, WhyFormat};
use memssa_graph::GraphQuery;
use serde_json::Value;

use crate::fixtures;
use crate::random_program::{self, Style};
use crate::tools::{MEMSSA, keep, run};

/// By the line of each load.
type States = BTreeMap<usize, String>;

fn listed_by_loops(path: &str) -> States {
    let report = run(MEMSSA, &["loops", path, "--all", "--format", "json"], "").stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let loops = report["loops"].as_array().unwrap().iter();
    let mut states = States::new();
    for load in loops.flat_map(|it| it["loads"].as_array().unwrap()) {
        for line in load["lines"].as_array().unwrap() {
            states.insert(line.as_u64().unwrap() as usize, load["state"].as_str().unwrap().into());
        }
    }
    states
}

fn state_by_why(document: &Document, line: usize) -> Option<&'static str> {
    let answer = memssa_explain::why(document, Question::Line(line - 1), WhyFormat::Text.into())
        .map(|it| it.1)
        .unwrap();
    let answer = Vec::from_iter(answer.split_whitespace()).join(" ");
    let phrases = [
        ("which really updates it", "updated"),
        ("which may write it", "blocked"),
        ("which the loop may write", "blocked"),
        ("but it cannot be hoisted", "blocked"),
        ("It stays behind", "guarded"),
        ("would not move it above", "guarded"),
        ("its address does not change", "missed"),
        ("it never changes", "missed"),
    ];
    phrases.iter().find(|it| answer.contains(it.0)).map(|it| it.1)
}

fn stuck_in_graph(document: &Document, text: &str) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    for (offset, _) in text.match_indices("define ") {
        let mut query = GraphQuery { offset, ..GraphQuery::default() };
        let graph = serde_json::to_value(memssa_graph::graph(document, &query).unwrap()).unwrap();
        let steps = graph["picture"]["index"]["overview"].as_array().unwrap();
        for access in steps.iter().filter_map(|it| it["access"].as_u64()) {
            query.access = Some(access as usize);
            query.known = graph["id"].as_str().map(str::to_owned);
            let selected = memssa_graph::graph(document, &query).unwrap().selected().unwrap();
            lines.insert(text[..selected].matches('\n').count() + 1);
        }
    }
    lines
}

/// The first note on hoisting each line, and the text after the pass.
fn hoist(text: &str) -> (States, String) {
    let printed = run(MEMSSA, &["optimize", "-", "--passes", "licm", "--refusals"], text);
    let notes = printed.stderr.lines().rev().filter_map(|note| {
        let (place, message) = note.split_once(": note: licm: ")?;
        let is_hoist = message.trim_start_matches("cannot ").starts_with("hoist");
        is_hoist.then(|| (place.rsplit(':').nth(1).unwrap().parse().unwrap(), message.to_owned()))
    });
    (notes.collect(), printed.stdout)
}

/// Returns the states. One move may free another load, so refusals are compared only if none is made.
fn check_agreement(name: &str, text: &str) -> States {
    let (path, document) = (keep(name, text), Document::new(text.to_owned()));
    let (states, (notes, moved)) = (listed_by_loops(&path), hoist(text));
    let stuck = states.iter().filter(|it| it.1 != "updated").map(|it| *it.0);
    assert_eq!(stuck_in_graph(&document, text), stuck.collect(), "{path}");
    let lines = Vec::from_iter(text.lines());
    for (&line, note) in notes.iter().filter(|it| lines[it.0 - 1].contains("= load ")) {
        let state = states.get(&line).map(String::as_str);
        let place = format!("{path}:{line}: {state:?}, {note}");
        let by_why = state_by_why(&document, line);
        // A constant is said never to change, whatever its address does.
        assert!(
            by_why == state || note.contains("for an operand") && by_why == Some("missed"),
            "{place}"
        );
        let phrases: &[&str] = match state {
            Some("missed") => &["out of the loop at"],
            _ if moved != text => continue,
            Some("guarded") => &["may keep it from running", "may free its memory"],
            Some("updated") => &["may write its memory", "is atomic"],
            Some(_) => {
                &["may write its memory", "atomic", "for an operand", "the linker may replace"]
            }
            None => &["for an operand", "volatile or atomic"],
        };
        assert!(phrases.iter().any(|it| note.contains(it)), "{place}");
    }
    // A load that sinks has no note on hoisting.
    for (line, state) in states.iter().filter(|it| it.1 == "missed" || moved == text) {
        assert!(notes.contains_key(line), "{path}:{line}: {state}");
    }
    states
}

#[test]
fn all_agree_on_random_programs() {
    let module = random_program::module(0..crate::tools::programs() / 3, Style::Free);
    let mut counts = BTreeMap::new();
    let settled = hoist(&module).1;
    assert!(hoist(&settled).1 == settled);
    for (name, text) in [("verdicts.ll", &module), ("settled.ll", &settled)] {
        for state in check_agreement(name, text).into_values() {
            *counts.entry(state).or_insert(0) += 1;
        }
    }
    println!("{counts:?}");
    assert!(counts.len() == 4 && counts.values().all(|&count| count >= 5), "{counts:?}");
}

#[test]
fn all_agree_on_the_right_answer() {
    let read = |name: &str| fixtures::read(&format!("verdicts/{name}"));
    let clang = ["-xc", "-", "-O2", "-S", "-emit-llvm", "-o-"];
    let compile = |name| run("clang-22", &clang, &fixtures::read(&format!("advice/{name}"))).stdout;
    let replaceable =
        read("move-past-callee.ll").replace("define void", "define linkonce_odr void");
    for (name, text, expected) in [
        ("callee.ll", read("move-past-callee.ll"), "missed"),
        ("replaceable.ll", replaceable, "blocked"),
        ("sanitizer.ll", read("sanitizer-guards.ll"), "guarded"),
        ("guard.ll", read("guard-writes-nothing.ll"), "missed"),
        ("false-guard.ll", compile("false-guard.c"), "missed missed"),
        ("library.ll", compile("copy-to-local-scanf-getopt.c"), "updated updated"),
    ] {
        let states = check_agreement(name, &text);
        assert_eq!(Vec::from_iter(states.into_values()).join(" "), expected, "{name}");
    }
}

#[test]
fn an_intrinsic_that_only_keeps_its_place_is_no_writer() {
    for call in [
        "void (i1, ...) @llvm.experimental.guard(i1 true) [ \"deopt\"() ]",
        "i1 @llvm.experimental.widenable.condition()",
        "void @llvm.sideeffect()",
        "void @llvm.trap()",
        "void @llvm.ubsantrap(i8 0)",
        "void @llvm.assume(i1 true)",
        "i1 @llvm.allow.runtime.check(metadata !\"a\")",
        "i1 @llvm.allow.ubsan.check(i8 0)",
        "i1 @llvm.allow.sanitize.address()",
        "void @llvm.pseudoprobe(i64 0, i64 0, i32 0, i64 -1)",
        "ptr @llvm.invariant.start.p0(i64 4, ptr %p)",
        "ptr @llvm.launder.invariant.group.p0(ptr %p)",
    ] {
        let text =
            format!("define i32 @f(ptr %p) {{\ncall {call}\n%v = load i32, ptr %p\nret i32 %v\n}}");
        let answer =
            memssa_explain::why(&Document::new(text), Question::Line(2), WhyFormat::Json.into())
                .map(|it| it.1)
                .unwrap();
        let answer: Value = serde_json::from_str(&answer).unwrap();
        assert!(
            answer["standing"] == "agrees" && answer["writers"][0].is_null(),
            "{call}: {answer}"
        );
    }
}
