//! Inlay hints: each access in LLVM's spelling, beside its instruction or label.

use std::ops::Range;

use memssa_analysis::mssa::{Access, AccessId, Mode, Piece};
use memssa_document::{Document, FunctionView, contain};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: usize,
    /// The opcode or label, whose hover explains the hint.
    pub subject: usize,
    pub parts: Vec<HintPart>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HintPart {
    pub text: String,
    /// The access that this part names.
    pub target: Option<HintTarget>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HintTarget {
    pub range: Range<usize>,
    /// Whether [`Document::definition`] stays there. On an opcode it goes one access further.
    pub is_symbol: bool,
}

/// The hints within `range`, both ends included, in text order.
pub fn hints(document: &Document, range: Range<usize>) -> Vec<Hint> {
    let definitions = document.definitions_in(range.start.saturating_sub(1)..range.end);
    let of = |definition| contain(|| hints_in(&FunctionView::new(definition), &range));
    definitions.filter_map(of).flatten().collect()
}

fn hints_in(function: &FunctionView<'_>, range: &Range<usize>) -> Vec<Hint> {
    let mut hints = Vec::new();
    // A dump has numbers of its own, and knows which calls touch no memory.
    if function.dump().is_some_and(|it| it.is_whole) {
        return hints;
    }
    for access in function.ssa().accesses().filter(|&it| is_shown(function, it)) {
        let instruction = function.ssa()[access].instruction();
        let anchor = instruction.map(|instruction| function.first_line(instruction));
        let offset = function.locate(anchor.unwrap_or_else(|| function.access_span(access))).end;
        if (range.start..=range.end).contains(&offset) {
            let subject = function.access_range(access).start;
            hints.push(Hint { offset, subject, parts: parts(function, access) });
        }
    }
    hints
}

fn is_shown(function: &FunctionView<'_>, access: AccessId) -> bool {
    let settings = function.item.document.settings.hints;
    match function.ssa()[access] {
        _ if function.annotation(access).is_some() => false,
        Access::Use { .. } => settings.uses,
        Access::Phi { .. } => settings.phis,
        Access::Def { .. } | Access::LiveOnEntry => settings.defs,
    }
}

/// `->` and a Def's clobber, if the user wants them.
fn clobber(function: &FunctionView<'_>, access: AccessId) -> Option<[Piece<'static>; 2]> {
    let is_def = matches!(function.ssa()[access], Access::Def { .. });
    if !is_def || !function.item.document.settings.hints.def_clobbers {
        return None;
    }
    let access = function.clobbers(Mode::Walker).get(access)?.access;
    Some([Piece::Text("->"), Piece::Access { access, number: function.ssa().number(access) }])
}

fn parts(function: &FunctionView<'_>, access: AccessId) -> Vec<HintPart> {
    let mut parts: Vec<HintPart> = Vec::new();
    let pieces = function.printer(Mode::Optimized).pieces(access);
    for piece in pieces.chain(clobber(function, access).into_iter().flatten()) {
        // A block's name can hold a line break.
        let text = piece.to_string().replace(char::is_control, " ");
        match (piece, parts.last_mut()) {
            (Piece::Access { access, .. }, _) => {
                let is_symbol = access == AccessId::LIVE_ON_ENTRY;
                let target = HintTarget { range: function.access_range(access), is_symbol };
                parts.push(HintPart { text, target: Some(target) });
            }
            (_, Some(HintPart { text: previous, target: None })) => *previous += &text,
            _ => parts.push(HintPart { text, target: None }),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use crate::fixture::{DIAMOND, place};
    use memssa_document::Document;

    #[track_caller]
    fn check(text: &str, expected: Expect) {
        let mut shown = text.to_owned();
        for hint in super::hints(&Document::new(text.to_owned()), 0..text.len()).into_iter().rev() {
            let label: String = hint.parts.into_iter().map(|part| part.text).collect();
            shown.insert_str(hint.offset, &format!(" «{label}»"));
        }
        expected.assert_eq(&shown);
    }

    #[test]
    fn hints_stand_beside_instructions_and_labels() {
        check(
            DIAMOND,
            expect![[r#"
            @a = global i32 0
            @b = global i32 0
            define i32 @f(i1 %c) {
            entry:
              store i32 1, ptr @a «1 = MemoryDef(liveOnEntry)»
              br i1 %c, label %then, label %join
            then:
              store i32 2, ptr @a «2 = MemoryDef(1)»
              br label %join
            join: «3 = MemoryPhi({entry,1},{then,2})» ; preds = %then, %entry
              %x = load i32, ptr @a «MemoryUse(3)»
              %y = load i32, ptr @b «MemoryUse(liveOnEntry)»
              ret i32 %x
            }
        "#]],
        );
    }

    #[test]
    fn a_hint_ends_the_first_line_of_its_instruction() {
        check(
            "define void @f(ptr %p) {\n  store i8 0,\n    ptr %p\n  load i8, ptr %p fence acquire ; why\n  ret void\n}\n",
            expect![[r#"
                define void @f(ptr %p) {
                  store i8 0, «1 = MemoryDef(liveOnEntry)»
                    ptr %p
                  load i8, ptr %p «MemoryUse(1)» fence acquire «2 = MemoryDef(1)» ; why
                  ret void
                }
            "#]],
        );
    }

    #[test]
    fn a_first_line_may_end_before_the_opcode() {
        let text = "define i8 @f(ptr %p) {\n  %x =\n    load i8, ptr %p\n  ret i8 %x\n}\n";
        let hints = super::hints(&Document::new(text.to_owned()), 0..text.len());
        let places = Vec::from_iter(hints.iter().map(|it| (Some(it.offset), Some(it.subject))));
        assert_eq!(places, [(text.find("\n    load"), text.find("load"))]);
    }

    #[test]
    fn a_half_typed_line_leaves_the_rest_annotated() {
        check(
            "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  store i8\n  %v = load i8, ptr %p\n  ret void\n",
            expect![[r#"
                define void @f(ptr %p) {
                  store i8 0, ptr %p «1 = MemoryDef(liveOnEntry)»
                  store i8 «2 = MemoryDef(1)»
                  %v = load i8, ptr %p «MemoryUse(2)»
                  ret void
            "#]],
        );
    }

    #[test]
    fn each_number_leads_to_its_access() {
        let document = Document::new(DIAMOND.to_owned());
        let hints = super::hints(
            &document,
            document.line(9).unwrap().start..document.line(11).unwrap().end,
        );
        let parts = hints.into_iter().flat_map(|hint| hint.parts);
        let links: Vec<_> = parts
            .filter_map(|part| {
                Some(format!("{} -> {}", part.text, place(&document, part.target?.range)))
            })
            .collect();
        let expected = [
            "3 -> 10 join:",
            "1 -> 5 store",
            "2 -> 8 store",
            "3 -> 10 join:",
            "liveOnEntry -> 3 @f",
        ];
        assert_eq!(links, expected);
    }
}
