//! What debug metadata says of a function's source. A node is parsed when it is first asked for.

mod declaration;
mod frames;
mod loops;
mod macros;
mod nodes;
mod search;
mod sources;
mod types;
mod variables;

pub(crate) use self::declaration::subprogram;
pub use self::declaration::{
    Language, definition_source, member_source, restrict_keyword, subprogram_number,
};
pub use self::frames::{Frames, SourceFrame, describe_source, own_frame, source_frame};
pub(crate) use self::loops::loop_location;
pub use self::loops::{is_library_loop, loop_owner, loop_source, loop_text, split_off_defs};
pub use self::macros::{Macros, macros};
pub use self::nodes::Nodes;
pub(crate) use self::nodes::identifier;
pub use self::search::{accesses_at_source, comes_from, compiled_functions, definitions_at_source};
pub use self::sources::{claim_files, is_library_file};
pub(crate) use self::types::{Field, Shape, SourceType};
pub(crate) use self::variables::{Binding, Scope, Variables};
