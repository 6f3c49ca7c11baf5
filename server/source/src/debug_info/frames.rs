//! The line of the user's source that an instruction came from, by its debug location.

use std::path::{Path, PathBuf};

use ir_grammar::{DebugNode, ValueId};
use memssa_document::{Document, FunctionView, demangle, short_name};
use serde::Serialize;

use super::Nodes;
use super::sources::is_library_file;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceFrame {
    /// As the compiler was given it: absolute, or relative to `directory`.
    pub file: String,
    pub directory: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if it is not known.
    pub column: u32,
    /// Demangled.
    pub function: Option<String>,
    #[serde(skip)]
    is_in_library: bool,
}

/// An instruction's own frame, then each call into which it was inlined.
pub struct Frames(pub Vec<SourceFrame>);

/// Where the instruction at `offset` comes from, in the user's own code.
pub fn source_frame(document: &Document, offset: usize) -> Option<SourceFrame> {
    let function = document.function_at(offset)?;
    Frames::of(&function, function.instruction_at(offset)?).own().cloned()
}

/// Such as `amplify.rs:7, inlined from ptr::read at mod.rs:1200`.
pub fn describe_source(function: &FunctionView<'_>, instruction: ValueId) -> Option<String> {
    let nodes = Nodes::of(function);
    let mut frames = Vec::new();
    for location in nodes.inlining(nodes.location(function.ir(), instruction)) {
        // Only the innermost function is shown, and demangling C++ is slow.
        let is_named = frames.is_empty();
        frames.extend(nodes.frame(location, |it| is_named.then(|| short_name(it))));
    }
    Frames(frames).describe()
}

/// [`Frames::own`], without the name of its function.
pub fn own_frame(function: &FunctionView<'_>, instruction: ValueId) -> Option<SourceFrame> {
    let nodes = Nodes::of(function);
    nodes.frame(nodes.own_location(nodes.location(function.ir(), instruction))?, |_| None)
}

impl<'a> Nodes<'a> {
    /// The location of [`Frames::own`].
    pub(crate) fn own_location(&self, innermost: Option<&'a DebugNode>) -> Option<&'a DebugNode> {
        let placed = || self.inlining(innermost).filter(|it| it.line > 0);
        let file = |node| self.file(node)?.name.as_deref();
        let is_own = |it: &&'a DebugNode| {
            !self.is_in_library(it) && !is_julias_own(file(it), || file(placed().last()?))
        };
        placed().find(is_own).or_else(|| placed().last())
    }

    pub fn is_in_library(&self, node: &DebugNode) -> bool {
        self.path(node).is_some_and(|path| is_library_file(self.0.document, &path))
    }

    pub(super) fn path(&self, node: &DebugNode) -> Option<String> {
        let file = self.file(node)?;
        Some(join(file.directory.as_deref().unwrap_or_default(), file.name.as_deref()?))
    }

    /// The place of a location or a subprogram. `name` spells the symbol of its function.
    pub(super) fn frame(
        &self,
        node: &'a DebugNode,
        name: impl Fn(&str) -> Option<String>,
    ) -> Option<SourceFrame> {
        // Line 0 is what a compiler gives code that it has merged from several lines.
        let file = self.file(node).filter(|_| node.line > 0)?;
        let subprogram = Some(node).filter(|it| it.kind == "DISubprogram");
        let subprogram = subprogram.or_else(|| self.subprogram(node));
        Some(SourceFrame {
            file: file.name.as_deref()?.to_owned(),
            directory: file.directory.as_deref().unwrap_or_default().to_owned(),
            line: node.line,
            column: node.column,
            is_in_library: self.is_in_library(node),
            function: subprogram
                .and_then(|it| name(it.linkage_name.as_ref().or(it.name.as_ref())?)),
        })
    }
}

impl Frames {
    pub fn of(function: &FunctionView<'_>, instruction: ValueId) -> Frames {
        let nodes = Nodes::of(function);
        let name = |symbol: &str| demangle(symbol).or_else(|| Some(symbol.to_owned()));
        let locations = nodes.inlining(nodes.location(function.ir(), instruction));
        Frames(locations.filter_map(|location| nodes.frame(location, name)).collect())
    }

    /// The innermost frame outside any library, or else the outermost.
    pub fn own(&self) -> Option<&SourceFrame> {
        let outermost = || Some(self.0.last()?.file.as_str());
        let is_own =
            |it: &&SourceFrame| !it.is_in_library() && !is_julias_own(Some(&it.file), outermost);
        self.0.iter().find(is_own).or(self.0.last())
    }

    fn describe(&self) -> Option<String> {
        let (own, innermost, outermost) = (self.own()?, self.0.first()?, self.0.last()?);
        let mut text = own.place();
        if innermost != own {
            let function = innermost.function.as_ref().map(|it| format!("{it} at "));
            text +=
                &format!(", inlined from {}{}", function.unwrap_or_default(), innermost.place());
        }
        if outermost != own && !outermost.is_in_library() {
            text += &format!(", inlined at {}", outermost.place());
        }
        Some(text)
    }
}

impl SourceFrame {
    /// The file within its directory.
    pub fn path(&self) -> PathBuf {
        Path::new(&self.directory).join(&self.file).components().collect()
    }

    /// The file may have been compiled on another system, so both kinds of separator count.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.rsplit(['/', '\\']).next().unwrap_or_default(), self.line)
    }

    pub fn is_in_library(&self) -> bool {
        self.is_in_library
    }
}

/// Julia names its library's files without a folder, so only the function's own file is the user's.
fn is_julias_own<'a>(file: Option<&str>, outermost: impl FnOnce() -> Option<&'a str>) -> bool {
    file.is_some_and(|it| it.ends_with(".jl")) && outermost() != file
}

fn join(directory: &str, file: &str) -> String {
    if matches!(file.as_bytes(), [_, b':', b'/' | b'\\', ..]) {
        return file.replace('\\', "/");
    }
    let directory = if file.starts_with('/') { "" } else { directory };
    format!("{directory}/{file}").replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::join;

    #[test]
    fn a_path_with_a_drive_ignores_its_directory() {
        assert_eq!(join(r"C:\build", r"D:\src\a.c"), "D:/src/a.c");
        assert_eq!(join(r"C:\build", r"src\a.c"), "C:/build/src/a.c");
    }
}
