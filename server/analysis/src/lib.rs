//! MemorySSA and alias analysis: IR in, facts out.

pub mod alias;
mod cancel;
pub mod cfg;
pub mod dump;
pub mod explain;
#[cfg(test)]
mod fixture;
pub mod globals_aa;
mod legality;
pub mod locals;
pub mod motion;
pub mod mssa;
pub mod points_to;
#[cfg(test)]
#[path = "../../../tests/support/random_flow.rs"]
mod random_flow;
pub mod semantics;
pub mod summaries;
pub mod verify;

pub use cancel::Cancellation;
