//! What debug metadata says of a function's source. A node is parsed when it is first asked for.

mod frames;

pub use self::frames::SourceFrame;
