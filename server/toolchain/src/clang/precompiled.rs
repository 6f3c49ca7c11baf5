//! Precompiled headers, which are read as text.
//!
//! One fits only the compiler and the flags that made it, and may be out of date or not yet built.

use std::path::{Path, PathBuf};

use super::flags::Flag;
use crate::language::Language;

const EXTENSIONS: [&str; 2] = ["pch", "gch"];

/// A header that a database precompiles.
pub(super) struct Precompiled {
    pub(super) header: PathBuf,
    pub(super) output: PathBuf,
}

/// Makes the flags of a command that runs in `directory` name headers in place of what was made of them.
pub(super) fn read_as_text(flags: Vec<Flag>, directory: &Path, known: &[Precompiled]) -> Vec<Flag> {
    let folders = flags.iter().filter_map(|flag| flag.value_of("-I")).map(|it| directory.join(it));
    let folders = Vec::from_iter([directory.to_owned()].into_iter().chain(folders));
    let made_of = |output: &Path| Some(known.iter().find(|it| it.output == output)?.header.clone());
    let outputs_for = |name: &str| {
        let paths = folders.iter().map(|folder| folder.join(name));
        Vec::from_iter(paths.flat_map(|path| EXTENSIONS.map(|it| path.with_added_extension(it))))
    };
    // The driver would take a precompiled file beside the header in its place. The frontend does not.
    let is_precompiled = |flag: &Flag| {
        flag.word == "-include-pch"
            || flag.value_of("-include").is_some_and(|name| {
                outputs_for(name).iter().any(|it| it.exists() || made_of(it).is_some())
            })
    };
    if !flags.iter().any(is_precompiled) {
        return flags;
    }
    let (mut rewritten, mut included) = (Vec::new(), Vec::new());
    for flag in flags {
        let header = if flag.word == "-include-pch" {
            let output = directory.join(flag.value_of("-include-pch").unwrap_or_default());
            made_of(&output).or_else(|| Some(output.with_extension("")).filter(|it| it.is_file()))
        } else {
            let header =
                |name| outputs_for(name).iter().find_map(|it| made_of(it)).unwrap_or(name.into());
            flag.value_of("-include").map(header)
        };
        let Some(header) = header else {
            rewritten.push(flag);
            continue;
        };
        // CMake names both the header and what it made of it. Its entry is a stub that includes it.
        let is_stub =
            Language::of(&header) == Some(Language::C) && header.with_extension("").is_file();
        let header = if is_stub { header.with_extension("") } else { header };
        if !included.contains(&directory.join(&header)) {
            included.push(directory.join(&header));
            rewritten.push(Flag::for_frontend("-include", &header.to_string_lossy()));
        }
    }
    rewritten
}

pub(super) fn is_output(path: &Path) -> bool {
    path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it))
}
