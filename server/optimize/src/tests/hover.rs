use expect_test::{Expect, expect};
use memssa_document::{Document, Markup};

use super::module;
#[track_caller]
fn check(body: &str, expected: Expect) {
    let marked = module(body);
    let (document, offset) = (Document::new(marked.replace("$0", "")), marked.find("$0").unwrap());
    let (function, mut text) = (document.function_at(offset).unwrap(), Markup::default());
    crate::describe_hoisting(&function, function.instruction_at(offset).unwrap(), &mut text);
    let text = text.to_string();
    let is_ours =
        |paragraph: &&str| paragraph.contains(" be hoisted") || paragraph.contains("` to `");
    expected.assert_eq(&text.split("\n\n").filter(is_ours).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_free_load_names_the_annotations_that_would_change() {
    check(
        "e: br i1 %c, label %loop, label %exit
         loop: store i32 0, ptr @b  br i1 %c, label %then, label %exit
         then: %x = lo$0ad i32, ptr @a, !noundef !0
         br label %loop
         exit: ret i32 0",
        expect![[r#"
            Can be hoisted out of the loop at %loop, without `!noundef !0`. That would change:
            - line 3: `3 = MemoryPhi({e,liveOnEntry},{then,1})` to `3 = MemoryPhi({loop.preheader,liveOnEntry},{then,1})`"#]],
    );
}

#[test]
fn a_label_that_the_move_renumbers_counts_as_a_change() {
    check(
        "br label %1
         1: store i32 0, ptr @b
         %2 = lo$0ad i32, ptr @a
         br i1 %c, label %1, label %3
         3: ret i32 %2",
        expect![[r#"
            Can be hoisted out of the loop at %1. That would change:
            - line 3: `2 = MemoryPhi({%0,liveOnEntry},{%1,1})` to `2 = MemoryPhi({%0,liveOnEntry},{%2,1})`"#]],
    );
}

#[test]
fn a_blocked_load_is_left_to_its_explanation() {
    check(
        "e: br label %loop\nloop: %x = lo$0ad i32, ptr @a\ncall void @anything()  br label %loop",
        expect![""],
    );
}

#[test]
fn a_load_outside_loops_has_no_such_line() {
    check("%x = lo$0ad i32, ptr %p  ret i32 %x", expect![""]);
}
