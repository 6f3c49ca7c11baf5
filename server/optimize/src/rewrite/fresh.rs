//! The text of an instruction that has none yet, and the declarations that it needs.

use ir_grammar::{Function, Id, Identifier, Kind, Name, Span, ValueId};

use super::spelling::Speller;
use crate::written::{operand_span, written_type};

impl Speller<'_> {
    /// Without the name of its result.
    pub(super) fn fresh(&self, instruction: ValueId) -> String {
        let Self { text, old, new, .. } = *self;
        let Some(model) = self.model(instruction) else {
            return format!("br label {}", self.block(new.targets(instruction)[0]));
        };
        let operands = new.operands(instruction);
        let typed = |value: ValueId| format!("{} {}", new[value].ty, self.value(value, model));
        let accessed_type = |value: ValueId| {
            let old_value =
                if let Kind::Store(_) = old[model].kind { old.operands(model)[0] } else { model };
            let written =
                written_type(text, old, model).filter(|_| old[old_value].ty == new[value].ty);
            written.map_or_else(|| new[value].ty.to_string(), |span| text[span.range()].to_owned())
        };
        let address = |pointer| self.old_address(model, pointer).unwrap_or_else(|| typed(pointer));
        let mut spelled = match &new[instruction].kind {
            Kind::Phi => {
                format!("phi {} {}", accessed_type(instruction), self.incoming(instruction, model))
            }
            Kind::Load(access) => {
                let (ty, address) = (accessed_type(instruction), address(operands[0]));
                format!("load {ty}, {address}, align {}", access.align)
            }
            Kind::Store(access) => {
                let (ty, value) = (accessed_type(operands[0]), self.value(operands[0], model));
                format!("store {ty} {value}, {}, align {}", address(operands[1]), access.align)
            }
            Kind::Call(call) => {
                let arguments =
                    operands.iter().zip(&call.parameters).map(|(&value, it)| match it.align {
                        0 => typed(value),
                        align => {
                            format!("{} align {align} {}", new[value].ty, self.value(value, model))
                        }
                    });
                let callee = callee_name(new, instruction).expect("a new call is direct");
                format!("call void @{callee}({})", Vec::from_iter(arguments).join(", "))
            }
            _ => format!("getelementptr i8, {}, {}", typed(operands[0]), typed(operands[1])),
        };
        spelled.extend(new.attachments(instruction).iter().map(|it| &text[it.span.range()]));
        spelled
    }

    /// A model's own address keeps its text, since only that has the type of a typed pointer.
    fn old_address(&self, model: ValueId, pointer: ValueId) -> Option<String> {
        if self.editor.replacement(self.old.pointer_operand(model)?) != pointer {
            return None;
        }
        let mut commas = self.commas(model).map(|comma| comma as u32);
        let start = commas.next()? + 1;
        let end = commas.next().unwrap_or(operand_span(self.old, model).end);
        Some(self.renamed(Span { start, end }).trim_start().to_owned())
    }
}

fn callee_name(function: &Function, call: ValueId) -> Option<&Identifier> {
    Some(&function.global(function.callee(call)?)?.name)
}

/// Each intrinsic that only the new function calls, with its declaration.
pub(crate) fn declarations(old: &Function, new: &Function) -> Vec<(Name, String)> {
    let is_new =
        |&call: &ValueId| new.callee(call).is_some_and(|it| it.index() >= old.values.len());
    let declare = |call| {
        let name = callee_name(new, call)?;
        let types =
            Vec::from_iter(new.call_arguments(call).iter().map(|&it| new[it].ty.to_string()));
        Some((Name::Global(name.clone()), format!("declare void @{name}({})", types.join(", "))))
    };
    new.instructions().filter(is_new).filter_map(declare).collect()
}
