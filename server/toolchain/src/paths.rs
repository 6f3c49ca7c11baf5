//! Small questions about files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};

pub(crate) fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path)
        .map_err(|error| Error::new(ErrorKind::WrongCall, path, error.to_string()))
}

/// A path as an argument, which no compiler takes for a flag or for a file of flags.
pub(crate) fn as_operand(path: &Path) -> PathBuf {
    let is_misread = matches!(path.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@'));
    if is_misread { Path::new(".").join(path) } else { path.to_owned() }
}

/// Whether a build tool made the folder for its output.
pub(crate) fn is_build_folder(folder: &Path) -> bool {
    // Cargo tags its folder only if it has made that itself.
    let signs = ["CACHEDIR.TAG", ".fingerprint", "CMakeCache.txt", "meson-private", "pyvenv.cfg"];
    signs.iter().any(|it| folder.join(it).exists())
}

/// The home folder and those above it hold far more than one project.
pub(crate) fn may_be_project(folder: &Path) -> bool {
    folder.parent().is_some() && dirs::home_dir().is_none_or(|home| !home.starts_with(folder))
}

pub(crate) fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().take_while(|it| may_be_project(it)).find(|it| it.join(".git").exists())
}

/// For a look at a source. It is empty unless it is a plain file, since a pipe might never end.
pub(crate) fn text_of(file: &Path) -> String {
    let bytes = if file.is_file() { fs::read(file).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}

/// Whether the text of `source` has the name of `file`, as it would to include it.
pub(crate) fn mentions(source: &Path, file: &Path) -> bool {
    file.file_name().is_some_and(|name| text_of(source).contains(&*name.to_string_lossy()))
}
