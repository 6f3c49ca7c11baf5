//! `memssa diff`: two MemorySSAs, compared whatever their numbers.
//!
//! `dumps` holds a dump against a fresh build, and `modules` one module against another. Both make a
//! `report`. `stages` cuts a pipeline after each of its passes.

mod dumps;
mod modules;
mod report;
mod stages;
#[cfg(test)]
mod tests;

pub use self::dumps::{DumpOrigin, diff_dump, is_dump};
pub use self::modules::diff_modules;
pub use self::report::{Diff, DiffInput};
pub use self::stages::{Stage, stages};
