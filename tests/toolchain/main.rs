//! Compiling, with the real clang, rustc and Cargo. Run it with `cargo test --test toolchain`.

mod clang;
mod project;
mod rust;
