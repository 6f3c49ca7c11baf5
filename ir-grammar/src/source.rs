//! Where things stand in the text, kept apart from what they mean.

use crate::{Arena, BlockId, Identifier, Name, Span, ValueId};

/// How deep types, constants and metadata may nest, in place or through their names.
pub const NESTING_LIMIT: u32 = 128;

/// What was read from one item, however broken its text.
#[derive(Clone, Debug)]
pub struct Parsed<T> {
    pub value: T,
    pub diagnostics: Vec<Diagnostic>,
    /// Every name in the text, in order.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub span: Span,
    pub kind: DiagnosticKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DiagnosticKind {
    Syntax,
    /// Text between items. In a log it is to be expected.
    StrayText,
    /// A word that a newer LLVM may know. The only kind that is no error.
    UnknownWord,
    UndefinedName,
    DuplicateName,
    Numbering,
    MissingTerminator,
    TypeMismatch,
    /// Nesting past [`NESTING_LIMIT`](crate::NESTING_LIMIT).
    Limit,
}

impl DiagnosticKind {
    /// The name under which editors show it, such as `undefined-name`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::StrayText => "stray-text",
            Self::UnknownWord => "unknown-word",
            Self::UndefinedName => "undefined-name",
            Self::DuplicateName => "duplicate-name",
            Self::Numbering => "numbering",
            Self::MissingTerminator => "missing-terminator",
            Self::TypeMismatch => "type-mismatch",
            Self::Limit => "limit",
        }
    }
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.kind != DiagnosticKind::UnknownWord
    }
}

/// One occurrence of a name. The span has the sigil, but not a label's colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub span: Span,
    pub target: Target,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An argument or an instruction's result.
    Value(ValueId),
    Block(BlockId),
    /// An item of the module: see [`Mention::name`].
    Item,
    /// A local name that nothing defines.
    Undefined,
}

impl Mention {
    /// The module-level name that this mentions, given the text of its item.
    pub fn name(&self, text: &str) -> Option<Name> {
        (self.target == Target::Item).then(|| Name::from_spelling(&text[self.span.range()]))?
    }
}

/// The places of a function's parts.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// From `define` to the opening brace.
    pub header: Span,
    /// The function's own name, with its `@`.
    pub name: Span,
    /// Just after the parameter list and `unnamed_addr` or `addrspace`: where attributes stand.
    pub attributes: Span,
    /// The closing brace; empty if it is missing.
    pub end: Span,
    pub values: Arena<ValueId, ValueSource>,
    /// Each label with its colon. A block without one has an empty span at its first token.
    pub labels: Arena<BlockId, Span>,
    /// Each `#dbg_*` record and `uselistorder` directive, in order.
    pub records: Vec<Span>,
}

#[derive(Clone, Debug, Default)]
pub struct ValueSource {
    /// A whole instruction or parameter, or the first spelling of a constant without its type.
    pub span: Span,
    /// An instruction's opcode, or a parameter's type.
    pub opcode: Span,
    /// The name of a local value. One that is not written has the number that LLVM gives it.
    pub name: Option<Identifier>,
}
