//! Rust, through rustc for a lone file and through Cargo for a package.

mod cargo;
mod copy;
mod flags;
mod generics;
mod inventory;
mod manifest;
mod remarks;
mod rustc;
mod workspace;

pub(crate) use self::cargo::CargoTarget;
pub(crate) use self::copy::ProjectCopy;
pub use self::generics::{GenericFunction, generic_functions};
pub(crate) use self::inventory::Inventory;
pub(crate) use self::rustc::Rustc;
pub(crate) use self::workspace::Workspace;

const IF_MISSING: &str = "Compiling Rust needs rustc and Cargo on PATH: install them with rustup. Files of IR need neither";
