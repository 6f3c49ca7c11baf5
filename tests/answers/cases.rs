//! Each reported case gives the answer that its opening comment states.

use memssa_explain::Question;
use serde_json::Value;

use crate::{fixtures, why};

fn case(name: &str, scrap: &str) -> Value {
    why(&fixtures::read(&format!("cases/{name}.ll")), scrap)
}

/// LLVM's standing, then each writer, then whether the entry is reached.
#[track_caller]
fn check(name: &str, scrap: &str, expected: &str) -> Value {
    let answer = case(name, scrap);
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let writers = answer["writers"].as_array().unwrap().iter().map(|it| {
        format!(
            "{} {} {} {}",
            it["line"],
            word(&it["certainty"]),
            word(&it["iteration"]),
            word(&it["rule"])
        )
    });
    let entry = (answer["reachesEntry"] == true).then(|| "entry".to_owned());
    let found = format!(
        "{}: {}",
        word(&answer["standing"]),
        Vec::from_iter(writers.chain(entry)).join(", ")
    );
    assert_eq!(found, expected);
    answer
}

#[track_caller]
fn assert_reason(answer: &Value, words: &str) {
    let reason = answer["writers"][0]["reason"].as_str().unwrap();
    assert!(reason.contains(words), "{reason}");
}

#[test]
fn an_acquire_load_writes_nothing_and_is_a_writer() {
    check("acquire-load", "%data =", "agrees: 10 may same atomic-ordering, entry");
}

#[test]
fn awkward_syntax_hides_no_store() {
    check(
        "awkward-syntax",
        "= load",
        "agrees: 6 must same same-pointer, 11 must same same-pointer",
    );
}

#[test]
fn a_conditional_store_feeds_only_its_own_load() {
    check("conditional-store", "%e =", "agrees: 17 must earlier same-pointer, entry");
    check("conditional-store", "%x =", "agrees: entry");
}

#[test]
fn a_deep_gep_is_a_limit_and_no_overlap() {
    let text = fixtures::read("cases/gep-depth-limit.ll");
    let deep = why(
        &text.replacen("%v = load", "%shallow = load", 1).replacen("i8 %v", "i8 %shallow", 1),
        "%v = load",
    );
    assert_eq!(deep["standing"], "gave-up");
    assert_eq!(deep["limit"], "search-depth-limit");
    assert_eq!(deep["trueClobber"]["access"], "liveOnEntry");
    assert_eq!(deep["writers"], Value::Array(Vec::new()));
    check("gep-depth-limit", "%v = load", "agrees: entry");
}

#[test]
fn an_internal_global_names_the_analyses_used() {
    let name = "globals-aa-in-pipeline";
    let answer = check(name, "%d =", "agrees: 9 may same unknown, 8 must same same-pointer");
    assert_eq!(answer["access"], "MemoryUse(2)");
    let document = memssa_document::Document::new(fixtures::read(&format!("cases/{name}.ll")));
    let text =
        memssa_explain::why(&document, Question::Line(9), memssa_explain::WhyFormat::Text.into())
            .map(|it| it.1)
            .unwrap();
    let change = "With `globals-aa`, as at `-O2`, the clobber is 1 = MemoryDef(liveOnEntry) on line 8: \
        the address of `@depth` is never taken.";
    assert!(text.contains(change), "{text}");
    assert_eq!(answer["withGlobalsAa"]["clobber"]["line"], 8);
}

#[test]
fn loads_that_may_be_merged_have_no_writer() {
    check("hoist-merges-metadata", "%a =", "agrees: entry");
    check("hoist-merges-metadata", "%b =", "agrees: entry");
}

#[test]
fn a_variable_index_is_a_doubt_and_no_overwrite() {
    let answer = check("index-range", "%pivot =", "agrees: 12 may earlier unknown, entry");
    assert_reason(&answer, "Both go through `%row`, and nothing bounds the index `%i`");
}

#[test]
fn noalias_does_not_cover_loaded_pointers() {
    let name = "loaded-pointer-not-noalias";
    check(name, "%dst =", "agrees: entry");
    check(name, "%kp =", "agrees: entry");
    let answer = check(name, "%k =", "agrees: 15 may earlier unknown, entry");
    assert_reason(&answer, "`%dst`, a pointer loaded from `%env`");
}

#[test]
fn an_untagged_access_is_told_so() {
    assert_eq!(
        check("one-untagged-access", "%tagged =", "agrees: entry")["passed"][0]["rule"],
        "tbaa-types"
    );
    let answer = check("one-untagged-access", "%untagged =", "agrees: 7 may same unknown, entry");
    assert_reason(&answer, "this access has no TBAA tag");

    let text = fixtures::read("cases/one-untagged-access.ll");
    let stripped = why(text.split("!0 =").next().unwrap(), "%tagged =");
    assert_reason(&stripped, "`!tbaa !3` is missing from the file");
}

#[test]
fn selects_on_a_changing_condition_make_llvm_unsound() {
    let answer = check("pingpong-select", "%old =", "unsound: 16 may earlier unknown, entry");
    assert_eq!(answer["flaw"], "value-per-iteration");
}

#[test]
fn the_previous_element_comes_from_an_earlier_iteration() {
    check("previous-element", "%prev =", "agrees: 12 may earlier unknown, entry");
}

#[test]
fn a_scope_declared_in_the_loop_makes_llvm_unsound() {
    let answer = check("scope-per-iteration", "%seen =", "unsound: 15 may earlier unknown, entry");
    assert_eq!(answer["flaw"], "scope-per-iteration");
}

#[test]
fn brighten_has_two_writers_and_one_fix() {
    let answer = why(&fixtures::read("../../docs/examples/brighten.ll"), "load i32, ptr %bias");
    let lines = answer["writers"].as_array().unwrap().iter().map(|it| it["source"]["line"].clone());
    assert_eq!(Vec::from_iter(lines), [4, 5]);
    assert_reason(&answer, "the parameters `b` and `hist` point apart; both have TBAA type `int`");
    let titles = answer["fixes"].as_array().unwrap().iter().map(|it| it["title"].clone());
    assert_eq!(Vec::from_iter(titles), ["`noalias` on `%b`: frees 3 loads in this loop"]);
}
