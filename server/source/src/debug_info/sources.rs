//! The source files of a module: which are the user's, and which of their functions have code.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ir_grammar::{Item, MetadataSyntax};
use memchr::memmem::Finder;
use memssa_document::Document;

use super::{Nodes, SourceFrame};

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
    LIBRARIES.iter().any(|library| slashed.contains(library))
        && !document.claimed_files.contains(Path::new(path))
}

/// Where each function starts that has code in the module, if only inlined.
pub fn compiled_functions(document: &Document) -> Vec<SourceFrame> {
    let finder = Finder::new("DISPFlagDefinition");
    let items = document.items_in(0..document.len()).filter(|it| it.definition().is_none());
    let frames = items.filter_map(|item| {
        finder.find(item.text().as_bytes())?;
        let Item::Metadata(MetadataSyntax::Debug(node)) = &**item.parsed() else { return None };
        Nodes(item.part()).frame(node, |_| None)
    });
    frames.collect()
}
