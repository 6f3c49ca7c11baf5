use memssa_document::Document;
use memssa_pipeline::{PrintMode, PrintOptions};

use crate::{fixtures, why};

/// Each rule behind the answer for `%v`, with its outcome.
fn decisions(text: &str) -> Vec<(String, &'static str)> {
    let answer = why(text, "%v = ");
    let rules = |list: &'static str| {
        let entries = answer[list].as_array().unwrap().iter();
        entries.map(move |it| (it["rule"].as_str().unwrap().to_owned(), list))
    };
    let constant = answer["constant"].as_str().map(|rule| (rule.to_owned(), "constant"));
    rules("writers").chain(rules("passed")).chain(constant).collect()
}

#[test]
fn each_rule_fires_and_spares_its_twin() {
    let failures = fixtures::twins().into_iter().filter_map(|twins| {
        let [fires, twin] = [&twins.fires, &twins.twin].map(|text| decisions(text));
        let decision = fires.iter().find(|(rule, _)| *rule == twins.rule);
        let holds = decision.is_some_and(|decision| !twin.contains(decision));
        (!holds).then(|| format!("{}: {fires:?}, and in its twin {twin:?}", twins.rule))
    });
    assert_eq!(Vec::from_iter(failures).join("\n"), "");
}

#[test]
fn the_manual_has_each_rule() {
    let manual = fixtures::read("../../docs/rules.md");
    for twins in fixtures::twins() {
        assert!(manual.contains(&format!("| `{}` |", twins.rule)), "{}", twins.rule);
    }
}

#[test]
fn we_print_what_opt_printed() {
    let ours = fixtures::transcript(|module, is_walker| {
        let mode = if is_walker { PrintMode::Walker } else { PrintMode::Optimized };
        let options = PrintOptions { mode, ..PrintOptions::default() };
        let mut printed = Vec::new();
        assert_eq!(
            memssa_pipeline::print(&Document::new(module.to_owned()), &options, &mut printed)
                .unwrap(),
            []
        );
        String::from_utf8(printed).unwrap()
    });
    let recorded = fixtures::read("recorded.txt");
    for (number, (ours, recorded)) in ours.lines().zip(recorded.lines()).enumerate() {
        assert_eq!(ours, recorded, "recorded.txt:{}", number + 1);
    }
    assert_eq!(ours.len(), recorded.len());
}
