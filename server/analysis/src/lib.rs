//! MemorySSA and alias analysis: IR in, facts out.

pub mod alias;
pub mod cfg;
pub mod explain;
#[cfg(test)]
mod fixture;
pub mod mssa;
pub mod verify;
