//! MemorySSA and alias analysis: IR in, facts out.

pub mod cfg;
#[cfg(test)]
mod fixture;
