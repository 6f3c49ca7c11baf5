//! A change, made in a copy of the source and compiled.

use std::path::{Path, PathBuf};

use memssa_document::Document;

use super::change::{Change, SourceEdit};
use super::qualifiers::Replacement;

/// Whatever made the IR in question.
pub trait Compiler: Sync {
    fn read(&self, file: &Path) -> Option<Vec<u8>>;

    /// The IR with further flags, and with other contents in some files.
    fn compile(&self, flags: &[&str], files: Vec<(PathBuf, Vec<u8>)>) -> Result<String, NoIr>;

    /// The IR that LLVM's first pass is given.
    fn compile_without_passes(&self) -> Result<String, NoIr>;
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
    pub(super) edits: Vec<SourceEdit>,
}

pub fn recompile(change: &Change, compiler: &dyn Compiler) -> Result<Recompiled, NoIr> {
    let (mut files, mut edits): (Vec<(PathBuf, Vec<u8>)>, _) = (Vec::new(), Vec::new());
    let flags = match change {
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
                let name = declaration.function.as_deref().unwrap_or_default();
                let replacement =
                    qualifier.replacement(&text, declaration.line, name).ok_or(NoIr::Rejected)?;
                edits.push(source_edit(&path, &text, &replacement));
                text.splice(replacement.0, replacement.1.into_bytes());
                files.push((path, text));
            }
            &[]
        }
    };
    Ok(Recompiled { document: Document::new(compiler.compile(flags, files)?), edits })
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
