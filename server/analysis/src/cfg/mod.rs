//! Control flow: the graph, dominance, loops and cycles.
//!
//! Everything here takes near-linear time and uses explicit stacks, whatever the graph's shape.

mod cycles;
mod dominators;
mod flow;
mod frontier;
mod graph;
mod groups;
mod loops;
mod preceding;
mod search;
#[cfg(test)]
mod tests;

pub use cycles::Cycles;
pub use dominators::DominatorTree;
pub use flow::Flow;
pub(crate) use frontier::{frontier_beyond, iterated_frontier};
pub use graph::Cfg;
pub use loops::{LoopId, Loops};
pub(crate) use preceding::PrecedingEvents;
