//! The memory that an instruction, or one argument of a call, touches.

use ir_grammar::{AttachmentKind, Function, Kind, MetadataId, Type, TypeSize, ValueId};

use super::library::{self, Library};
use super::{AliasAnalysis, Flaw};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Exact(TypeSize),
    AtMost(TypeSize),
    /// Unknown, from the pointer onwards.
    After,
    /// Unknown, before the pointer too.
    Anywhere,
}

impl Size {
    pub(super) fn known(self) -> Option<TypeSize> {
        if let Self::Exact(size) | Self::AtMost(size) = self { Some(size) } else { None }
    }

    /// The most bytes touched.
    pub(super) fn fixed(self) -> Option<u64> {
        self.known().filter(|size| !size.is_scalable).map(|size| size.bytes)
    }

    pub(crate) fn exact(self) -> Option<TypeSize> {
        if let Self::Exact(size) = self { Some(size) } else { None }
    }

    fn of(function: &Function, ty: &Type) -> Self {
        function.layout.store_size(ty).map_or(Self::After, Self::Exact)
    }

    fn exactly(bytes: Option<u64>) -> Self {
        bytes.map_or(Self::After, |bytes| Self::Exact(TypeSize::from(bytes)))
    }

    /// LLVM keeps no upper bound that is scalable.
    fn at_most(self) -> Self {
        self.known()
            .map_or(self, |size| if size.is_scalable { Self::After } else { Self::AtMost(size) })
    }
}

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
        let size_of = |value: ValueId| Size::of(function, &function[value].ty);
        let size = match function[instruction].kind {
            Kind::Load(_) => size_of(instruction),
            Kind::Store(_) => size_of(function.operands(instruction)[0]),
            Kind::VaArg => Size::After,
            _ => size_of(function.operands(instruction)[1]),
        };
        Some(Self { pointer, offset: 0, size, tags: Tags::of(function, instruction) })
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
        let size = match function.intrinsic(call) {
            Some(name) => self.intrinsic_size(call, name, index),
            None => self.library_size(call, index),
        };
        let size = size.unwrap_or(Size::Anywhere);
        Location { pointer, offset: 0, size, tags: Tags::of(function, call) }
    }

    /// The bytes that an instruction is sure to write, or to leave undefined.
    pub(crate) fn certain_write(&self, instruction: ValueId) -> Option<Location> {
        let function = self.function;
        let location = match (&function[instruction].kind, function.intrinsic(instruction)) {
            (Kind::Store(_) | Kind::AtomicRmw(_), _) => Location::of(function, instruction)?,
            (_, Some(name))
                if ["memcpy", "memmove", "memset", "lifetime."]
                    .iter()
                    .any(|it| name.starts_with(it))
                    && function[*function.call_arguments(instruction).first()?].ty.is_pointer() =>
            {
                self.operand_location(instruction, 0)
            }
            _ => return None,
        };
        location.size.exact().map(|_| location)
    }

    fn intrinsic_size(&self, call: ValueId, name: &str, index: usize) -> Option<Size> {
        let function = self.function;
        let arguments = function.call_arguments(call);
        let number = |index| constant_argument(function, call, index);
        let type_of = |index: usize| Some(&function[*arguments.get(index)?].ty);
        Some(match name {
            "memcpy"
            | "memcpy.inline"
            | "memmove"
            | "memset"
            | "memcpy.element.unordered.atomic"
            | "memmove.element.unordered.atomic"
            | "memset.element.unordered.atomic" => Size::exactly(number(2)),
            "experimental.memset.pattern" => {
                let pattern = function.layout.alloc_size(type_of(1)?)?;
                Size::exactly(number(2).and_then(|count| count.checked_mul(pattern.bytes)))
            }
            "lifetime.start" | "lifetime.end" => match function[arguments[index]].kind {
                Kind::Alloca { .. } => {
                    self.allocation_size(arguments[index]).map_or(Size::After, Size::Exact)
                }
                _ => return None,
            },
            "invariant.start" => Size::exactly(number(0)),
            "invariant.end" => Size::exactly(if index == 0 { Some(0) } else { number(1) }),
            "masked.load" => masked_size(function, &function[call].ty, *arguments.get(1)?),
            "masked.store" => masked_size(function, type_of(0)?, *arguments.get(2)?),
            "matrix.column.major.load" => matrix_size(function, call, &function[call].ty, 1)?,
            "matrix.column.major.store" => matrix_size(function, call, type_of(0)?, 2)?,
            "arm.neon.vld1" => Size::of(function, &function[call].ty),
            "arm.neon.vst1" => Size::of(function, type_of(1)?),
            _ => return None,
        })
    }

    fn library_size(&self, call: ValueId, index: usize) -> Option<Size> {
        let length = |index| Size::exactly(constant_argument(self.function, call, index));
        Some(match library::recognise(self.function, call)? {
            Library::Search if self.limits.copies(Flaw::EarlyStop) => length(2),
            Library::Search | Library::Checked => length(2).at_most(),
            Library::CopyUntil => length(3).at_most(),
            Library::CopyPadded if index == 0 => length(2),
            Library::CopyPadded => length(2).at_most(),
            Library::CopyString => Size::After,
            Library::FillPattern(bytes) if index == 1 => Size::exactly(Some(bytes)),
            Library::FillPattern(_) => length(2),
            Library::New | Library::Duplicate => return None,
        })
    }
}

pub(super) fn constant_argument(function: &Function, call: ValueId, index: usize) -> Option<u64> {
    function.unsigned(*function.call_arguments(call).get(index)?)?.try_into().ok()
}

fn masked_size(function: &Function, ty: &Type, mask: ValueId) -> Size {
    let active_lanes = || {
        let Type::Vector(vector) = ty else { return None };
        function.intrinsic(mask).filter(|&name| name == "get.active.lane.mask")?;
        let [low, high] = [0, 1].map(|index| constant_argument(function, mask, index));
        let lanes = high?.checked_sub(low?).filter(|&lanes| lanes > 0)?;
        // A scalable vector may or may not have more lanes than its minimum.
        if vector.is_scalable && lanes > vector.length {
            return None;
        }
        function.layout.store_size(&vector.element)?.bytes.checked_mul(lanes.min(vector.length))
    };
    active_lanes().map_or(Size::of(function, ty).at_most(), |bytes| Size::exactly(Some(bytes)))
}

/// The stride is the argument at `first`, then come a volatile flag, the rows and the columns.
fn matrix_size(function: &Function, call: ValueId, ty: &Type, first: usize) -> Option<Size> {
    let Type::Vector(vector) = ty else { return None };
    let [stride, rows, columns] = [0, 2, 3].map(|at| constant_argument(function, call, first + at));
    let bytes = || {
        let elements = stride?.checked_mul(columns?.checked_sub(1)?)?.checked_add(rows?)?;
        elements.checked_mul(function.layout.alloc_size(&vector.element)?.bytes)
    };
    let size = Size::exactly(bytes());
    Some(if stride == rows { size } else { size.at_most() })
}
