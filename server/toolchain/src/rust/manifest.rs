//! The paths in a `Cargo.toml`.

use std::path::{Path, PathBuf};

use toml::Value;

use crate::paths::text_of;

/// What may be the files and folders that the manifest needs.
pub(super) fn named_paths(manifest: &Path) -> Vec<PathBuf> {
    let text = text_of(manifest);
    let (Some(folder), Ok(mut document)) = (manifest.parent(), toml::from_str(&text)) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    visit_strings("", &mut document, &mut |key, string| {
        if key == "path" || Path::new(string).is_relative() {
            paths.push(folder.join(string));
        }
    });
    // It may inherit from a workspace above.
    if document.get("workspace").is_none() && text.contains("workspace") {
        let mut above = folder.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
        paths.extend(above.find(|it| text_of(it).contains("workspace")));
    }
    paths
}

/// The manifest with each absolute `path` moved by `relocate`, or `None` if it has none.
pub(super) fn relocated(manifest: &Path, relocate: impl Fn(&Path) -> PathBuf) -> Option<String> {
    let original: Value = toml::from_str(&text_of(manifest)).ok()?;
    let mut document = original.clone();
    visit_strings("", &mut document, &mut |key, string| {
        if key == "path" && Path::new(string).is_absolute() {
            *string = relocate(Path::new(string)).to_string_lossy().into_owned();
        }
    });
    toml::to_string(&document).ok().filter(|_| document != original)
}

/// The parser limits how deep values nest.
fn visit_strings(key: &str, value: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
    match value {
        Value::String(string) => visit(key, string),
        Value::Array(values) => values.iter_mut().for_each(|it| visit_strings(key, it, visit)),
        Value::Table(table) => table.iter_mut().for_each(|(key, it)| visit_strings(key, it, visit)),
        Value::Integer(_) | Value::Float(_) | Value::Boolean(_) | Value::Datetime(_) => {}
    }
}
