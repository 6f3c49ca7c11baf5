//! A change, made in a copy of the source and compiled.

use std::ops::Range;
use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_source::SourceFrame;

use super::change::{Change, Locals, Qualifier, SourceEdit};
use crate::vectorization::Remarks;

/// Some bytes of one line, and the text to put in their place.
pub type Replacement = (Range<usize>, String);

/// Whatever made the IR in question.
pub trait Compiler: Sync {
    fn read(&self, file: &Path) -> Option<Vec<u8>>;

    /// Where a qualifier goes in a declaration.
    fn qualify(
        &self,
        source: &[u8],
        qualifier: &Qualifier,
        at: &SourceFrame,
    ) -> Option<Replacement>;

    /// The edits, in order, and those of the values for which they could be made.
    fn keep(&self, source: &[u8], locals: &Locals) -> Option<(Vec<Replacement>, Locals)>;

    /// The IR with further flags, and with other contents in some files.
    fn compile(
        &self,
        flags: &[&str],
        files: Vec<(PathBuf, Vec<u8>)>,
    ) -> Result<CompilerOutput, NoIr>;

    /// The IR that LLVM's first pass is given.
    fn compile_without_passes(&self) -> Result<String, NoIr>;
}

pub struct CompilerOutput {
    pub ir: String,
    pub remarks: Remarks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoIr {
    /// The change cannot be typed, or does not compile, so it is no remedy.
    Rejected,
    /// Nothing was learnt about the change.
    Untried,
}

pub struct Recompiled {
    pub(super) document: Document,
    pub(super) remarks: Remarks,
    pub(super) edits: Vec<SourceEdit>,
    /// What the edits keep in locals, which may be less than was asked.
    pub(super) kept: Option<Locals>,
}

pub fn recompile(change: &Change, compiler: &dyn Compiler) -> Result<Recompiled, NoIr> {
    let (mut files, mut edits): (Vec<(PathBuf, Vec<u8>)>, _) = (Vec::new(), Vec::new());
    let mut kept = None;
    let flags: &[&str] = match change {
        Change::Locals(locals) => {
            let mut text = compiler.read(&locals.file).ok_or(NoIr::Untried)?;
            let (replacements, made) = compiler.keep(&text, locals).ok_or(NoIr::Rejected)?;
            edits = replacements.iter().map(|it| source_edit(&locals.file, &text, it)).collect();
            for (range, new) in replacements.into_iter().rev() {
                text.splice(range, new.into_bytes());
            }
            files.push((locals.file.clone(), text));
            kept = Some(made);
            &[]
        }
        Change::Flag(flag) => flag.arguments(),
        Change::Attributes(_) => return Err(NoIr::Untried),
        Change::Qualify(qualifier, declarations) => {
            // No two are on one line, so each edit leaves the others' places as they are.
            for declaration in declarations {
                let path = declaration.path();
                let mut text = match files.iter().position(|it| it.0 == path) {
                    Some(position) => files.remove(position).1,
                    None => compiler.read(&path).ok_or(NoIr::Untried)?,
                };
                let replacement =
                    compiler.qualify(&text, qualifier, declaration).ok_or(NoIr::Rejected)?;
                edits.push(source_edit(&path, &text, &replacement));
                text.splice(replacement.0, replacement.1.into_bytes());
                files.push((path, text));
            }
            &[]
        }
    };
    let CompilerOutput { ir, remarks } = compiler.compile(flags, files)?;
    Ok(Recompiled { document: Document::new(ir), remarks, edits, kept })
}

fn source_edit(file: &Path, source: &[u8], (range, text): &Replacement) -> SourceEdit {
    let lines = || source[..range.start].rsplit(|&byte| byte == b'\n');
    SourceEdit {
        file: file.to_string_lossy().into_owned(),
        line: lines().count() as u32,
        column: lines().next().unwrap_or_default().len() as u32 + 1,
        length: range.len() as u32,
        text: text.clone(),
    }
}
