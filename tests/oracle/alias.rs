//! What `memssa alias` gives as LLVM's answer equals that of `opt -passes=aa-eval`.

use std::collections::BTreeSet;

use memssa_document::Document;
use memssa_explain::{AliasError, WhyError, WhyFormat, alias};
use serde_json::Value;

use crate::tools::{programs, run};
use crate::{fixtures, random_flow};

/// Of a function with more pairs, so many are drawn at random.
const MOST_PAIRS: usize = 150;

/// Two operands as they are typed, and opt's answer.
type Judged = ([String; 2], &'static str);

/// The line of an instruction, counted from 1, and its text.
type Line<'a> = (usize, &'a str);

/// The answer with which a line of the report starts, and the rest.
fn answer(line: &str) -> Option<(&'static str, &str)> {
    let (answer, rest) = line.strip_prefix("  ")?.split_once(':')?;
    let answer = answer.trim_start_matches("Just ").trim_start_matches("Both ");
    let answer = answer.split(" (off").next()?;
    let all = "NoAlias MayAlias PartialAlias MustAlias NoModRef Ref Mod ModRef";
    Some((all.split(' ').find(|&it| it == answer)?, rest))
}

/// The type and the name in `i32* %p`. A constant expression has no name.
fn pointer(text: &str) -> Option<(&str, &str)> {
    let (ty, name) = text.trim().rsplit_once("* ")?;
    name.starts_with(['%', '@']).then_some((ty, name))
}

/// The report prints instructions in an order from which their lines follow.
fn accesses(body: &[Line<'_>], report: &[(&'static str, &str)]) -> Vec<Judged> {
    let lines = |is_kind: fn(&str) -> bool| {
        Vec::from_iter(body.iter().filter(|(_, text)| is_kind(text)).map(|it| it.0.to_string()))
    };
    let loads = lines(|text| text.contains(" = load "));
    let stores = lines(|text| text.starts_with("  store "));
    let mixed = loads.iter().flat_map(|load| stores.iter().map(move |store| [load, store]));
    let alike = (stores.iter().enumerate())
        .flat_map(|(index, store)| stores[..index].iter().map(move |earlier| [store, earlier]));
    let pairs = Vec::from_iter(mixed.chain(alike).map(|pair| pair.map(String::clone)));
    let answers = report.iter().filter(|it| it.0.ends_with("Alias") && it.1.contains(" <-> "));
    assert_eq!(pairs.len(), answers.clone().count());
    pairs.into_iter().zip(answers.map(|it| it.0)).collect()
}

/// Those pointers through which only one type is accessed, so that they have one size.
fn pointers(report: &[(&'static str, &str)]) -> Vec<Judged> {
    let pairs = Vec::from_iter(report.iter().filter_map(|&(answer, rest)| {
        let rest = rest.strip_prefix('\t')?;
        let (first, second) =
            rest.split_at(rest.find("* ")? + rest[rest.find("* ")?..].find(", ")?);
        Some(([pointer(first)?, pointer(&second[1..])?], answer))
    }));
    let all = BTreeSet::from_iter(pairs.iter().flat_map(|(pair, _)| *pair));
    let has_one_type = |name| all.iter().filter(|it| it.1 == name).count() == 1;
    let pairs = pairs.iter().filter(|(pair, _)| pair.iter().all(|it| has_one_type(it.1)));
    pairs.map(|(pair, answer)| (pair.map(|it| it.1.to_owned()), *answer)).collect()
}

/// The report has each call against each pointer, which an access without metadata stands for.
fn calls(body: &[Line<'_>], report: &[(&'static str, &str)]) -> Vec<Judged> {
    let judged = |&(answer, rest): &(&'static str, &str)| {
        let (location, call) = rest.strip_prefix("  Ptr: ")?.split_once("\t<->")?;
        let (ty, name) = pointer(location)?;
        let (load, store) = (format!(" = load {ty}, "), format!("  store {ty} "));
        let access = body.iter().find(|(_, text)| {
            (text.contains(&load) || text.starts_with(&store))
                && text.contains(&format!(" {name}, align"))
                && !text.contains(", !")
        })?;
        let call = body.iter().find(|(_, text)| *text == call)?;
        Some(([call.0, access.0].map(|line| line.to_string()), answer))
    };
    report.iter().filter_map(judged).collect()
}

/// Adds to `seen` the answers that were compared.
fn check(module: &str, seen: &mut Vec<&'static str>) {
    let flags = ["-passes=aa-eval", "-print-all-alias-modref-info", "-evaluate-aa-metadata", "-S"];
    let printed = run("opt-22", &flags, module);
    let (module, document) = (&printed.stdout, Document::new(printed.stdout.clone()));
    let lines = Vec::from_iter((1..).zip(module.lines()));
    let bodies = lines.chunk_by(|_, (_, next)| !next.starts_with("define ")).skip(1);
    let reports = Vec::from_iter(printed.stderr.split("Function: ").skip(1));
    assert_eq!(bodies.clone().count(), reports.len());
    for (body, report) in bodies.zip(reports) {
        let name = report.split_once(": ").unwrap().0;
        let report = Vec::from_iter(report.lines().filter_map(answer));
        let all = [accesses(body, &report), pointers(&report), calls(body, &report)].concat();
        for (operands, expected) in fastrand::Rng::with_seed(0).choose_multiple(all, MOST_PAIRS) {
            let parsed = operands.each_ref().map(|it| it.parse().unwrap());
            let found: Value = match alias(&document, &parsed, Some(name), WhyFormat::Json) {
                // MemorySSA has no access for a call that touches no memory.
                Err(AliasError::Line(_, WhyError::NoAccess)) => continue,
                found => serde_json::from_str(&found.unwrap().1).unwrap(),
            };
            assert_eq!(found["llvm"]["result"], expected, "{operands:?} in {name} of\n{module}");
            seen.push(expected);
        }
    }
}

fn assert_has(seen: &[&str], answers: &str) {
    println!("{} pairs agree", seen.len());
    answers.split(' ').for_each(|answer| assert!(seen.contains(&answer), "no {answer} was tried"));
}

#[test]
fn each_rule_and_its_twin_match() {
    let mut seen = Vec::new();
    check(&fixtures::read("explain/pair.ll"), &mut seen);
    for twins in fixtures::twins() {
        [twins.fires, twins.twin].iter().for_each(|module| check(module, &mut seen));
    }
    assert_has(&seen, "NoAlias MayAlias PartialAlias MustAlias NoModRef Ref Mod ModRef");
}

#[test]
fn random_and_compiled_functions_match() {
    let functions = (0..programs() / 20).map(|seed| random_flow::function(seed, true));
    let mut seen = Vec::new();
    check(&(String::from_iter(functions) + random_flow::DECLARATIONS), &mut seen);
    let flags = ["-O2", "-S", "-emit-llvm", "-xc", "-", "-o", "-"];
    check(&run("clang-22", &flags, &fixtures::read("workload.c")).stdout, &mut seen);
    assert_has(&seen, "NoAlias MayAlias MustAlias NoModRef Ref Mod ModRef");
}
