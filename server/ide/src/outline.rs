//! The outline of a document, the search for symbols in it, and folding.

use std::ops::Range;

use ir_grammar::{Identifier, ItemKind, Name, Token, tokens};
use memssa_document::{Document, FunctionView, ItemRef, demangle, short_name};

/// A longer document's outline has no blocks. Finding them takes parsing, and editors ask for the
/// outline after every edit.
const LONGEST_WITH_BLOCKS: usize = 1 << 20;
const UNTITLED: &str = "(module)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineEntry {
    pub kind: OutlineKind,
    /// Never blank.
    pub name: String,
    pub demangled: Option<String>,
    pub range: Range<usize>,
    /// The name, within `range`.
    pub focus: Range<usize>,
    pub children: Vec<OutlineEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineKind {
    /// One module of a file that holds several.
    Part,
    Definition,
    Declaration,
    Global,
    Type,
    Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchResult {
    /// Without children.
    pub entry: OutlineEntry,
    /// The name of its part, if the document has several.
    pub part: Option<String>,
}

/// Functions with their blocks, globals and types. Several modules each get an entry.
pub fn outline(document: &Document) -> Vec<OutlineEntry> {
    entries(document, document.len() <= LONGEST_WITH_BLOCKS)
}

/// The items whose name or demangled name holds the letters of `query` in order, in any case.
pub fn search(document: &Document, query: &str) -> Vec<SearchResult> {
    let holds_query = |name: &String| holds_letters(name, query);
    let mut found = Vec::new();
    for entry in entries(document, false) {
        if entry.kind == OutlineKind::Part {
            let part = Some(entry.name);
            let result = |entry| SearchResult { entry, part: part.clone() };
            found.extend(entry.children.into_iter().map(result));
        } else {
            found.push(SearchResult { entry, part: None });
        }
    }
    found.retain(|it| it.entry.demangled.iter().chain([&it.entry.name]).any(holds_query));
    found
}

/// The lines, from 0 and both included, of each part, body, block and run of metadata.
/// Outer ones come first, for an editor that takes only so many.
pub fn folds(document: &Document) -> Vec<[usize; 2]> {
    let lines = |range: &Range<usize>| [range.start, range.end].map(|it| document.line_number(it));
    let mut folds: Vec<_> = metadata_runs(document).iter().map(lines).collect();
    let mut level = outline(document);
    while !level.is_empty() {
        folds.extend(level.iter().map(|entry| {
            let [first, last] = lines(&entry.range);
            // The closing brace stays in view, as in other languages.
            let has_brace = document.text(entry.range.clone()).ends_with("\n}");
            [first, last - usize::from(entry.kind == OutlineKind::Definition && has_brace)]
        }));
        level = level.into_iter().flat_map(|entry| entry.children).collect();
    }
    folds.retain(|[first, last]| first < last);
    folds
}

fn metadata_runs(document: &Document) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut items = document.items_in(0..document.len()).peekable();
    let is_metadata = |item: &ItemRef<'_>| item.kind() == ItemKind::Metadata;
    while let Some(first) = items.find(is_metadata) {
        let last = std::iter::from_fn(|| items.next_if(is_metadata)).last().unwrap_or(first);
        runs.push(first.code_range().start..last.code_range().end);
    }
    runs
}

fn entries(document: &Document, with_blocks: bool) -> Vec<OutlineEntry> {
    let mut parts = Vec::new();
    let mut current = part(UNTITLED.to_owned(), 0..0);
    for item in document.items_in(0..document.len()) {
        let Some(banner) = item.banner() else {
            current.children.extend(entry(item, with_blocks));
            continue;
        };
        let line = item.text().lines().next().unwrap_or_default();
        let start = item.range().start;
        // In a log, the module's own banner follows that of the pass. Only the first opens a part.
        if item.part().heading().is_some_and(|heading| heading.slot.key == item.slot.key) {
            let title = if banner.title.trim().is_empty() { UNTITLED } else { banner.title };
            current.range.end = start.saturating_sub(1).max(current.focus.end);
            let next = part(title.to_owned(), start..start + line.len());
            parts.push(std::mem::replace(&mut current, next));
        }
    }
    current.range.end = document.len();
    parts.push(current);
    parts.retain(|part| !part.children.is_empty());
    if parts.len() == 1 { parts.remove(0).children } else { parts }
}

/// Whether `name` holds the letters of `query` in order, in any case.
pub(super) fn holds_letters(name: &str, query: &str) -> bool {
    let mut rest = name.chars();
    query.chars().all(|wanted| rest.any(|it| it.eq_ignore_ascii_case(&wanted)))
}

