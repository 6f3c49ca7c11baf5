//! Moves that rest on what a callee's body does.

use memssa_document::{Document, Settings};

use super::moved;

/// `@g` has this linkage and body. Whether the move is made, or why not.
#[track_caller]
fn past(verb: &str, caller: &str, linkage: &str, callee: &str) -> Result<(), String> {
    let text = format!(
        "define i32 @f(i1 %c) personality ptr null {{\n{caller}\n}}
         define {linkage} void @g() nounwind willreturn {{\n{callee}\nret void\n}}
         @a = global i32 0\n@b = global i32 0"
    );
    moved(verb, &text).map(drop)
}

#[test]
fn a_move_passes_only_a_final_body_that_spares_its_memory() {
    let looping =
        |body| format!("br label %l\nl:\n{body}\nbr i1 %c, label %l, label %x\nx: ret i32 0");
    for (verb, caller, conflict) in [
        ("Hoist", looping("%v = $0load i32, ptr @a\ncall void @g()"), "store i32 1, ptr @a"),
        ("Sink", looping("$0store i32 0, ptr @a\ncall void @g()"), "load i32, ptr @a"),
        (
            "Replace",
            "store i32 0, ptr @a\ncall void @g()\n%v = $0load i32, ptr @a\nret i32 %v".into(),
            "fence acquire",
        ),
        (
            "Remove",
            "$0store i32 0, ptr @a\ncall void @g()\nstore i32 1, ptr @a\nret i32 0".into(),
            "load i32, ptr @a",
        ),
    ] {
        let spares = "store i32 1, ptr @b";
        assert_eq!(past(verb, &caller, "", spares), Ok(()));
        assert!(past(verb, &caller, "", conflict).is_err(), "{verb}");
        assert!(past(verb, &caller, "weak", spares).is_err(), "{verb}");
        for linkage in ["linkonce_odr", "weak_odr", "available_externally"] {
            let reason = past(verb, &caller, linkage, spares).unwrap_err();
            assert!(reason.ends_with("a body that the linker may replace"), "{reason}");
        }
    }
}

#[test]
fn nothing_is_moved_on_a_flaw_of_globals_aa() {
    let is_moved = ["null", "@left"].map(|stored| {
        let text = format!(
            "@slot = global ptr null
             @left = internal global ptr null
             declare noalias ptr @malloc(i64)
             define void @allocate() {{
               %m = call ptr @malloc(i64 4)
               store ptr %m, ptr @left
               ret void
             }}
             define void @f(i1 %c) {{
               store ptr {stored}, ptr @left
               br label %loop
             loop:
               %y = load ptr, ptr @left
               store i8 0, ptr %y
               %v = load ptr, ptr @left
               br i1 %c, label %loop, label %exit
             exit:
               ret void
             }}"
        );
        let mut document = Document::new(text.clone());
        document.set_settings(Settings { globals_aa: true, ..Settings::default() });
        crate::moves(&document, text.find("%v = ").unwrap()).iter().any(|it| it.edits.is_ok())
    });
    assert_eq!(is_moved, [true, false]);
}
