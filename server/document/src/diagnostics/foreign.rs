//! Text that is not IR, or is a scrap of it that cannot be analysed. It gets one message that
//! names the cause, instead of a parser's guesses.

use std::fmt;

use ir_grammar::{BannerKind, ItemKind, Span, parse_item};

use super::{Diagnostic, Severity};
use crate::store::{Document, ItemRef};

/// How much of a document's start is looked at.
const SAMPLE: usize = 4 << 10;

const DIRECTIVES: [&str; 8] =
    [".text", ".file", ".section", ".globl", ".global", ".intel_syntax", ".version", ".syntax"];

/// What a document is instead of IR. It displays as a message that says what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotIr {
    Empty,
    Utf16,
    CarriageReturns,
    Bitcode,
    Binary,
    Assembly,
    /// Source code, or any other text.
    Other,
}

impl fmt::Display for NotIr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            NotIr::Empty => "the file is empty",
            NotIr::Utf16 => "the file is UTF-16. Save it as UTF-8",
            NotIr::CarriageReturns => "the lines end in CR alone. Save them with LF or CRLF",
            NotIr::Bitcode => {
                "this is bitcode. Turn it into text with `llvm-dis`, or in VS Code with \
                 \"memssa: Open Bitcode as IR\""
            }
            NotIr::Binary => "this is a binary file, and neither LLVM IR nor bitcode",
            NotIr::Assembly => {
                "this is assembly, not LLVM IR. Add `-emit-llvm` for clang, or use \
                 `--emit=llvm-ir` for rustc"
            }
            NotIr::Other => {
                "no LLVM IR found. To get it from source code, run `clang -S -emit-llvm` or \
                 `rustc --emit=llvm-ir`"
            }
        })
    }
}

impl Document {
    /// Why the document is no textual IR, if it is none. Only its start is looked at.
    pub fn foreign(&self) -> Option<NotIr> {
        let Some(first) = self.item_at(0) else { return Some(NotIr::Empty) };
        let text = first.text();
        let sample = &text[..text.floor_char_boundary(SAMPLE)];
        let is_alone = text.len() == self.len();
        if sample.trim_end().contains('\r') && self.line(1).is_none() {
            return Some(if sample.contains('\0') {
                NotIr::Binary
            } else {
                NotIr::CarriageReturns
            });
        }
        if is_alone && text.trim_start_matches('\u{feff}').trim_start().is_empty() {
            return Some(NotIr::Empty);
        }
        if first.kind() != ItemKind::Other
            || parse_item(text).diagnostics.is_empty()
            || first.part().admits_other_text()
            || unusable_dump(first).is_some()
        {
            return None;
        }
        let zeros = sample.chars().skip(2).take(16).map(|character| character == '\0');
        let zeros: Vec<_> = zeros.collect();
        let is_directive = |line: &str| {
            line.split_whitespace().next().is_some_and(|word| DIRECTIVES.contains(&word))
        };
        if sample.starts_with("BC\u{fffd}") {
            Some(NotIr::Bitcode)
        } else if zeros.len() > 2 && zeros.windows(2).all(|pair| pair[0] != pair[1]) {
            Some(NotIr::Utf16)
        } else if sample.contains('\0') {
            Some(NotIr::Binary)
        } else if sample.lines().any(is_directive) {
            Some(NotIr::Assembly)
        } else {
            is_alone.then_some(NotIr::Other)
        }
    }
}

impl NotIr {
    /// What an editor shows. Assembly gets nothing, since other extensions open `.s` files as IR.
    pub(super) fn diagnostic(self, document: &Document) -> Option<Diagnostic> {
        let severity = match self {
            NotIr::Assembly => return None,
            NotIr::Empty => Severity::Hint,
            NotIr::Utf16
            | NotIr::CarriageReturns
            | NotIr::Bitcode
            | NotIr::Binary
            | NotIr::Other => Severity::Error,
        };
        let range = document.line_at(0);
        Some(Diagnostic { range, severity, code: "not-ir", message: self.to_string(), cause: None })
    }
}

/// If `item` is a dump that holds no whole function, its telltale line and what to do.
pub(super) fn unusable_dump(item: ItemRef<'_>) -> Option<(Span, &'static str)> {
    const LOOP: &str = "a loop without its function cannot be analysed. \
        Add `-print-module-scope` to dump whole modules";
    const DIFF: &str = "a diff cannot be analysed. \
        Use `-print-changed -print-module-scope` to dump whole modules";
    let is_dump = item.banner().is_some_and(|banner| banner.kind == BannerKind::Dump);
    let mut start = 0;
    for line in item.text().split_inclusive('\n') {
        let span = Span { start, end: start + line.trim_end().len() as u32 };
        start += line.len() as u32;
        if line.contains("# Machine code for function") {
            return None;
        } else if matches!(line.trim_end(), "; Preheader:" | "; Loop:") {
            return Some((span, LOOP));
        } else if is_dump && (line.starts_with("+  ") || line.starts_with("-  ")) {
            return Some((span, DIFF));
        }
    }
    None
}
