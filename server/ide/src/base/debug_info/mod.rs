//! What debug metadata says of a function's source. A node is parsed when it is first asked for.

mod arithmetic;
mod declaration;
mod frames;
mod loops;
mod nodes;
mod records;
mod search;
mod sources;
mod types;
mod variables;

pub(crate) use self::arithmetic::{Sum, Term};
pub(crate) use self::declaration::Language;
pub use self::frames::SourceFrame;
pub(crate) use self::nodes::{Nodes, identifier};
pub(crate) use self::records::Records;
pub use self::sources::{claim_files, compiled_functions, is_library_file};
pub(crate) use self::types::{Field, Shape, SourceType};
pub(crate) use self::variables::{Binding, Scope, Variables};
