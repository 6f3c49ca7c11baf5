//! What rustc's loop vectorizer says.
//!
//! Most of a Rust loop's places lie in the standard library, and are the same for all loops. Only
//! the remarks that go to files say which function they are about.

use std::fs;
use std::path::Path;

use yaml_rust2::{Yaml, YamlLoader};

/// As clang prints them, with ` in SYMBOL` after each place.
pub(super) fn read(folder: &Path) -> String {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let texts = files.filter_map(|it| fs::read_to_string(it.path()).ok());
    let remarks = texts.filter_map(|it| YamlLoader::load_from_str(&it).ok()).flatten();
    remarks.filter_map(|it| line(&it)).collect()
}

fn line(remark: &Yaml) -> Option<String> {
    let (place, function) = (&remark["DebugLoc"], remark["Function"].as_str()?);
    let file = place["File"].as_str().unwrap_or_default();
    let [line, column] = ["Line", "Column"].map(|it| place[it].as_i64().unwrap_or_default());
    let parts = remark["Args"].as_vec()?.iter().filter_map(|it| it["String"].as_str());
    Some(format!("{file}:{line}:{column} in {function}: remark: {}\n", String::from_iter(parts)))
}
