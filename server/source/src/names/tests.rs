//! `tests/oracle/names.rs` holds what real compilers emit. These hold the edges of each rule.

use memssa_document::{Document, FunctionView};

use crate::debug_info::{Language, accesses_at_source};
use crate::names::parameters::Declaration;
use crate::names::{access_name, integer_name, pointee_name, pointer_name};

/// `struct ring { int fill; char *buf; int slot[8]; struct ring *next; union { int i; float f; } u; }`,
/// and `void f(struct ring *r, int i) { char *p; { char *inner; } }`, into which `g` is inlined.
const C: &str = r#"
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "src/ring.c", directory: "/home")
!2 = distinct !DISubprogram(name: "f", file: !1, line: 1, unit: !0)
!3 = !DILocation(line: 5, column: 3, scope: !2)
!4 = !DILocation(line: 6, column: 3, scope: !2)
!5 = distinct !DILexicalBlock(scope: !2, file: !1, line: 7)
!6 = distinct !DISubprogram(name: "g", file: !1, line: 20, unit: !0)
!7 = !DILocation(line: 21, column: 9, scope: !6, inlinedAt: !4)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !11, size: 64)
!13 = !DICompositeType(tag: DW_TAG_structure_type, name: "ring", size: 512, elements: !14)
!14 = !{!15, !16, !17, !18, !19}
!15 = !DIDerivedType(tag: DW_TAG_member, name: "fill", baseType: !10, size: 32)
!16 = !DIDerivedType(tag: DW_TAG_member, name: "buf", baseType: !12, size: 64, offset: 64)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "slot", baseType: !20, size: 256, offset: 128)
!18 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !22, size: 64, offset: 384)
!19 = !DIDerivedType(tag: DW_TAG_member, name: "u", baseType: !23, size: 32, offset: 448)
!20 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, size: 256, elements: !21)
!21 = !{!DISubrange(count: 8)}
!22 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64)
!23 = !DICompositeType(tag: DW_TAG_union_type, size: 32, elements: !24)
!24 = !{!DIDerivedType(tag: DW_TAG_member, name: "i", baseType: !10, size: 32), !DIDerivedType(tag: DW_TAG_member, name: "f", baseType: !10, size: 32)}
!30 = !DILocalVariable(name: "r", arg: 1, scope: !2, line: 1, type: !22)
!31 = !DILocalVariable(name: "i", arg: 2, scope: !2, line: 1, type: !10)
!32 = !DILocalVariable(name: "p", scope: !2, line: 2, type: !12)
!33 = !DILocalVariable(name: "inner", scope: !5, line: 4, type: !12)
!34 = !DILocalVariable(name: "it", arg: 1, scope: !6, line: 20, type: !22)
"#;

/// `body` follows the records of `r` and `i`. `r=%x` is short for a record.
fn module(body: &str) -> String {
    let line = |line: &str| {
        let variables = [("r", 30, 3), ("i", 31, 3), ("p", 32, 3), ("inner", 33, 3), ("it", 34, 7)];
        let record = variables.iter().find_map(|(name, variable, location)| {
            let value = line.trim().strip_prefix(&format!("{name}="))?;
            let ty = if *name == "i" { "i64" } else { "ptr" };
            Some(format!("#dbg_value({ty} {value}, !{variable}, !DIExpression(), !{location})"))
        });
        record.unwrap_or_else(|| line.to_owned()) + "\n"
    };
    let body = String::from_iter(["r=%0", "i=%1"].into_iter().chain(body.lines()).map(line));
    format!(
        "define void @f(ptr %0, i64 %1, ptr %2, i1 %3) !dbg !2 {{\nentry:\n{body}ret void\n}}\n{C}"
    )
}

fn with_function<T>(text: &str, read: impl FnOnce(&FunctionView<'_>) -> T) -> T {
    let document = Document::new(text.to_owned());
    let function = document.function_at(text.find("define").unwrap()).unwrap();
    assert_eq!(function.parsed.diagnostics, []);
    read(&function)
}

/// The name of the last store.
fn stored(text: &str) -> String {
    with_function(text, |function| {
        let store = function.instruction_at(text.rfind("store").unwrap()).unwrap();
        access_name(function, store).map_or("nothing".to_owned(), |it| it.to_string())
    })
}

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(stored(&module(body)), expected);
}

/// A store of `ty` at `offset` of `r`, plus `i` times `scale`.
#[track_caller]
fn check_field(offset: i64, scale: u32, ty: &str, expected: &str) {
    let index = if scale == 0 { "0" } else { "%1" };
    let body = format!(
        "%a = getelementptr i8, ptr %0, i64 {offset}
         %b = getelementptr [{scale} x i8], ptr %a, i64 {index}
         store {ty} zeroinitializer, ptr %b, !dbg !3"
    );
    check(&body, expected);
}

