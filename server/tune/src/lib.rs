//! From a run of the user's program to a measured patch.
//!
//! `edit` parses a source and makes a remedy's edits in it. It judges only the text: what is safe to
//! do with memory is `memssa-explain`'s to say. `profile` reads what profilers write. `bench` builds
//! and runs the program with and without a `patch`, and `trials` chooses the edits to keep.
//!
//! The crate serves `memssa` alone, and any release may change it.
#![doc(hidden)]

mod bench;
mod edit;
mod patch;
mod profile;
mod trials;

pub use self::bench::{Bench, Commands};
pub use self::edit::{keep_in_locals, qualify};
pub use self::profile::read_profile;
pub use self::trials::{Tuning, tune};
