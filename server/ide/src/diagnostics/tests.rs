use expect_test::{Expect, expect};
use memssa_document::{Document, FAULT, Severity};
use memssa_pipeline::{PrintOptions, print};

use crate::fixture::{DIAMOND, place};
use crate::hints::hints;
#[track_caller]
fn check(text: &str, expected: &[(&str, &str, Severity)]) {
    let document = Document::new(text.to_owned());
    let found = crate::diagnostics(&document).into_iter();
    let found: Vec<_> =
        found.map(|it| (place(&document, it.range), it.code, it.severity)).collect();
    let expected: Vec<_> = expected.iter().map(|it| (it.0.to_owned(), it.1, it.2)).collect();
    assert_eq!(found, expected);
}

#[test]
fn undefined_names_are_reported_where_they_are_used() {
    check(
        "@g = global ptr @h\ndefine void @f() #3 {\n  store %t zeroinitializer, ptr %p, !tbaa !1\n  ret void\n}\n!0 = !{!2}\nattributes #0 = {}\n%u = type {}\n",
        &[
            ("1 @h", "undefined-name", Severity::Error),
            ("2 #3", "undefined-name", Severity::Warning),
            ("3 %t", "undefined-name", Severity::Error),
            ("3 %p", "undefined-name", Severity::Error),
            ("3 !1", "undefined-name", Severity::Error),
            ("6 !2", "undefined-name", Severity::Error),
        ],
    );
}

#[test]
fn an_intrinsic_needs_no_declaration() {
    check("define void @f() {\n  call void @llvm.donothing()\n  ret void\n}\n", &[]);
}

#[test]
fn a_name_of_another_part_is_undefined() {
    let text = "@g = global i8 0\n;--- b.ll\n@h = global ptr @g\n";
    check(text, &[("3 @g", "undefined-name", Severity::Error)]);
    check(&text.replace(";--- ", "; "), &[]);
}

fn listing(text: &str) -> String {
    let document = Document::new(text.to_owned());
    let lines = crate::diagnostics(&document).into_iter().map(|it| {
        format!("{} [{:?} {}] {}\n", place(&document, it.range), it.severity, it.code, it.message)
    });
    lines.collect()
}

fn check_messages(text: &str, expected: Expect) {
    expected.assert_eq(&listing(text));
}

