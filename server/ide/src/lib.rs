//! Editor features for the MemorySSA of LLVM IR, as plain data.
//!
//! A [`Document`] holds a text and follows its edits. Each feature is a module that adds a method
//! to it. Places are byte offsets, which [`Document::position`] turns into lines and columns.
//! Nothing here knows LSP or is asynchronous.

mod base;
#[cfg(test)]
mod cancellation_tests;
mod features;
#[cfg(test)]
mod fixture;
#[cfg(test)]
mod incremental_tests;

pub use base::debug_info::SourceFrame;
pub use base::document::{Document, Encoding, Position};
pub use base::markup::Markup;
pub use base::settings::{HintSettings, Settings};
pub use features::diagnostics::{Checker, Diagnostic, Foreign, Severity};
pub use features::explain::{AccessEntry, QuickFix, WhyError, WhyFormat};
pub use features::graph::{
    Graph, GraphError, GraphFile, GraphFormat, GraphOptions, GraphQuery, GraphView, graph_panel,
};
pub use features::hints::{Hint, HintPart, HintTarget};
pub use features::hover::Hover;
pub use features::motion::{Move, OptimizeOptions, Pass};
pub use features::outline::{OutlineEntry, OutlineKind, SearchResult};
pub use features::print::{PrintFormat, PrintMode, PrintOptions};
pub use features::references::Occurrence;

/// For the other crates of `memssa`. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::base::debug_info::{claim_files, compiled_functions, is_library_file};
    pub use crate::base::markup::{is_bidirectional_control, printable, to_markdown_with};
    pub use crate::base::names::access_name;
    pub use crate::features::alias::{AliasError, AliasOperand, alias};
    pub use crate::features::checks::{
        ChecksAction, ChecksUpdate, checks_update_at, update_checks,
    };
    pub use crate::features::completion::{Completion, CompletionKind, Completions, complete};
    pub use crate::features::explain::{
        Compiler, NoIr, Question, WhyOptions, reader_hierarchy, why, why_compiled, writer_hierarchy,
    };
    pub use crate::features::history::{
        Direction, Event, History, HistoryError, Subject, callers, functions_at_source, history,
        nearest_change,
    };
    pub use crate::features::loops::{Entry, LoopsOptions, Origin, Report, Underline};
    pub use crate::features::outline::short_name_of;
    pub use crate::features::source_line::source_line;
}
