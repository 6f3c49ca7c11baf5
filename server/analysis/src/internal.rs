//! What only memssa's own crates need. It may change in any release.

pub use crate::alias::flaws::describe_flaw;
pub use crate::semantics::tbaa::{MetadataNode, TbaaTag, TbaaType};
