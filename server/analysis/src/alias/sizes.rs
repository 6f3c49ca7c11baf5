//! How large an object is, and how large the object behind a pointer must be.

use ir_grammar::{GlobalKind, Kind, ParameterFlags, ValueId};

use super::location::Extent;
use super::objects::strip_casts;
use super::{AliasAnalysis, Flaw};
use crate::semantics::library::allocates_exactly;
use crate::semantics::{self, Library, argument_attributes, constant_argument};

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

    fn size_and_align(&self, object: ValueId) -> Option<(u64, u64)> {
        let function = self.function;
        let (size, align) = match function[object].kind {
            Kind::Alloca { align, .. } => (semantics::allocation_size(function, object)?, align),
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
                // Only a copy is an object of its own. Any other argument may lie in a larger one.
                let is_copy = attributes.flags.contains(ParameterFlags::BYVAL);
                if !is_copy && !self.flaws.has(Flaw::LeastSize) {
                    return None;
                }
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
            if !self.flaws.has(Flaw::LeastSize) && !allocates_exactly(function, call) {
                return None;
            }
            return number(size)?.checked_mul(count.map_or(Some(1), number)?);
        }
        match (semantics::library_function(function, call)?, function.call_arguments(call)) {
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
        if extent.offset != 0 {
            return accessed;
        }
        let known = semantics::dereferenceable(self.function, extent.pointer);
        let needs_certainty = known.bytes != 0 || self.is_null_valid();
        accessed.max(if needs_certainty { known.bytes } else { known.bytes_unless_null })
    }
}
