//! Reported situations, each with a twin: a small change to the source that must change the answer.

use memssa_document::Document;
use memssa_explain::{Question, WhyFormat};
use serde_json::Value;

use crate::{fixtures, tools};

/// The explanation of each load of the line. `change` is made to the source first.
fn loads(name: &str, language: &str, change: (&str, &str)) -> Vec<Value> {
    let source = fixtures::read(&format!("source/{name}"));
    assert!(source.contains(change.0), "no `{}` in {name}", change.0);
    let source = source.replace(change.0, change.1);
    let here = 1 + source.lines().position(|line| line.ends_with("// HERE")).unwrap();
    let command = source.lines().find_map(|line| line.strip_prefix("// clang")).unwrap();
    let flags = command.split(' ').skip(1).chain(["-x", language, "-", "-o-"]);
    let text = tools::run("clang-22", &Vec::from_iter(flags), &source).stdout;
    let document = Document::new(text.clone());
    let loads = text.lines().enumerate().filter(|(_, line)| line.contains(" = load "));
    let answers = loads.map(|(line, _)| {
        memssa_explain::why(&document, Question::Line(line), WhyFormat::Json.into())
            .map(|it| it.1)
            .unwrap()
    });
    let mut answers: Vec<Value> = answers.map(|it| serde_json::from_str(&it).unwrap()).collect();
    answers.retain(|answer| answer["source"]["line"] == here);
    assert!(!answers.is_empty(), "{text}");
    answers
}

const AS_IT_IS: (&str, &str) = ("", "");

fn offers(loads: &[Value], words: &str) -> bool {
    let mut fixes = loads.iter().flat_map(|load| load["fixes"].as_array().unwrap());
    fixes.any(|fix| fix["title"].as_str().unwrap().contains(words))
}

#[test]
fn noalias_is_not_offered_across_a_barrier() {
    let found = [AS_IT_IS, ("__syncthreads();", "out[0] = 0;")]
        .map(|change| offers(&loads("restrict-barrier.cu", "cuda", change), "`noalias`"));
    assert_eq!(found, [false, true]);
}

#[test]
fn a_row_that_starts_above_the_pivot_spares_it() {
    let found = [AS_IT_IS, ("r = p + 1;", "r = p / 2;")].map(|change| {
        loads("triangular.c", "c", change).iter().any(|it| it["lacks"] == "induction")
    });
    assert_eq!(found, [true, false]);
}

#[test]
fn the_smallest_promise_comes_first() {
    let loads = loads("const-local.c", "c", AS_IT_IS);
    let title = loads[0]["fixes"][0]["title"].as_str().unwrap();
    assert!(title.contains("`readonly` on parameter 1") && !title.contains("memory("), "{title}");
}

#[test]
fn nothing_is_promised_of_a_callee_that_plainly_writes() {
    let undefined = ("if (l.used == l.room) grow(&l);", "void ask(struct list *); ask(&l);");
    let found = [(AS_IT_IS, "grow`"), (undefined, "ask`")]
        .map(|(change, callee)| offers(&loads("grow-must-write.c", "c", change), callee));
    assert_eq!(found, [false, true]);
}
