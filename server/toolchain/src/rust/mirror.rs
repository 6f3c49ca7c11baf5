//! A picture of the file system in which a few files differ.
//!
//! rustc cannot be told to read one file for another, and Cargo writes `Cargo.lock` beside the
//! manifest. So they work in a mirror: the folders on the way to each such file are real, and all
//! else in them is a link to the original. Paths that climb out of a package still arrive.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

pub(super) struct Mirror {
    root: PathBuf,
}

impl Mirror {
    /// Makes `root` anew. What is written into one of `folders` stays in the mirror, unless it goes
    /// through a link. All paths are canonical. Of two versions of a file, the last counts.
    pub(super) fn new(
        root: PathBuf,
        folders: &[&Path],
        files: &[(PathBuf, &[u8])],
    ) -> io::Result<Mirror> {
        if root.exists() {
            // It does not follow links.
            fs::remove_dir_all(&root)?;
        }
        fs::create_dir_all(&root)?;
        let mirror = Mirror { root: root.canonicalize()? };
        let parents = files.iter().filter_map(|(file, _)| file.parent());
        let real: BTreeSet<_> =
            folders.iter().copied().chain(parents).flat_map(Path::ancestors).collect();
        // The links come last, so that nothing is written through one.
        for folder in &real {
            fs::create_dir_all(mirror.image(folder))?;
        }
        for (file, contents) in files {
            fs::write(mirror.image(file), contents)?;
        }
        for entry in real.iter().flat_map(fs::read_dir).flatten().flatten() {
            let (original, image) = (entry.path(), mirror.image(&entry.path()));
            if image.symlink_metadata().is_err() {
                link(&original, &image)?;
            }
        }
        Ok(mirror)
    }

    /// Where an absolute path lies in the mirror.
    pub(super) fn image(&self, path: &Path) -> PathBuf {
        let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
        self.root.join(PathBuf::from_iter(names))
    }

    /// Makes a message name the originals.
    pub(super) fn restore_message(&self, message: &str) -> String {
        message.replace(&*self.root.to_string_lossy(), "")
    }

    /// Makes debug information name the originals. Other strings have their length in their type.
    pub(super) fn restore_ir(&self, ir: &str) -> String {
        let mut root = String::from("\"");
        for &byte in self.root.as_os_str().as_encoded_bytes() {
            match byte {
                b'\\' => root += r"\\",
                b' '..=b'~' if byte != b'"' => root.push(byte.into()),
                _ => _ = write!(root, "\\{byte:02X}"),
            }
        }
        let mut restored = String::with_capacity(ir.len());
        for line in ir.split_inclusive('\n') {
            if line.starts_with('!') && line.contains("!DIFile(") {
                restored += &line.replace(&root, "\"");
            } else {
                restored += line;
            }
        }
        restored
    }
}

#[cfg(unix)]
fn link(original: &Path, image: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, image)
}

#[cfg(windows)]
fn link(original: &Path, image: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if original.is_dir() { symlink_dir(original, image) } else { symlink_file(original, image) }
}
