//! An instruction in few words: what it does and to which values.

use ir_grammar::{Kind, Span, ValueId};

use crate::base::demangle::demangle;
use crate::base::function::FunctionView;
use crate::features::graph::text::{cut_end, cut_middle, one_line};

const LONGEST_CALLEE: usize = 28;
const LONGEST_OPERAND: usize = 20;

/// Leaves out alignment, metadata, a call's types and attributes, and a terminator's labels.
pub(super) fn abridge(function: &FunctionView<'_>, instruction: ValueId) -> String {
    let ir = function.ir();
    let source = &ir.source.values[instruction];
    // Whether it is a `tail call` does not matter here.
    let opcode = function.text(source.opcode).split_whitespace().last().unwrap_or_default();
    let operands = |values: &[ValueId]| {
        let spell = |&value| cut_middle(&spelling(function, value), LONGEST_OPERAND);
        values.iter().map(spell).collect::<Vec<_>>().join(", ")
    };
    let result = match source.name.as_ref().filter(|_| source.span.start < source.opcode.start) {
        Some(name) if function.text(source.span).starts_with('%') => {
            format!("{} = ", cut_middle(&format!("%{name}"), LONGEST_OPERAND))
        }
        _ => String::new(),
    };
    let all = ir.operands(instruction);
    let text = match (&ir[instruction].kind, ir.callee(instruction)) {
        (_, Some(callee)) => {
            let arguments = operands(ir.call_arguments(instruction));
            format!("{opcode} {}({arguments})", callee_name(function, callee))
        }
        (Kind::Branch | Kind::Switch | Kind::IndirectBranch, _) => {
            format!("{opcode} {}", operands(&all[..all.len().min(1)]))
        }
        (Kind::GetElementPtr { .. } | Kind::Phi, _) => format!("{opcode} {}", operands(all)),
        _ => {
            let metadata = ir.attachments(instruction).iter().map(|it| it.span.start).min();
            let end = metadata.unwrap_or(source.span.end).max(source.opcode.start);
            without_alignment(function.text(Span { start: source.opcode.start, end })).to_owned()
        }
    };
    one_line(&(result + &text))
}

fn without_alignment(text: &str) -> &str {
    match text.rsplit_once(", align ") {
        Some((rest, bytes)) if bytes.trim().parse::<u64>().is_ok() => rest,
        _ => text,
    }
}

/// A value as an operand, without its type.
pub(super) fn spelling(function: &FunctionView<'_>, value: ValueId) -> String {
    let source = &function.ir().source.values[value];
    match (&source.name, function.ir().integer(value)) {
        (Some(name), _) => format!("%{name}"),
        (_, Some(integer)) if source.span.is_empty() => integer.to_string(),
        _ => one_line(function.text(source.span)),
    }
}

fn callee_name(function: &FunctionView<'_>, callee: ValueId) -> String {
    let name = spelling(function, callee);
    let readable = name.strip_prefix('@').and_then(|name| demangle(name.trim_matches('"')));
    match readable {
        Some(readable) => cut_end(&last_segments(&readable), LONGEST_CALLEE),
        None => cut_end(&name, LONGEST_CALLEE),
    }
}

/// `std::vector<int>::push_back(int&&)` becomes `vector::push_back`.
fn last_segments(demangled: &str) -> String {
    let (path, operator) =
        demangled.split_at(demangled.find("operator").unwrap_or(demangled.len()));
    let mut depth = 0_usize;
    let mut plain = String::new();
    for character in path.replace("->", "").chars() {
        match character {
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    // A template's return type stands before its name.
    let plain = plain.trim_end_matches(" const").rsplit(' ').next().unwrap_or_default();
    let mut segments: Vec<&str> = plain.split("::").filter(|it| !it.is_empty()).collect();
    if depth == 0 && !operator.is_empty() {
        segments.extend(operator.rsplit_once('(').map(|(name, _)| name).or(Some(operator)));
    }
    segments[segments.len().saturating_sub(2)..].join("::")
}

#[cfg(test)]
mod tests {
    use super::last_segments;

    #[test]
    fn a_demangled_name_keeps_its_last_two_segments() {
        for (demangled, expected) in [
            ("std::vector<int, std::allocator<int> >::push_back(int&&)", "vector::push_back"),
            ("void ns::swap<int>(int&, int&)", "ns::swap"),
            ("ns::Map::size() const", "Map::size"),
            ("operator delete(void*, unsigned long)", "operator delete"),
            ("std::ostream::operator<<(int)", "ostream::operator<<"),
            ("<alloc::vec::Vec<T> as core::ops::Drop>::drop", "drop"),
            ("core::ptr::drop_in_place<fn() -> u8>", "ptr::drop_in_place"),
        ] {
            assert_eq!(last_segments(demangled), expected);
        }
    }
}
