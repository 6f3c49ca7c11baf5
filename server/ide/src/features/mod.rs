//! What users ask for. Each module adds methods to `Document`, and answers in plain data.

pub(crate) mod alias;
pub(crate) mod checks;
pub(crate) mod completion;
mod definition;
pub(crate) mod diagnostics;
mod excerpt;
pub(crate) mod explain;
pub(crate) mod graph;
pub(crate) mod hints;
pub(crate) mod history;
pub(crate) mod hover;
pub(crate) mod loops;
pub(crate) mod motion;
pub(crate) mod outline;
pub(crate) mod print;
pub(crate) mod references;
mod rename;
pub(crate) mod source_line;
