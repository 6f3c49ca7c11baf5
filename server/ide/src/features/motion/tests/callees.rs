//! Moves that rest on what a callee's body does.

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
