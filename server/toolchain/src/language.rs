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
            _ if is_module_interface(path) => Some(Language::C),
            "c" | "cc" | "cpp" | "cxx" | "c++" | "C" | "i" | "ii" | "m" | "mm" | "cl" | "cu"
            | "hip" => Some(Language::C),
            "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp" | "tpp" | "tcc" | "cuh" => {
                Some(Language::Header)
            }
            "rs" => Some(Language::Rust),
            _ => None,
        }
    }
}

pub(crate) fn is_module_interface(path: &Path) -> bool {
    let extension = path.extension().and_then(|it| it.to_str());
    matches!(extension, Some("cppm" | "ccm" | "cxxm" | "c++m" | "ixx" | "mpp"))
}

/// Whether the name is that of source code, and so a matter for [`plan`](crate::plan).
pub fn is_source(path: &Path) -> bool {
    Language::of(path).is_some()
}
