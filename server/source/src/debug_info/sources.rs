//! The source files of a module: which are the user's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memssa_document::Document;

/// What the paths of standard libraries, system headers and downloaded crates contain.
const LIBRARIES: [&str; 10] = [
    "/rustc/",
    "/rustlib/",
    "/rust/deps/",
    "/.cargo/registry/",
    "/usr/include/",
    "/usr/lib/",
    "/include/c++/",
    "/lib/clang/",
    ".sdk/",
    "/Microsoft Visual Studio/",
];

/// Says that these files are the user's, even if their paths look like a library's.
pub fn claim_files(document: &mut Document, files: impl IntoIterator<Item = PathBuf>) {
    document.claimed_files = Arc::new(files.into_iter().collect());
}

pub fn is_library_file(document: &Document, path: &str) -> bool {
    let slashed = path.replace('\\', "/");
    let mut folders = slashed.match_indices(['/', '.']).map(|(at, _)| &slashed[at..]);
    folders.any(|rest| LIBRARIES.iter().any(|library| rest.starts_with(library)))
        && !document.claimed_files.contains(Path::new(path))
}
