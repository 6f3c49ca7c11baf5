use expect_test::{Expect, expect};

use crate::{Banner, ItemKind, outline, parse_item};

fn check(text: &str, expected: Expect) {
    let mut end = 0;
    let lines = outline(text).map(|heading| {
        assert_eq!(std::mem::replace(&mut end, heading.range.end), heading.range.start);
        let item = &text[heading.range];
        let label = match (heading.kind, Banner::parse(item)) {
            (ItemKind::Banner, Some(banner)) => format!(" {:?} {}", banner.kind, banner.title),
            _ => heading.name.map(|name| format!(" {name}")).unwrap_or_default(),
        };
        let faults = parse_item(item).diagnostics.into_iter().map(|it| format!(" ({:?})", it.kind));
        format!("{:?}{label}{}\n", heading.kind, String::from_iter(faults))
    });
    expected.assert_eq(&String::from_iter(lines));
    assert_eq!(end, text.len());
}

#[test]
fn every_kind_of_item() {
    check(
        r#"; define void @commented()
        source_filename = "a.c"
        target triple = "x86_64"
        module asm "nop"
        %t = type { i8 }
        $c = comdat any
        @"\66 g" = internal global [7 x i8] c"define\00", comdat($c), align 1
        @0 = alias i8, ptr @"f g"
        declare !dbg !0 void @d()
        define void
        @f() { ret void } attributes #0 = { cold } !name = !{!0}
        !0 = distinct !DIFile(filename: "@x = y", directory: "")
        ^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))"#,
        expect![[r#"
            Other
            Other
            Target target triple
            Other
            Type %t
            Comdat $c
            Global @"f g"
            Global @0
            Declaration @d
            Definition @f
            AttributeGroup #0
            Metadata !name
            Metadata !0
            Other
        "#]],
    );
}

#[test]
fn an_unclosed_brace_or_quote_ends_at_the_next_item() {
    check(
        "define void @a() {\n@s = global [1 x i8] c\"\ndefine void @b() {\n}\n",
        expect![[r#"
        Definition @a
        Global @s (Syntax)
        Definition @b
    "#]],
    );
}

#[test]
fn banners_and_their_lookalikes() {
    check(
        "\u{feff}; ModuleID = 'a.c'\r\n\
         ; *** IR Dump After SROAPass on f ***\n\
         *** IR Dump Before Loop Strength Reduction (loop-reduce) *** (loop: %3)\n\
         # *** IR Dump After Machine Scheduler ***:\n  $eax = COPY $esi\n\
         ;--- b.ll\n\
         ;--- some helpers ---\n\
         MemorySSA (walker) for function: f\n",
        expect![[r#"
            Banner Module a.c
            Banner Dump After SROAPass on f
            Banner Dump Before Loop Strength Reduction (loop-reduce)
            Banner Dump After Machine Scheduler (StrayText)
            Banner File b.ll
            Banner MemorySsa f
        "#]],
    );
}

#[test]
fn a_block_comment_holds_no_items_and_no_banners() {
    check(
        "@a = global i8 0 /* @b = global i8 0\n\
         define void @c() {\n\
         ; ModuleID = 'd'\n\
         ; *** IR Dump After e ***\n\
         ; */ @f = global [2 x i8] c\"/*\" ; /*\n\
         !0 = !{} /*/\n\
         !1 = !{} */ /* */ !2 = !{}\n\
         /* @g = global i8 0\n\
         @h = global i8 0\n",
        expect![[r#"
            Global @a
            Global @f
            Metadata !0
            Metadata !2 (StrayText)
        "#]],
    );
}

#[test]
fn in_a_log_or_a_split_file_a_banner_ends_a_comment() {
    check(
        "warning: rm dir/*\n; *** IR Dump After a ***\n@a = global i8 0\n",
        expect![[r#"
            Other (StrayText)
            Banner Dump After a
            Global @a
        "#]],
    );
    check(
        "; RUN: split-file %s %t\n;--- script\nrm dir/*\n;--- a\n@a = global i8 0\n",
        expect![[r#"
        Other
        Banner File script (StrayText)
        Banner File a
        Global @a
    "#]],
    );
}

#[test]
fn a_bare_name_splits_only_a_test_for_split_file() {
    let text = "@a = global i8 0\ndefine void @f() {\n;--- body\n  ret void\n}\n;--- helpers\n";
    check(
        text,
        expect![[r#"
        Global @a
        Definition @f
    "#]],
    );
    check(
        &format!("; RUN: split-file %s %t\n{text}"),
        expect![[r#"
        Other
        Global @a
        Definition @f
        Banner File body (StrayText)
        Banner File helpers
    "#]],
    );
}

#[test]
fn an_opening_may_span_lines() {
    check(
        "@a\n= global i8 0\n  %t =\n type {}\n  %u ; u\n\n= type {}\n!0\n= !{}\nattributes\n#0 = {}\n\
         @b\n; ModuleID = 'c'\n= global i8 0\n",
        expect![[r#"
            Global @a
            Type %t
            Type %u
            Metadata !0
            AttributeGroup #0 (StrayText)
            Banner Module c (StrayText)
        "#]],
    );
}
