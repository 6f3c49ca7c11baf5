use expect_test::{Expect, expect};

use crate::fixture::with_cursor;

const MODULE: &str = r#"
@table = constant [2 x i8] c"ab" ; a comment
define i32 @f(ptr noalias %p) #0 {
  %x = load i32, ptr %p, !tbaa !0, !alias.scope !5
  call void @_ZN3Foo3getEv(ptr @table)
  call void @opaque()
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret i32 %x
}
declare void @_ZN3Foo3getEv(ptr) #1
declare void @opaque()
attributes #0 = { memory(readwrite, inaccessiblemem: none) }
attributes #1 = { nounwind memory(argmem: read) }
!0 = !{!1, !2, i64 4}
!1 = !{!"pair", !3, i64 0, !2, i64 4}
!2 = !{!"int", !3, i64 0}
!3 = !{!"char", !4, i64 0}
!4 = !{!"root"}
!5 = !{!6, !8}
!6 = distinct !{!6, !7, !"f: %p"}
!7 = distinct !{!7, !"f"}
!8 = distinct !{!8, !7}
!9 = !{!10, !10, i64 0, i64 4, i64 1}
!10 = !{!4, i64 4, !"sized"}
!11 = !{!12, !12, i64 0}
!12 = !{!"cycle", !12, i64 0}
"#;

fn hover(at: &str) -> String {
    let (document, cursor) = with_cursor(MODULE, at);
    crate::hover::hover(&document, cursor).unwrap().text.to_string()
}

#[track_caller]
fn check(at: &str, expected: Expect) {
    expected.assert_eq(&hover(at));
}

#[test]
fn a_value_shows_its_definition() {
    check(
        "ret i32 %$0x",
        expect![[r#"
            %x = load i32, ptr %p, !tbaa !0, !alias.scope !5

        `i32`, defined in `%0` on line 4"#]],
    );
    check(
        "ptr %$0p, !tbaa",
        expect![[r#"
            ptr noalias %p

        `ptr`, an argument on line 3"#]],
    );
    check("ptr @$0table", expect![[r#"    @table = constant [2 x i8] c"ab" ; a comment"#]]);
    assert!(hover("%$0x = load").contains("MemoryUse"), "a definition shows its access");
}

#[test]
fn a_function_shows_its_effects() {
    check(
        "call void @$0_ZN3",
        expect![[r#"
            declare void @_ZN3Foo3getEv(ptr) #1

        `Foo::get()`

        `memory(argmem: read)`: only reads what its pointer arguments point to; touches nothing else."#]],
    );
    check(
        "call void @$0opaque",
        expect![[r#"
            declare void @opaque()

        No attribute limits its effects, so it may read and write any memory."#]],
    );
    check(
        "@$0llvm.memset",
        expect![
            "`memory(argmem: write)`: only writes what its pointer arguments point to; touches nothing else."
        ],
    );
    check(
        "@$0f(",
        expect![[r#"
            define i32 @f(ptr noalias %p) #0

        `memory(readwrite, inaccessiblemem: none)`: does not touch memory that this module cannot reach; may read and write any other memory."#]],
    );
    check(
        ") #$01",
        expect![[r#"
            attributes #1 = { nounwind memory(argmem: read) }

        `memory(argmem: read)`: only reads what its pointer arguments point to; touches nothing else."#]],
    );
}

#[test]
fn a_tag_shows_its_type_path() {
    check(
        "!tbaa !$00",
        expect![[r#"
            !0 = !{!1, !2, i64 4}

        TBAA tag: an access of `int` at offset 4 of `pair`.

        Type path: `pair` → `int` → `char` → `root`"#]],
    );
    check(
        "!$09 =",
        expect![[r#"
            !9 = !{!10, !10, i64 0, i64 4, i64 1}

        TBAA tag: an access of `sized`, in memory that never changes.

        Type path: `sized` → `root`"#]],
    );
    assert_eq!(hover("!$011 =").matches('→').count(), 31);
}

#[test]
fn a_scope_list_shows_its_scopes() {
    check(
        "!alias.scope !$05",
        expect![[r#"
            !5 = !{!6, !8}

        Alias scopes:

        - `f: %p` in the domain `f`
        - `!8` in the domain `f`"#]],
    );
    check("!$06 =", expect![[r#"    !6 = distinct !{!6, !7, !"f: %p"}"#]]);
}
