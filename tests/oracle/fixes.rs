//! Each offered fix, applied to the text, changes `opt`'s answers as we said it would.

use std::collections::BTreeSet;

use memssa_document::Document;
use memssa_explain::{Question, WhyFormat};
use serde_json::Value;

use crate::random_program::{self, Style};
use crate::{fixtures, tools};

/// `opt`'s annotation of each line that has a MemoryUse. No fix takes the access from a line.
fn opt_answers(text: &str, lines: &[u64]) -> Vec<String> {
    // A tag finds a line again in opt's output, whatever has moved.
    let tagged = text.lines().zip(1..).map(|(line, number)| match lines.contains(&number) {
        true => format!("{}, !line{number} !{{}}\n", line.split(" ; ").next().unwrap()),
        false => format!("{line}\n"),
    });
    let arguments = ["-disable-output", "-passes=print<memoryssa>"];
    let printed = tools::run("opt-22", &arguments, &String::from_iter(tagged)).stderr;
    let printed: Vec<_> = printed.lines().collect();
    let answer = |number| {
        let pair = printed.windows(2).find(|pair| pair[1].contains(&format!("!line{number} ")));
        pair.unwrap()[0].trim_start_matches("; ").to_owned()
    };
    lines.iter().map(answer).collect()
}

/// Checks every fix for every line, and returns their titles.
fn check(text: &str) -> BTreeSet<String> {
    let document = Document::new(text.to_owned());
    let mut titles = BTreeSet::new();
    for line in 0..text.lines().count() {
        let Ok(answer) =
            memssa_explain::why(&document, Question::Line(line), WhyFormat::Json.into())
                .map(|it| it.1)
        else {
            continue;
        };
        let answer: Value = serde_json::from_str(&answer).unwrap();
        // A phi has no fixes.
        if answer["incoming"].is_array() {
            continue;
        }
        let offers = memssa_explain::quick_fixes(
            &document,
            document.nearest_code(document.line(line).unwrap().start),
        );
        assert_eq!(offers.len(), answer["fixes"].as_array().unwrap().len());
        for (offer, fix) in offers.iter().zip(answer["fixes"].as_array().unwrap()) {
            let frees = fix["frees"].as_array().unwrap();
            let lines: Vec<_> = frees.iter().map(|it| it["line"].as_u64().unwrap()).collect();
            assert!(lines.contains(&(line as u64 + 1)));
            if !titles.insert(format!("{} {lines:?}", fix["title"].as_str().unwrap())) {
                continue;
            }
            let mut fixed = text.to_owned();
            let mut moved = lines.clone();
            for (range, new) in offer.edits.iter().rev() {
                fixed.replace_range(range.clone(), new);
                let below = moved
                    .iter_mut()
                    .zip(&lines)
                    .filter(|(_, line)| **line > document.line_number(range.start) as u64);
                below.for_each(|(moved, _)| *moved += new.matches('\n').count() as u64);
            }
            let promised: Vec<_> = frees.iter().map(|it| it["access"].as_str().unwrap()).collect();
            assert_eq!(opt_answers(&fixed, &moved), promised, "{}\n{fixed}", offer.title);
        }
    }
    titles
}

#[test]
fn each_kind_of_promise_works() {
    let titles = check(&fixtures::read("promises.ll")).into_iter();
    expect_test::expect![[r#"
        `captures(none)` on parameter 1 of `@keep` and `readonly` on parameter 1 of `@keep`: frees 1 load from a clobber [32]
        `captures(none)` on parameter 1 of `@keep`: frees 1 load from a clobber [24]
        `memory(argmem: read)` on `@touch`: frees 1 load from a clobber [38]
        `memory(read, argmem: none, inaccessiblemem: readwrite)` on `@grouped` and `memory(read, argmem: readwrite, inaccessiblemem: readwrite)` on `@in_place`: frees 1 load in this loop [46]
        `memory(read, argmem: readwrite, inaccessiblemem: readwrite)` on `@opaque`: frees 1 load from a clobber [24]
        `memory(read, inaccessiblemem: readwrite)` on `@keep`: frees 1 load from a clobber [32]
        `noalias` on `%p`: frees 1 load from a clobber [14]
        `noalias` on `%q`: frees 1 load from a clobber [14]
        `readonly` on parameter 2 of `@touch`: frees 1 load from a clobber [38]"#]].assert_eq(&Vec::from_iter(titles).join("\n"));
}

#[test]
fn fixes_work_in_real_and_random_programs() {
    assert_eq!(check(&fixtures::read("../../docs/examples/brighten.ll")).len(), 1);
    // The harness passes overlapping pointers, which rules most promises out.
    let uncalled = |seed| {
        let module = random_program::module(seed..seed + 1, Style::Free);
        module.replace(&format!("@drive(ptr @p{seed},"), "@drive(ptr null,")
    };
    let count: usize = (0..40).map(|seed| check(&uncalled(seed)).len()).sum();
    assert!(count >= 20, "only {count} fixes were offered");
}

#[test]
fn the_loads_in_amplify_map_to_its_own_line() {
    let source = fixtures::path("cases/amplify.rs");
    let arguments =
        ["-O", "-g", "--crate-type=lib", "--emit=llvm-ir", "-o", "-", source.to_str().unwrap()];
    let text = tools::run("rustc", &arguments, "").stdout;
    let document = Document::new(text.clone());
    let loads = text.lines().enumerate().filter(|(_, line)| line.contains(" = load "));
    let answers = loads.map(|(line, _)| {
        memssa_explain::why(&document, Question::Line(line), WhyFormat::Json.into())
            .map(|it| it.1)
            .unwrap()
    });
    let mut stuck: Vec<Value> = answers.map(|it| serde_json::from_str(&it).unwrap()).collect();
    stuck.retain(|it| it["writers"][0]["iteration"] == "earlier");
    let reason = |answer: &Value| answer["writers"][0]["reason"].as_str().unwrap().to_owned();
    assert!(stuck.iter().any(|it| reason(it).contains("may overlap the buffer of `img.rows`")));
    assert!(stuck.iter().any(|it| it["frames"].as_array().unwrap().len() > 1));
    for answer in stuck {
        assert!(answer["source"]["file"].as_str().unwrap().ends_with("amplify.rs"), "{answer}");
        assert_eq!(answer["source"]["line"], 7);
    }
}
