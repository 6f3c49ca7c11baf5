//! What every feature stands on: the text, the analyses of its functions, names and markup.
//!
//! Nothing here knows a feature.

pub(crate) mod analysis;
mod cache;
pub(crate) mod callees;
mod callers;
pub(crate) mod debug_info;
pub(crate) mod demangle;
pub(crate) mod directives;
pub(crate) mod document;
pub(crate) mod function;
pub(crate) mod globals_aa;
pub(crate) mod markup;
pub(crate) mod names;
mod per_module;
pub(crate) mod settings;
pub(crate) mod symbol;
