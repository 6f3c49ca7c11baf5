//! Moves as the user meets them: `$0` marks the instruction, and the answer is text.

mod branches;
mod callees;
mod cases;
mod copies;
mod guards;
mod hoisting;
mod hover;
mod promotion;
mod redundancy;
mod sinking;
mod text;
mod writes;

use expect_test::Expect;
use memssa_document::Document;

use super::rewrite::apply;
use crate::optimize::optimize;
use crate::{OptimizeOptions, Pass};

const DECLARATIONS: &str = "
@a = global i32 0
@b = global i32 0
declare void @anything()
declare void @may_exit() memory(none)
declare void @peek() nounwind willreturn memory(read)
declare i32 @pure(ptr) nounwind willreturn memory(argmem: read)
declare void @make(ptr captures(none)) nounwind willreturn nosync memory(argmem: write)
declare void @keep(ptr)
declare void @release(ptr allocptr) nounwind willreturn allockind(\"free\") memory(argmem: readwrite)
declare noalias ptr @zeroed(i64) allockind(\"alloc,zeroed\") memory(inaccessiblemem: readwrite)
declare void @init(ptr captures(none) initializes((0, 4)), ptr)
!0 = !{}
!1 = !{i32 0, i32 9}
";

/// The whole text after the move whose title starts with `verb`, or why that is not legal.
#[track_caller]
fn moved(verb: &str, marked: &str) -> Result<String, String> {
    let (offset, text) = (marked.find("$0").expect("a cursor"), marked.replace("$0", ""));
    let moves = crate::moves(&Document::new(text.clone()), offset);
    let offered = moves.iter().find(|it| it.title.starts_with(verb));
    let edits = offered.unwrap_or_else(|| panic!("no `{verb}` in {moves:?}")).edits.clone()?;
    let after = apply(&text, 0..text.len(), &edits);
    assert_eq!(optimized(&after, &[]).1, "", "in\n{after}");
    Ok(after)
}

/// The new text, and the report with its refusals.
fn optimized(text: &str, passes: &[Pass]) -> (String, String) {
    let (document, mut out) = (Document::new(text.to_owned()), Vec::new());
    let options = OptimizeOptions { passes: passes.to_vec(), refusals: true, function: None };
    let notes = optimize(&document, &options, &mut out).unwrap().into_iter();
    let report =
        notes.map(|it| format!("{}: {}\n", document.line_number(it.range.start) + 1, it.message));
    (String::from_utf8(out).unwrap(), report.collect())
}

/// A function around `body`, whose first line is line 2.
fn module(body: &str) -> String {
    let lines: String = body.lines().map(|line| format!("{}\n", line.trim())).collect();
    format!("define i32 @f(ptr %p, ptr %q, i1 %c, i32 %n) {{\n{lines}}}{DECLARATIONS}")
}

/// Expects the body after a legal move. Each twin replaces a scrap of the module, which must get
/// the move refused. Its reason follows the body.
#[track_caller]
fn check(verb: &str, body: &str, twins: &[(&str, &str)], expected: Expect) {
    let text = module(body);
    let after = moved(verb, &text).unwrap();
    let lines = after.lines().skip(1).take_while(|&line| line != "}");
    let mut found: String = lines.map(|line| format!("{}\n", line.trim_end())).collect();
    for (old, new) in twins {
        assert!(text.contains(old), "no `{old}`");
        found += &format!("-- {}\n", moved(verb, &text.replacen(old, new, 1)).expect_err(new));
    }
    expected.assert_eq(&found);
}