#[test]
fn an_offset_is_read_against_the_type() {
    check_field(0, 0, "i32", "`r->fill`");
    check_field(24, 0, "i32", "`r->slot[2]`");
    check_field(16, 4, "i32", "`r->slot[i]`");
    check_field(12, 4, "i32", "`r->slot[i - 1]`");
    check_field(20, 8, "i32", "`r->slot[2 * i + 1]`");
    check_field(8, 64, "ptr", "`r[i].buf`");
}

#[test]
fn a_name_stops_where_the_type_does_not_decide() {
    check_field(56, 0, "i32", "`r->u`");
    check_field(4, 0, "i32", "part of `*r`");
    check_field(1, 0, "i8", "part of `r->fill`");
    check_field(16, 0, "<4 x i32>", "16 bytes from `r->slot[0]`");
    // As after a cast to a longer struct.
    check_field(64, 0, "i32", "memory reached through `r`");
}

#[test]
fn a_loaded_pointer_is_followed() {
    check(
        "%a = getelementptr i8, ptr %0, i64 48
         %next = load ptr, ptr %a
         %b = getelementptr i8, ptr %next, i64 8
         %buf = load ptr, ptr %b
         %fill = load i32, ptr %0
         %c = getelementptr i8, ptr %buf, i32 %fill
         store i8 0, ptr %c, !dbg !3",
        "`r->next->buf[r->fill]`",
    );
}

#[test]
fn a_variable_that_may_hold_another_value_is_not_named() {
    let body = |then| {
        format!(
            "p=%2\nbr i1 %3, label %a, label %b\na:\n{then}\nbr label %b\nb:\nstore i8 0, ptr %2, !dbg !3"
        )
    };
    check(&body("p=%2"), "`*p`");
    check(&body("p=%0"), "nothing");
    check(
        "i=7\n%a = getelementptr i8, ptr %2, i64 %1\np=%2\nstore i8 0, ptr %a, !dbg !3",
        "`p[…]`",
    );
}

#[test]
fn only_a_step_on_the_same_line_is_a_post_increment() {
    let body = |location| {
        format!(
            "p=%2\n%a = getelementptr i8, ptr %2, i64 1, !dbg {location}\np=%a\nstore i8 0, ptr %2, !dbg !4"
        )
    };
    check(&body("!4"), "`*p`");
    check(&body("!3"), "`p[-1]`");
}

#[test]
fn a_variable_in_scope_is_preferred() {
    let body = |variable| {
        format!(
            "%a = getelementptr i8, ptr %0, i64 8\n%b = load ptr, ptr %a\n{variable}=%b\nstore i8 0, ptr %b, !dbg !3"
        )
    };
    check(&body("p"), "`*p`");
    check(&body("inner"), "`*r->buf`");
}

#[test]
fn a_phi_has_the_name_of_all_that_flows_into_it() {
    let body = |again| {
        format!(
            "%a = getelementptr i8, ptr %0, i64 8
             %first = load ptr, ptr %a
             br label %loop
             loop:
             %b = phi ptr [ %first, %entry ], [ %again, %loop ]
             store i8 0, ptr %b, !dbg !3
             %again = {again}
             br i1 %3, label %loop, label %end
             end:"
        )
    };
    check(&body("load ptr, ptr %a"), "`*r->buf`");
    check(&body("getelementptr i8, ptr %b, i64 1"), "`r->buf[…]`");
    check(&body("load ptr, ptr %2"), "nothing");
    check(&body("load ptr, ptr %b"), "nothing");
}

