//! What a function's text says and its IR does not: typed pointers, and operands that LLVM drops.

use ir_grammar::{
    Flags, Function, Kind, Span, Target, Token, ValueId, has_typed_pointers, outside_brackets,
    tokens_in,
};
use memssa_analysis::motion::Surroundings;
use memssa_document::FunctionView;

pub(super) fn surroundings<'v>(function: &'v FunctionView<'_>) -> Surroundings<'v> {
    let (text, ir) = (function.item.text(), function.ir());
    let spelling = |it| Some((ir.source.values[it].span.start, type_words(text, ir, it)?));
    let has_typed_pointers = has_typed_pointers(text);
    let typed = has_typed_pointers.then(|| ir.instructions().filter_map(spelling).collect());
    Surroundings {
        summaries: Some(function),
        cancellation: function.item.document.cancellation.clone(),
        written_types: typed.unwrap_or_default(),
        has_typed_pointers,
        hidden_uses: hidden_uses(function),
    }
}

/// LLVM looks through the casts that an old lifetime marker names, or drops the marker.
fn hidden_uses(function: &FunctionView<'_>) -> Vec<(ValueId, ValueId)> {
    let (ir, mentions) = (function.ir(), &function.parsed.mentions);
    let mut uses = Vec::new();
    for call in ir.instructions() {
        let span = ir.source.values[call].span;
        let is_upgraded = ir[call].kind == Kind::Dropped || ir.intrinsic(call).is_some();
        if is_upgraded && function.text(span).contains("llvm.lifetime.") {
            let first = mentions.partition_point(|it| it.span.start < span.start);
            for mention in mentions[first..].iter().take_while(|it| it.span.end <= span.end) {
                if let Target::Value(used) = mention.target
                    && !ir.operands(call).contains(&used)
                {
                    uses.push((used, call));
                }
            }
        }
    }
    uses
}

/// What stands between an instruction's opcode and its metadata.
pub(super) fn operand_span(function: &Function, instruction: ValueId) -> Span {
    let source = &function.source.values[instruction];
    let end = function.attachments(instruction).first().map_or(source.span.end, |it| it.span.start);
    Span { start: source.opcode.end, end }
}

/// The tokens of [`operand_span`] that no bracket encloses.
pub(super) fn operand_tokens(
    text: &str,
    function: &Function,
    instruction: ValueId,
) -> impl Iterator<Item = Token> {
    outside_brackets(tokens_in(text, operand_span(function, instruction)))
}

pub(super) fn is_flag(text: &str, token: Token) -> bool {
    Flags::from_name(&token.text(text).to_uppercase()).is_some()
}

/// The type that a store writes, or the one that decides an instruction's result.
pub(super) fn written_type(text: &str, function: &Function, instruction: ValueId) -> Option<Span> {
    let mut tokens = operand_tokens(text, function, instruction).peekable();
    match function[instruction].kind {
        Kind::Cast(_) => _ = tokens.find(|token| token.is_word(text, "to")),
        Kind::Select => _ = tokens.find(|token| token.is_punctuation(b',')),
        Kind::Load(_)
        | Kind::Store(_)
        | Kind::Phi
        | Kind::GetElementPtr { .. }
        | Kind::ExtractElement
        | Kind::InsertElement
        | Kind::ShuffleVector
        | Kind::ExtractValue(_)
        | Kind::InsertValue(_) => {}
        _ => return None,
    }
    let first = tokens.find(|&token| !is_flag(text, token) && !token.is_word(text, "atomic"))?;
    // No value starts with any of these, and the closing brackets are the first token's.
    let goes_on = |token: &Token| {
        token.is_word(text, "addrspace") || b"*()]}>".iter().any(|&it| token.is_punctuation(it))
    };
    let last = std::iter::from_fn(|| tokens.next_if(goes_on)).last().unwrap_or(first);
    Some(Span { start: first.span.start, end: last.span.end })
}

/// [`written_type`], without its blanks and comments.
pub(super) fn type_words(text: &str, function: &Function, instruction: ValueId) -> Option<String> {
    Some(
        tokens_in(text, written_type(text, function, instruction)?)
            .map(|it| it.text(text))
            .collect(),
    )
}

/// The text of the value that a store writes, or of each that a phi takes.
pub(super) fn written_values(text: &str, function: &Function, instruction: ValueId) -> Vec<Span> {
    let up_to_comma = |span| {
        let mut value =
            outside_brackets(tokens_in(text, span)).take_while(|it| !it.is_punctuation(b','));
        let first = value.next()?.span;
        Some(Span { end: value.last().map_or(first.end, |last| last.span.end), ..first })
    };
    let Some(ty) = written_type(text, function, instruction) else { return Vec::new() };
    let rest = Span { start: ty.end, ..operand_span(function, instruction) };
    match function[instruction].kind {
        Kind::Store(_) => Vec::from_iter(up_to_comma(rest)),
        Kind::Phi => outside_brackets(tokens_in(text, rest))
            .filter(|token| token.is_punctuation(b'['))
            .filter_map(|open| up_to_comma(Span { start: open.span.end, ..rest }))
            .collect(),
        _ => Vec::new(),
    }
}
