//! Why an access depends on what it does.
//!
//! `explanation` gathers all that is known into one value, with the `remedies` for it. `prose` and
//! `json` render that value.

mod census;
mod diagnostics;
mod edits;
mod explanation;
mod fixes;
mod globals_aa;
mod json;
mod prose;
mod relations;
mod remedies;
#[cfg(test)]
mod tests;
mod why;

pub(crate) use self::census::{LoadCopy, Region, SourceLoad};
pub(crate) use self::explanation::{Cause, Depth, Explanation, LlvmAnswer, Readers, Related};
pub use self::fixes::QuickFix;
pub(crate) use self::json::{JsonRemedy, Place, place};
pub(crate) use self::prose::{
    MOST_REMEDIES, Prose, hazard_words, obstacle_words, remedy_paragraph,
};
pub use self::relations::{AccessEntry, reader_hierarchy, writer_hierarchy};
pub(crate) use self::remedies::{
    Change, Flag, Qualifier, Remedy, SourceEdit, Tally, Test, TranslationUnit, recompile, suggest,
};
pub use self::remedies::{Compiler, NoIr};
pub use self::why::{Question, WhyError, WhyFormat, WhyOptions, why, why_compiled};
