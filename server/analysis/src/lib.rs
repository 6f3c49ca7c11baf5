//! MemorySSA and alias analysis: IR in, facts out.

pub mod alias;
mod cancel;
pub mod cfg;
pub mod explain;
#[cfg(test)]
mod fixture;
mod globals_aa;
#[doc(hidden)]
pub mod internal;
mod legality;
pub mod motion;
pub mod mssa;
pub mod points_to;
#[cfg(test)]
#[path = "../../../tests/support/random_flow.rs"]
mod random_flow;
mod semantics;
mod summaries;
pub mod verify;