/// What the author calls an entry whose symbol is mangled, such as `Image::tally`.
pub fn short_name_of(entry: &OutlineEntry) -> Option<String> {
    entry.demangled.as_ref()?;
    Identifier::from_spelling(entry.name.strip_prefix('@')?).text().map(short_name)
}

fn part(name: String, focus: Range<usize>) -> OutlineEntry {
    let (kind, range) = (OutlineKind::Part, focus.clone());
    OutlineEntry { kind, name, demangled: None, range, focus, children: Vec::new() }
}

fn entry(item: ItemRef<'_>, with_blocks: bool) -> Option<OutlineEntry> {
    let kind = match item.kind() {
        ItemKind::Definition => OutlineKind::Definition,
        ItemKind::Declaration => OutlineKind::Declaration,
        ItemKind::Global => OutlineKind::Global,
        ItemKind::Type => OutlineKind::Type,
        _ => return None,
    };
    let (name, range) = (item.name()?, item.code_range());
    // Lexing up to the name is far cheaper than parsing the item.
    let is_name =
        |token: &Token| Name::from_spelling(token.text(item.text())).as_ref() == Some(name);
    let focus = tokens(item.text())
        .find(is_name)
        .map_or(range.start..range.start, |it| item.locate(it.span));
    let demangled = match name {
        Name::Global(identifier) => identifier.text().and_then(demangle),
        _ => None,
    };
    let children = item.definition().filter(|_| with_blocks).map(blocks).unwrap_or_default();
    Some(OutlineEntry { kind, name: name.to_string(), demangled, range, focus, children })
}

fn blocks(definition: ItemRef<'_>) -> Vec<OutlineEntry> {
    let function = FunctionView::transient(definition);
    let (source, end) = (&function.ir().source, definition.code_range().end);
    let blocks = function.ir().blocks.iter().filter_map(|(id, block)| {
        let label = source.labels[id];
        let last = block.instructions.last().map_or(label, |&last| source.values[last].span);
        let range = function.locate(label.to(last));
        (!range.is_empty() && range.end <= end).then(|| OutlineEntry {
            kind: OutlineKind::Block,
            name: format!("%{}", block.name),
            demangled: None,
            range,
            focus: function.locate(label),
            children: Vec::new(),
        })
    });
    blocks.collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::OutlineEntry;
    use crate::fixture::DIAMOND;
    use memssa_document::Document;

    fn show(document: &Document, entries: &[OutlineEntry], indent: usize) -> String {
        let show = |entry: &OutlineEntry| {
            assert!(entry.range.start <= entry.focus.start && entry.focus.end <= entry.range.end);
            let [first, last] =
                [entry.range.start, entry.range.end].map(|it| document.line_number(it) + 1);
            let children = show(document, &entry.children, indent + 2);
            format!("{:indent$}{:?} {} {first}-{last}\n{children}", "", entry.kind, entry.name)
        };
        entries.iter().map(show).collect()
    }

    fn outline(text: &str) -> String {
        let document = Document::new(text.to_owned());
        show(&document, &super::outline(&document), 0)
    }

    #[test]
    fn a_module_lists_its_items_and_their_blocks() {
        let text = format!(
            "; ModuleID = 'm'\n{DIAMOND}\n; Function Attrs:\ndeclare void @g()\n%t = type {{}}\n"
        );
        expect![[r#"
            Global @a 2-2
            Global @b 3-3
            Definition @f 4-15
              Block %entry 5-7
              Block %then 8-10
              Block %join 11-14
            Declaration @g 18-18
            Type %t 19-19
        "#]]
        .assert_eq(&outline(&text));
    }

    #[test]
    fn a_log_names_each_part_by_its_pass() {
        let text = "\
; *** IR Dump After SROAPass on f ***
; ModuleID = 'm'
declare void @f()
; *** IR Dump After LICMPass on f omitted because no change ***
;--- b.ll
declare void @f()
";
        expect![[r#"
            Part After SROAPass on f 1-3
              Declaration @f 3-3
            Part b.ll 5-7
              Declaration @f 6-6
        "#]]
        .assert_eq(&outline(text));
    }

    #[test]
    fn half_typed_text_has_a_sound_outline() {
        let whole = outline(DIAMOND).lines().count();
        assert!((0..DIAMOND.len()).all(|end| outline(&DIAMOND[..end]).lines().count() <= whole));
    }
}
