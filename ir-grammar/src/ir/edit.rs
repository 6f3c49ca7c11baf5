//! Changing a function in place. Ids stay valid, and nothing here checks that the result is valid IR.

use super::value::Slice;
use crate::{
    Attachment, Block, BlockId, Function, Identifier, Kind, Span, Type, Value, ValueId, ValueSource,
};

impl Function {
    /// An empty block, with no place in the text.
    pub fn add_block(&mut self, name: Identifier) -> BlockId {
        self.source.labels.push(Span::default());
        self.blocks.push(Block { name, instructions: Vec::new() })
    }

    /// An instruction without operands that is in no block yet, and has no place in the text.
    pub fn add_instruction(&mut self, kind: Kind, ty: Type, name: Option<Identifier>) -> ValueId {
        self.source.values.push(ValueSource { name, ..ValueSource::default() });
        self.values.push(Value::new(kind, ty))
    }

    /// A twin that is in no block yet. It shares the original's place in the text.
    pub fn copy_instruction(&mut self, original: ValueId) -> ValueId {
        fn copy<T: Clone>(pool: &mut Vec<T>, slice: Slice) -> Slice {
            let items = pool[slice.range()].to_vec();
            Slice::append(pool, items)
        }
        let mut twin = Value { block: None, ..self[original].clone() };
        twin.operands = copy(&mut self.operands, twin.operands);
        twin.targets = copy(&mut self.targets, twin.targets);
        twin.attachments = copy(&mut self.attachments, twin.attachments);
        self.source.values.push(self.source.values[original].clone());
        self.values.push(twin)
    }

    /// Empties an instruction that was taken out of its block for good.
    pub fn erase(&mut self, instruction: ValueId) {
        self.values[instruction] = Value::new(Kind::Dropped, Type::Void);
    }

    pub fn operands_mut(&mut self, value: ValueId) -> &mut [ValueId] {
        &mut self.operands[self.values[value].operands.range()]
    }

    pub fn set_operands(&mut self, value: ValueId, operands: impl IntoIterator<Item = ValueId>) {
        self.values[value].operands = Slice::append(&mut self.operands, operands);
    }

    pub fn set_targets(&mut self, value: ValueId, targets: impl IntoIterator<Item = BlockId>) {
        self.values[value].targets = Slice::append(&mut self.targets, targets);
    }

    pub fn set_incoming(&mut self, phi: ValueId, incoming: &[(ValueId, BlockId)]) {
        self.set_operands(phi, incoming.iter().map(|&(value, _)| value));
        self.set_targets(phi, incoming.iter().map(|&(_, block)| block));
    }

    /// Passes every operand of every value through `replacement`.
    pub fn replace_uses(&mut self, replacement: impl Fn(ValueId) -> ValueId) {
        self.operands.iter_mut().for_each(|operand| *operand = replacement(*operand));
    }

    pub fn retain_attachments(&mut self, value: ValueId, keep: impl Fn(&Attachment) -> bool) {
        let kept: Vec<_> = self.attachments(value).iter().copied().filter(keep).collect();
        self.values[value].attachments = Slice::append(&mut self.attachments, kept);
    }
}
