//! A move changes no more of the text than it must.

use expect_test::expect;
use memssa_document::Document;

use super::{moved, optimized};
use crate::Pass;

const NUMBERED: &str = "\
define i32 @f(ptr %0, i1 %1) {
\t; stays above the branch
\tbr label %3

3:                       ; preds = %3, %2
\t%4 = phi i32 [ 0, %2 ], [ %6, %3 ]
\t; stays in the loop
\t$0%5 = load   i32,
\t       ptr %0 ; moves along
\t  #dbg_value(i32 %4, !0, !DIExpression(), !0)
\t%6 = add i32 %4, %5
\tbr i1 %1, label %3, label %7

7:                       ; preds = %3
\tret i32 %6
}
!0 = !{}
";

#[test]
fn comments_and_layout_stay_and_only_passed_numbers_change() {
    expect![[r#"
        define i32 @f(ptr %0, i1 %1) {
          %3 = load   i32,
                 ptr %0 ; moves along
          ; stays above the branch
          br label %4

        4:                       ; preds = %4, %2
          %5 = phi i32 [ 0, %2 ], [ %6, %4 ]
          ; stays in the loop
            #dbg_value(i32 %5, !0, !DIExpression(), !0)
          %6 = add i32 %5, %3
          br i1 %1, label %4, label %7

        7:                       ; preds = %4
          ret i32 %6
        }
        !0 = !{}
    "#]]
    .assert_eq(&moved("Hoist", NUMBERED).unwrap().replace('\t', "  "));
}

#[test]
fn the_way_a_file_was_saved_stays() {
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(moved("Hoist", &saved(NUMBERED)), moved("Hoist", NUMBERED).map(|it| saved(&it)));
}

#[test]
fn a_block_whose_address_is_taken_keeps_its_number() {
    let text = format!("{NUMBERED}@target = global ptr blockaddress(@f, %3)\n");
    let after = moved("Hoist", &text).unwrap();
    assert!(after.contains("%v5 = load") && after.contains("\n3:"), "{after}");
}

#[test]
fn use_lists_forbid_a_move_unless_they_are_mere_text() {
    let with = |line: &str| moved("Hoist", &format!("{NUMBERED}@g = global i8 0\n{line}\n"));
    assert!(with("uselistorder ptr @g, { 1, 0 }").unwrap_err().contains("uselistorder"));
    assert!(with("; uselistorder\n!1 = !{!\"uselistorder\"}").is_ok());
    assert!(with("/* uselistorder */ declare void @predict_uselistorder()").is_ok());
    assert!(with("uselistorder_bb @f, %3, { 1, 0 }").is_err());
}

#[test]
fn new_names_are_quoted_and_unique() {
    let text = "\
define void @f(i1 %c, ptr %p) {
  br i1 %c, label %\"a b\", label %\"a b.preheader\"
\"a b\":
  $0%x = load i8, ptr %p
  br label %\"a b\"
\"a b.preheader\":
  ret void
}
";
    expect![[r#"
        define void @f(i1 %c, ptr %p) {
          br i1 %c, label %"a b.preheader.6", label %"a b.preheader"

        "a b.preheader.6":
          %x = load i8, ptr %p
          br label %"a b"
        "a b":
          br label %"a b"
        "a b.preheader":
          ret void
        }
    "#]]
    .assert_eq(&moved("Hoist", text).unwrap());
}

#[test]
fn a_removed_instruction_leaves_its_comment_and_its_neighbours() {
    let text = "\
define <2 x ptr> @f(ptr %p) {
  store <2 x ptr> zeroinitializer, ptr %p ; why
  store <2 x ptr> <ptr @f, ptr null>, ptr %p  %1 = load <2 x ptr>, ptr %p  ret <2 x ptr> %1
}
";
    expect![[r#"
        define <2 x ptr> @f(ptr %p) {
          ; why
          store <2 x ptr> <ptr @f, ptr null>, ptr %p    ret <2 x ptr> <ptr @f, ptr null>
        }
    "#]]
    .assert_eq(&optimized(text, Pass::ALL).0);
}

#[test]
fn moves_are_offered_from_the_indentation_and_only_on_accesses() {
    let text = NUMBERED.replace("$0", "");
    let titles = |at: &str| {
        let moves = crate::moves(&Document::new(text.clone()), text.find(at).unwrap());
        moves.into_iter().map(|it| it.title + "\n").collect::<String>()
    };
    expect![[r#"
        Hoist `%5` out of the loop at `%3`
        Sink `%5` out of the loop
        Replace `%5` by a known value
    "#]]
    .assert_eq(&titles("\t%5 ="));
    assert_eq!([titles("%6 ="), titles("define"), titles("!0 =")], [""; 3]);
}

#[test]
fn only_the_addressed_function_is_tied_to_its_numbers() {
    let with = |text: &str, address: &str| {
        moved("Hoist", &format!("{text}@t = global ptr blockaddress({address})\n"))
    };
    assert!(with(NUMBERED, "@other, %3").unwrap().contains("%3 = load"));
    let old = NUMBERED.replace("ptr %0", "i32* %0");
    assert!(with(&old, "@other, %3").is_ok());
    assert!(with(&old, "@\"f\", %3").unwrap_err().contains("blockaddress"));
}

#[test]
fn block_comments_stay_whole() {
    let text = "define i8 @f(ptr %p, i1 %c) {\ne: br label %l /* a\n; b */\nl: /* c\n */ $0%x = load i8, \
                /* , */ ptr %p /* d\n */\n br i1 %c, label %l, label %z\nz: ret i8 %x\n}\n";
    let after = moved("Hoist", text).unwrap();
    assert!(
        ["/* a\n; b */", "/* c\n */", "/* , */", "/* d\n */"].iter().all(|it| after.contains(it))
    );
    assert!(after.find("%x = load") < after.find("br label %l"), "{after}");
}

#[test]
fn typed_pointers_keep_their_types_and_leave_no_gap_in_the_numbers() {
    let text = "\
@g = global i64 0
define i8* @f(i1 %0, i32** %1, i32* %2) {
  store i8* bitcast (i64* @g to i8*), i8** undef
  br i1 %0, label %4, label %6
4:
  %5 = load i32*, i32** %1
  store i32* bitcast (i64* @g to i32*), i32** %1
  br label %8
6:
  %7 = load i32*, i32** %1
  store i32* %2, i32** %1
  br label %8
8:
  %9 = bitcast i32** %1 to i8**
  %10 = load i8*, i8** %9
  ret i8* %10
}
";
    let passes = [Pass::GvnHoist, Pass::SinkStores, Pass::Forward];
    expect![[r#"
        @g = global i64 0
        define i8* @f(i1 %0, i32** %1, i32* %2) {
          store i8* bitcast (i64* @g to i8*), i8** undef
          %4 = load i32*, i32** %1
          br i1 %0, label %5, label %6
        5:
          br label %7
        6:
          br label %7
        7:
          %sink = phi i32* [ bitcast (i64* @g to i32*), %5 ], [ %2, %6 ]
          store i32* %sink, i32** %1
          %8 = bitcast i32** %1 to i8**
          %9 = load i8*, i8** %8
          ret i8* %9
        }
    "#]]
    .assert_eq(&super::optimized(text, &passes).0);
}

#[test]
fn typed_pointers_of_two_types_are_not_merged() {
    let bodies = [
        "%a = load i32*, i32** @g\n%b = load TYPE, TYPE* CAST\nret TYPE %b",
        "br i1 %c, label %l, label %r\nl:\nstore i32* null, i32** @g\nbr label %z\n\
         r:\nstore TYPE undef, TYPE* CAST\nbr label %z\nz:\nret TYPE null",
    ];
    for body in bodies {
        let is_changed = ["i8*", "i32*"].map(|ty| {
            let text = format!("@g = global i32* null\ndefine TYPE @f(i1 %c) {{\n{body}\n}}\n")
                .replace("CAST", "bitcast (i32** @g to TYPE*)")
                .replace("TYPE", ty);
            super::optimized(&text, &[Pass::SinkStores, Pass::Forward]).0 != text
        });
        assert_eq!(is_changed, [false, true], "{body}");
    }
}

#[test]
fn a_cast_that_an_old_lifetime_marker_names_stays_above_it() {
    let text = "\
declare void @llvm.lifetime.start.p0i8(i64, i8*)
define i8 @f(i1 %c) {
e:
  %a = alloca i32
  br label %l
l:
  %b = bitcast i32* %a to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %b)
  $0%x = load i8, i8* %b
  br i1 %c, label %l, label %z
z:
  ret i8 %x
}
";
    let after = moved("Sink", text).unwrap();
    assert!(after.find("%b = ") < after.find("  call"), "{after}");
}
