//! Textual LLVM IR to IR with spans.
