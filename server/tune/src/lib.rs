//! From a run of the user's program to a measured patch.
//!
//! `edit` parses a source and makes a remedy's edits in it. It judges only the text: what is safe to
//! do with memory is `memssa-explain`'s to say.
//!
//! The crate serves `memssa` alone, and any release may change it.
#![doc(hidden)]

mod edit;

pub use self::edit::{keep_in_locals, qualify};
