//! Go to definition, for memory as for names.

use std::ops::Range;

use memssa_analysis::dump::Annotation;
use memssa_analysis::mssa::{AccessId, Mode};
use memssa_document::{Document, FunctionView};

/// On a memory instruction's opcode, its defining access. On the label of a block with a
/// MemoryPhi, the incoming accesses. On any other name, where that is defined. In a dump, the
/// annotations say which accesses these are, and their numbers lead there too.
pub fn definition(document: &Document, offset: usize) -> Vec<Range<usize>> {
    memory_definition(document, offset).unwrap_or_else(|| {
        document.symbol_at(offset).and_then(|symbol| symbol.definition()).into_iter().collect()
    })
}

fn memory_definition(document: &Document, offset: usize) -> Option<Vec<Range<usize>>> {
    let function = document.function_at(offset)?;
    if let Some(target) = function.number_at(offset) {
        return Some(Vec::from_iter(function.target_range(target)));
    }
    if let Some(phi) = function.dumped_phi_at(offset) {
        return Some(dumped_operands(&function, phi));
    }
    let access = function.access_at(offset)?;
    function.touches(function.access_span(access), offset).then(|| operands(&function, access))
}

/// The defining access of the instruction at `offset`, or the incoming accesses of the phi.
pub fn defining_accesses(document: &Document, offset: usize) -> Option<Vec<Range<usize>>> {
    let function = document.function_at(offset)?;
    Some(operands(&function, function.access_at(offset)?))
}

/// What LLVM's walker answers for the instruction at `offset`.
pub fn clobber(document: &Document, offset: usize) -> Option<Range<usize>> {
    let function = document.function_at(offset)?;
    let access = function.access_at(offset)?;
    if let Some(dumped) = function.annotation(access).and_then(|it| it.clobber.or(it.cached)) {
        return function.target_range(dumped.target);
    }
    let clobber = function.clobbers(Mode::Walker).get(access)?;
    Some(function.access_range(clobber.access))
}

fn operands(function: &FunctionView<'_>, access: AccessId) -> Vec<Range<usize>> {
    if let Some(annotation) = function.annotation(access) {
        return dumped_operands(function, annotation);
    }
    let incoming = function.ssa()[access].incoming().iter().map(|&(_, access)| access);
    let operands = incoming.chain(function.defining_access(access));
    in_order(operands.map(|access| function.access_range(access)).collect())
}

fn dumped_operands(function: &FunctionView<'_>, annotation: &Annotation) -> Vec<Range<usize>> {
    in_order(annotation.operands.iter().filter_map(|it| function.target_range(it.target)).collect())
}

fn in_order(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup();
    ranges
}

#[cfg(test)]
mod tests {
    use crate::fixture::{DIAMOND, place, with_cursor};

    /// `at` is a scrap of `text` with `$0` for the cursor. A target is its line and its text.
    #[track_caller]
    fn check(text: &str, at: &str, expected: &[&str]) {
        let (document, cursor) = with_cursor(text, at);
        let targets =
            super::definition(&document, cursor).into_iter().map(|range| place(&document, range));
        assert_eq!(targets.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_opcode_leads_to_its_defining_access() {
        check(DIAMOND, "%x = lo$0ad", &["10 join:"]);
        check(DIAMOND, "$0store i32 2", &["5 store"]);
        check(DIAMOND, "store$0 i32 1", &["3 @f"]);
        check(DIAMOND, "%y = $0load", &["3 @f"]);
        check(DIAMOND, "$0ret", &[]);
    }

    #[test]
    fn a_label_with_a_phi_leads_to_the_incoming_accesses() {
        check(DIAMOND, "jo$0in:", &["5 store", "8 store"]);
        check(DIAMOND, "th$0en:", &["7 then"]);
        check(DIAMOND, "br label %jo$0in", &["10 join"]);
    }

    const NAMES: &str = "\
%pair = type { i32, i32 }
@g = global %pair zeroinitializer
@alias = alias i32, ptr @g
define i32 @f(ptr) #0 {
  %x = load i32, ptr %0, !tbaa !7
  add i32 %x, %nothing
  call i32 @f(ptr @g)
  call void @missing()
  ret i32 %2
}
attributes #0 = { nounwind }
!7 = !{!8, !8, i64 0}
!8 = !{!\"int\"}
";

    #[test]
    fn a_name_leads_to_its_definition() {
        check(NAMES, "i32 %$0x", &["5 %x"]);
        check(NAMES, "(ptr $0@g)", &["2 @g"]);
        check(NAMES, "call i32 @f$0", &["4 @f"]);
        check(NAMES, ") #$00", &["11 #0"]);
        check(NAMES, "!tbaa !$07", &["12 !7"]);
        check(NAMES, "!{!$08,", &["13 !8"]);
        check(NAMES, "global %pa$0ir", &["1 %pair"]);
        check(NAMES, "alias i32, ptr @$0g", &["2 @g"]);
    }

    #[test]
    fn an_implicit_number_leads_to_its_value() {
        check(NAMES, "ptr %$00", &["4 ptr"]);
        check(NAMES, "ret i32 %$02", &["6 add"]);
    }

    #[test]
    fn a_definition_is_its_own() {
        check(NAMES, "%$0x =", &["5 %x"]);
        check(NAMES, "define i32 @$0f", &["4 @f"]);
    }

    #[test]
    fn an_undefined_name_leads_nowhere() {
        check(NAMES, "%no$0thing", &[]);
        check(NAMES, "@mis$0sing", &[]);
    }

    #[test]
    fn each_part_has_its_own_names() {
        let text = "@g = global i8 0\n;--- b.ll\n@g = global i8 1\n@h = global ptr @g\n;--- c.ll\n@i = global ptr @h\n";
        check(text, "ptr @$0g", &["3 @g"]);
        check(text, "ptr @$0h", &[]);
    }
}
