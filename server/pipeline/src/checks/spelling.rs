//! How `opt` spells what the file may spell otherwise.

use std::sync::LazyLock;

use ir_grammar::{Function, Identifier, Kind, Span, TokenKind, ValueId, tokens};
use memssa_document::{FunctionView, escape};
use regex_lite::{Captures, Regex};

/// Stands for text that no pattern can be known to match.
pub(super) const UNKNOWN: &str = "\u{fffd}";
const ANYTHING: &str = "{{.*}}";

/// The numbers of a function's unnamed values and blocks, in order. `opt` closes their gaps.
pub(super) struct Numbering(Vec<u32>);

impl Numbering {
    pub(super) fn new(ir: &Function) -> Numbering {
        let values = ir.arguments.iter().copied().chain(ir.instructions());
        let names = values.filter_map(|it| ir.source.values[it].name.as_ref());
        let names = names.chain(ir.blocks.iter().map(|(_, block)| &block.name));
        let mut numbers = Vec::from_iter(names.filter_map(|name| match name {
            &Identifier::Number(number) => Some(number),
            Identifier::Text(_) => None,
        }));
        numbers.sort_unstable();
        Numbering(numbers)
    }

    pub(super) fn printed(&self, written: u32) -> u32 {
        self.0.binary_search(&written).map_or(written, |rank| rank as u32)
    }

    /// The same annotation, with the numbers that `opt` gives to the blocks of a phi.
    pub(super) fn in_annotation(&self, annotation: &str) -> String {
        static BLOCK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{%(\d{1,9}),").unwrap());
        let renumber = |it: &Captures<'_>| format!("{{%{},", self.printed(it[1].parse().unwrap()));
        BLOCK.replace_all(annotation, renumber).into_owned()
    }
}

/// A part of a function with `opt`'s blanks, names and pointer types. Constants, attributes and
/// metadata stay as they are written, unless `opt` never writes them so.
pub(super) fn respelled(function: &FunctionView<'_>, numbering: &Numbering, span: Span) -> String {
    let (text, mut line, mut end) = (function.text(span), String::new(), 0);
    for token in tokens(text) {
        let (gap, word) = (&text[end..token.span.start as usize], token.text(text));
        let needs_blank = line.ends_with([',', '=']) || word == "=";
        if gap.contains('\n') && matches!(word, "to" | "cleanup" | "catch" | "filter" | "]") {
            line += "\n ";
        } else if needs_blank || !gap.is_empty() && word != "," {
            line += " ";
        }
        if let TokenKind::Local | TokenKind::LocalDefinition | TokenKind::Global = token.kind {
            let (sigil, spelling) = word.split_at(1);
            line += sigil;
            line += &match Identifier::from_spelling(spelling) {
                Identifier::Number(number) if sigil == "%" => numbering.printed(number).to_string(),
                identifier => name(&identifier),
            };
        } else {
            line += word;
        }
        end = token.span.end as usize;
    }
    without_old_spellings(&line)
}

fn without_old_spellings(line: &str) -> String {
    static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
        let spellings = [
            r"(?P<pointer>(\[\d+ x [^\]]*\]|[%\w.]+)\*+)",
            r"(?P<intrinsic>@llvm\.[\w.]*?\.p\d+)[a-z][\w.]*",
            r#"(?P<text>"[^"]*"|[%@][\w.-]+|\d+\.\d{6}e)"#,
            r"\b(?P<byte>i8 )(12[89]|1[3-9]\d|2\d\d)\b|\b(?P<bit>i1 )[01]\b",
            r"\*|\b(bitcast ?\(|nocapture\b|\d+\.\d+)",
        ];
        Regex::new(&spellings.join("|")).unwrap()
    });
    let respell = |found: &Captures<'_>| {
        let start = ["intrinsic", "byte", "bit"].into_iter().find_map(|it| found.name(it));
        match found.name("text") {
            Some(text) => text.as_str().to_owned(),
            None if found.name("pointer").is_some() => "ptr".to_owned(),
            None => format!("{}{UNKNOWN}", start.map_or("", |it| it.as_str())),
        }
    };
    SPELLING.replace_all(line, respell).into_owned()
}

/// As [`respelled`], with the name and the alignment that the file may leave out, and a call's
/// attributes as a group.
pub(super) fn instruction(
    function: &FunctionView<'_>,
    numbering: &Numbering,
    instruction: ValueId,
) -> String {
    let source = &function.ir().source.values[instruction];
    let mut line = respelled(function, numbering, source.span);
    if let Some(Identifier::Number(number)) = source.name
        && !line.starts_with('%')
    {
        line = format!("%{} = {line}", numbering.printed(number));
    }
    if function.ir().call(instruction).is_some() {
        static ATTRIBUTES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\)( [a-z_]+(\([^)]*\))?)+$").unwrap());
        line = ATTRIBUTES.replace(&line, format!(") #{UNKNOWN}")).into_owned();
    }
    if let Kind::Load(access) | Kind::Store(access) = &function.ir()[instruction].kind
        && !line.contains(", align ")
    {
        line.insert_str(
            line.find(", !").unwrap_or(line.len()),
            &format!(", align {}", access.align),
        );
    }
    line
}

/// A pattern for the line that starts a function.
pub(super) fn label(name: &Identifier) -> String {
    match name {
        Identifier::Text(_) => format!("define {ANYTHING}{}(", pattern_of('@', name)),
        Identifier::Number(_) => format!("define {ANYTHING}@{{{{[0-9]+}}}}("),
    }
}

/// A pattern for an instruction. `opt` respells types, constants, numbered values and the names of
/// intrinsics, so it has only the opcode and the names.
pub(super) fn echo(function: &FunctionView<'_>, instruction: ValueId) -> String {
    let ir = function.ir();
    let local = |value: ValueId| match &ir.source.values[value].name {
        Some(name @ Identifier::Text(_)) => Some(pattern_of('%', name)),
        Some(Identifier::Number(_)) | None => None,
    };
    let global = |value: ValueId| {
        let name = &ir.global(value)?.name;
        Some(match name.text()?.strip_prefix("llvm.") {
            Some(intrinsic) => format!("@llvm.{}", escape(intrinsic.split('.').next()?)),
            None => pattern_of('@', name),
        })
    };
    let mut pattern = local(instruction).map(|name| format!("{name} = ")).unwrap_or_default();
    // The opcode may follow a word such as `tail`.
    let opcode = function.text(ir.source.values[instruction].opcode);
    let has_marker = ir.call(instruction).is_some() && !pattern.is_empty();
    pattern.extend([if has_marker { ANYTHING } else { "" }, opcode]);
    let operand = ir.pointer_operand(instruction).or(ir.callee(instruction));
    pattern.extend(
        operand
            .and_then(|it| global(it).or_else(|| local(it)))
            .map(|it| format!(" {ANYTHING}{it}")),
    );
    pattern
}

fn pattern_of(sigil: char, identifier: &Identifier) -> String {
    escape(&format!("{sigil}{}", name(identifier)))
}

/// A name as `opt` spells it, with more quotes and escapes than it reads.
pub(super) fn name(name: &Identifier) -> String {
    let is_bare = |text: &str| {
        !text.starts_with(|it: char| it.is_ascii_digit())
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._".contains(&it))
    };
    let Some(text) = name.text().filter(|it| !is_bare(it)) else { return name.to_string() };
    let spell = |byte: u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(spell)))
}
