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
mod span;
#[cfg(test)]
mod tests;
mod text_module;
mod tokens;

pub use arena::{Arena, Id};
pub use banner::{Banner, BannerKind};
pub use debug::*;
pub use ir::*;
pub use lexer::{Token, TokenKind};
pub use link::{has_module_flag, linked_global};
pub use module::Module;
pub use name::{Identifier, Name};
pub use outline::{FileForm, Outline};
pub use outline::{Heading, ItemKind, outline};
pub use parse::{parse_function, parse_item};
pub use source::{
    Diagnostic, DiagnosticKind, Mention, NESTING_LIMIT, Parsed, SourceMap, Target, ValueSource,
};
pub use span::Span;
pub use text_module::TextModule;
pub use tokens::{comments, has_typed_pointers, outside_brackets, tokens, tokens_in};
