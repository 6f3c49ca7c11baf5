use crate::fixture::place;
use crate::{Document, Severity};

#[track_caller]
fn check(text: &str, expected: &[(&str, &str, Severity)]) {
    let document = Document::new(text.to_owned());
    let found = document.diagnostics().into_iter();
    let found: Vec<_> =
        found.map(|it| (place(&document, it.range), it.code, it.severity)).collect();
    let expected: Vec<_> = expected.iter().map(|it| (it.0.to_owned(), it.1, it.2)).collect();
    assert_eq!(found, expected);
}

#[test]
fn undefined_names_are_reported_where_they_are_used() {
    check(
        "@g = global ptr @h\ndefine void @f() #3 {\n  store %t zeroinitializer, ptr %p, !tbaa !1\n  ret void\n}\n!0 = !{!2}\n",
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
