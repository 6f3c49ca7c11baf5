use ir_grammar::{DiagnosticKind, TextModule, parse_function};
use memssa_document::Document;

use super::keywords::*;
use super::{MOST_ITEMS, complete};
use crate::fixture::DIAMOND;

const MODULE: &str = r#"%pair = type { i32, i32 }
@g = global i32 0
define i32 @f(ptr %p, i1 %c) {
entry:
  %first = load i32, ptr %p
  br i1 %c, label %then, label %join
then:
  %"in then" = add i32 %first, 1
  br label %join
join:
  %q = alloca i32
  HERE
  %later = add i32 %first, 2
  ret i32 %later
}
declare void @_ZN5Image5tallyEv()
attributes #0 = { nounwind }
"#;

/// The words offered at the `$0` of `text`.
#[track_caller]
fn offered_in(text: &str) -> Vec<String> {
    let document = Document::new(text.replace("$0", ""));
    let found = complete(&document, text.find("$0").unwrap());
    found.into_iter().flat_map(|it| it.items).map(|it| it.text).collect()
}

#[track_caller]
fn offered(line: &str) -> Vec<String> {
    offered_in(&MODULE.replace("HERE", line))
}

#[track_caller]
fn check(words: Vec<String>, present: &str, absent: &str) {
    assert!(words.iter().any(|it| it == present), "no `{present}` in {words:?}");
    assert!(words.iter().all(|it| it != absent), "`{absent}` in {words:?}");
}

#[test]
fn values_are_those_that_dominate_and_the_right_type_comes_first() {
    assert_eq!(offered("%v = load i32, ptr %$0"), ["%q", "%p", "%first", "%c", "%pair"]);
    assert_eq!(offered("store i32 %f$0, ptr %p"), ["%first", "%q", "%c", "%p", "%pair"]);
    assert_eq!(offered("store i32 $0")[0], "%first");
}

#[test]
fn a_block_that_nothing_leads_to_yet_sees_the_values_above() {
    check(offered("br label %join\nnew:\n  store i32 %$0"), "%first", "%later");
}

#[test]
fn a_phi_takes_any_value_and_its_predecessors_first() {
    check(offered("%v = phi i32 [ %$0"), "%\"in then\"", "%then");
    assert_eq!(offered("%v = phi i32 [ 0, %entry ], [ 1, %$0 ]"), ["%entry", "%then", "%join"]);
}

#[test]
fn a_branch_takes_any_label_but_the_entry() {
    assert_eq!(offered("br i1 %c, label %$0")[..2], ["%then", "%join"]);
}

#[test]
fn globals_and_groups_come_from_the_same_module() {
    let text = format!("{MODULE};--- other.ll\n@other = global i8 0\n");
    let words = offered_in(&text.replace("HERE", "call void @$0"));
    assert_eq!(words, ["@g", "@f", "@_ZN5Image5tallyEv"]);
    assert_eq!(offered("call void @f() #$0"), ["#0"]);
    assert_eq!(offered_in(&format!("{MODULE}@h = global %$0")), ["%pair"]);
}

#[test]
fn the_whole_word_is_replaced_and_a_mangled_name_is_explained() {
    let text = MODULE.replace("HERE", "call void @_ZN5()");
    let document = Document::new(text.clone());
    let found = complete(&document, text.find("ZN5(").unwrap()).unwrap();
    assert_eq!(document.text(found.range), "@_ZN5");
    let details: Vec<_> = found.items.iter().map(|it| it.detail.as_deref()).collect();
    assert_eq!(details, [None, None, Some("Image::tally")]);
}

#[test]
fn opcodes_fit_whether_a_result_is_named() {
    check(offered("st$0"), "store", "add");
    check(offered("$0"), "call", "add");
    check(offered("%v = $0"), "getelementptr", "store");
    check(offered("next: %v = tail c$0"), "call", "load");
}

#[test]
fn attributes_fit_their_place() {
    check(offered("call void @f(ptr no$0"), "noalias", "nounwind");
    check(offered("call void @f(ptr align(8) %p) no$0"), "nounwind", "noalias");
    check(offered("%v = call no$0"), "nonnull", "readonly");
    check(offered_in("define void @f(ptr %p, ptr r$0 %q) {\n}"), "readonly", "nounwind");
    check(offered_in("declare void @f(ptr captures($0))"), "address", "noalias");
    check(offered_in("attributes #0 = { m$0 }"), "memory", "noalias");
    check(offered_in("declare void @f() memory(a$0)"), "argmem:", "nounwind");
    check(offered_in("declare void @f() memory(argmem: $0)"), "read", "argmem:");
}

#[test]
fn nothing_is_offered_for_a_new_name_a_type_a_comment_or_a_string() {
    for line in ["%$0", "; call void @$0", "/* %$0 */", "call void asm \"%$0\"", "store i$0"] {
        assert_eq!(offered(line), [""; 0], "{line}");
    }
    for item in ["@$0", "declare void @$0", "declare void @h(ptr %$0", "de$0"] {
        assert_eq!(offered_in(&format!("{DIAMOND}{item}")), [""; 0], "{item}");
    }
}

#[test]
fn a_long_list_is_narrowed_by_the_word_and_says_so() {
    let globals: String = (0..2 * MOST_ITEMS).map(|it| format!("@g{it} = global i8 0\n")).collect();
    let text = format!("{globals}@p = global ptr @g59");
    let found = complete(&Document::new(text.clone()), text.len()).unwrap();
    assert!(found.is_incomplete);
    assert_eq!([&found.items[0].text, &found.items[10].text], ["@g59", "@g599"]);
}

#[test]
fn half_typed_text_is_safe_at_every_place() {
    let text = MODULE.replace("HERE", "%é = phi i32 [ 0, %then ] ; é");
    for end in (0..=text.len()).filter(|&it| text.is_char_boundary(it)) {
        for document in [&text[..end], &text].map(|it| Document::new(it.to_owned())) {
            let range = complete(&document, end).map_or(end..end, |it| it.range);
            assert!(range.start <= end && end <= range.end);
        }
    }
}

#[test]
fn the_parser_knows_every_keyword() {
    for (lists, template) in [
        (&[STATEMENTS, CALLS, EXPRESSIONS][..], "define void @f() {\n WORD\n}"),
        (&[FUNCTION_ATTRIBUTES], "define void @f() WORD {}"),
        (&[PARAMETER_ATTRIBUTES, VALUE_ATTRIBUTES], "define void @f(ptr WORD %p) {}"),
        (&[KINDS_OF_MEMORY], "define void @f() memory(WORD read) {}"),
        (&[CAPTURES], "define void @f(ptr captures(WORD) %p) {}"),
    ] {
        let is_known = |word: &str| {
            let parsed = parse_function(&template.replace("WORD", word), &TextModule::new(""));
            parsed.diagnostics.iter().all(|it| it.kind != DiagnosticKind::UnknownWord)
        };
        assert!(!is_known("novel") || !is_known("novel:"), "{template}");
        for word in lists.iter().flat_map(|list| list.completions()) {
            assert!(is_known(&word.text), "{}", word.text);
        }
    }
}
