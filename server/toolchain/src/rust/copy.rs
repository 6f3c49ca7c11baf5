//! A real copy of a project, in which a few files may differ.
//!
//! rustc cannot be told to read one file for another, Cargo writes `Cargo.lock` beside the manifest,
//! and a build script may write anywhere. Each file lies at its whole absolute path below the copy's
//! root, so that a path which climbs out of a package still arrives.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::io;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

use super::inventory::{Inventory, Item};
use super::manifest;

/// What was copied, by the originals' paths. `None` for a file that differs from its original.
type Record = BTreeMap<String, Option<Item>>;

pub(crate) struct ProjectCopy {
    root: PathBuf,
    /// Such as `C:`, which the paths in the copy leave out. Other systems have none.
    drive: String,
}

impl ProjectCopy {
    /// The copy in `root` of a project that holds `original`.
    pub(super) fn at(root: &Path, original: &Path) -> io::Result<ProjectCopy> {
        let drive = match original.components().next() {
            Some(Component::Prefix(prefix)) => prefix.as_os_str().to_string_lossy().into_owned(),
            _ => String::new(),
        };
        Ok(ProjectCopy { root: dunce::canonicalize(root)?, drive })
    }

    /// Brings the copy in `root` up to date, with `edits` in place of their files. Only what has
    /// changed is written, so Cargo builds no more than it must, and what a build script made stays.
    pub(crate) fn update(
        root: &Path,
        inventory: &Inventory,
        edits: &[(PathBuf, &[u8])],
    ) -> io::Result<ProjectCopy> {
        fs::create_dir_all(root)?;
        let copy =
            ProjectCopy::at(root, inventory.items.keys().next().map_or(Path::new(""), |it| it))?;
        let record_file = root.with_extension("json");
        let old: Record =
            serde_json::from_slice(&fs::read(&record_file).unwrap_or_default()).unwrap_or_default();
        let edit_of = |path: &Path| edits.iter().rfind(|it| it.0 == path).map(|it| it.1);
        let key = |path: &Path| path.to_string_lossy().into_owned();
        let items = inventory.items.iter();
        let new: Record = items
            .map(|(path, item)| (key(path), edit_of(path).is_none().then(|| item.clone())))
            .collect();
        let is_current =
            |key: &str| old.get(key).is_some_and(|it| it.is_some() && new.get(key) == Some(it));

        for key in old.keys().rev().filter(|key| !is_current(key)) {
            remove(&copy.image(Path::new(key)))?;
        }
        // If we are interrupted, the next run writes all this again.
        let unsure = new.iter().map(|(key, item)| (key, item.as_ref().filter(|_| is_current(key))));
        fs::write(&record_file, serde_json::to_vec(&BTreeMap::from_iter(unsure))?)?;
        for (path, item) in &inventory.items {
            if !is_current(&key(path)) || copy.image(path).symlink_metadata().is_err() {
                copy.write(path, item, edit_of(path))?;
            }
        }
        fs::write(&record_file, serde_json::to_vec(&new)?)?;
        Ok(copy)
    }

    /// The file is as new as this moment, whatever the original's date, so that Cargo sees the change.
    fn write(&self, path: &Path, item: &Item, edit: Option<&[u8]>) -> io::Result<()> {
        let image = self.image(path);
        if *item != Item::Folder {
            remove(&image)?;
        }
        match item {
            Item::Folder => fs::create_dir_all(image),
            Item::Link(target) => link(&self.image(target), &image, target.is_dir()),
            Item::GitObjects => {
                fs::create_dir_all(image.join("info"))?;
                fs::write(image.join("info/alternates"), path.as_os_str().as_encoded_bytes())
            }
            Item::File { .. } => {
                if let Some(contents) = edit {
                    return fs::write(image, contents);
                }
                if path.ends_with("Cargo.toml")
                    && let Some(text) = manifest::relocated(path, |it| self.image(it))
                {
                    return fs::write(image, text);
                }
                // The user's own build could not read it either.
                let Ok(mut original) = File::open(path) else { return Ok(()) };
                io::copy(&mut original, &mut File::create(&image)?)?;
                fs::set_permissions(image, original.metadata()?.permissions())
            }
        }
    }

    /// Where an absolute path lies in the copy.
    pub(crate) fn image(&self, path: &Path) -> PathBuf {
        let names = path
            .components()
            .filter(|it| matches!(it, Component::Normal(_) | Component::ParentDir));
        self.root.join(PathBuf::from_iter(names))
    }

    /// `None` for a path outside the copy.
    pub(super) fn original(&self, image: &Path) -> Option<PathBuf> {
        Some(
            Path::new(&self.drive)
                .join(MAIN_SEPARATOR_STR)
                .join(image.strip_prefix(&self.root).ok()?),
        )
    }

    /// Makes a message name the originals.
    pub(crate) fn restore_message(&self, message: &str) -> String {
        message.replace(&*self.root.to_string_lossy(), &self.drive)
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
        let drive = format!("\"{}", self.drive.replace('\\', r"\\"));
        let mut restored = String::with_capacity(ir.len());
        for line in ir.split_inclusive('\n') {
            if line.starts_with('!') && line.contains("!DIFile(") {
                restored += &line.replace(&root, &drive);
            } else {
                restored += line;
            }
        }
        restored
    }
}

/// It follows no link.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        // On Windows a link to a folder goes as a folder does.
        Ok(_) => fs::remove_file(path).or_else(|_| fs::remove_dir(path)),
        Err(_) => Ok(()),
    }
}

#[cfg(unix)]
fn link(target: &Path, link: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn link(target: &Path, link: &Path, is_folder: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}
