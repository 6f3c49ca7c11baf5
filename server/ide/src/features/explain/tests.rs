use expect_test::{Expect, expect};

use crate::fixture::{DIAMOND, place, with_cursor};
use crate::{Document, Severity, WhyError, WhyFormat};

const BRIGHTEN: &str = "\
define void @brighten(ptr %b, ptr %hist) {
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
    expected.assert_eq(&Document::new(text.to_owned()).why(line, WhyFormat::Text).unwrap());
}

#[test]
fn an_inlined_access_is_shown_at_the_users_line() {
    check(
        BRIGHTEN,
        "= load",
        expect![[r#"
        MemoryUse(2) on line 5, `%bias = load i32, ptr %b` (image.cpp:7, inlined from vector::at at vector:900)

        1 writer. It may also see memory as the function found it.

        - may, earlier iteration: 1 = MemoryDef(2) on line 6, `store i32 %bias, ptr %hist` (image.cpp:8)
          `%b` and `%hist` are both arguments without `noalias`.

        Tested fixes, if the program keeps the promise:

        - `noalias` on `%b`: frees 1 load in this loop
        - `noalias` on `%hist`: frees 1 load in this loop

        Cannot be hoisted: line 6 may write its memory (not proved to be another object).

        LLVM agrees. The defining access and clobber is 2 = MemoryPhi({entry,liveOnEntry},{loop,1}) on line 4, because of 1 = MemoryDef(2) (rule `unknown`)."#]],
    );
    let (document, cursor) = with_cursor(BRIGHTEN, "$0load");
    let frame = document.source_frame(cursor).unwrap();
    assert_eq!((frame.file.as_str(), frame.line, frame.column), ("src/image.cpp", 7, 3));
}

#[test]
fn a_cycle_of_locations_ends() {
    let text = BRIGHTEN.replace("scope: !1)\n!5", "scope: !4, inlinedAt: !5)\n!5");
    let (document, cursor) = with_cursor(&text, "$0load");
    assert_eq!(document.source_frame(cursor).unwrap().line, 900);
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
        MemoryUse(2) on line 6, `%v = load i32, ptr %x`

        2 writers. It may also see memory as the function found it.

        - may: 2 = MemoryDef(1) on line 5, `call @missing()`
          `@missing` may write any memory that it can reach, and `%x` escapes on line 4. What defines `@missing` is missing from the file; with it, the answer may be better.
        - may: 1 = MemoryDef(liveOnEntry) on line 4, `call Log::flush(%x)`
          `Log::flush` may write any memory that it can reach, and `%x` escapes on line 4.

        Tested fix, if the program keeps the promise:

        - `captures(none)` on parameter 1 of `Log::flush`: frees 1 load from a clobber

        LLVM agrees. The defining access and clobber is 2 = MemoryDef(1) on line 5, `call @missing()` (rule `captured`)."#]],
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
        2 = MemoryDef(1) on line 4, `call @use(1, 2, %q)`

        1 writer. It may also see memory as the function found it.

        - may: 1 = MemoryDef(liveOnEntry) on line 3, `store i32 0, ptr %p`
          This call may touch what its argument `%q` points to. `%p` and `%q` are both arguments without `noalias`.

        0 readers in this function.

        LLVM agrees. The defining access and clobber is 1 = MemoryDef(liveOnEntry) on line 3, `store i32 0, ptr %p` (rule `passed-to-call`)."#]],
    );
}

#[test]
fn a_hover_shows_a_few_writers() {
    let stores = "  store i32 0, ptr %q\n".repeat(5);
    let text =
        format!("define void @f(ptr %p, ptr %q) {{\n{stores}  load i32, ptr %p\n  ret void\n}}");
    let (document, cursor) = with_cursor(&text, "$0load");
    let hover = document.hover(cursor).unwrap().text.to_string();
    assert_eq!(hover.matches("- may: ").count(), 3);
    assert!(hover.contains("5 writers") && hover.contains("and 2 more"), "{hover}");
    assert_eq!(document.why(6, WhyFormat::Text).unwrap().matches("- may: ").count(), 5);
}

#[test]
fn a_line_without_an_instruction_is_refused() {
    let why = |line| Document::new(DIAMOND.to_owned()).why(line, WhyFormat::Text).unwrap_err();
    assert_eq!(
        [0, 9, 12, 99].map(why),
        [WhyError::NoAccess, WhyError::Phi, WhyError::NoAccess, WhyError::NoSuchLine]
    );
}

#[test]
fn an_opcode_refers_to_its_writers_and_readers() {
    let references = |at| {
        let (document, cursor) = with_cursor(DIAMOND, at);
        Vec::from_iter(document.references(cursor).into_iter().map(|it| place(&document, it.range)))
    };
    assert_eq!(references("%x = $0load"), ["5 store", "8 store", "11 load"]);
    assert_eq!(references("%y = $0load"), ["12 load"]);
    assert_eq!(references("$0store i32 1"), ["5 store", "11 load"]);
}

#[test]
fn a_quick_fix_edits_the_header_and_broken_text_has_none() {
    let (document, cursor) = with_cursor(BRIGHTEN, "$0load");
    let fix = &document.quick_fixes(cursor)[0];
    assert_eq!(
        fix.title,
        "Add `noalias` on `%b`: frees 1 load in this loop (the program must keep this promise)"
    );
    let after_type = BRIGHTEN.find(" %b,").unwrap();
    assert_eq!(fix.edits, [(after_type..after_type, " noalias".to_owned())]);

    let (document, cursor) = with_cursor(&BRIGHTEN.replace("i32 %bias,", "i32 %typo,"), "$0load");
    assert_eq!(document.quick_fixes(cursor), []);
}

#[test]
fn giving_up_is_a_hint() {
    let stores = "  store i32 0, ptr %q\n".repeat(101);
    let text = format!(
        "define void @f(ptr noalias %p, ptr %q) {{\n{stores}  load i32, ptr %p\n  ret void\n}}"
    );
    let [diagnostic] = &Document::new(text).diagnostics()[..] else { panic!() };
    assert_eq!((diagnostic.severity, diagnostic.code), (Severity::Hint, "gave-up"));
    assert_eq!(
        diagnostic.message,
        "LLVM gave up at its limit of 100 steps. The true clobber is liveOnEntry."
    );
}

#[test]
fn a_store_is_a_writer_of_a_call_by_what_the_call_reaches() {
    let reason = |pointer: &str, effects: &str| {
        let text = format!(
            "define void @f(ptr %p) {{\n%a = alloca i8\ncall void @g(i8 0, i8 0, ptr %a)\n\
             store i8 0, ptr {pointer}\ncall void @g(i8 0, i8 0, ptr %p) {effects}\nret void\n}}\n\
             declare void @g(i8, i8, ptr)"
        );
        let why = Document::new(text).why(4, WhyFormat::Text).unwrap();
        format!("{}\n", why.lines().find(|line| line.starts_with("  ")).unwrap().trim())
    };
    let reasons = [reason("%p", "memory(argmem: readwrite)"), reason("%p", ""), reason("%a", "")];
    expect![[r#"
        This call may touch what its argument `%p` points to, in the same object.
        This call may touch any memory that it can reach, and `%p` is an argument without `noalias`.
        This call may touch any memory that it can reach, and `%a` escapes on line 3.
    "#]]
    .assert_eq(&reasons.concat());
}

#[test]
fn an_escape_below_the_call_is_said_to_count() {
    let why = |calls: &str| {
        let text = format!(
            "declare void @opaque()\ndeclare void @keep(ptr) memory(inaccessiblemem: write)
            define i32 @f() {{\n%x = alloca i32\n{calls}\n%v = load i32, ptr %x\nret i32 %v\n}}"
        );
        Document::new(text).why(6, WhyFormat::Text).unwrap()
    };
    let [opaque, keep] = ["call void @opaque()", "call void @keep(ptr %x)"];
    assert!(why(&format!("{keep}\n{opaque}")).contains("escapes on line 5.\n"));
    let late = why(&format!("{opaque}\n{keep}"));
    assert!(late.contains("escapes on line 6, which counts in the whole function.\n"), "{late}");
}

#[test]
fn no_fix_asks_a_function_to_give_up_its_job() {
    let has_fix = |name: &str, parameter: &str| {
        let text = format!(
            "declare void @{name}({parameter}) memory(argmem: readwrite)
            define i32 @f(ptr %p) {{\ncall void @{name}(ptr %p)\n%v = load i32, ptr %p\nret i32 %v\n}}"
        );
        Document::new(text).why(3, WhyFormat::Text).unwrap().contains("Tested fix")
    };
    assert!(has_fix("inspect", "ptr"));
    assert!(!has_fix("release", "ptr allocptr"));
    assert!(!has_fix("free", "ptr") && !has_fix("_ZdlPv", "ptr"));
}
