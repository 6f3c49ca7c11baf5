//! Tests that LLVM 22's own tools judge. Run them with `cargo test --test oracle`.

mod advice;
mod alias;
mod checks;
mod code_actions;
mod control_flow;
mod corpus_fixes;
mod csmith;
mod dumps;
mod fixes;
#[path = "../support/fixtures.rs"]
mod fixtures;
mod folder;
mod globals_aa;
mod history;
mod input;
mod locals;
mod loops;
mod manual;
mod motion;
mod names;
mod passes;
#[path = "../support/random_flow.rs"]
mod random_flow;
#[path = "../support/random_module.rs"]
mod random_module;
#[path = "../support/random_program/mod.rs"]
mod random_program;
mod recordings;
mod source_twins;
mod sources;
mod tools;
mod tuning;
mod verdicts;
mod writers;
