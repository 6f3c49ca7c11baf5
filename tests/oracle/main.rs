//! Tests that LLVM 22's own tools judge. Run them with `cargo test --test oracle`.

mod control_flow;
mod input;
mod motion;
#[path = "../support/random_flow.rs"]
mod random_flow;
#[path = "../support/random_program/mod.rs"]
mod random_program;
mod tools;