#[test]
fn an_inlined_access_is_named_in_its_own_frame_or_says_whose_words_it_uses() {
    check("it=%0\nstore i32 0, ptr %0, !dbg !7", "`it->fill`");
    check("it=poison\nstore i32 0, ptr %0, !dbg !7", "`r->fill` in `f`");
    let library = module("it=%0\nstore i32 0, ptr %0, !dbg !7")
        .replace("file: !1, line: 20", "file: !9, line: 20");
    assert_eq!(stored(&(library + r#"!9 = !DIFile(filename: "/usr/include/g.h")"#)), "`r->fill`");
}

#[test]
fn with_only_line_tables_a_field_needs_its_name_and_its_tag() {
    let text = |name: &str, tag: &str| {
        format!(
            "define void @f(ptr %s) {{
               %{name} = getelementptr i8, ptr %s, i64 4
               store i32 0, ptr %{name}, !tbaa {tag}
               ret void
             }}
             !0 = !{{!\"root\"}}
             !1 = !{{!\"int\", !0, i64 0}}
             !2 = !{{!\"pair\", !1, i64 0, !1, i64 4}}
             !3 = !{{!\"outer\", !2, i64 0}}
             !4 = !{{!2, !1, i64 4}}
             !5 = !{{!3, !1, i64 4}}"
        )
    };
    assert_eq!(stored(&text("gain", "!4")), "`s->gain`");
    // LLVM may have added the digit, and the field may be one of a struct inside.
    assert_eq!(stored(&text("gain2", "!4")), "the field at offset 4 of `*s`");
    assert_eq!(stored(&text("gain", "!5")), "the field at offset 4 of `*s`");
}

#[test]
fn metadata_that_refers_to_itself_ends() {
    let text = module("%a = getelementptr i32, ptr %0, i64 %1\nstore i32 0, ptr %a, !dbg !3");
    for (from, to) in [
        (r#""fill", baseType: !10"#, r#""fill", baseType: !13"#),
        (r#"DW_TAG_member, name: "fill", baseType: !10"#, "DW_TAG_inheritance, baseType: !13"),
        ("DW_TAG_pointer_type, baseType: !13", "DW_TAG_typedef, baseType: !22"),
        ("line: 5, column: 3, scope: !2", "line: 5, scope: !3, inlinedAt: !3"),
    ] {
        assert!(text.contains(from));
        assert!(!stored(&text.replace(from, to)).contains("slot"), "{to}");
    }
}

#[test]
fn pointers_integers_and_parameters_have_names() {
    let text = module(
        "%a = getelementptr i8, ptr %0, i64 8\n%n = add i64 %1, 1\nstore i64 %n, ptr %a, !dbg !3",
    );
    with_function(&text, |function| {
        let (ir, store) =
            (function.ir(), function.instruction_at(text.find("store").unwrap()).unwrap());
        let &[integer, address] = ir.operands(store) else { panic!() };
        let pointer = |value| pointer_name(function, value, store).unwrap().expression;
        assert_eq!([pointer(ir.arguments[0]), pointer(address)], ["r", "&r->buf"]);
        assert_eq!(pointee_name(function, ir.arguments[0], store).unwrap().expression, "*r");
        assert_eq!(integer_name(function, integer, store).unwrap(), "i + 1");

        let declaration = Declaration::of(function).unwrap();
        let parameters = declaration.parameters.iter().flatten();
        let parameters = Vec::from_iter(
            parameters.map(|it| (&*it.name, it.declared == super::Declared::Pointer)),
        );
        assert_eq!(parameters, [("r", true), ("i", false)]);
        assert_eq!((&*declaration.name, declaration.source.line), ("f", 1));
        assert_eq!(Language::of(function), Language::C);
    });
}

#[test]
fn accesses_are_found_by_any_of_their_frames() {
    let text = module(
        "store i8 1, ptr %0, !dbg !7\nstore i8 2, ptr %0, !dbg !4\nstore i8 3, ptr %0, !dbg !3",
    );
    let document = Document::new(text.clone());
    let found = |file, line| {
        Vec::from_iter(
            accesses_at_source(&document, file, line, None).iter().map(|&it| &text[it..it + 10]),
        )
    };
    assert_eq!(found("ring.c", 21), ["store i8 1"]);
    assert_eq!(found("./src/ring.c", 6), ["store i8 2", "store i8 1"]);
    assert_eq!(found("/home/src/ring.c", 5), ["store i8 3"]);
    for (file, line) in [("ring.c", 7), ("g.c", 5), ("lib/ring.c", 5), ("", 5)] {
        assert_eq!(found(file, line), [""; 0]);
    }
}

#[test]
fn a_record_that_rotation_left_a_step_behind_names_no_index() {
    let body = |at_the_latch| {
        format!(
            "i=0
             br label %loop
             loop:
             %n = phi i64 [ 0, %entry ], [ %next, %loop ]
             i=%n
             %slot = getelementptr i8, ptr %0, i64 16
             %a = getelementptr i32, ptr %slot, i64 %n
             store i32 0, ptr %a, !dbg !4
             %next = add i64 %n, 1
             %ahead = add i64 %n, 2
             i={at_the_latch}
             br i1 poison, label %loop, label %exit
             exit:"
        )
    };
    check(&body("%next"), "`r->slot[i]`");
    check(&body("%ahead"), "`r->slot[…]`");
}
