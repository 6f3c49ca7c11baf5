//! The real binary, driven over standard input and output as an editor drives it.

mod capabilities;
mod checks;
mod client;
mod commands;
mod diagnostics;
mod explain;
#[cfg(debug_assertions)]
mod faults;
mod features;
mod framing;
mod graph;
mod history;
mod lifecycle;
mod motion;
mod names;
mod random_edits;
mod released;
mod settings;
mod sync;
