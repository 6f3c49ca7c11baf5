//! What a file's name says of its contents.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    /// C, C++, Objective-C, OpenCL, CUDA or HIP: whatever clang compiles.
    C,
    Header,
    Rust,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()? {
            "c" | "cc" | "cpp" | "cxx" | "c++" | "C" | "i" | "ii" | "m" | "mm" | "cl" | "cu"
            | "hip" => Some(Language::C),
            "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "tcc" | "cuh" => Some(Language::Header),
            "rs" => Some(Language::Rust),
            _ => None,
        }
    }
}

/// Whether the name is that of source code, and so a matter for [`plan`](crate::plan).
pub fn is_source(path: &Path) -> bool {
    Language::of(path).is_some()
}
