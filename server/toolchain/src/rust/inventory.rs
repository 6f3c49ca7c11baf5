//! Which files a build may read, so that a copy of them builds as the original does.
//!
//! These are the project's folders, and whatever a manifest or a Rust file there names by a relative
//! path. Only a build could tell exactly, so any string that is the name of a file counts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::manifest;
use crate::language::is_source;
use crate::paths::{is_build_folder, text_of};

/// In bytes. A larger file is taken for data, unless something names it.
const LARGEST_UNNAMED: u64 = 8 << 20;
/// In bytes, with each file as at least one block.
const LARGEST_COPY: u64 = 2 << 30;
const BLOCK: u64 = 4096;

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub(super) enum Item {
    Folder,
    File {
        length: u64,
        modified: SystemTime,
    },
    /// One of the user's own, with where it leads in the end.
    Link(PathBuf),
    /// Git's store of objects, which a copy can borrow.
    GitObjects,
}

#[derive(Default)]
pub(crate) struct Inventory {
    /// By paths that lead through no link.
    pub(super) items: BTreeMap<PathBuf, Item>,
    project: PathBuf,
    size: u64,
    listed: BTreeSet<PathBuf>,
    /// What is named, and not yet looked at.
    pending: Vec<PathBuf>,
    named: BTreeSet<PathBuf>,
}

impl Inventory {
    /// Of `paths` and all that they name. No folder above `project` is taken whole.
    pub(crate) fn of(project: &Path, paths: &[PathBuf]) -> io::Result<Inventory> {
        let mut inventory =
            Inventory { project: project.into(), pending: paths.to_vec(), ..Inventory::default() };
        while let Some(path) = inventory.pending.pop() {
            inventory.add_named(&path);
            if inventory.size > LARGEST_COPY {
                return Err(io::Error::other(format!(
                    "the build runs in a copy of {}, which would be larger than the limit of {} \
                     GiB. Put a file CACHEDIR.TAG into the folders that it does not need",
                    project.display(),
                    LARGEST_COPY >> 30
                )));
            }
        }
        Ok(inventory)
    }

    /// Of `files`, and nothing that they name.
    pub(super) fn of_only(files: &[PathBuf]) -> Inventory {
        let mut inventory = Inventory::default();
        for file in files {
            if let Some(file) = inventory.follow(file) {
                inventory.add_file(&file, u64::MAX);
            }
        }
        inventory
    }

    fn add_named(&mut self, path: &Path) {
        let Some(path) = self.follow(path) else { return };
        if path.is_dir() {
            return self.add_folder(&path);
        }
        self.add_file(&path, u64::MAX);
        // A source needs its headers or its modules.
        if let Some(folder) = path.parent().filter(|_| is_source(&path))
            && !self.listed.contains(folder)
        {
            self.add_folder(folder);
            self.listed.insert(folder.to_owned());
            children(folder).filter(|it| is_source(it)).for_each(|it| self.name(it));
        }
    }

    /// Adds the folders and links on the way to `path`, and gives its canonical form.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(part);
            if real.is_symlink() {
                let target = self.follow(&dunce::canonicalize(&real).ok()?)?;
                self.items.insert(real, Item::Link(target.clone()));
                real = target;
            } else if real.is_dir() {
                self.items.entry(real.clone()).or_insert(Item::Folder);
            }
        }
        Some(real)
    }

    fn add_folder(&mut self, top: &Path) {
        let mut folders = vec![top.to_owned()];
        while let Some(folder) = folders.pop().filter(|_| self.size <= LARGEST_COPY) {
            let is_in_git = || folder.with_file_name("HEAD").is_file();
            let is_above = self.project.starts_with(&folder) && self.project != folder;
            let is_foreign = is_build_folder(&folder) && !folder.join("Cargo.toml").exists()
                || folder.ends_with("node_modules")
                || folder.ends_with("lfs") && is_in_git();
            if is_above || is_foreign || !self.listed.insert(folder.clone()) {
                continue;
            }
            if folder.ends_with("objects") && is_in_git() {
                self.items.insert(folder, Item::GitObjects);
                continue;
            }
            for path in children(&folder) {
                if path.is_symlink() {
                    // A folder behind a link may be anything, so it comes only if it is named.
                    if let Some(target) = self.follow(&path) {
                        self.add_file(&target, LARGEST_UNNAMED);
                    }
                } else if path.is_dir() {
                    // Cargo reads a vendored crate where it lies.
                    if !path.join(".cargo-checksum.json").exists() {
                        folders.push(path);
                    }
                } else {
                    self.add_file(&path, LARGEST_UNNAMED);
                }
            }
            self.items.insert(folder, Item::Folder);
        }
    }

    fn add_file(&mut self, file: &Path, largest: u64) {
        let Ok(metadata) = file.metadata() else { return };
        if !metadata.is_file() || metadata.len() > largest || self.items.contains_key(file) {
            return;
        }
        let modified =
            metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH).max(SystemTime::UNIX_EPOCH);
        self.items.insert(file.to_owned(), Item::File { length: metadata.len(), modified });
        self.size += metadata.len().max(BLOCK);
        if file.ends_with("Cargo.toml") {
            manifest::named_paths(file).into_iter().for_each(|path| self.name(path));
        } else if file.extension().is_some_and(|it| it == "rs") {
            // The compiler starts a path at the file, and a build script or a macro at the package.
            let package = file.ancestors().find(|it| it.join("Cargo.toml").is_file());
            for name in relative_paths(&text_of(file)) {
                file.parent().into_iter().chain(package).for_each(|it| self.name(it.join(name)));
            }
        }
    }

    fn name(&mut self, path: PathBuf) {
        if path.exists() && self.named.insert(path.clone()) {
            self.pending.push(path);
        }
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The strings of Rust source, and the names of its modules. In `"{root}/../a"` and `"/../a"`, what
/// is missing at the start is taken for the package's folder.
fn relative_paths(text: &str) -> BTreeSet<&str> {
    let strings = text.split('"').filter(|it| !it.contains('\n'));
    let strings = strings.filter_map(|it| it.rsplit(['}', '=']).next());
    let modules = text.split("mod ").skip(1).filter_map(|it| Some(it.split_once(';')?.0));
    let paths = strings.chain(modules).map(|it| it.trim_start_matches('/'));
    paths.filter(|it| !it.contains('\n') && Path::new(it).is_relative()).collect()
}
