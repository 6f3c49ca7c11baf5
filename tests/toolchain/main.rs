//! Compiling, with the real compilers, Cargo, CMake and Meson. Run it with `cargo test --test toolchain`.

mod builds;
mod clang;
#[cfg(unix)]
mod harm;
mod opt;
mod packages;
mod project;
mod rust;
