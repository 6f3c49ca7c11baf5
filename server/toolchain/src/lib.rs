//! All that runs another program: clang, rustc, Cargo, `opt`, `llvm-reduce` and `llvm-dis`. Text comes out.
//!
//! [`plan`] turns the files and folders that a user names into [`Unit`]s, each of which compiles to
//! one module of IR, as it is or with a [`Trial`]. No shell is involved, and nothing is written into
//! the user's tree or build folders.
//!
//! The crate serves `memssa` alone, and any release may change it.
#![doc(hidden)]

mod bitcode;
mod clang;
mod cleanup;
mod depfile;
mod error;
mod holder;
mod installed;
mod job;
mod language;
mod opt;
mod options;
mod parallel;
mod pass_log;
mod paths;
mod perf;
mod plan;
mod process;
mod reduce;
mod rust;
mod unit;
mod workbench;

pub use bitcode::{disassemble, is_bitcode};
pub use clang::Database;
pub use cleanup::clean_up_on_signals;
pub use error::{Error, ErrorKind};
pub use job::Compiled;
pub use language::is_source;
pub use opt::{Opt, OptOutput};
pub use options::{HasCode, Options};
pub use parallel::on_all_cores;
pub use pass_log::Logged;
pub use perf::perf_report;
pub use plan::plan;
pub use process::quoted;
pub use reduce::reduce;
pub use rust::{GenericFunction, generic_functions};
pub use unit::{Trial, Unit};
pub use workbench::{Ending, Workbench, Written};
