//! Editor features for the MemorySSA of LLVM IR, as plain data.
//!
//! A [`Document`] holds a text and follows its edits. Each feature is a module that adds a method
//! to it. Places are byte offsets, which [`Document::position`] turns into lines and columns.
//! Nothing here knows LSP or is asynchronous.

mod analysis;
mod cache;
mod definition;
mod demangle;
mod diagnostics;
mod document;
mod excerpt;
mod explain;
#[cfg(test)]
mod fixture;
mod function;
mod graph;
mod hints;
mod hover;
#[cfg(test)]
mod incremental_tests;
mod markup;
mod motion;
mod outline;
mod print;
mod references;
mod rename;
mod settings;
mod symbol;

pub use diagnostics::{Checker, Diagnostic, Foreign, Severity};
pub use document::{Document, Encoding, Position};
pub use explain::{AccessEntry, QuickFix, SourceFrame, WhyError, WhyFormat};
pub use graph::{
    Graph, GraphError, GraphFile, GraphFormat, GraphOptions, GraphQuery, GraphView, graph_panel,
};
pub use hints::{Hint, HintPart, HintTarget};
pub use hover::Hover;
pub use markup::Markup;
pub use motion::{Move, OptimizeOptions, Pass};
pub use outline::{OutlineEntry, OutlineKind, SearchResult};
pub use print::{PrintFormat, PrintMode, PrintOptions};
pub use references::Occurrence;
pub use settings::{HintSettings, Settings};
