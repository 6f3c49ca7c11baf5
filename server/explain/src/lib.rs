//! Why an access is where it is: the answers of `why`, `alias` and `loops`.
//!
//! `explanation` gathers all that is known of one access into one value, with the `remedies` for it.
//! `prose` and `json` render that value, and `loops` joins those of a whole module. `alias` answers for
//! two given operands.
//!
//! The judgements are `memssa-analysis`'s; this crate names and words them. It may not know an editor,
//! and reaches a compiler only through the [`Compiler`] that it is given.

mod alias;
mod copies;
mod diagnostics;
mod dumped;
mod edits;
mod explanation;
mod fixes;
#[cfg(test)]
#[path = "../../../tests/support/cursor.rs"]
mod fixture;
mod gather;
mod globals_aa;
mod json;
mod location;
mod loops;
mod phi;
mod prose;
mod relations;
mod remedies;
mod signature;
mod source_loops;
#[cfg(test)]
mod tests;
mod vectorization;
mod why;

pub use self::alias::{AliasError, AliasOperand, alias};
pub use self::diagnostics::standing_diagnostics;
pub use self::dumped::describe_dumped_phi;
pub use self::explanation::{Cause, Depth, Explanation, LlvmAnswer, Readers, Related};
pub use self::fixes::{QuickFix, quick_fixes};
pub use self::gather::llvm_answer;
pub use self::json::{AccessLine, JsonRemedy, place};
pub use self::location::clobber_of_location;
pub use self::loops::{
    Entry, HotLoop, InputFile, LineCosts, LoopsOptions, Report, RunProfile, RunVerdict, Trial,
    Underline,
};
pub use self::phi::describe_phi;
pub use self::prose::{MOST_REMEDIES, Prose, hazard_words, obstacle_words, remedy_paragraph};
pub use self::relations::{
    AccessEntry, access_entry, reader_hierarchy, readers, users, writer_hierarchy, writers,
};
pub use self::remedies::{
    Change, Compiler, CompilerOutput, Flag, Kept, KeptKind, LoadCount, Locals, Measured, NoIr,
    Position, Qualifier, Remedy, Replacement, SourceEdit, Test, TranslationUnit, recompile,
    suggest,
};
pub use self::signature::answer_signature;
pub use self::source_loops::{LoadCopy, SourceLoad, SourceLoop};
pub use self::vectorization::Remarks;
pub use self::why::{Question, WhyError, WhyFormat, WhyOptions, subject_on, why};
