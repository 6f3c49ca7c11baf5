//! Edits of the files in a folder, alone or together, and their diff.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use memssa_explain::{Change, Remedy, Replacement};
use similar::TextDiff;

use crate::edit::{keep_in_locals, offset_of, words};

/// By the files' canonical paths.
#[derive(Clone, Default)]
pub(crate) struct Patch(BTreeMap<PathBuf, EditedFile>);

#[derive(Clone)]
struct EditedFile {
    original: Vec<u8>,
    /// In order.
    edits: Vec<Replacement>,
}

impl Patch {
    /// `None` unless it has edits, and all lie in `folder`. Its locals are named unlike those of
    /// `neighbours`.
    pub(crate) fn of(remedy: &Remedy, folder: &Path, neighbours: &[&Patch]) -> Option<Patch> {
        let mut files = BTreeMap::new();
        for edit in &remedy.edits {
            let path = dunce::canonicalize(Path::new(&edit.file))
                .ok()
                .filter(|it| it.starts_with(folder))?;
            if !files.contains_key(&path) {
                files.insert(
                    path.clone(),
                    EditedFile { original: fs::read(&path).ok()?, edits: Vec::new() },
                );
            }
            let file = files.get_mut(&path)?;
            let start = offset_of(&file.original, (edit.line, edit.column))?;
            let range = start..start + edit.length as usize;
            file.original.get(range.clone())?;
            file.edits.push((range, edit.text.clone()));
            file.edits.sort_by_key(|it| it.0.start);
        }
        if let (Change::Locals(locals), Some(file)) = (&remedy.change, files.values_mut().next()) {
            let texts = neighbours.iter().flat_map(|it| it.0.values()).flat_map(|it| &it.edits);
            let mut locals = locals.clone();
            locals.taken_names.extend(texts.flat_map(|it| words(&it.1)).map(str::to_owned));
            file.edits = keep_in_locals(&file.original, &locals)?.0;
        }
        (!files.is_empty()).then_some(Patch(files))
    }

    /// Whether one edits the stretch of text that the other was made for.
    pub(crate) fn overlaps(&self, other: &Patch) -> bool {
        let span =
            |file: &EditedFile| Some((file.edits.first()?.0.start, file.edits.last()?.0.end));
        self.0.iter().any(|(path, file)| {
            let spans = span(file).zip(other.0.get(path).and_then(span));
            spans.is_some_and(|(own, other)| own.0 <= other.1 && other.0 <= own.1)
        })
    }

    /// No two of `patches` may overlap.
    pub(crate) fn join<'a>(patches: impl IntoIterator<Item = &'a Patch>) -> Patch {
        let mut whole = Patch::default();
        for (path, file) in patches.into_iter().flat_map(|it| &it.0) {
            let known =
                whole.0.entry(path.clone()).and_modify(|it| it.edits.extend(file.edits.clone()));
            known.or_insert_with(|| file.clone()).edits.sort_by_key(|it| it.0.start);
        }
        whole
    }

    pub(crate) fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        self.0.iter().map(|(path, file)| (path.clone(), file.edited())).collect()
    }

    /// For `patch -p1` in `folder`.
    pub(crate) fn diff(&self, folder: &Path) -> Vec<u8> {
        let mut out = Vec::new();
        for (path, file) in &self.0 {
            let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
            // Only a tab tells `patch` that a name goes on after a space.
            let end = if name.contains(' ') { "\t" } else { "" };
            let edited = file.edited();
            let diff = TextDiff::from_lines(&file.original[..], &edited[..]);
            out.extend(format!("--- a/{name}{end}\n+++ b/{name}{end}\n").bytes());
            // The writer of a whole diff would replace the bytes that are not UTF-8.
            for hunk in diff.unified_diff().iter_hunks() {
                hunk.to_writer(&mut out).expect("a vector takes all bytes");
            }
        }
        out
    }
}

impl EditedFile {
    fn edited(&self) -> Vec<u8> {
        let mut text = self.original.clone();
        for (range, new) in self.edits.iter().rev() {
            text.splice(range.clone(), new.bytes());
        }
        text
    }
}
