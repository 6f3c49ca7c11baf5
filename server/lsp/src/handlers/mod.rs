//! A file for each feature, which converts its parameters, asks the document, and converts the
//! result. `methods` is the table that leads to them.

mod accesses;
mod capabilities;
mod checks;
mod code_actions;
mod commands;
mod completion;
mod definition;
mod diagnostics;
mod disassemble;
mod explain;
#[cfg(debug_assertions)]
mod faults;
mod graph;
mod hints;
mod history;
mod hover;
mod large_files;
mod methods;
mod motion;
mod outline;
mod references;
mod rename;
mod settings;
mod source_line;

pub(super) use self::methods::service;
