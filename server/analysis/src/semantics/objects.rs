//! How much memory is known to lie behind a pointer, and for how long.

use ir_grammar::{
    AttachmentKind, Flags, Function, FunctionFlags, GlobalKind, Kind, Linkage, Ordering,
    ParameterAttributes, ParameterFlags, Type, TypeSize, ValueId,
};
use smallvec::{SmallVec, smallvec};

use super::ordering::writes_besides_errno;
use super::{Class, call_flags, may_synchronise, ordering, result_attributes};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dereferenceable {
    /// So many bytes from the pointer onwards can be read.
    pub(crate) bytes: u64,
    /// So many can be read unless the pointer is null.
    pub(crate) bytes_unless_null: u64,
    /// 0 if not known.
    pub(crate) align: u64,
    pub(crate) lifetime: Lifetime,
}

/// How long memory stays dereferenceable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// Until the function returns.
    Function,
    /// From the function's entry, until something frees it.
    UntilFreed,
    /// It is known only at the pointer's definition.
    Unknown,
}

/// What a pointer's own definition says. It looks through no GEP or cast.
pub(crate) fn dereferenceable(function: &Function, pointer: ValueId) -> Dereferenceable {
    let nothing =
        Dereferenceable { bytes: 0, bytes_unless_null: 0, align: 0, lifetime: Lifetime::Unknown };
    let bytes_of = |size: Option<TypeSize>| size.map_or(0, |size| size.bytes);
    match &function[pointer].kind {
        Kind::Argument(_) => argument_attributes(function, pointer).map_or(nothing, |it| {
            let pointee = |ty: &Type| bytes_of(function.layout.store_size(ty));
            let stated = Some(it.dereferenceable).filter(|&bytes| bytes != 0);
            let is_copy = it.flags.contains(ParameterFlags::BYVAL);
            Dereferenceable {
                bytes: stated.or_else(|| it.pointee.as_ref().map(pointee)).unwrap_or(0),
                bytes_unless_null: it.dereferenceable_or_null,
                align: it.align,
                lifetime: if is_copy { Lifetime::Function } else { Lifetime::UntilFreed },
            }
        }),
        Kind::Call(_) => result_attributes(function, pointer).fold(nothing, |most, it| {
            let bytes = most.bytes.max(it.dereferenceable);
            let bytes_unless_null = most.bytes_unless_null.max(it.dereferenceable_or_null);
            Dereferenceable { bytes, bytes_unless_null, ..nothing }
        }),
        Kind::Load(_) | Kind::Cast(_) => {
            let stated = |kind| {
                let node = &function.metadata[function.attached_node(pointer, kind)?];
                node.integer(0)?.try_into().ok()
            };
            let [bytes, bytes_unless_null] =
                [AttachmentKind::Dereferenceable, AttachmentKind::DereferenceableOrNull]
                    .map(|kind| stated(kind).unwrap_or(0));
            Dereferenceable { bytes, bytes_unless_null, ..nothing }
        }
        &Kind::Alloca { align, .. } => {
            let is_static = is_static_alloca(function, pointer);
            let lifetime = if is_static { Lifetime::Function } else { Lifetime::Unknown };
            let bytes = bytes_of(allocation_size(function, pointer));
            Dereferenceable { bytes, align, lifetime, ..nothing }
        }
        &Kind::Global(global)
            if let global = &function.globals[global]
                && let GlobalKind::Variable(variable) = &global.kind
                && global.linkage != Linkage::ExternWeak =>
        {
            Dereferenceable {
                bytes: bytes_of(function.layout.alloc_size(&variable.ty)),
                align: global.align.or(function.layout.align(&variable.ty)).unwrap_or(0),
                lifetime: Lifetime::Function,
                ..nothing
            }
        }
        _ => nothing,
    }
}

/// Whether the instruction may free memory, or tell another thread that it is free to.
pub(crate) fn may_free(function: &Function, instruction: ValueId) -> bool {
    function.intrinsic(instruction) == Some("stackrestore")
        || frees_despite(function, instruction, FunctionFlags::empty())
}

/// [`may_free`], of memory that is older than the call of the function. Its `nofree` is about that.
pub(crate) fn may_free_argument(function: &Function, instruction: ValueId) -> bool {
    frees_despite(function, instruction, function.prototype.attributes.flags)
}

fn frees_despite(function: &Function, instruction: ValueId, promises: FunctionFlags) -> bool {
    let frees = match Class::of(function, instruction) {
        Class::Call(_) => {
            !call_flags(function, instruction).contains(FunctionFlags::NOFREE)
                && writes_besides_errno(function, instruction)
        }
        Class::Catch | Class::Unknown => true,
        Class::Scalar
        | Class::Inert
        | Class::Load(_)
        | Class::Store(_)
        | Class::Update(_)
        | Class::VaArg
        | Class::Fence
        | Class::CatchSwitch => false,
    };
    let tells = || {
        may_synchronise(function, instruction)
            || ordering(function, instruction) == Ordering::Monotonic
    };
    frees && !promises.contains(FunctionFlags::NOFREE)
        || !promises.contains(FunctionFlags::NOSYNC) && tells()
}

/// Whether a value of the type is a pointer, or has one among its lanes or members.
pub(crate) fn holds_pointers(function: &Function, ty: &Type) -> bool {
    const MOST_TYPES: usize = 256;
    let mut pending: SmallVec<[&Type; 8]> = smallvec![ty];
    for _ in 0..MOST_TYPES {
        let Some(ty) = pending.pop() else { return false };
        match function.layout.resolve(ty) {
            Type::Vector(elements) | Type::Array(elements) => pending.push(&elements.element),
            Type::Struct(members) => pending.extend(&members.fields),
            Type::Void | Type::Integer(_) | Type::Float(_) | Type::Token | Type::Metadata => {}
            _ => return true,
        }
    }
    true
}

/// The size of an alloca whose count is a constant.
pub(crate) fn allocation_size(function: &Function, alloca: ValueId) -> Option<TypeSize> {
    let Kind::Alloca { allocated, .. } = &function[alloca].kind else { return None };
    let mut size = function.layout.alloc_size(allocated)?;
    if let Some(&count) = function.operands(alloca).first() {
        size.bytes = size.bytes.checked_mul(function.unsigned(count)?.try_into().ok()?)?;
    }
    Some(size)
}

/// Whether an alloca has a fixed place in the frame, so that `llvm.stackrestore` leaves it alone.
pub(crate) fn is_static_alloca(function: &Function, alloca: ValueId) -> bool {
    function[alloca].block == Some(function.entry())
        && !function[alloca].flags.contains(Flags::INALLOCA)
        && function.operands(alloca).iter().all(|&count| function.integer(count).is_some())
}

/// `None` unless the value is an argument of the function.
pub(crate) fn argument_attributes(
    function: &Function,
    value: ValueId,
) -> Option<&ParameterAttributes> {
    let Kind::Argument(index) = function[value].kind else { return None };
    function.prototype.parameters.get(index as usize)
}
