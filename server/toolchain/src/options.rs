//! What the user has said of how to compile.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What followed `--`. If there is any, no database has a say in the flags.
    pub flags: Vec<String>,
    /// The clang to run. `MEMSSA_CLANG` comes next, then the database's, then one on `PATH`.
    pub clang: Option<PathBuf>,
    /// With it, a header or a module stands for a unit that uses its code, if there is one.
    pub has_code: Option<HasCode>,
}

/// Whether a module of IR has code from the file at a canonical path.
pub type HasCode = fn(ir: &str, file: &Path) -> bool;
