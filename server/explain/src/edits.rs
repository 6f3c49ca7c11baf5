//! A promise as edits of a function's header.

use std::ops::Range;

use ir_grammar::{
    Function, GlobalId, GlobalKind, MemoryEffects, Name, Span, Target, has_typed_pointers,
    outside_brackets, parse_function, parse_item, tokens_in,
};
use memssa_analysis::explain::Promise;
use memssa_document::{FunctionView, ItemRef};

type Edit = (Range<usize>, String);

/// `memory(...)` came with LLVM 16, after the last version that wrote typed pointers by default.
pub(super) fn knows_memory_attribute(function: &FunctionView<'_>) -> bool {
    !has_typed_pointers(function.item.text())
}

/// Every version of LLVM reads `nocapture`, but only the newer ones `captures(none)`.
pub(super) fn no_capture_spelling(function: &FunctionView<'_>) -> &'static str {
    if has_typed_pointers(function.item.text()) { "nocapture" } else { "captures(none)" }
}

/// In text order, with none touching another.
pub(super) fn promise_edits(
    function: &FunctionView<'_>,
    promises: &[Promise],
) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    let part = function.item.part();
    let mut free_groups =
        (0..).filter(|&number| part.lookup(&Name::AttributeGroup(number)).is_none());
    for &promise in promises {
        match promise {
            Promise::NoAlias { argument } => {
                edits.push(add_to_parameter(function.item, function.ir(), argument, "noalias")?)
            }
            Promise::ReadOnly { callee, parameter } => {
                let (item, header) = callee_header(function, callee)?;
                edits.push(add_to_parameter(item, &header, parameter, "readonly")?);
            }
            Promise::CapturesNone { callee, parameter } => {
                let (item, header) = callee_header(function, callee)?;
                let written = header.source.values[*header.arguments.get(parameter)?].span;
                edits.push(match find_attribute(item, written, "captures") {
                    Some(range) => (range, "captures(none)".to_owned()),
                    None => {
                        add_to_parameter(item, &header, parameter, no_capture_spelling(function))?
                    }
                });
            }
            Promise::Dereferenceable { argument, bytes, align } => {
                let written =
                    function.ir().source.values[*function.ir().arguments.get(argument)?].span;
                let attributes = [
                    ("align", format!("align {align}")),
                    ("dereferenceable", format!("dereferenceable({bytes})")),
                ];
                for (word, attribute) in attributes {
                    edits.push(match find_attribute(function.item, written, word) {
                        Some(range) => (range, attribute),
                        None => {
                            add_to_parameter(function.item, function.ir(), argument, &attribute)?
                        }
                    });
                }
            }
            Promise::Memory { callee, effects } => {
                edits.extend(set_effects(function, callee, effects, &mut free_groups)?)
            }
        }
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup_by(|(range, text), (before, joined)| {
        let touches = range.start == before.end;
        if touches {
            (before.end, *joined) = (range.end, format!("{joined}{text}"));
        }
        touches
    });
    Some(edits)
}

fn callee_header<'a>(
    function: &FunctionView<'a>,
    callee: GlobalId,
) -> Option<(ItemRef<'a>, Function)> {
    let part = function.item.part();
    let item = part.lookup(&Name::Global(function.ir().globals[callee].name.clone()))?;
    Some((item, parse_function(item.text(), &part).value))
}

/// Other functions may share the callee's groups, and a group overrides what is written in
/// place. So where there is something to override, the callee gets a last group of its own.
fn set_effects(
    function: &FunctionView<'_>,
    callee: GlobalId,
    effects: MemoryEffects,
    free_groups: &mut impl Iterator<Item = u32>,
) -> Option<Vec<Edit>> {
    let GlobalKind::Function(prototype) = &function.ir().globals[callee].kind else { return None };
    let (item, header) = callee_header(function, callee)?;
    let start = header.source.attributes;
    if prototype.attributes.memory.is_none() {
        return Some(vec![(item.locate(start), format!(" {effects}"))]);
    }
    let mentions = parse_item(item.text()).mentions;
    let last_group = mentions.iter().rfind(|it| {
        it.target == Target::Item && matches!(it.name(item.text()), Some(Name::AttributeGroup(_)))
    });
    let rest = Span { start: start.end, end: header.source.header.end.max(start.end) };
    if let (None, Some(range)) = (last_group, find_attribute(item, rest, "memory")) {
        return Some(vec![(range, effects.to_string())]);
    }
    let (number, place) =
        (free_groups.next()?, item.locate(last_group.map_or(start, |it| it.span)).end);
    let next_item = item.range().end;
    let newline = if item.text().contains("\r\n") { "\r\n" } else { "\n" };
    let before = if item.text().ends_with('\n') { "" } else { newline };
    let group = format!("{before}attributes #{number} = {{ {effects} }}{newline}");
    Some(vec![(place..place, format!(" #{number}")), (next_item..next_item, group)])
}

fn add_to_parameter(
    item: ItemRef<'_>,
    header: &Function,
    index: usize,
    attribute: &str,
) -> Option<Edit> {
    let after_type = item.locate(header.source.values[*header.arguments.get(index)?].opcode).end;
    Some((after_type..after_type, format!(" {attribute}")))
}

/// An attribute with its argument: `align 4`, or `captures(address)`.
fn find_attribute(item: ItemRef<'_>, within: Span, word: &str) -> Option<Range<usize>> {
    let mut tokens = outside_brackets(tokens_in(item.text(), within));
    let start = tokens.find(|token| token.is_word(item.text(), word))?;
    let next = tokens.next()?;
    let end = if next.is_punctuation(b'(') { tokens.next()? } else { next };
    Some(item.locate(start.span.to(end.span)))
}
