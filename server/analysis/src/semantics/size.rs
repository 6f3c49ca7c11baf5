//! How many bytes an instruction touches, through its address or through an argument.

use ir_grammar::{Function, Kind, Type, TypeSize, ValueId};

use super::{Class, Library, allocation_size, library_function};

/// LLVM's `LocationSize`.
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
    pub(crate) fn known(self) -> Option<TypeSize> {
        if let Self::Exact(size) | Self::AtMost(size) = self { Some(size) } else { None }
    }

    /// The most bytes touched.
    pub(crate) fn fixed(self) -> Option<u64> {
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

/// The size of a load, a store, `atomicrmw`, `cmpxchg` or `va_arg`.
pub(crate) fn accessed_size(function: &Function, instruction: ValueId) -> Size {
    let size_of = |value: ValueId| Size::of(function, &function[value].ty);
    match Class::of(function, instruction) {
        Class::Load(_) => size_of(instruction),
        Class::Store(_) => size_of(function.operands(instruction)[0]),
        Class::Update(_) => size_of(function.operands(instruction)[1]),
        Class::VaArg => Size::After,
        _ => Size::Anywhere,
    }
}

/// The bytes of a load, a store or a memory intrinsic's destination, if their number is a constant.
pub fn fixed_size(function: &Function, instruction: ValueId) -> Option<u64> {
    let written = certain_write(function, instruction).map(|(_, size)| size);
    written.or(accessed_size(function, instruction).exact())?.fixed()
}

/// How much a call may touch through its argument at `index`.
pub(crate) fn argument_size(function: &Function, call: ValueId, index: usize) -> Size {
    let size = match function.intrinsic(call) {
        Some(name) => intrinsic_size(function, call, name, index),
        None => library_size(function, call, index),
    };
    size.unwrap_or(Size::Anywhere)
}

/// The pointer and the bytes that an instruction is sure to write, or to leave undefined.
pub(crate) fn certain_write(
    function: &Function,
    instruction: ValueId,
) -> Option<(ValueId, TypeSize)> {
    const FILLING: [&str; 4] = ["memcpy", "memmove", "memset", "lifetime."];
    let (pointer, size) = match (&function[instruction].kind, function.intrinsic(instruction)) {
        (Kind::Store(_) | Kind::AtomicRmw(_), _) => {
            (function.pointer_operand(instruction)?, accessed_size(function, instruction))
        }
        (_, Some(name)) if FILLING.iter().any(|it| name.starts_with(it)) => {
            let &first = function.call_arguments(instruction).first()?;
            if !function[first].ty.is_pointer() {
                return None;
            }
            (first, argument_size(function, instruction, 0))
        }
        _ => return None,
    };
    Some((pointer, size.exact()?))
}

fn intrinsic_size(function: &Function, call: ValueId, name: &str, index: usize) -> Option<Size> {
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
            Size::exactly(number(2).and_then(|count| count.checked_mul(pattern.fixed()?)))
        }
        "lifetime.start" | "lifetime.end" => match function[arguments[index]].kind {
            Kind::Alloca { .. } => {
                allocation_size(function, arguments[index]).map_or(Size::After, Size::Exact)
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

fn library_size(function: &Function, call: ValueId, index: usize) -> Option<Size> {
    let length = |index| Size::exactly(constant_argument(function, call, index));
    Some(match library_function(function, call)? {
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

pub(crate) fn constant_argument(function: &Function, call: ValueId, index: usize) -> Option<u64> {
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
