//! The source behind the IR, by its debug information.
//!
//! `debug_info` reads the metadata: where an instruction, a loop or a function comes from, and in
//! which language. `names` gives the expression for an address, such as `s->buf[i]`.
//!
//! It may not know what writes an access or what could move, and it never opens a source file.

mod debug_info;
mod names;

pub use self::debug_info::{
    Frames, Language, Macros, Nodes, SourceFrame, accesses_at_source, claim_files, comes_from,
    compiled_functions, definition_source, definitions_at_source, describe_source, is_library_file,
    is_library_loop, loop_owner, loop_source, loop_text, macros, member_source, own_frame,
    restrict_keyword, source_frame, split_off_defs, subprogram_number,
};
pub use self::names::{
    Declaration, Declared, Role, RootKind, SourceName, access_name, integer_name, name_at,
    pointee_name, pointer_name,
};
