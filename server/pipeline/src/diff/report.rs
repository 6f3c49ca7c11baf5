//! The differences that were found, as text and as JSON.

use std::fmt::Write;

use ir_grammar::Name;
use memssa_document::markup::printable;
use memssa_document::{Diagnostic, Document, Encoding, FunctionView, ItemRef, Severity, count};
use serde::{Serialize, Serializer};

#[derive(Clone, Copy)]
pub struct DiffInput<'a> {
    /// How messages name the file.
    pub name: &'a str,
    pub document: &'a Document,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// Those that differ.
    functions: Vec<FunctionDiff>,
    /// The number of functions.
    pub compared: usize,
    /// Whether a dump was read without all that LLVM knew, so that less could be checked.
    lacks_module: bool,
    /// The pass after which the dump was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    /// The first pass after which anything differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_pass: Option<String>,
    /// What could not be compared, each as a whole message.
    #[serde(skip)]
    pub troubles: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct FunctionDiff {
    pub(super) name: String,
    pub(super) differences: Vec<Entry>,
    #[serde(skip)]
    pub(super) lacks_module: bool,
    #[serde(skip)]
    pub(super) trouble: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    file: String,
    line: u32,
    column: u32,
    kind: &'static str,
    #[serde(serialize_with = "as_word")]
    severity: Severity,
    text: String,
    /// The line that the text names.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause_line: Option<usize>,
    /// The instruction or label.
    code: String,
}

fn as_word<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(severity)
}

impl DiffInput<'_> {
    pub(super) fn entry(self, diagnostic: Diagnostic) -> Entry {
        let Diagnostic { range, severity, code, message, cause } = diagnostic;
        let position = self.document.position(range.start, Encoding::Utf8);
        Entry {
            file: self.name.to_owned(),
            line: position.line + 1,
            column: position.column + 1,
            kind: code,
            severity,
            text: message,
            cause_line: cause.map(|it| self.document.line_number(it.start) + 1),
            code: self.document.text(self.document.line_at(range.start)).trim().to_owned(),
        }
    }

    pub(super) fn trouble(self, offset: usize, message: &str) -> String {
        let position = self.document.position(offset, Encoding::Utf8);
        let (line, column) = (position.line + 1, position.column + 1);
        format!("{}:{line}:{column}: error: {}", self.name, printable(message))
    }

    /// Refuses a function that is no valid IR, with its first error.
    pub(super) fn function<'a>(self, definition: ItemRef<'a>) -> Result<FunctionView<'a>, String> {
        let function = FunctionView::transient(definition);
        if !function.has_errors() {
            return Ok(function);
        }
        let start = definition.range().start;
        let diagnostics = self.document.function_diagnostics(self.document.line_number(start));
        Err(match diagnostics.iter().find(|it| it.severity == Severity::Error) {
            Some(error) => self.trouble(error.range.start, &error.message),
            None => self.trouble(start, "this function is no valid IR"),
        })
    }
}

impl FunctionDiff {
    pub(super) fn with(differences: Vec<Entry>) -> FunctionDiff {
        FunctionDiff { differences, ..Self::default() }
    }

    /// Runs `compare`, of which a failure or a panic costs only this function.
    pub(super) fn of(
        input: DiffInput<'_>,
        definition: ItemRef<'_>,
        compare: impl FnOnce() -> Result<FunctionDiff, String>,
    ) -> FunctionDiff {
        let failure = || {
            input.trouble(definition.range().start, "memssa failed on this item: please report it")
        };
        let diff = memssa_document::contain(compare).unwrap_or_else(|| Err(failure()));
        let diff = diff.unwrap_or_else(|it| FunctionDiff { trouble: Some(it), ..Self::default() });
        let name = match definition.name() {
            Some(Name::Global(name)) => name.text().map_or_else(|| name.to_string(), str::to_owned),
            _ => String::new(),
        };
        FunctionDiff { name, ..diff }
    }
}

impl Diff {
    pub(super) fn of(mut functions: Vec<FunctionDiff>) -> Diff {
        let troubles = Vec::from_iter(functions.iter_mut().filter_map(|it| it.trouble.take()));
        let compared = functions.len() - troubles.len();
        let lacks_module = functions.iter().any(|it| it.lacks_module);
        functions.retain(|it| !it.differences.is_empty());
        Diff { functions, compared, lacks_module, troubles, ..Diff::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.entries().any(|it| it.severity == Severity::Error)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.functions.iter().flat_map(|it| &it.differences)
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u32,
            #[serde(flatten)]
            diff: &'a Diff,
        }
        serde_json::to_string(&Versioned { version: 1, diff: self }).unwrap_or_default() + "\n"
    }

    /// As diff(1), it says nothing if nothing differs.
    pub fn to_text(&self) -> String {
        let mut out = String::new();
        if self.is_empty() {
            return out;
        }
        for function in &self.functions {
            for Entry { file, line, column, severity, text, code, .. } in &function.differences {
                _ = writeln!(out, "{file}:{line}:{column}: {severity}: {}", printable(text));
                // The user may not have the dump that the line is in.
                if self.pass.is_some() {
                    _ = writeln!(out, "  in @{}: {}", printable(&function.name), printable(code));
                }
            }
        }
        _ = writeln!(
            out,
            "{} in {} of {}. Numbering is ignored.",
            count(self.entries().count(), "difference"),
            self.functions.len(),
            count(self.compared.max(self.functions.len()), "function")
        );
        if let Some((first, pass)) = self.first_pass.as_ref().zip(self.pass.as_ref()) {
            _ = write!(out, "They first differ after {}.", printable(first));
            if first != pass {
                _ = write!(
                    out,
                    " The first error, which is shown, comes after {}.",
                    printable(pass)
                );
            }
            out.push('\n');
        }
        out
    }

    /// What the reader should know of how much was checked.
    pub fn caveat(&self) -> Option<&'static str> {
        self.lacks_module.then_some(match self.pass {
            Some(_) => "an answer may rest on `globals-aa` as it once was, so only writers that nothing could part from an access count",
            None => "without the whole module, only writers that nothing could part from an access count. Name the module that the same run of `opt` wrote, too",
        })
    }
}
