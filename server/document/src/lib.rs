//! A text of LLVM IR, its edits, and the cached analyses of its functions.
//!
//! A [`Document`] follows edits without work that grows with the file, and a clone of it is a
//! snapshot. A [`FunctionView`] leads from byte offsets to IR and back, and is where every feature
//! starts. [`markup`] is how all of them word things, and a [`ChunkReport`] says what is wrong with the text.
//!
//! It may not know what debug metadata means, why an access is where it is, or any editor. It touches
//! no file, process or clock.

mod addresses;
mod analysis;
mod annotations;
mod cache;
mod callees;
mod callers;
mod demangle;
mod diagnostics;
mod directives;
mod dump;
mod function;
mod globals_aa;
pub mod markup;
mod names;
mod records;
mod results;
mod settings;
mod store;
mod symbol;

pub use ir_grammar::Llvm;

pub use self::analysis::{Analysis, FAULT};
pub use self::demangle::demangle;
pub use self::diagnostics::{
    ChunkReport, Dependents, Diagnostic, DumpRemark, Fact, Facts, Finding, MOST_SHOWN, NotIr,
    Severity,
};
pub use self::directives::{
    Directive, Kind, erasure, escape, holds_annotation, may_hold_directive, single_spaced,
};
pub use self::function::{FunctionView, contain};
pub use self::markup::Markup;
pub use self::names::{count, find_outside_brackets, global_name, short_name};
pub use self::records::{Record, Records, State};
pub use self::settings::{HintSettings, Settings};
pub use self::store::{Aspect, ChunkKey, Document, Encoding, ItemRef, Part, Position};
pub use self::symbol::Symbol;
