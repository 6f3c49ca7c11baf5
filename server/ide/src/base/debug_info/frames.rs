//! The line of the user's source that an instruction came from, by its debug location.

use std::iter::successors;

use ir_grammar::{AttachmentKind, DebugNode, Item, MetadataSyntax, Name, ValueId};
use serde::Serialize;

use crate::Document;
use crate::base::demangle::demangle;
use crate::base::document::Part;
use crate::base::function::FunctionView;
use crate::base::names::short_name;

/// Also ends a cycle of scopes or of inlined frames.
const LONGEST_CHAIN: usize = 256;

/// What the paths of standard libraries, system headers and downloaded crates contain.
const LIBRARIES: [&str; 10] = [
    "/rustc/",
    "/rustlib/",
    "/rust/deps/",
    "/.cargo/registry/",
    "/usr/include/",
    "/usr/lib/",
    "/include/c++/",
    "/lib/clang/",
    ".sdk/",
    "/Microsoft Visual Studio/",
];

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
}

/// An instruction's own frame, then each call into which it was inlined.
pub(crate) struct Frames(pub(crate) Vec<SourceFrame>);

impl Document {
    /// Where the instruction at `offset` comes from, in the user's own code.
    pub fn source_frame(&self, offset: usize) -> Option<SourceFrame> {
        let function = self.function_at(offset)?;
        function.frames(function.instruction_at(offset)?).own().cloned()
    }
}

impl FunctionView<'_> {
    pub(crate) fn frames(&self, instruction: ValueId) -> Frames {
        let part = self.item.part();
        let mut frames = Vec::new();
        for location in self.locations(&part, instruction) {
            frames
                .extend(frame(&part, location, |it| demangle(it).unwrap_or(it.to_owned()).into()));
        }
        Frames(frames)
    }

    /// Such as `amplify.rs:7, inlined from ptr::read at mod.rs:1200`.
    pub(crate) fn describe_source(&self, instruction: ValueId) -> Option<String> {
        let part = self.item.part();
        let mut frames = Vec::new();
        for location in self.locations(&part, instruction) {
            // Only the innermost function is shown, and demangling C++ is slow.
            let is_named = frames.is_empty();
            frames.extend(frame(&part, location, |it| is_named.then(|| short_name(it))));
        }
        Frames(frames).describe()
    }

    fn locations<'a>(
        &self,
        part: &Part<'a>,
        instruction: ValueId,
    ) -> impl Iterator<Item = &'a DebugNode> {
        let attachment = self.ir().attachment(instruction, AttachmentKind::Debug);
        let first = node(part, attachment.and_then(|it| it.number));
        successors(first, |location| node(part, location.inlined_at)).take(LONGEST_CHAIN)
    }
}

impl Frames {
    /// The innermost frame outside any library, or else the outermost.
    pub(crate) fn own(&self) -> Option<&SourceFrame> {
        self.0.iter().find(|frame| !frame.is_in_library()).or(self.0.last())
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
    /// The file may have been compiled on another system, so both kinds of separator count.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.file.rsplit(['/', '\\']).next().unwrap_or_default(), self.line)
    }

    pub(crate) fn is_in_library(&self) -> bool {
        let directory = if self.file.starts_with('/') { "" } else { &self.directory };
        let path = format!("{directory}/{}", self.file).replace('\\', "/");
        LIBRARIES.iter().any(|library| path.contains(library))
    }
}

fn node<'a>(part: &Part<'a>, number: Option<u32>) -> Option<&'a DebugNode> {
    match &**part.lookup(&Name::Metadata(number?))?.parsed() {
        Item::Metadata(MetadataSyntax::Debug(node)) => Some(node),
        _ => None,
    }
}

/// Line 0 is what a compiler gives code that it has merged from several lines.
fn frame(
    part: &Part<'_>,
    location: &DebugNode,
    name: impl Fn(&str) -> Option<String>,
) -> Option<SourceFrame> {
    let scopes = successors(node(part, location.scope), |scope| node(part, scope.scope));
    let mut scopes = scopes.take(LONGEST_CHAIN);
    let file =
        scopes.clone().find_map(|scope| node(part, scope.file)).filter(|_| location.line > 0)?;
    let subprogram = scopes.find(|scope| scope.kind == "DISubprogram");
    let function = subprogram.and_then(|it| name(it.linkage_name.as_ref().or(it.name.as_ref())?));
    Some(SourceFrame {
        file: file.name.as_deref()?.to_owned(),
        directory: file.directory.as_deref().unwrap_or_default().to_owned(),
        line: location.line,
        column: location.column,
        function,
    })
}
