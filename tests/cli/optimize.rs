//! `memssa optimize`.

use std::fs;

use crate::{memssa, temporary_file};

const BEFORE: &str = "\
define i32 @f(ptr %p) {
  store i32 1, ptr %p ; kept
  %v = load i32, ptr %p
  ret i32 %v
}
";

const AFTER: &str = "\
define i32 @f(ptr %p) {
  store i32 1, ptr %p ; kept
  ret i32 1
}
";

#[test]
fn the_module_is_printed_and_the_moves_are_reported() {
    let moves = "<stdin>:3:3: note: forward: replace `%v` by a known value from line 2\n";
    let run = memssa(&["optimize", "-"], BEFORE);
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (0, AFTER, moves));

    let refusal = "<stdin>:2:3: note: dse: cannot remove the store as dead: \
                   line 4 leaves the function with the stored value in place\n";
    assert_eq!(memssa(&["optimize", "-", "--refusals"], BEFORE).stderr, [moves, refusal].concat());
}

#[test]
fn flags_choose_the_passes_and_the_function() {
    assert_eq!(memssa(&["optimize", "-", "--passes", "licm,dse"], BEFORE).stdout, BEFORE);
    let other = BEFORE.replace("@f", "@g");
    let run = memssa(&["optimize", "-", "--function", "f"], format!("{other}{BEFORE}"));
    assert_eq!(run.stdout, format!("{other}{AFTER}"));
    for wrong in [["--passes", "gvn"], ["--function", "h"], ["-o", "no/such/folder.ll"]] {
        let run = memssa(&[&["optimize", "-"], &wrong[..]].concat(), BEFORE);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(wrong[1]), "{}", run.stderr);
    }
}

#[test]
fn a_function_with_errors_is_printed_as_it_is() {
    let broken = BEFORE.replace("@f", "@g").replace("ret i32 %v", "ret i32 %w");
    let run = memssa(&["optimize", "-"], format!("{broken}{BEFORE}"));
    assert_eq!((run.status, run.stdout), (1, format!("{broken}{AFTER}")));
    assert!(run.stderr.contains("nothing moves in this function: line 4 has an error"));
}

#[test]
fn the_input_changes_only_if_it_is_named_as_the_output() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let path = temporary_file("in place.ll", saved(BEFORE));
    assert_eq!(memssa(&["optimize", &path], "").stdout, saved(AFTER));
    assert_eq!(fs::read_to_string(&path).unwrap(), saved(BEFORE));
    assert_eq!(memssa(&["optimize", &path, "-o", &path], "").stdout, "");
    assert_eq!(fs::read_to_string(&path).unwrap(), saved(AFTER));
}

#[test]
fn bytes_that_would_be_lost_are_refused() {
    let bytes = [BEFORE.as_bytes(), b"@s = constant [1 x i8] c\"\xe9\"\n"].concat();
    let path = temporary_file("latin-1 string.ll", &bytes);
    let run = memssa(&["optimize", &path, "-o", &path], "");
    assert_eq!((run.status, fs::read(&path).unwrap()), (1, bytes));
    assert!(run.stderr.contains("line 6 is not UTF-8"), "{}", run.stderr);
}

#[test]
fn a_constant_in_a_comment_does_not_hide_a_store() {
    let run = memssa(&["optimize", "-"], include_str!("../fixtures/text/block-comment.ll"));
    assert!(run.stdout.ends_with("  store i32 5, ptr @g\n  ret i32 5\n}\n"), "{}", run.stdout);
}

#[test]
fn a_constant_is_folded_into_a_wider_store_in_the_byte_order_of_the_target() {
    let stores = |layout: &str, between: &str| {
        let text = format!(
            "target datalayout = \"{layout}\"\ndefine void @f(ptr %p, ptr %q) {{\n\
             store i16 -1, ptr %p\n{between}\nstore i8 1, ptr %p\nret void\n}}\n"
        );
        let moved = memssa(&["optimize", "-", "--passes", "dse"], &text).stdout;
        Vec::from_iter(moved.lines().filter(|it| it.contains("store"))).join("; ")
    };
    assert_eq!(stores("e", ""), "store i16 -255, ptr %p");
    assert_eq!(stores("E", ""), "store i16 511, ptr %p");
    assert_eq!(stores("e", "%x = load i8, ptr %q"), "store i16 -1, ptr %p; store i8 1, ptr %p");
}
