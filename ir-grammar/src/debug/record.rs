//! What a `#dbg_*` record, or the `llvm.dbg.*` call of older IR, says of a variable.
//!
//! The parser only checks records, since half of a debug build's bodies is made of them. They are
//! read again here when a name is asked for.

use std::ops::Range;

use crate::Span;
use crate::lexer::{Token, TokenKind, decimal};
use crate::tokens::tokens_in;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    /// The number of the `DILocalVariable`.
    pub variable: u32,
    /// The number of the `DILocation`, which tells the inlined copies of a variable apart.
    pub location: u32,
    /// The bits of the variable that are meant, if not all.
    pub fragment: Option<Range<u64>>,
    pub place: DebugLocation,
    /// The variable's memory, which only `#dbg_assign` gives beside its value.
    pub memory: Option<DebugOperand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugLocation {
    /// From here on the variable has this value.
    Value(DebugOperand),
    /// The variable is in memory at this address.
    Address(DebugOperand),
    /// The optimizer lost the value.
    Lost,
    /// A constant, or more arithmetic than adding one.
    Other,
}

/// A local value plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugOperand {
    /// The value's name, which is among the function's mentions.
    pub name: Span,
    pub addend: i64,
}

/// A `DIExpression` that adds a constant, and may then read memory there.
#[derive(Default)]
struct Expression {
    addend: i64,
    reads_memory: bool,
    is_value: bool,
    is_complex: bool,
    fragment: Option<Range<u64>>,
}

/// Narrowing an integer to fewer bits than this gives another number in earnest.
const NARROWEST_INDEX: u64 = 32;

impl DebugRecord {
    /// Reads the statement at `span` of a definition. `None` if it is about no variable.
    pub fn read(text: &str, span: Span) -> Option<DebugRecord> {
        let mut tokens = tokens_in(text, span);
        let spell = |token: &Token| token.text(text);
        let number = |token: &Token| decimal(spell(token).strip_prefix('!')?);
        let head =
            tokens.find(|it| matches!(it.kind, TokenKind::DebugRecord | TokenKind::Global))?;
        let kind = spell(&head).strip_prefix("#dbg_").or(spell(&head).strip_prefix("@llvm.dbg."))?;
        let operands = operands(&mut tokens)?;
        let location = match head.kind {
            TokenKind::DebugRecord => number(operands.last()?.last()?)?,
            _ => number(&tokens.skip_while(|it| spell(it) != "!dbg").nth(1)?)?,
        };
        let expression = |index| Some(Expression::read(text, operands.get::<usize>(index)?));
        let operand = |index: usize, expression: &Expression| {
            let name = operands.get(index)?.last().filter(|it| it.kind == TokenKind::Local)?.span;
            (!expression.is_complex).then_some(DebugOperand { name, addend: expression.addend })
        };

        let main = expression(2)?;
        let is_declaration = match kind {
            "declare" | "addr" => true,
            "value" | "assign" => false,
            _ => return None,
        };
        let is_lost = matches!(spell(operands[0].last()?), "poison" | "undef" | "}");
        let place = match (operand(0, &main), is_declaration, main.reads_memory) {
            _ if is_lost => DebugLocation::Lost,
            (None, ..) | (_, true, true) => DebugLocation::Other,
            (Some(value), false, false) if main.is_value || main.addend == 0 => {
                DebugLocation::Value(value)
            }
            (Some(address), ..) => DebugLocation::Address(address),
        };
        let memory = expression(5).filter(|it| !it.reads_memory).and_then(|it| operand(4, &it));
        let variable = number(operands[1].last()?)?;
        Some(DebugRecord { variable, location, fragment: main.fragment, place, memory })
    }
}

