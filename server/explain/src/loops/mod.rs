//! The loads and stores that stay in their loops though their address does not change.
//!
//! `survey` makes a [`Report`] of a module. That is plain data, so the reports of a whole project
//! can be joined without keeping its IR. `trials` has the compiler judge the remedies, and `text`
//! and `json` render the result.

mod causes;
mod heat;
mod json;
mod names;
mod profile;
mod report;
mod runs;
mod shares;
mod stores;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod trials;

pub use self::heat::{LineCosts, RunProfile};
pub use self::report::{InputFile, Report};
pub use self::runs::{HotLoop, RunVerdict};
pub use self::survey::LoopsOptions;
pub use self::text::{Entry, Underline};
pub use self::trials::Trial;
