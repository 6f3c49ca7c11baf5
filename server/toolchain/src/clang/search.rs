//! Where the databases of a file lie: beside it or above it, or in a build folder there.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::database::{Database, Entry};
use super::flags;
use crate::error::{Error, ErrorKind, Result};
use crate::language::Language;

const NAME: &str = "compile_commands.json";

/// How the names of build folders start.
const BUILD_FOLDERS: [&str; 4] = ["build", "_build", "cmake-build", "out"];

pub(super) enum Listing {
    /// The database and the entry.
    Listed(PathBuf, Entry),
    /// The nearest database, which lacks the file as all the others do.
    Unlisted(PathBuf),
    NoDatabase,
}

/// The databases that were read so far, by their paths.
#[derive(Default)]
pub(crate) struct Databases {
    read: FxHashMap<PathBuf, Result<Index>>,
    /// Those of the folders that the user named, which may lie anywhere.
    named: Vec<PathBuf>,
}

/// A database's entries by the canonical path of their file. Files that are gone are left out.
type Index = FxHashMap<PathBuf, Vec<Entry>>;

impl Databases {
    /// Of several entries for a file, the nearest one that optimises wins.
    pub(super) fn find(&mut self, file: &Path) -> Result<Listing> {
        let mut listing = Listing::NoDatabase;
        let mut damage = None;
        let mut paths = self.named.clone();
        paths.extend(around(file.parent().unwrap_or(file)));
        for path in paths {
            let index = self.index(&path).map_err(|error| _ = damage.get_or_insert(error));
            let Ok(index) = index else { continue };
            let entries = index.get(file).map_or(&[][..], Vec::as_slice);
            let optimises =
                |it: &&Entry| it.command().is_ok_and(|it| flags::is_optimised(&it.flags));
            if let Some(entry) = entries.iter().find(optimises) {
                return Ok(Listing::Listed(path, entry.clone()));
            }
            listing = match (listing, entries.first()) {
                (nearer @ Listing::Listed(..), _) | (nearer @ Listing::Unlisted(_), None) => nearer,
                (Listing::Unlisted(_) | Listing::NoDatabase, Some(entry)) => {
                    Listing::Listed(path, entry.clone())
                }
                (Listing::NoDatabase, None) => Listing::Unlisted(path),
            };
        }
        damage.filter(|_| !matches!(listing, Listing::Listed(..))).map_or(Ok(listing), Err)
    }

    /// The files under `folder` in the nearest database that has any. A build folder stands for all
    /// the files of its own database, wherever they lie.
    pub(crate) fn files_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        for path in around(folder) {
            let is_own = path.parent() == Some(folder);
            let index = self.index(&path)?;
            let all = index.keys().filter(|file| Language::of(file) == Some(Language::C));
            let mut files =
                Vec::from_iter(all.clone().filter(|it| it.starts_with(folder)).cloned());
            if is_own && (files.is_empty() || folder.join("CMakeCache.txt").exists()) {
                files = all.cloned().collect();
            }
            if !files.is_empty() {
                self.named.extend(is_own.then_some(path));
                files.sort();
                return Ok(files);
            }
        }
        Ok(Vec::new())
    }

    fn index(&mut self, path: &Path) -> Result<&Index> {
        let index = self.read.entry(path.to_owned()).or_insert_with(|| read(path));
        index.as_ref().map_err(Error::clone)
    }
}

fn read(path: &Path) -> Result<Index> {
    let damaged = |cause: String| {
        let message = format!("{cause}. Make the database again, or give the flags after `--`");
        Error::new(ErrorKind::Rejected, path, message)
    };
    let bytes = fs::read(path).map_err(|error| damaged(error.to_string()))?;
    let database = Database::parse(&bytes, path.parent().unwrap_or(path));
    let mut index = Index::default();
    for entry in database.map_err(|error| damaged(error.to_string()))?.entries {
        if let Ok(file) = entry.directory.join(&entry.file).canonicalize() {
            index.entry(file).or_default().push(entry);
        }
    }
    Ok(index)
}

/// The databases that may list a file of `folder`, the nearest first. The user may also stand in a
/// build folder that lies elsewhere.
fn around(folder: &Path) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for above in folder.ancestors() {
        let builds = subfolders(above).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            BUILD_FOLDERS.iter().any(|start| name.starts_with(start))
        });
        places.push(above.to_owned());
        for build in builds {
            // Presets make `build/release` and its like.
            let presets = subfolders(&build);
            places.push(build);
            places.extend(presets);
        }
    }
    places.extend(std::env::current_dir());
    places.into_iter().map(|place| place.join(NAME)).filter(|path| path.is_file()).collect()
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| !it.is_file()));
    let mut paths = Vec::from_iter(folders.map(|entry| entry.path()));
    paths.sort();
    paths.into_iter()
}
