//! A function, with all that it needs from its module.

use std::ops::Index;
use std::sync::Arc;

use crate::{
    Arena, Attachment, AttachmentKind, BlockId, Call, Global, GlobalId, GlobalKind, GlobalsFacts,
    Id, Identifier, Kind, Layout, MetadataId, Node, Prototype, SourceMap, Triple, Value, ValueId,
};

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Identifier,
    /// In order. In broken text it may be empty, or lack a terminator.
    pub instructions: Vec<ValueId>,
}

/// Self-contained: the types, globals and metadata that the body names are copied in, and
/// attribute groups are expanded.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// `None` only in broken text.
    pub name: Option<Identifier>,
    pub prototype: Prototype,
    pub arguments: Vec<ValueId>,
    /// Never empty. The first is the entry.
    pub blocks: Arena<BlockId, Block>,
    pub values: Arena<ValueId, Value>,
    pub globals: Arena<GlobalId, Arc<Global>>,
    pub metadata: Arena<MetadataId, Node>,
    /// The tags of `!llvm.errno.tbaa`.
    pub errno_tags: Vec<MetadataId>,
    pub layout: Layout,
    pub triple: Triple,
    pub llvm: crate::Llvm,
    pub source: SourceMap,
    /// The parser leaves it empty.
    pub globals_facts: GlobalsFacts,
    pub(crate) operands: Vec<ValueId>,
    pub(crate) targets: Vec<BlockId>,
    pub(crate) attachments: Vec<Attachment>,
}

impl Function {
    pub fn entry(&self) -> BlockId {
        BlockId::from_index(0)
    }

    /// Every instruction, block by block.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = ValueId> {
        self.blocks.values().flat_map(|block| block.instructions.iter().copied())
    }

    /// A parsed instruction has all the operands that its [`Kind`] calls for.
    #[inline]
    pub fn operands(&self, value: ValueId) -> &[ValueId] {
        &self.operands[self[value].operands.range()]
    }

    /// A terminator's successors in LLVM's order, or a phi's incoming blocks.
    /// An undefined label is left out, and in a phi its value with it.
    #[inline]
    pub fn targets(&self, value: ValueId) -> &[BlockId] {
        &self.targets[self[value].targets.range()]
    }

    /// One for each edge, in LLVM's order.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        match self.blocks[block].instructions.last() {
            Some(&last) if !matches!(self[last].kind, Kind::Phi) => self.targets(last),
            _ => &[],
        }
    }

    /// A phi's values, each with the block from which it arrives.
    pub fn incoming(&self, phi: ValueId) -> impl Iterator<Item = (ValueId, BlockId)> + Clone {
        self.operands(phi).iter().copied().zip(self.targets(phi).iter().copied())
    }

    pub fn attachments(&self, value: ValueId) -> &[Attachment] {
        &self.attachments[self[value].attachments.range()]
    }

    pub fn attachment(&self, value: ValueId, kind: AttachmentKind) -> Option<&Attachment> {
        self.attachments(value).iter().rfind(|attachment| attachment.kind == kind)
    }

    /// The node of an attachment that bears on meaning: see [`Attachment::node`].
    pub fn attached_node(&self, value: ValueId, kind: AttachmentKind) -> Option<MetadataId> {
        self.attachment(value, kind)?.node
    }

    /// The value of an integer constant, sign-extended: `i1 true` is -1.
    #[inline]
    pub fn integer(&self, value: ValueId) -> Option<i128> {
        if let Kind::Integer(integer) = self[value].kind { Some(integer.0) } else { None }
    }

    /// The value of an integer constant, zero-extended.
    pub fn unsigned(&self, value: ValueId) -> Option<u128> {
        let signed = self.integer(value)?;
        Some(signed as u128 & (u128::MAX >> (128 - self[value].ty.integer_width()?)))
    }

    /// Whether the value is a constant, a global or a constant expression.
    pub fn is_constant(&self, value: ValueId) -> bool {
        let value = &self[value];
        value.block.is_none() && !matches!(value.kind, Kind::Argument(_) | Kind::Undefined)
    }

    pub fn global_id(&self, value: ValueId) -> Option<GlobalId> {
        if let Kind::Global(global) = self[value].kind { Some(global) } else { None }
    }

    pub fn global(&self, value: ValueId) -> Option<&Global> {
        self.global_id(value).map(|global| &*self.globals[global])
    }

    #[inline]
    pub fn call(&self, value: ValueId) -> Option<&Call> {
        if let Kind::Call(call) = &self[value].kind { Some(call) } else { None }
    }

    /// A call's arguments. Empty for any other value.
    pub fn call_arguments(&self, call: ValueId) -> &[ValueId] {
        &self.operands(call)[..self.call(call).map_or(0, |call| call.parameters.len())]
    }

    /// The operand that a call calls.
    pub fn callee(&self, call: ValueId) -> Option<ValueId> {
        self.call(call).and(self.operands(call).last().copied())
    }

    /// The prototype of the callee, if that operand is a function itself.
    pub fn callee_prototype(&self, call: ValueId) -> Option<&Prototype> {
        match &self.global(self.callee(call)?)?.kind {
            GlobalKind::Function(prototype) => Some(prototype),
            _ => None,
        }
    }

    /// See [`Call::intrinsic`].
    pub fn intrinsic(&self, value: ValueId) -> Option<&'static str> {
        self.call(value)?.intrinsic
    }

    /// The address of a load, store, `atomicrmw`, `cmpxchg` or `va_arg`.
    pub fn pointer_operand(&self, instruction: ValueId) -> Option<ValueId> {
        match self[instruction].kind {
            Kind::Store(_) => Some(self.operands(instruction)[1]),
            Kind::Load(_) | Kind::AtomicRmw(_) | Kind::CmpXchg(_) | Kind::VaArg => {
                Some(self.operands(instruction)[0])
            }
            _ => None,
        }
    }
}

impl Index<ValueId> for Function {
    type Output = Value;

    #[inline]
    fn index(&self, value: ValueId) -> &Value {
        &self.values[value]
    }
}
