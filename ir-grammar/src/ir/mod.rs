//! The data model.

mod attributes;
mod data_layout;
mod edit;
mod function;
mod globals_facts;
mod ids;
mod item;
mod layout;
mod llvm;
mod metadata;
mod triple;
mod types;
mod value;

pub use attributes::*;
pub use data_layout::*;
pub use function::*;
pub use globals_facts::*;
pub use ids::*;
pub use item::*;
pub use layout::*;
pub use llvm::*;
pub use metadata::*;
pub use triple::*;
pub use types::*;
pub use value::*;
