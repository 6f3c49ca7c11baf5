//! The answer in words, and the other ways to it.

use expect_test::{Expect, expect};
use memssa_document::Document;
use memssa_document::markup::to_markdown_with;
use memssa_source::source_frame;

use crate::fixes::quick_fixes;
use crate::fixture::{DIAMOND, with_cursor};
use crate::{Question, WhyError, WhyFormat, WhyOptions, why};

const BRIGHTEN: &str = "\
define void @brighten(ptr %b, ptr %hist) !dbg !1 {
entry:
  br label %loop
loop:
  %bias = load i32, ptr %b, align 4, !dbg !5
  store i32 %bias, ptr %hist, align 4, !dbg !6
  br label %loop
}
!0 = !DIFile(filename: \"src/image.cpp\", directory: \"/home/me\")
!1 = distinct !DISubprogram(name: \"brighten\", file: !0)
!2 = !DIFile(filename: \"/usr/include/c++/12/vector\", directory: \"/home/me\")
!3 = distinct !DISubprogram(name: \"at\", linkageName: \"_ZN6vector2atEm\", file: !2)
!4 = !DILocation(line: 7, column: 3, scope: !1)
!5 = !DILocation(line: 900, scope: !3, inlinedAt: !4)
!6 = !DILocation(line: 8, scope: !1)
";

#[track_caller]
fn check(text: &str, scrap: &str, expected: Expect) {
    let line = text.lines().position(|line| line.contains(scrap)).unwrap();
    expected.assert_eq(
        &crate::why(&Document::new(text.to_owned()), Question::Line(line), WhyFormat::Text.into())
            .map(|it| it.1)
            .unwrap(),
    );
}

#[test]
fn an_inlined_access_is_shown_at_the_users_line() {
    check(
        BRIGHTEN,
        "= load",
        expect![[r#"
            The memory at `%b` (image.cpp:7) is reloaded in the loop at image.cpp:7, which may write it.

            - `store i32 %bias, ptr %hist` (image.cpp:8): `%b` and `%hist` are both arguments without `noalias`.

            Remedy: add `noalias` on `%b`, if the program keeps that promise: 1 load leaves the loop.
            Or add `noalias` on `%hist`, if the program keeps that promise: 1 load leaves the loop.

            LLVM 22 agrees: MemoryUse(2), clobbered by 2 = MemoryPhi."#]],
    );
    let (document, cursor) = with_cursor(BRIGHTEN, "$0load");
    let frame = source_frame(&document, cursor).unwrap();
    assert_eq!((frame.file.as_str(), frame.line, frame.column), ("src/image.cpp", 7, 3));
}

#[test]
fn a_cycle_of_locations_ends() {
    let text = BRIGHTEN.replace("scope: !1)\n!5", "scope: !4, inlinedAt: !5)\n!5");
    let (document, cursor) = with_cursor(&text, "$0load");
    assert_eq!(source_frame(&document, cursor).unwrap().line, 900);
}

#[test]
fn a_call_says_how_it_reaches_the_memory() {
    let text = "declare void @_ZN3Log5flushEPi(ptr)
define i32 @f() {
  %x = alloca i32
  call void @_ZN3Log5flushEPi(ptr noundef %x)
  call void @missing()
  %v = load i32, ptr %x
  ret i32 %v
}";
    check(
        text,
        "= load",
        expect![[r#"
            `%x` (line 6) has 2 possible writers. It may also see memory as the function found it.

            - The call to `@missing` (line 5), and 1 more like it: it may run any code, and `%x` escapes at line 4. What defines `@missing` is missing from the file; with it, the answer may be better.

            LLVM 22 agrees: MemoryUse(2), clobbered by 2 = MemoryDef(1) on line 5."#]],
    );
}

#[test]
fn a_call_is_told_how_it_reaches_what_a_store_wrote() {
    let text = "declare void @use(i32, i32, ptr) memory(argmem: readwrite)
define void @f(ptr %p, ptr %q) {
  store i32 0, ptr %p
  call void @use(i32 1, i32 2, ptr %q)
  ret void
}";
    check(
        text,
        "call void",
        expect![[r#"
            The call to `@use` (line 4) has 1 possible writer. It may also see memory as the function found it.

            - `store i32 0, ptr %p` (line 3): this call may touch what its argument `%q` points to.

            It has 0 readers in this function.

            LLVM 22 agrees: 2 = MemoryDef(1), clobbered by 1 = MemoryDef(liveOnEntry) on line 3."#]],
    );
}

#[test]
fn a_hover_tells_one_cause_and_counts_the_rest() {
    let writes = "  store i32 0, ptr %q\n  call void %q()\n".repeat(5);
    let text =
        format!("define void @f(ptr %p, ptr %q) {{\n{writes}  load i32, ptr %p\n  ret void\n}}");
    let hover = super::glance(&text, "load");
    expect![[r#"
        **MemoryUse(10)**, clobbered by [10 = MemoryDef(9)](place) on line 11. The memory at `%p` ([line 12](place)) has **10 possible writers**. It may also see memory as the function found it.

        The call through `%q` ([line 11](place)), and [4 more](writers) like it: it may run any code, and it may write what `%p` points to. [And 5 more](writers).

        **LLVM 22 agrees** with memssa's writers."#]].assert_eq(&to_markdown_with(&hover, &|_| Some("place".into()), &|_| {
        Some("writers".into())
    }));
}

#[test]
fn a_line_without_an_instruction_is_refused() {
    let why = |line| {
        crate::why(&Document::new(DIAMOND.to_owned()), Question::Line(line), WhyFormat::Text.into())
            .map(|it| it.1)
            .unwrap_err()
    };
    assert_eq!(
        [0, 12, 99].map(why),
        [WhyError::NoAccess, WhyError::NoAccess, WhyError::NoSuchLine]
    );
}

#[test]
fn a_quick_fix_edits_the_header_and_broken_text_has_none() {
    let (document, cursor) = with_cursor(BRIGHTEN, "$0load");
    let fix = &quick_fixes(&document, cursor)[0];
    assert_eq!(
        fix.title,
        "Add `noalias` on `%b`: frees 1 load in this loop (the program must keep this promise)"
    );
    let after_type = BRIGHTEN.find(" %b,").unwrap();
    assert_eq!(fix.edits, [(after_type..after_type, " noalias".to_owned())]);

    let (document, cursor) = with_cursor(&BRIGHTEN.replace("i32 %bias,", "i32 %typo,"), "$0load");
    assert_eq!(quick_fixes(&document, cursor), []);
}

#[test]
fn a_passed_call_is_told_by_what_it_does_write() {
    check(
        &super::case("inside-the-callee"),
        "%step = ",
        expect![[r#"
        The memory at `%step.at` (line 24) has no writer: it can only see memory as the function found it.

        LLVM 22: MemoryUse(1), clobbered by 1 = MemoryDef(liveOnEntry) on line 23. That is safe but imprecise: the call to `@bump` (line 23) is no writer. `@bump` writes only the memory at `%cell`, and LLVM does not look inside."#]],
    );
}

#[test]
fn the_long_answer_has_every_writer_and_every_passed_write() {
    let text = super::case("inside-the-callee");
    let line = text.lines().position(|line| line.contains("%weak = ")).unwrap();
    let options = WhyOptions { format: WhyFormat::Text, all: true, compiler: None };
    expect![[r#"
        The memory at `%step.at` (line 27) has 1 possible writer. It may also see memory as the function found it.

        MemoryUse(2) on line 27, `%weak = load i64, ptr %step.at`

        1 writer:

        - may: 2 = MemoryDef(1) on line 26, `call @replaceable(%counter)`
          Another definition may replace the one here, and it may write what `%counter` points to.
        - memory as the function found it

        Passed 1 write:

        - `callee-body`: 1 = MemoryDef(liveOnEntry) on line 23, `call @bump(%counter)`

        LLVM 22 agrees: MemoryUse(2), clobbered by 2 = MemoryDef(1) on line 26."#]].assert_eq(&why(&Document::new(text), Question::Line(line), options).unwrap().1);
}

#[test]
fn a_place_in_the_source_leads_to_its_load() {
    let document = Document::new(BRIGHTEN.to_owned());
    let at = |line| {
        let question = Question::Source { file: "image.cpp", line, column: None };
        why(&document, question, WhyOptions { format: WhyFormat::Text, all: false, compiler: None })
            .map(|it| it.0 + 1)
    };
    assert_eq!([7, 8, 9].map(at), [Ok(5), Ok(6), Err(WhyError::NoAccess)]);
}

#[test]
fn no_control_character_of_the_file_reaches_a_terminal() {
    let text = crate::why(
        &Document::new(super::case("control-characters")),
        Question::Line(4),
        WhyFormat::Text.into(),
    )
    .map(|it| it.1)
    .unwrap();
    assert!(text.contains("`t [2J LLVM agrees.`"), "{text:?}");
}
