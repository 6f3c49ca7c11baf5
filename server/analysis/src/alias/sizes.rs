//! How large an object is, and how large the object behind a pointer must be.

use ir_grammar::{AttachmentKind, GlobalKind, Kind, Linkage, Type, TypeSize, ValueId};

use super::AliasAnalysis;
use super::effects::result_attributes;
use super::library::{self, Library};
use super::location::{Extent, constant_argument};
use super::objects::{argument_attributes, strip_casts};

impl AliasAnalysis<'_> {
    /// The size of an alloca, a global, a by-value argument or an allocation, where it is certain.
    pub(crate) fn object_size(&self, object: ValueId) -> Option<u64> {
        self.size_and_align(object).map(|(size, _)| size)
    }

    /// With the padding up to its alignment, which LLVM lets a widened load read.
    pub(super) fn padded_size(&self, object: ValueId) -> Option<u64> {
        let (size, align) = self.size_and_align(object)?;
        size.checked_next_multiple_of(align.max(1))
    }

    pub(super) fn allocation_size(&self, alloca: ValueId) -> Option<TypeSize> {
        let function = self.function;
        let Kind::Alloca { allocated, .. } = &function[alloca].kind else { return None };
        let mut size = function.layout.alloc_size(allocated)?;
        if let Some(&count) = function.operands(alloca).first() {
            size.bytes = size.bytes.checked_mul(function.unsigned(count)?.try_into().ok()?)?;
        }
        Some(size)
    }

    fn size_and_align(&self, object: ValueId) -> Option<(u64, u64)> {
        let function = self.function;
        let (size, align) = match function[object].kind {
            Kind::Alloca { align, .. } => (self.allocation_size(object)?, align),
            Kind::Global(global) => {
                let global = &function.globals[global];
                let GlobalKind::Variable(variable) = &global.kind else { return None };
                if !variable.has_initializer || global.is_interposable {
                    return None;
                }
                (function.layout.alloc_size(&variable.ty)?, global.align.unwrap_or(1))
            }
            Kind::Call(_) => return Some((self.allocated_bytes(object)?, 1)),
            _ => {
                let attributes = argument_attributes(function, object)?;
                (function.layout.alloc_size(attributes.pointee.as_ref()?)?, attributes.align)
            }
        };
        (!size.is_scalable).then_some((size.bytes, align))
    }

    fn allocated_bytes(&self, call: ValueId) -> Option<u64> {
        let function = self.function;
        let number = |index: u32| constant_argument(function, call, index as usize);
        let declared = || function.callee_prototype(call)?.attributes.alloc_size;
        if let Some((size, count)) = function.call(call)?.attributes.alloc_size.or_else(declared) {
            return number(size)?.checked_mul(count.map_or(Some(1), number)?);
        }
        match (library::recognise(function, call)?, function.call_arguments(call)) {
            (Library::New, _) => number(0),
            (Library::Duplicate, [text, bound @ ..]) => {
                let text = function.global(strip_casts(function, *text))?;
                let GlobalKind::Variable(variable) = &text.kind else { return None };
                let length = variable.string_length.filter(|_| variable.is_constant)?;
                Some(1 + if bound.is_empty() { length } else { length.min(number(1)?) })
            }
            _ => None,
        }
    }

    /// The least size of any object that the access can lie in.
    pub(super) fn least_object_size(&self, extent: Extent) -> u64 {
        let accessed = extent.size.exact().map_or(0, |size| size.bytes);
        accessed.max(if extent.offset == 0 {
            self.dereferenceable_bytes(extent.pointer)
        } else {
            0
        })
    }

    fn dereferenceable_bytes(&self, pointer: ValueId) -> u64 {
        let function = self.function;
        let size_of = |ty: &Type| function.layout.store_size(ty).map_or(0, |size| size.bytes);
        let (certain, unless_null) = match &function[pointer].kind {
            Kind::Argument(_) => argument_attributes(function, pointer).map_or((0, 0), |it| {
                let stated = Some(it.dereferenceable).filter(|&bytes| bytes != 0);
                let bytes = stated.or_else(|| it.pointee.as_ref().map(size_of)).unwrap_or(0);
                (bytes, it.dereferenceable_or_null)
            }),
            Kind::Call(_) => result_attributes(function, pointer).fold((0, 0), |most, it| {
                (it.dereferenceable.max(most.0), it.dereferenceable_or_null.max(most.1))
            }),
            Kind::Load(_) | Kind::Cast(_) => {
                let stated = |kind| {
                    let node = &function.metadata[function.attached_node(pointer, kind)?];
                    node.integer(0)?.try_into().ok()
                };
                let [certain, unless_null] =
                    [AttachmentKind::Dereferenceable, AttachmentKind::DereferenceableOrNull]
                        .map(|kind| stated(kind).unwrap_or(0));
                (certain, unless_null)
            }
            Kind::Alloca { allocated, .. } => {
                let is_single = |&count: &ValueId| function.unsigned(count) == Some(1);
                (
                    if function.operands(pointer).iter().all(is_single) {
                        size_of(allocated)
                    } else {
                        0
                    },
                    0,
                )
            }
            Kind::Global(global) => match &function.globals[*global].kind {
                _ if function.globals[*global].linkage == Linkage::ExternWeak => (0, 0),
                GlobalKind::Variable(variable) => (size_of(&variable.ty), 0),
                _ => (0, 0),
            },
            _ => (0, 0),
        };
        if certain != 0 || self.is_null_valid() { certain } else { unless_null }
    }
}
