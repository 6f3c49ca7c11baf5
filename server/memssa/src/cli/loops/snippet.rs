//! An entry with its lines of source, in which the loads and their writer are underlined.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use memssa_explain::{Entry, Underline};
use memssa_source::SourceFrame;

use crate::cli::compile::read_source;
use crate::cli::terminal::shown;

/// In colour. A file that cannot be read here is left out.
pub(super) fn render(entry: &Entry) -> String {
    let mut underlines = Vec::from_iter(&entry.underlines);
    underlines.sort_by_key(|it| (it.source.path(), it.source.line, it.source.column));
    let mut group = Group::with_title(Level::WARNING.no_name().primary_title(&entry.heading));
    for in_file in underlines.chunk_by(|first, next| first.source.path() == next.source.path()) {
        let Some(bytes) = read_source(&in_file[0].source.path()) else { continue };
        let text = as_text(&bytes);
        let annotations = Vec::from_iter(in_file.iter().filter_map(|it| {
            let kind = if it.is_writer { AnnotationKind::Context } else { AnnotationKind::Primary };
            Some(kind.span(span(&text, it)?).label(it.label.as_str()))
        }));
        let name = file_name(&in_file[0].source);
        let other_file = (!entry.heading.starts_with(&format!("{name}:"))).then_some(name);
        if !annotations.is_empty() {
            group = group.element(Snippet::source(text).path(other_file).annotations(annotations));
        }
    }
    let notes = entry.notes.iter().map(|(word, text)| Level::NOTE.with_name(*word).message(text));
    let picture = Renderer::styled().render(&[group.elements(notes)]);
    entry.loads.iter().fold(picture, |text, line| text + "\n" + line)
}

/// Each byte keeps its offset, since a compiler's columns count bytes.
fn as_text(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.map(|it| it.valid().to_owned() + &"?".repeat(it.invalid().len())).collect()
}

/// A compiler gives only a start. The name or the operator there stands for the rest.
fn span(text: &str, Underline { source, .. }: &Underline) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let above: usize = lines.by_ref().take(source.line as usize - 1).map(str::len).sum();
    let line = lines.next()?.trim_end();
    let Some(column) = (source.column as usize).checked_sub(1) else {
        return Some(above + line.len() - line.trim_start().len()..above + line.len());
    };
    let rest = line.get(column..)?;
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let after = match rest.trim_start_matches('*') {
        name if name.starts_with(is_in_name) => name.trim_start_matches(is_in_name),
        _ => rest.trim_start_matches(|it| "-+*/%&|^<>=".contains(it)),
    };
    let length = (rest.len() - after.len()).max(rest.chars().next()?.len_utf8());
    Some(above + column..above + column + length)
}

/// As an editor that runs in the current folder can open it.
pub(super) fn file_name(source: &SourceFrame) -> String {
    let path = source.path();
    // A build in another folder names its sources through `..`.
    let has_detour = path.components().any(|it| it == std::path::Component::ParentDir);
    shown(&has_detour.then(|| dunce::canonicalize(&path).ok()).flatten().unwrap_or(path))
}
