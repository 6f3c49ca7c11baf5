use super::parse;
use crate::{Captures, DiagnosticKind};

fn effects(attributes: &str) -> String {
    let module =
        format!("define void @f() {attributes} {{ ret void }}\nattributes #0 = {{ memory(read) }}");
    parse(&module).1.value.prototype.attributes.effects().to_string()
}

fn captures(attributes: &str) -> Captures {
    let module = format!("define void @f(ptr {attributes} %p) {{ ret void }}");
    parse(&module).1.value.prototype.parameters[0].captures
}

#[test]
fn every_spelling_of_memory_effects() {
    for (written, meaning) in [
        ("", "memory(readwrite)"),
        ("#0", "memory(read)"),
        ("#1", "memory(readwrite)"),
        ("readnone", "memory(none)"),
        ("argmemonly writeonly", "memory(argmem: write)"),
        ("memory(read, argmem: readwrite)", "memory(read, argmem: readwrite)"),
        ("memory(argmem: read, moonmem: write)", "memory(write, argmem: readwrite)"),
    ] {
        assert_eq!(effects(written), meaning, "{written}");
    }
}

#[test]
fn an_unknown_component_captures_everything() {
    assert_eq!(captures("nocapture"), Captures::NONE);
    assert_eq!(captures("captures(none)"), Captures::NONE);
    assert_ne!(captures("captures(address)"), captures(""));
    assert_eq!(captures("captures(glance)"), captures(""));
}

#[test]
fn an_unknown_attribute_is_a_warning_wherever_it_stands() {
    let (text, parsed) = parse(
        "define new1 ptr @f(ptr new2(1, 2) %p) new3 {
          %r = call new4 ptr @f(ptr new5 %p) new6(a: b)
          ret ptr %r
        }",
    );
    let found = parsed.diagnostics.iter().map(|it| (&text[it.span.range()], it.kind));
    let words = ["new1", "new2", "new3", "new4", "new5", "new6"];
    assert_eq!(Vec::from_iter(found), words.map(|word| (word, DiagnosticKind::UnknownWord)));
}
