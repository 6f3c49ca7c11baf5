//! LLVM's programs on `PATH`, which systems name with a version or without.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The program that the user chose, in a setting or else in the environment's `variable`.
pub(crate) fn chosen(setting: Option<PathBuf>, variable: &str) -> Option<PathBuf> {
    let choices = setting.into_iter().chain(env::var_os(variable).map(PathBuf::from));
    choices.into_iter().find(|program| !program.as_os_str().is_empty())
}

/// The chosen program, or else `name-N` for this version of LLVM, or else the newest.
pub(crate) fn nearest(
    name: &str,
    setting: Option<PathBuf>,
    variable: &str,
    version: u32,
) -> PathBuf {
    chosen(setting, variable).unwrap_or_else(|| {
        let found = versions(name);
        let best = found.iter().find(|it| it.0 == Some(version)).or(found.first());
        best.map_or(name.into(), |it| it.1.clone())
    })
}

/// Each `name-N` with its number, the highest first, and then each plain `name`.
pub(crate) fn versions(name: &str) -> Vec<(Option<u32>, PathBuf)> {
    let version = |path: &Path| {
        let file = path.file_name()?.to_str()?.strip_suffix(env::consts::EXE_SUFFIX)?;
        match file.strip_prefix(name)? {
            "" => Some(None),
            suffix => suffix.strip_prefix('-').unwrap_or(suffix).parse().ok().map(Some),
        }
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let files = env::split_paths(&path).flat_map(fs::read_dir).flatten().flatten();
    let mut found: Vec<_> =
        files.map(|file| file.path()).filter_map(|path| Some((version(&path)?, path))).collect();
    found.sort_by_key(|(version, _)| Reverse(*version));
    found
}
