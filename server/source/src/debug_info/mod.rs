//! What debug metadata says of a function's source. A node is parsed when it is first asked for.

mod declaration;
mod frames;
mod loops;
mod nodes;
mod search;
mod sources;
mod types;
mod variables;

pub use self::declaration::{
    Language, definition_source, member_source, restrict_keyword, subprogram, subprogram_number,
};
pub use self::frames::SourceFrame;
pub use self::frames::{Frames, describe_source, own_frame, source_frame};
pub use self::loops::{loop_location, loop_owner, loop_source, split_off_defs};
pub use self::nodes::{Nodes, identifier};
pub use self::search::{accesses_at_source, comes_from, definitions_at_source};
pub use self::sources::{claim_files, compiled_functions, is_library_file};
pub use self::types::{Field, Shape, SourceType};
pub use self::variables::{Binding, Scope, Variables};
