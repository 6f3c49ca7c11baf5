//! Tests that LLVM 22's own tools judge. Run them with `cargo test --test oracle`.

mod tools;
