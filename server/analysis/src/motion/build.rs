//! Instructions and constants that a move makes.
//!
//! A new instruction has a model: the old one whose line stands for it in messages, and whose
//! `!dbg` it takes. No other metadata carries over, since that was about other operands.

use ir_grammar::{AttachmentKind, Flags, Identifier, Kind, Span, Type, ValueId};

use super::Editor;
use super::new_instruction::{Aligned, NewInstruction, Operand};

impl Editor {
    pub(super) fn value_of(&mut self, operand: &Operand, inserted: &[ValueId]) -> ValueId {
        match operand {
            Operand::Value(value) => *value,
            Operand::Integer(ty, number) => self.constant(Kind::integer(ty, *number), ty),
            Operand::Undef(ty) => self.constant(Kind::Undef, ty),
            Operand::Inserted(index) => inserted[*index],
        }
    }

    /// An instruction that is in no block yet. A phi has no operands yet either.
    pub(super) fn build(
        &mut self,
        new: &NewInstruction,
        model: ValueId,
        name: Identifier,
        inserted: &[ValueId],
    ) -> ValueId {
        let instruction = self.function_mut().copy_instruction(model);
        self.rewrite(instruction, new, inserted);
        let function = self.function_mut();
        let has_result = function[instruction].ty != Type::Void;
        function.source.values[instruction].name = has_result.then_some(name);
        instruction
    }

    /// Makes an instruction into another, and leaves MemorySSA as it is.
    pub(super) fn rewrite(&mut self, old: ValueId, new: &NewInstruction, inserted: &[ValueId]) {
        let (kind, ty, operands) = match new {
            NewInstruction::Offset { pointer, bytes } => {
                let pointer = self.value_of(pointer, inserted);
                let ty = self.function()[pointer].ty.clone();
                let width = self.function().layout.index_width(ty.address_space().unwrap_or(0));
                let bytes = Operand::Integer(Type::Integer(width), (*bytes).into());
                let kind = Kind::GetElementPtr { source: Type::Integer(8) };
                (kind, ty, vec![pointer, self.value_of(&bytes, inserted)])
            }
            NewInstruction::Load(source) => {
                let pointer = self.value_of(&source.pointer, inserted);
                (Kind::Load(self.access_like(old, source)), self.accessed_type(old), vec![pointer])
            }
            NewInstruction::Store { value, destination } => {
                let operands = [value, &destination.pointer].map(|it| self.value_of(it, inserted));
                (Kind::Store(self.access_like(old, destination)), Type::Void, operands.into())
            }
            NewInstruction::Phi(_) => (Kind::Phi, self.accessed_type(old), Vec::new()),
            NewInstruction::Memset { destination, byte, length } => {
                let arguments = [&destination.pointer, byte, length];
                self.memory_call("memset", arguments, [destination.align, 0], inserted)
            }
            NewInstruction::Copy { destination, source, length, may_overlap } => {
                let name = if *may_overlap { "memmove" } else { "memcpy" };
                let arguments = [&destination.pointer, &source.pointer, length];
                self.memory_call(name, arguments, [destination.align, source.align], inserted)
            }
        };
        let function = self.function_mut();
        function
            .retain_attachments(old, |it| it.kind == AttachmentKind::Debug && kind != Kind::Phi);
        function.set_operands(old, operands);
        function.set_targets(old, []);
        let value = &mut function.values[old];
        (value.kind, value.ty, value.flags) = (kind, ty, Flags::empty());
        // Without an opcode, it is spelled afresh.
        function.source.values[old].opcode = Span::default();
    }

    fn access_like(&self, model: ValueId, address: &Aligned) -> ir_grammar::Access {
        let (Kind::Load(mut access) | Kind::Store(mut access)) = self.function()[model].kind else {
            unreachable!("the model of a load or a store is one too")
        };
        access.align = address.align.max(1);
        access
    }

    fn accessed_type(&self, model: ValueId) -> Type {
        let function = self.function();
        match function[model].kind {
            Kind::Store(_) => function[function.operands(model)[0]].ty.clone(),
            _ => function[model].ty.clone(),
        }
    }

    fn memory_call(
        &mut self,
        name: &str,
        arguments: [&Operand; 3],
        aligns: [u64; 2],
        inserted: &[ValueId],
    ) -> (Kind, Type, Vec<ValueId>) {
        let mut operands = arguments.map(|it| self.value_of(it, inserted)).to_vec();
        let mut full_name = format!("llvm.{name}");
        for (index, &operand) in operands.iter().enumerate() {
            match &self.function()[operand].ty {
                Type::Pointer(space) => full_name += &format!(".p{space}"),
                length if index == 2 => full_name += &format!(".{length}"),
                _ => {}
            }
        }
        let is_volatile = self.value_of(&Operand::Integer(Type::Integer(1), 0), inserted);
        let (callee, mut call) = self.function_mut().intrinsic_call(&full_name);
        call.parameters.resize(4, Default::default());
        [call.parameters[0].align, call.parameters[1].align] = aligns;
        operands.extend([is_volatile, callee]);
        (Kind::Call(Box::new(call)), Type::Void, operands)
    }
}
