//! Where the databases of a file lie: beside it or above it, or in a build folder there.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::database::{Database, Entry};
use super::directives::{Modules, leading_includes};
use super::flags;
use super::precompiled::Precompiled;
use crate::error::{Error, ErrorKind, Result};
use crate::language::Language;
use crate::paths::{is_build_folder, text_of};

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
    /// Those around each folder that was asked about.
    near: FxHashMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Default)]
pub(super) struct Index {
    /// The entries by the canonical path of their file, or of a source that a unity file includes.
    /// Files that are gone are left out.
    entries: BTreeMap<PathBuf, Vec<Entry>>,
    pub(super) precompiled: Vec<Precompiled>,
    /// The file of each named module, once one is asked for.
    modules: OnceCell<FxHashMap<String, PathBuf>>,
}

impl Index {
    pub(super) fn provider_of(&self, module: &str) -> Option<&Entry> {
        let provider = |file: &PathBuf| Some((Modules::of(&text_of(file)).provided?, file.clone()));
        let modules = self.modules.get_or_init(|| self.sources().filter_map(provider).collect());
        self.entries[modules.get(module)?].first()
    }

    fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.keys().filter(|file| Language::of(file) == Some(Language::C))
    }
}

impl Databases {
    /// Of several entries for a file, the nearest one that optimises wins.
    pub(super) fn find(&mut self, file: &Path) -> Result<Listing> {
        let mut listing = Listing::NoDatabase;
        let mut damage = None;
        for path in self.paths_for(file) {
            let index = self.index(&path).map_err(|error| _ = damage.get_or_insert(error));
            let Ok(index) = index else { continue };
            let entries = index.entries.get(file).map_or(&[][..], Vec::as_slice);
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
            let mut files =
                Vec::from_iter(index.sources().filter(|it| it.starts_with(folder)).cloned());
            if is_own && (files.is_empty() || is_build_folder(folder)) {
                files = index.sources().cloned().collect();
            }
            if !files.is_empty() {
                self.named.extend(is_own.then_some(path));
                return Ok(files);
            }
        }
        Ok(Vec::new())
    }

    pub(crate) fn lists(&mut self, file: &Path) -> bool {
        matches!(self.find(file), Ok(Listing::Listed(..)))
    }

    /// The sources of all the databases that might have listed `file`.
    pub(crate) fn files_around(&mut self, file: &Path) -> Vec<PathBuf> {
        let mut files = BTreeSet::new();
        for path in self.paths_for(file) {
            files.extend(self.index(&path).into_iter().flat_map(Index::sources).cloned());
        }
        files.into_iter().collect()
    }

    fn paths_for(&mut self, file: &Path) -> Vec<PathBuf> {
        let folder = file.parent().unwrap_or(file);
        let near = self.near.entry(folder.to_owned()).or_insert_with(|| around(folder));
        [&self.named[..], near].concat()
    }

    pub(super) fn index(&mut self, path: &Path) -> Result<&Index> {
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
    let (mut index, mut included) = (Index::default(), Vec::new());
    for entry in database.map_err(|error| damaged(error.to_string()))?.entries {
        let Some(file) = dunce::canonicalize(entry.source()).ok().filter(|it| it.is_file()) else {
            continue;
        };
        if let Some(output) = entry.precompiled_header() {
            index.precompiled.push(Precompiled { header: entry.source(), output });
            continue;
        }
        for name in leading_includes(&file).iter().map(Path::new) {
            if Language::of(name) == Some(Language::C) {
                let places = [file.parent().unwrap_or(&file), &entry.directory];
                let source = places.iter().find_map(|it| dunce::canonicalize(it.join(name)).ok());
                included.extend(source.map(|source| (source, entry.clone())));
            }
        }
        index.entries.entry(file).or_default().push(entry);
    }
    for (source, entry) in included {
        index.entries.entry(source).or_insert_with(|| vec![entry]);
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
