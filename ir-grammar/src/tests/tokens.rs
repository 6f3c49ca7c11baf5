use crate::Span;
use crate::{comments, outside_brackets, tokens, tokens_in};

#[test]
fn tokens_leave_out_comments_and_keep_names_whole() {
    let text = "%\"a;b\" = load /* i8 */ i32, ptr @not_align ; align 1\n, align 4";
    let found = Vec::from_iter(tokens(text).map(|token| token.text(text)));
    assert_eq!(
        found,
        ["%\"a;b\"", "=", "load", "i32", ",", "ptr", "@not_align", ",", "align", "4"]
    );
    assert_eq!(tokens(text).filter(|token| token.is_word(text, "align")).count(), 1);

    let within = tokens_in(text, Span { start: 8, end: 26 });
    assert_eq!(Vec::from_iter(within.map(|token| token.text(text))), ["load", "i32"]);
}

#[test]
fn brackets_hide_what_they_hold() {
    let text = "store <{ i8, i8 }> zeroinitializer, ptr getelementptr (i8, ptr @g), align 1";
    let outer = outside_brackets(tokens(text)).map(|token| token.text(text));
    assert_eq!(
        Vec::from_iter(outer).join(" "),
        "store < > zeroinitializer , ptr getelementptr ( ) , align 1"
    );
}

#[test]
fn comments_are_found_outside_strings() {
    let text = "; a /*\r\n@s = c\"; /*\" /* b ;\n */ /**/ ; c \"\n/* never closed";
    let found = Vec::from_iter(comments(text).map(|span| &text[span.range()]));
    assert_eq!(found, ["; a /*", "/* b ;\n */", "/**/", "; c \""]);
}
