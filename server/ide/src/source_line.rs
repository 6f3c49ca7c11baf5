//! The line of source that a line of IR comes from, or the reason why none is known.

use ir_grammar::{AttachmentKind, Name};
use memssa_document::Document;
use memssa_source::{SourceFrame, source_frame};

const NO_INSTRUCTION: &str = "This line has no instruction.";
const NO_DEBUG_INFO: &str = "This file has no debug information. Compile with -g.";
const NONE_IN_FUNCTION: &str = "This function has no debug locations, though the file has debug \
    information. The compiler may have written it.";
const NO_LOCATION: &str = "This instruction has no debug location. The compiler made it, or \
    moved it away from its line.";
const NO_LINE: &str = "This instruction's debug location names no line. The compiler made it, or \
    merged it from several lines.";
const NO_METADATA: &str = "The file lacks the metadata of this instruction's debug location.";

/// As [`Document::source_frame`] for the line at `offset`. The error is a sentence for the user.
pub fn source_line(document: &Document, offset: usize) -> Result<SourceFrame, &'static str> {
    let offset = document.nearest_code(offset);
    if let Some(frame) = source_frame(document, offset) {
        return Ok(frame);
    }
    let function = document.function_at(offset).ok_or(NO_INSTRUCTION)?;
    let instruction = function.instruction_at(offset).ok_or(NO_INSTRUCTION)?;
    let (ir, part) = (function.ir(), function.item.part());
    let location = |instruction| ir.attachment(instruction, AttachmentKind::Debug);
    let is_missing = |number| !part.defines(&Name::Metadata(number));
    Err(match location(instruction) {
        Some(location) if location.number.is_some_and(is_missing) => NO_METADATA,
        Some(_) => NO_LINE,
        None if ir.instructions().any(|it| location(it).is_some()) => NO_LOCATION,
        None if part.defines(&Name::NamedMetadata("llvm.dbg.cu".into())) => NONE_IN_FUNCTION,
        None => NO_DEBUG_INFO,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{DIAMOND, with_cursor};

    const TEXT: &str = r#"
define void @f(ptr %p) !dbg !2 {
  store i8 1, ptr %p, !dbg !3
  store i8 2, ptr %p, !dbg !4
  store i8 3, ptr %p, !dbg !99
  ret void
}
define void @thunk() {
  unreachable
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = distinct !DISubprogram(name: "f", file: !1, unit: !0)
!3 = !DILocation(line: 7, scope: !2)
!4 = !DILocation(line: 0, scope: !2)
"#;

    fn line(text: &str, at: &str) -> Result<u32, &'static str> {
        let (document, cursor) = with_cursor(text, at);
        source_line(&document, cursor).map(|frame| frame.line)
    }

    #[test]
    fn each_lack_has_its_own_reason() {
        assert_eq!(line(TEXT, "$0  store i8 1"), Ok(7));
        assert_eq!(line(TEXT, "$0store i8 2"), Err(NO_LINE));
        assert_eq!(line(TEXT, "$0store i8 3"), Err(NO_METADATA));
        assert_eq!(line(TEXT, "$0ret"), Err(NO_LOCATION));
        assert_eq!(line(TEXT, "$0unreachable"), Err(NONE_IN_FUNCTION));
        assert_eq!(line(TEXT, "$0define"), Err(NO_INSTRUCTION));
        assert_eq!(line(DIAMOND, "$0ret"), Err(NO_DEBUG_INFO));
    }
}
