//! What one instruction does, as the LangRef says it. `alias` and `motion` both ask here, so that
//! neither has an opinion of its own.
//!
//! Nothing here compares two instructions or looks at control flow. Whatever is not known may do
//! anything: see [`Class::Unknown`].

mod address;
mod calls;
mod class;
pub(crate) mod jobs;
pub(crate) mod library;
mod objects;
mod ordering;
pub(crate) mod outputs;
mod progress;
mod size;
mod sum;
pub(crate) mod tbaa;
mod transfer;
mod volatile;

pub(crate) use address::{adds_same_offset, forward_offset, gep_indices, gep_steps};
pub use address::{base_and_offset, gep_offsets};
pub(crate) use calls::{
    allowed_by, argument_flags, call_effects, call_flags, calls_setjmp, declared_effects,
    initialized_ranges, is_lifetime_marker, operand_captures, operand_effect, result_attributes,
};
pub use class::AccessKind;
pub(crate) use class::{Class, access_kind};
pub use library::surely_frees;
pub(crate) use library::{Library, library_function};
pub(crate) use objects::{
    Lifetime, allocation_size, argument_attributes, dereferenceable, holds_pointers,
    is_static_alloca, may_free, may_free_argument,
};
pub(crate) use ordering::{acquires, may_synchronise, ordering};
pub(crate) use progress::{Continues, continues, may_interact, may_not_continue};
pub use size::fixed_size;
pub(crate) use size::{Size, accessed_size, argument_size, certain_write, constant_argument};
pub use sum::{Sum, Term};
pub use tbaa::{MetadataNode, TbaaTag, TbaaType};
pub use transfer::Transfer;
pub(crate) use volatile::is_volatile;
