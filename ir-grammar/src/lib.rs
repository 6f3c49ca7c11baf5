//! Textual LLVM IR to IR with spans. This crate knows nothing of memory analysis.
//!
//! A module is read lazily, an item at a time: [`outline`] finds the items without parsing them,
//! [`parse_item`] reads one, and [`parse_function`] reads a body together with all that it needs
//! from the rest of its [`Module`]. Parsing never fails: it gives IR and [`Diagnostic`]s.

mod arena;
mod banner;
mod debug;
mod ir;
mod lexer;
mod link;
mod module;
mod name;
mod outline;
mod parse;
mod source;
#[cfg(test)]
mod tests;
mod tokens;

pub use arena::{Arena, Id};
pub use banner::{Banner, BannerKind};
pub use ir::*;
pub use module::{Module, TextModule};
pub use name::{Identifier, Name};
pub use outline::{Heading, ItemKind, outline};
pub use parse::{NESTING_LIMIT, parse_function, parse_item};
pub use source::{
    Diagnostic, DiagnosticKind, Mention, Parsed, SourceMap, Span, Target, ValueSource,
};

/// For the other crates of `memssa`. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::debug::*;
    pub use crate::lexer::{Token, TokenKind};
    pub use crate::link::{has_module_flag, linked_global};
    pub use crate::outline::{FileForm, Outline};
    pub use crate::tokens::{comments, has_typed_pointers, outside_brackets, tokens, tokens_in};
}
