//! A remedy's edits, made in the syntax tree of the source as it stands, before the preprocessor.

mod borrows;
mod guard;
mod layout;
mod locals;
mod macros;
mod places;
mod qualifiers;
mod syntax;
mod uses;

pub use self::locals::keep_in_locals;
pub use self::qualifiers::qualify;
pub(crate) use self::syntax::{offset_of, words};
