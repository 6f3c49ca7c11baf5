use super::{parse, parse_clean};
use crate::{DiagnosticKind, NESTING_LIMIT};

/// `module` makes a text that is nested so many levels deep.
#[track_caller]
fn check_limit(module: impl Fn(usize) -> String) {
    let limit = NESTING_LIMIT as usize;
    parse_clean(&module(limit - 2));
    for depth in [limit + 1, 5000] {
        let diagnostics = parse(&module(depth)).1.diagnostics;
        assert_eq!(Vec::from_iter(diagnostics.iter().map(|it| it.kind)), [DiagnosticKind::Limit]);
    }
}

fn function(instruction: &str) -> String {
    format!("define void @f(ptr %p) {{\n  {instruction}\n  ret void\n}}\n")
}

#[test]
fn nesting_in_place() {
    for (before, open, core, close, after) in [
        ("load ", "[1 x ", "i8", "]", ", ptr %p"),
        ("load ", "{", "i8", "}", ", ptr %p"),
        ("load i8", "", "", "()*", ", ptr %p"),
        ("load i8, ", "ptr getelementptr (i8, ", "ptr null", ", i8 1)", ""),
        ("store ", "{} {", "i8 0", "}", ", ptr %p"),
        ("load i8, ptr %p, !noalias ", "!{", "", "}", ""),
        ("load i8, ptr %p, !dbg ", "!DILocation(scope: ", "null", ")", ""),
    ] {
        check_limit(|depth| {
            function(&[before, &open.repeat(depth), core, &close.repeat(depth), after].concat())
        });
    }
}

#[test]
fn nesting_through_names() {
    for (instruction, link) in [
        ("load %t0, ptr %p", "%tA = type { %tB, %tB }\n"),
        ("load i8, ptr %p, !noalias !0", "!A = !{!B, !B}\n"),
        ("load i8, ptr @a0", "@aA = alias i8, ptr @aB\n"),
    ] {
        let link =
            |at: usize| link.replace('A', &at.to_string()).replace('B', &(at + 1).to_string());
        check_limit(|depth| function(instruction) + &String::from_iter((0..depth).map(link)));
    }
}

#[test]
fn cycles_end() {
    let function = parse_clean(
        &(function("load %t, ptr @a, !tbaa !0")
            + "%t = type %u\n%u = type %t\n@a = alias i8, ptr @a\n!0 = !{!1}\n!1 = !{!0}\n"),
    );
    assert_eq!(function.instructions().count(), 2);
}

#[test]
fn no_table_grows_with_a_number_in_the_text() {
    let function = parse_clean(&function(
        "%4000000000 = alloca [4000000000 x <4000000000 x i8388608>], !noalias !4000000000",
    ));
    assert_eq!((function.values.len(), function.metadata.len()), (3, 1));
}
