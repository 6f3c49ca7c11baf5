//! What LLVM's own tools write and read.
//!
//! `print` annotates IR as `opt` does. `history` follows an access through the dumps of a pass log.
//! `checks` keeps the `CHECK` lines of a lit test current. `diff` compares a dump with a fresh
//! MemorySSA, or one module with another.
//!
//! It is given texts, and may not run `opt` or any other program. It knows no editor.

mod checks;
mod diff;
#[cfg(test)]
#[path = "../../../tests/support/cursor.rs"]
mod fixture;
mod history;
mod print;

pub use self::checks::{
    ChecksAction, ChecksUpdate, RunOpt, checks_update_at, stale_checks, update_checks,
    update_checks_with,
};
pub use self::diff::{
    Diff, DiffInput, DumpOrigin, Stage, diff_dump, diff_modules, is_dump, stages,
};
pub use self::history::{
    Direction, Event, History, HistoryError, Subject, blocks_of_other_loops, callers,
    describe_last_change, functions_at_source, history, history_of_input, nearest_change,
};
pub use self::print::{PrintFormat, PrintMode, PrintOptions, annotated_function, print};