#[test]
fn a_phi_must_match_the_edges_of_its_block() {
    let with_phi = |phi: &str| {
        listing(&format!(
            "define void @f(i8 %n) {{\na:\n switch i8 %n, label %b [i8 0, label %c i8 1, label %c]\n\
             b:\n br label %c\nc:\n {phi}\n ret void\n}}"
        ))
    };
    assert_eq!(with_phi("%p = phi i8 [0, %a], [1, %b], [0, %a]"), "");
    let mistakes = [
        "%p = phi i8 [0, %a], [0, %a]",
        "%p = phi i8 [0, %a], [1, %b]",
        "%p = phi i8 [0, %a], [0, %a], [1, %b], [1, %c]",
        "%p = phi i8 [0, %a], [2, %a], [1, %b]",
        "fence acquire\n %p = phi i8 [0, %a], [0, %a], [1, %b]",
    ];
    expect![[r#"
        7 phi [Error phi] this phi has no entry for the predecessor `%b`
        7 %a [Error phi] this phi needs one entry for each edge from `%a`: 2, not 1
        7 %c [Error phi] `%c` is not a predecessor of this block
        7 %a [Error phi] this phi has different values for `%a`
        8 phi [Error phi] a phi must stand at the top of its block
    "#]]
    .assert_eq(&mistakes.map(with_phi).concat());
}

#[test]
fn a_definition_must_dominate_its_uses() {
    check_messages(
        "define void @f(i1 %c) {
        entry:
          %early = add i8 %late, 1
          %late = add i8 %late, 1
          br i1 %c, label %then, label %join
        then:
          %x = add i8 %late, 1
          br i1 %c, label %join, label %entry
        join:
          %good = phi i8 [%x, %then], [%late, %entry], [%dead, %nowhere]
          %bad = phi i8 [0, %then], [%x, %entry], [0, %nowhere]
          store i8 %x, ptr null
          ret void
        nowhere:
          %dead = add i8 %dead, %x
          br label %join
        }",
        expect![[r#"
            3 %late [Error dominance] the definition of `%late` does not dominate this use
            4 %late [Error dominance] the definition of `%late` does not dominate this use
            8 %entry [Error entry-block] the entry block cannot have a predecessor
            11 %x [Error dominance] the definition of `%x` does not dominate this use
            12 %x [Error dominance] the definition of `%x` does not dominate this use
        "#]],
    );
}

#[test]
fn an_invoke_has_a_result_only_on_its_normal_edge() {
    check_messages(
        "define i8 @f() personality ptr @f {
        entry:
          %r = invoke i8 @f() to label %join unwind label %pad
        pad:
          %l = landingpad i8 cleanup
          store i8 %r, ptr null
          br label %join
        join:
          %p = phi i8 [%r, %entry], [0, %pad]
          ret i8 %r
        }",
        expect![[r#"
            6 %r [Error dominance] the definition of `%r` does not dominate this use
            10 %r [Error dominance] the definition of `%r` does not dominate this use
        "#]],
    );
}

#[test]
fn a_module_defines_a_name_once() {
    check_messages(
        "@g = global i8 0\n%t = type {}\n!0 = !{}\n!n = !{}\nattributes #0 = { cold }\n\
         declare void @\"g\"()\n%t = type {}\n!0 = !{}\n!n = !{}\nattributes #0 = { cold }\n",
        expect![[r#"
            6 @"g" [Error duplicate-name] `@g` is already defined in this module
            7 %t [Error duplicate-name] `%t` is already defined in this module
            8 !0 [Error duplicate-name] `!0` is already defined in this module
        "#]],
    );
}

const CUT: &str = "define void @f(ptr %p) #0 {
  store %t zeroinitializer, ptr @g, !tbaa !5
  call void @h() #1, !dbg !6
  ret void
}
";

#[test]
fn a_function_without_its_module_gets_one_message() {
    check_messages(
        CUT,
        expect![[r#"
        1 #0 [Warning incomplete] incomplete IR: it lacks metadata (such as `!5`), attribute groups (such as `#0`), types (such as `%t`), globals (such as `@g`) and a data layout, so answers are weaker. Use the whole module: dump it with `-print-module-scope`, or turn off Compiler Explorer's filters for metadata and attribute groups
    "#]],
    );
}

#[test]
fn a_mistake_stays_a_mistake_in_filtered_text() {
    check_messages(
        &format!("target datalayout = \"e\"\n%t = type {{}}\ndeclare void @h()\n{CUT}"),
        expect![[r#"
            4 #0 [Warning incomplete] incomplete IR: it lacks metadata (such as `!5`) and attribute groups (such as `#0`), so answers are weaker. Use the whole module: dump it with `-print-module-scope`, or turn off Compiler Explorer's filters for metadata and attribute groups
            5 @g [Error undefined-name] `@g` is not defined
        "#]],
    );
}

#[test]
fn each_dump_gets_its_own_message() {
    let function = "define void @f() {\n  call void @g()\n  ret void\n}\n";
    check_messages(
        &format!("; *** IR Dump After A on f ***\n{function}MemorySSA for function: f\n{function}"),
        expect![[r#"
            3 @g [Warning incomplete] incomplete IR: it lacks globals (such as `@g`) and a data layout, so answers are weaker. Add `-print-module-scope` to dump whole modules
            8 @g [Warning incomplete] incomplete IR: it lacks globals (such as `@g`) and a data layout, so answers are weaker. `memssa diff DUMP MODULE` takes them from the module that `opt` wrote
        "#]],
    );
}

#[test]
fn a_module_that_lacks_many_names_is_one_error() {
    let module = |count| {
        let names: Vec<_> = (1..=count).map(|number| format!("!{number}")).collect();
        listing(&format!("!0 = !{{{}}}", names.join(", ")))
    };
    assert_eq!(module(20).matches("is not defined").count(), 20);
    expect![[r#"
        1 !1 [Error incomplete] incomplete IR: it lacks metadata (such as `!1`) and a data layout, so answers are weaker. Use the whole module: dump it with `-print-module-scope`, or turn off Compiler Explorer's filters for metadata and attribute groups
    "#]].assert_eq(&module(21));
}

#[test]
fn text_between_items_is_an_error_except_in_logs_and_other_files() {
    let module = "declare void @f()\n1 warning generated.\n";
    for (heading, is_error) in [
        ("", true),
        ("; ModuleID = 'a'\n", true),
        (";--- a.ll\n", true),
        (";--- a.txt\n", false),
        ("Running pass\n*** IR Dump At Start ***\n", false),
        ("*** IR Dump At Start ***\n; ModuleID = 'a'\n", false),
    ] {
        assert_eq!(
            listing(&[heading, module].concat()).contains("stray-text"),
            is_error,
            "{heading}"
        );
    }
    check("; ModuleID = 'a'\ndefne void @f()\n", &[("2 defne", "stray-text", Severity::Error)]);
}

#[test]
fn text_that_is_no_ir_gets_one_message_and_assembly_none() {
    let texts = [
        "",
        "; only a comment\n",
        "#include <stdio.h>\nint main() {\n  return 0;\n}\n",
        "# A comment\n\t.text\nmain:\n\tret\n",
        "; Loop:\nloop:\n  br label %loop\n",
    ];
    expect![[r#"
        1  [Hint not-ir] the file is empty
        1 #include <stdio.h> [Error not-ir] no LLVM IR found. To get it from source code, run `clang -S -emit-llvm` or `rustc --emit=llvm-ir`
        1 ; Loop: [Warning incomplete] a loop without its function cannot be analysed. Add `-print-module-scope` to dump whole modules
    "#]].assert_eq(&texts.map(listing).concat());
}

#[test]
fn a_flood_of_warnings_is_cut_short_and_hides_no_error() {
    let text =
        (0..1500).map(|number| format!("declare void @f{number}() shiny\n")).collect::<String>();
    let listing = listing(&(text + "@g = global"));
    expect![[r#"
        1000 shiny [Warning unknown-word] unknown attribute `shiny`: it is ignored
        1001 shiny [Warning limit] more warnings follow: only the first 1000 are shown
        1501  [Error syntax] expected a type"#]]
    .assert_eq(&listing.lines().skip(999).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_fault_in_one_function_spares_the_others() {
    let text = format!("define void @bad() {{ {FAULT}\n  ret void\n}}\n{DIAMOND}");
    check(&text, &[("1 ", "internal", Severity::Error)]);
    let document = Document::new(text);
    assert_eq!(hints(&document, 0..document.len()).len(), 5);
    let mut printed = Vec::new();
    let diagnostics = print(&document, &PrintOptions::default(), &mut printed).unwrap();
    assert_eq!(diagnostics, crate::diagnostics(&document));
    assert!(printed.starts_with(b"MemorySSA for function: f\n"));
}

#[test]
fn a_stale_check_is_found_in_steps_as_at_once() {
    let document = Document::new(
        include_str!("../../../../docs/examples/test.ll")
            .replace("  %v =", "; CHECK: MemoryUse(7)\n  %v ="),
    );
    let mut checker = super::Checker::new(document.clone());
    while checker.step() {}
    assert_eq!(checker.diagnostics(), crate::diagnostics(&document));
    assert!(
        checker.diagnostics().iter().any(|it| it.code == "stale-check"),
        "{:?}",
        checker.diagnostics()
    );
}