/// The tokens of each operand in the parentheses that come next. `None` if they do not close.
fn operands(tokens: &mut impl Iterator<Item = Token>) -> Option<Vec<Vec<Token>>> {
    let (mut operands, mut current, mut depth) = (Vec::new(), Vec::new(), 0u32);
    for token in tokens.skip(1) {
        match token.kind {
            TokenKind::Punctuation(end @ (b',' | b')')) if depth == 0 => {
                operands.push(std::mem::take(&mut current));
                if end == b')' {
                    return Some(operands);
                }
                continue;
            }
            TokenKind::Punctuation(b'(' | b'{') => depth += 1,
            TokenKind::Punctuation(b')' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        current.push(token);
    }
    None
}

impl Expression {
    fn read(text: &str, tokens: &[Token]) -> Expression {
        let inside = tokens.iter().skip_while(|it| it.kind != TokenKind::Punctuation(b'('));
        let words = inside.filter(|it| matches!(it.kind, TokenKind::Word | TokenKind::Integer));
        let words = Vec::from_iter(words.map(|it| it.text(text)));
        let is_written_out = tokens.iter().any(|it| it.text(text) == "!DIExpression");
        let mut expression = Expression::default();
        expression.is_complex = !is_written_out || expression.evaluate(&words).is_none();
        if let [.., "DW_OP_LLVM_fragment", start, bits] = words[..] {
            let bounds = start.parse::<u64>().ok().zip(bits.parse().ok());
            expression.fragment = bounds.map(|(start, bits)| start..start.saturating_add(bits));
        }
        expression
    }

    fn evaluate(&mut self, mut words: &[&str]) -> Option<()> {
        // DWARF's constants are unsigned, and wrap.
        let constant = |digits: &str| digits.parse::<i128>().ok().map(|it| it as i64);
        loop {
            let (addend, rest) = match *words {
                [] | ["DW_OP_LLVM_fragment", _, _] => return Some(()),
                ["DW_OP_stack_value", ref rest @ ..] => {
                    self.is_value = true;
                    (0, rest)
                }
                _ if self.reads_memory => return None,
                ["DW_OP_deref", ref rest @ ..] => {
                    self.reads_memory = true;
                    (0, rest)
                }
                ["DW_OP_plus_uconst", digits, ref rest @ ..]
                | ["DW_OP_constu" | "DW_OP_consts", digits, "DW_OP_plus", ref rest @ ..] => {
                    (constant(digits)?, rest)
                }
                ["DW_OP_constu" | "DW_OP_consts", digits, "DW_OP_minus", ref rest @ ..] => {
                    (constant(digits)?.wrapping_neg(), rest)
                }
                ["DW_OP_LLVM_convert", from, _, "DW_OP_LLVM_convert", to, _, ref rest @ ..] => {
                    let (from, to) = (from.parse::<u64>().ok()?, to.parse::<u64>().ok()?);
                    (to >= from.min(NARROWEST_INDEX)).then_some((0, rest))?
                }
                _ => return None,
            };
            (self.addend, words) = (self.addend.wrapping_add(addend), rest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        let record = DebugRecord::read(text, Span { start: 0, end: text.len() as u32 })?;
        assert_eq!((record.variable, record.location), (1, 2));
        let spell = |it: DebugOperand| format!("{}{:+}", &text[it.name.range()], it.addend);
        let place = match record.place {
            DebugLocation::Value(value) => format!("is {}", spell(value)),
            DebugLocation::Address(address) => format!("at {}", spell(address)),
            other => format!("{other:?}"),
        };
        let fragment = record.fragment.map(|it| format!(" bits {it:?}")).unwrap_or_default();
        let memory = record.memory.map(|it| format!(", at {}", spell(it))).unwrap_or_default();
        Some(place + &fragment + &memory)
    }

    #[test]
    fn an_expression_gives_a_value_or_an_address() {
        for (kind, value, operations, expected) in [
            ("value", "ptr %p", "", "is %p+0"),
            ("value", "i64 %i", "DW_OP_constu, 2, DW_OP_minus, DW_OP_stack_value", "is %i-2"),
            ("value", "ptr %p", "DW_OP_plus_uconst, 8, DW_OP_deref", "at %p+8"),
            ("value", "ptr %p", "DW_OP_deref, DW_OP_plus_uconst, 8", "Other"),
            ("value", "ptr poison", "DW_OP_LLVM_fragment, 64, 64", "Lost bits 64..128"),
            ("value", "!DIArgList(i64 %a, i64 %b)", "DW_OP_LLVM_arg, 0", "Other"),
            ("value", "i64 7", "", "Other"),
            ("declare", "ptr %p", "", "at %p+0"),
            ("declare", "ptr %p", "DW_OP_deref", "Other"),
        ] {
            let record = format!("#dbg_{kind}({value}, !1, !DIExpression({operations}), !2)");
            let call = format!(
                "call void @llvm.dbg.{kind}(metadata {value}, metadata !1, \
                 metadata !DIExpression({operations})) #3, !dbg !2"
            );
            assert_eq!(read(&record).unwrap(), expected, "{record}");
            assert_eq!(read(&call).unwrap(), expected, "{call}");
        }
    }

    #[test]
    fn an_assignment_has_both_and_a_label_neither() {
        let assign = "#dbg_assign(i8 %v, !1, !DIExpression(), !9, ptr %a, !DIExpression(), !2)";
        assert_eq!(read(assign).unwrap(), "is %v+0, at %a+0");
        assert_eq!(read("#dbg_label(!1, !2)"), None);
        (0..assign.len()).for_each(|end| assert_eq!(read(&assign[..end]), None));
    }
}
