//! A scrap of IR, and facts of the explanation of its `%v`.

mod annotations;
mod callees;
mod copies;
mod globals_aa;
mod precision;
mod promises;
mod standing;
mod stores;
mod verdicts;
mod words;

use memssa_analysis::explain::Standing;
use memssa_document::{Document, Finding, FunctionView, Markup};

use super::{Depth, Explanation, Prose, standing_diagnostics};

const PRELUDE: &str = "
@a = global [8 x i32] zeroinitializer
@b = global [8 x i32] zeroinitializer
@slot = global ptr null
declare void @opaque()
declare void @keep(ptr)
declare i32 @personality(...)
!0 = !{!\"root\"}
!1 = !{!\"int\", !0}
!2 = !{!\"float\", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
";

fn case(name: &str) -> String {
    fixture(&format!("explain/{name}"))
}

fn fixture(name: &str) -> String {
    let path = format!("{}/../../tests/fixtures/{name}.ll", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

/// A function of `%p`, `%q`, `%c` and `%n`, among other definitions.
fn module(body: &str, others: &str) -> String {
    let header = "define void @f(ptr %p, ptr %q, i1 %c, i64 %n) personality ptr @personality";
    format!("{header} {{\nentry:\n{body}\nret void\n}}\n{others}{PRELUDE}")
}

fn looping(body: &str) -> String {
    let counter = "%i = phi i64 [ 0, %entry ], [ %next, %latch ]";
    let latch = "%next = add nuw nsw i64 %i, 1\nbr i1 %c, label %loop, label %exit";
    format!("br label %loop\nloop:\n{counter}\n{body}\nbr label %latch\nlatch:\n{latch}\nexit:")
}

/// Asks about the last instruction that holds `scrap`.
#[track_caller]
fn ask<T>(
    text: &str,
    scrap: &str,
    question: impl FnOnce(&FunctionView<'_>, Explanation) -> T,
) -> T {
    let document = Document::new(text.to_owned());
    let offset = text.rfind(scrap).expect(scrap);
    let function = document.function_at(offset).unwrap().thorough();
    assert!(!function.has_errors(), "{:?}\n{text}", function.flaws());
    let access = function.access_at(offset).unwrap();
    let explanation = Explanation::of(&function, &mut function.explainer(), access, Depth::Whole);
    question(&function, explanation.unwrap())
}

/// The writers' instructions, in short.
#[track_caller]
fn writers(text: &str, scrap: &str) -> Vec<String> {
    ask(text, scrap, |function, it| {
        Vec::from_iter(it.writers.iter().map(|it| function.quote(it.instruction)))
    })
}

/// What LLVM lacks, if we see further.
#[track_caller]
fn gain(text: &str, scrap: &str) -> Option<&'static str> {
    ask(text, scrap, |_, it| match it.llvm.unwrap().standing {
        Standing::Imprecise { rule, .. } => Some(rule.name()),
        _ => None,
    })
}

/// With `from`, `%v` is rid of LLVM's clobber by `rule`. With `to` in its place, that is a writer.
#[track_caller]
fn twins(text: &str, from: &str, to: &str, rule: &str) {
    assert!(text.contains(from), "{from}");
    assert_eq!(gain(text, "%v = "), Some(rule), "{text}");
    let twin = text.replacen(from, to, 1);
    assert_eq!(gain(&twin, "%v = "), None, "{twin}");
}

/// What an editor shows first, within the budget of a hover.
fn glance(text: &str, scrap: &str) -> Markup {
    let (document, offset) = (Document::new(text.to_owned()), text.find(scrap).expect(scrap));
    let function = document.function_at(offset).unwrap();
    let (access, depth) = (function.access_at(offset).unwrap(), Depth::at_a_glance(&function));
    let explanation = Explanation::of(&function, &mut function.explainer(), access, depth);
    Prose::new(&function).glance(&explanation.unwrap())
}

/// The diagnostics on LLVM's answers.
fn findings(text: &str) -> Vec<Finding> {
    let document = Document::new(text.to_owned());
    let functions = document.definitions_named(None).map(FunctionView::transient);
    functions.flat_map(|it| standing_diagnostics(&it)).collect()
}
