//! Editor features, as plain data: hints, hovers, navigation, completion and diagnostics.
//!
//! Each is a function of a [`Document`](memssa_document::Document), and speaks in byte offsets. A hover
//! only puts together what `memssa-explain`, `memssa-optimize` and `memssa-pipeline` have worked out.
//!
//! It may not know LSP, and nothing here is asynchronous.

#[cfg(test)]
mod callee_tests;
#[cfg(test)]
mod cancellation_tests;
mod completion;
mod definition;
mod diagnostics;
#[cfg(test)]
mod dump_tests;
mod excerpt;
#[cfg(test)]
#[path = "../../../tests/support/cursor.rs"]
mod fixture;
mod hints;
mod hover;
#[cfg(test)]
mod incremental_tests;
mod outline;
mod references;
mod rename;
mod source_line;

pub use self::completion::{Completion, CompletionKind, Completions, complete};
pub use self::definition::{clobber, defining_accesses, definition};
pub use self::diagnostics::{Checker, diagnostics};
pub use self::excerpt::excerpt;
pub use self::hints::{Hint, HintPart, HintTarget, hints};
pub use self::hover::{Hover, hover};
pub use self::outline::{
    OutlineEntry, OutlineKind, SearchResult, folds, outline, search, short_name_of,
};
pub use self::references::{Occurrence, highlights, references};
pub use self::rename::{prepare_rename, rename};
pub use self::source_line::source_line;
