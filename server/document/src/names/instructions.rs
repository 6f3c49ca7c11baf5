//! An instruction in few words: what it does, and to which values.

use ir_grammar::{Kind, Span, ValueId};

use super::{LONGEST_NAME, global_name, shorten};
use crate::function::FunctionView;
use crate::markup::Inline;

pub(super) const LONGEST_QUOTE: usize = 100;

impl FunctionView<'_> {
    /// An instruction as a sentence quotes it.
    pub fn quote(&self, instruction: ValueId) -> String {
        shorten(&self.abridge(instruction, str::to_owned), LONGEST_QUOTE)
    }

    /// One line without alignment, metadata, a call's types and attributes, or a terminator's
    /// labels. `fit` may cut the names of the result and of the operands.
    pub fn abridge(&self, instruction: ValueId, fit: impl Fn(&str) -> String) -> String {
        let ir = self.ir();
        let source = &ir.source.values[instruction];
        let name = |&value: &ValueId| fit(&self.value_name(value));
        let names = |values: &[ValueId]| Vec::from_iter(values.iter().map(name)).join(", ");
        let result = match source.name.is_some() && source.span.start < source.opcode.start {
            true => name(&instruction) + " = ",
            false => String::new(),
        };
        // Whether it is a `tail call` does not matter here.
        let opcode = self.text(source.opcode).split_whitespace().last().unwrap_or_default();
        let operands = ir.operands(instruction);
        let operation = match (&ir[instruction].kind, ir.callee(instruction)) {
            (_, Some(callee)) => {
                let arguments = names(ir.call_arguments(instruction));
                format!("{opcode} {}({arguments})", self.value_name(callee))
            }
            (Kind::Branch | Kind::Switch | Kind::IndirectBranch, _) => {
                format!("{opcode} {}", names(&operands[..operands.len().min(1)]))
            }
            (Kind::GetElementPtr { .. } | Kind::Phi, _) => format!("{opcode} {}", names(operands)),
            _ => self.operation_as_written(instruction),
        };
        one_line(&(result + &operation))
    }

    /// From the opcode up to the alignment or the first attachment.
    fn operation_as_written(&self, instruction: ValueId) -> String {
        let source = &self.ir().source.values[instruction];
        let attachments = self.ir().attachments(instruction).iter().map(|it| it.span);
        let end = attachments.filter(|it| !it.is_empty()).map(|it| it.start).min();
        let start = source.opcode.start;
        let text =
            one_line(self.text(Span { start, end: end.unwrap_or(source.span.end).max(start) }));
        let align = match self.ir()[instruction].kind {
            Kind::Alloca { align, .. } => align,
            Kind::Load(it) | Kind::Store(it) | Kind::AtomicRmw(it) | Kind::CmpXchg(it) => it.align,
            _ => return text,
        };
        text.strip_suffix(&format!(", align {align}")).unwrap_or(&text).to_owned()
    }

    pub fn value(&self, value: ValueId) -> Inline {
        Inline::Code(self.value_name(value))
    }

    /// A value as an operand, without its type. A mangled global has its short name.
    pub fn value_name(&self, value: ValueId) -> String {
        let ir = self.ir();
        if let Some(global) = ir.global(value) {
            return global_name(&global.name);
        }
        let source = &ir.source.values[value];
        let spelling = match (&source.name, ir.integer(value), &ir[value].kind) {
            (Some(name), ..) => format!("%{name}"),
            (_, Some(integer), _) if source.span.is_empty() => integer.to_string(),
            (.., Kind::InlineAssembly { .. }) => "asm".to_owned(),
            _ => one_line(self.text(source.span)),
        };
        shorten(&spelling, LONGEST_NAME)
    }
}

/// Each run of blanks and control characters becomes one space.
fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}
