//! MemorySSA: the graph of accesses, LLVM's answers on it, and their spelling.
//!
//! The graph knows no aliasing: each access points at the nearest def. What LLVM's walker and use
//! optimiser make of it is kept apart, in [`Clobbers`], since the two can disagree.

mod answer;
mod build;
mod clobbers;
mod graph;
mod invariant_group;
mod locations;
mod optimize;
mod print;
#[cfg(test)]
mod tests;
mod translate;
mod update;
mod verify;
mod walk;

pub use answer::{Cause, Clobber};
pub use clobbers::{CHECK_LIMIT, Clobbers, Mode};
pub use graph::{Access, AccessId, MemorySsa};
pub use print::{Piece, Printer};
pub(crate) use translate::Translator;
pub(crate) use walk::Walker;
