//! LLVM's answers with `globals-aa`, and what is said of them without it.

use memssa_analysis::globals_aa::Finding;
use memssa_document::{Document, Settings};

use super::{ask, looping, module};
use crate::globals_aa::WithGlobalsAa;
use crate::{Question, WhyFormat};

const OTHERS: &str = "
@hidden = internal global i32 0
@left = internal global ptr null
@right = internal global ptr null
declare noalias ptr @malloc(i64)
define void @pure() {\nret void\n}
define void @writes() {\nstore i32 0, ptr @a\nret void\n}
define void @allocate() {\n%m = call ptr @malloc(i64 4)\nstore ptr %m, ptr @left\nret void\n}
";

fn change(text: &str) -> Option<&'static str> {
    ask(text, "%v = ", |_, it| match it.llvm.unwrap().with_globals_aa? {
        WithGlobalsAa::Clobber { is_doubtful: true, .. } => Some("doubtful"),
        WithGlobalsAa::Clobber { finding, .. } => Some(match finding.unwrap() {
            Finding::WritesNothing(_) => "writes nothing",
            Finding::Unescaped(_) => "unescaped",
            Finding::Untouched { .. } => "untouched",
            Finding::OwnedAllocations => "owned",
        }),
        WithGlobalsAa::NoAccess => Some("no access"),
        WithGlobalsAa::Unread => Some("unread"),
    })
}

fn switched_on(text: &str) -> Document {
    let mut document = Document::new(text.to_owned());
    document.set_settings(Settings { globals_aa: true, ..Settings::default() });
    document
}

fn why(text: &str) -> serde_json::Value {
    let line = text.lines().position(|it| it.starts_with("%v = ")).unwrap();
    serde_json::from_str(
        &crate::why(&switched_on(text), Question::Line(line), WhyFormat::Json.into()).unwrap().1,
    )
    .unwrap()
}

const THROUGH_ARGUMENT: &str = "store i32 0, ptr %p\n%v = load i32, ptr @hidden";
const PAST_CALL: &str = "call void @writes()\n%v = load i32, ptr @hidden";
const OWNED: &str = "%l = load ptr, ptr @left\n%r = load ptr, ptr @right\nstore i32 0, ptr %l\n%v = load i32, ptr %r";

#[test]
fn each_finding_is_told_and_its_twin_changes_nothing() {
    for (finding, body, (old, new)) in [
        ("unescaped", THROUGH_ARGUMENT, ("@slot = global ptr null", "@slot = global ptr @hidden")),
        (
            "unescaped",
            THROUGH_ARGUMENT,
            ("ret void", "store [1 x ptr] [ptr @hidden], ptr %q\nret void"),
        ),
        ("untouched", PAST_CALL, ("i32 0, ptr @a", "i32 0, ptr @hidden")),
        ("untouched", PAST_CALL, ("define void @writes", "define weak void @writes")),
        ("owned", OWNED, ("ptr %m, ptr @left", "ptr @a, ptr @left")),
        (
            "writes nothing",
            "call void @pure()\n%v = load i32, ptr %p",
            ("l void @pure", "l void @writes"),
        ),
    ] {
        let text = module(body, OTHERS);
        assert!(text.contains(old), "{old}");
        assert_eq!(
            [change(&text), change(&text.replacen(old, new, 1))],
            [Some(finding), None],
            "{new}"
        );
    }
    let call = module("%v = call i32 @one()", "define i32 @one() {\nret i32 1\n}");
    assert_eq!(change(&call), Some("no access"));
}

#[test]
fn with_the_setting_the_writers_follow_llvm() {
    let manual = include_str!("../../../../docs/rules.md");
    for (rule, body) in [
        ("unescaped-global", THROUGH_ARGUMENT),
        ("global-untouched", &PAST_CALL.replace("()", "() nosync")),
        ("owned-allocations", OWNED),
    ] {
        let answer = why(&module(body, OTHERS));
        assert_eq!([&answer["passed"][0]["rule"], &answer["standing"]], [rule, "agrees"]);
        assert!(manual.contains(&format!("| `{rule}` |")), "{rule}");
    }
}

#[test]
fn nothing_is_claimed_on_a_flaw_of_the_analysis() {
    let body = looping(
        "%x = load ptr, ptr @slot\n%y = load ptr, ptr @left\nstore i8 0, ptr %y\n%v = load ptr, ptr @left",
    );
    let outcomes = ["null", "@left"].map(|stored| {
        let text = module(&format!("store ptr {stored}, ptr @left\n{body}"), OTHERS);
        (change(&text), why(&text)["complete"] == true)
    });
    assert_eq!(outcomes, [(Some("unescaped"), true), (Some("doubtful"), false)]);
}

#[test]
fn a_hover_does_not_read_a_large_module() {
    let filler = format!(
        "define void @large(ptr %p) {{\n{}ret void\n}}",
        "store i8 0, ptr %p\n".repeat(30_000)
    );
    let is_told = ["", &filler].map(|filler| {
        let text = module(THROUGH_ARGUMENT, &format!("{OTHERS}{filler}"));
        super::glance(&text, "load i32, ptr @hidden").to_string().contains("is never taken")
    });
    assert_eq!(is_told, [true, false]);
}
