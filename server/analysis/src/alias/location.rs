//! The memory that an instruction, or one argument of a call, touches.

use ir_grammar::{AttachmentKind, Function, Kind, MetadataId, ValueId};
use smallvec::{SmallVec, smallvec};

use super::objects::held_pointers;
use super::{AliasAnalysis, Flaw};
use crate::semantics::{self, Library, Size};

/// The metadata of an access that bears on aliasing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Tags {
    pub(super) tbaa: Option<MetadataId>,
    pub(super) scopes: Option<MetadataId>,
    pub(super) noalias: Option<MetadataId>,
}

impl Tags {
    pub(super) fn of(function: &Function, instruction: ValueId) -> Self {
        let mut tags = Self::default();
        for attachment in function.attachments(instruction) {
            match attachment.kind {
                AttachmentKind::Tbaa => tags.tbaa = attachment.node,
                AttachmentKind::AliasScope => tags.scopes = attachment.node,
                AttachmentKind::NoAlias => tags.noalias = attachment.node,
                _ => {}
            }
        }
        tags
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub(crate) pointer: ValueId,
    /// Bytes past a constant `pointer`. Translation across a phi folds a GEP into a constant
    /// expression that the function need not hold, and this stands for it.
    pub(crate) offset: u32,
    pub(crate) size: Size,
    pub(super) tags: Tags,
}

impl Location {
    /// That of a load, a store, `atomicrmw`, `cmpxchg` or `va_arg`.
    pub(crate) fn of(function: &Function, instruction: ValueId) -> Option<Self> {
        let pointer = function.pointer_operand(instruction)?;
        let size = semantics::accessed_size(function, instruction);
        Some(Self { pointer, offset: 0, size, tags: Tags::of(function, instruction) })
    }

    pub(crate) fn tagged_as(self, function: &Function, access: ValueId) -> Self {
        Self { tags: Tags::of(function, access), ..self }
    }

    pub(crate) fn at(self, pointer: ValueId) -> Self {
        Self { pointer, ..self }
    }

    pub(crate) fn without_tags(self) -> Self {
        Self { tags: Tags::default(), ..self }
    }

    pub(super) fn untagged(Extent { pointer, offset, size }: Extent) -> Self {
        Self { pointer, offset, size, tags: Tags::default() }
    }
}

/// A location without its metadata, which is all that the rules on pointers look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub(super) pointer: ValueId,
    pub(super) offset: u32,
    pub(super) size: Size,
}

impl Extent {
    pub(super) fn around(pointer: ValueId) -> Self {
        Self { pointer, offset: 0, size: Size::Anywhere }
    }

    pub(super) fn at(self, pointer: ValueId) -> Self {
        Self { pointer, ..self }
    }

    pub(super) fn is_gep(self, function: &Function) -> bool {
        self.offset != 0 || matches!(function[self.pointer].kind, Kind::GetElementPtr { .. })
    }
}

impl From<&Location> for Extent {
    fn from(location: &Location) -> Self {
        Self { pointer: location.pointer, offset: location.offset, size: location.size }
    }
}

impl AliasAnalysis<'_> {
    /// What a call may touch through its operand at `index`.
    pub(crate) fn operand_location(&self, call: ValueId, index: usize) -> Location {
        let function = self.function;
        let pointer = function.operands(call)[index];
        if index >= function.call_arguments(call).len() {
            return Location::untagged(Extent::around(pointer));
        }
        let size = match semantics::argument_size(function, call, index) {
            Size::AtMost(length)
                if self.flaws.has(Flaw::EarlyStop)
                    && semantics::library_function(function, call) == Some(Library::Search) =>
            {
                Size::Exact(length)
            }
            size => size,
        };
        Location { pointer, offset: 0, size, tags: Tags::of(function, call) }
    }

    /// A location for each pointer that an operand is or holds. `None` if those are not known.
    pub(super) fn operand_locations(
        &self,
        call: ValueId,
        index: usize,
    ) -> Option<SmallVec<[Location; 1]>> {
        let function = self.function;
        let operand = function.operands(call)[index];
        let ty = &function[operand].ty;
        if ty.is_pointer() {
            return Some(smallvec![self.operand_location(call, index)]);
        }
        if self.flaws.has(Flaw::PointerVector) || !semantics::holds_pointers(function, ty) {
            return Some(SmallVec::new());
        }
        let tags = Tags::of(function, call);
        let around = |pointer| Location { pointer, offset: 0, size: Size::Anywhere, tags };
        Some(held_pointers(function, operand)?.into_iter().map(around).collect())
    }

    /// The location that an instruction is sure to write, or to leave undefined.
    pub(crate) fn certain_write(&self, instruction: ValueId) -> Option<Location> {
        let (pointer, size) = semantics::certain_write(self.function, instruction)?;
        let tags = Tags::of(self.function, instruction);
        Some(Location { pointer, offset: 0, size: Size::Exact(size), tags })
    }
}
