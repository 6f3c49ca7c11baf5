use expect_test::expect;

use super::{check, parse};

#[test]
fn half_a_line_harms_no_other() {
    check(
        r#"define void @f(ptr %p) {
          %a = load i32,
          %b =
          store i32 %a, ptr
          call void @g(ptr %p, "
          %c = load i32, ptr %p
          br i1 label %next
        next:
          ret void
        }"#,
        expect![[r#"
            0:
              Unknown : i32
              Unknown : ?
              Unknown %a : void
              Unknown %p : void
              Load(4, NotAtomic) %p : i32
              Unknown ^next : void
            next:
              Return : void
            line 2 `` Syntax: expected a type
            line 4 `` Syntax: expected a value of type `ptr`
            line 5 `"` Syntax: this string has no closing quote
            line 7 `label` Syntax: expected a value of type `i1`, found `label`
        "#]],
    );
}

#[test]
fn a_broken_header_or_a_lost_brace_keeps_the_body() {
    check(
        "define void @f(i3x %n, ptr %p) {\n  store i8 0, ptr %p\n  ret void\n",
        expect![[r#"
        0:
          Store(1, NotAtomic) 0 %p : void
          Return : void
        line 1 `i3x` Syntax: expected a type, found `i3x`
        line 3 `` Syntax: expected `}`
    "#]],
    );
}

#[test]
fn words_of_a_newer_llvm_are_warnings_and_prove_nothing() {
    check(
        "define void @f(ptr %p) {
          %a = teleport ptr %p, i32 1
          %b = load eager i32, ptr %p
          %c = add tidy nsw i32 %a, %b
          %d = getelementptr within(0, 8) i8, ptr getelementptr near inbounds (i8, ptr @f, i8 1), i8 1
          leap label %next
        next:
          ret void
        }",
        expect![[r#"
            0:
              Unknown %p : i32
              Unknown unknown %p : i32
              Binary(Add) nsw unknown %a %b : i32
              GetElementPtr(i8) unknown (GetElementPtr(i8) inbounds nusw unknown @f 1) 1 : ptr
              Unknown ^next : void
            next:
              Return : void
            line 2 `teleport` UnknownWord: unknown instruction `teleport`: it may read and write any memory
            line 3 `eager` UnknownWord: unknown flag `eager`: nothing is concluded from it
            line 4 `tidy` UnknownWord: unknown flag `tidy`: nothing is concluded from it
            line 5 `within` UnknownWord: unknown flag `within`: nothing is concluded from it
            line 5 `near` UnknownWord: unknown flag `near`: nothing is concluded from it
            line 6 `leap` UnknownWord: unknown instruction `leap`: it may read and write any memory
        "#]],
    );
}

#[test]
fn mistakes_are_named_at_their_place() {
    check(
        "define void @f(ptr %p) {
        entry:
          %p = add i8 %nothing, 1
          %5 = add i8 0, 0
          %3 = add i8 0, 0
          %s = store i8 0, ptr %p
          %t = load i8, ptr %5
          %u = trunc i8 %5 to i16
          %v = load i8, ptr %p, align 3
          fence acquire
        next:
          br label %nowhere
        }",
        expect![[r#"
            entry:
              Binary(Add) (Undefined) 1 : i8
              Binary(Add) 0 0 : i8
              Binary(Add) 0 0 : i8
              Store(1, NotAtomic) 0 %p : ?
              Unknown %5 : ?
              Unknown %5 : ?
              Unknown %p : ?
              Fence(Acquire) : void
            next:
              Branch : void
            line 3 `%p` DuplicateName: `%p` is already defined in this function
            line 3 `%nothing` UndefinedName: undefined value `%nothing`
            line 5 `%3` Numbering: `%3` is out of order: expected `%6` or higher
            line 6 `%s` Syntax: this instruction has no result to name
            line 7 `%5` TypeMismatch: `%5` has type `i8`, not `ptr`
            line 8 `i8 %5 to i16` Syntax: this cast cannot turn `i8` into `i16`
            line 9 `3` Syntax: an alignment must be a power of two
            line 10 `fence` MissingTerminator: block `%entry` ends without a terminator such as `br` or `ret`
            line 12 `%nowhere` UndefinedName: undefined label `%nowhere`
        "#]],
    );
}

#[test]
fn a_character_that_cannot_be_seen_is_named() {
    for (character, name) in [
        ("\x1b[32m", "a terminal's colour code"),
        ("\u{a0}", "a no-break space"),
        ("\u{200b}", "the character U+200B"),
        ("é", "`é`"),
    ] {
        let text = format!("define void @f() {{\n{character} fence acquire\n  ret void\n}}");
        let diagnostics = parse(&text).1.diagnostics;
        assert!(diagnostics[0].message.ends_with(&format!("found {name}")), "{diagnostics:?}");
    }
}
