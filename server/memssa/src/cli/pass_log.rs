//! From a line of source to a log of the passes on its function.

use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_document::markup::printable;
use memssa_pipeline::{blocks_of_other_loops, callers, functions_at_source};
use memssa_toolchain::{Compiled, Error, ErrorKind, Logged, Unit};
/// LLVM prints the module for each pass on each of them.
const MOST_FUNCTIONS: usize = 3;
/// In bytes, before any pass. The log has about 80 copies of the module for each function.
const LARGEST_MODULE: usize = 12 << 20;

pub(super) struct PassLog {
    pub(super) document: Document,
    /// The source file, in a form that its debug locations match.
    pub(super) file: String,
    pub(super) command: String,
    pub(super) notes: Vec<String>,
    pub(super) dependencies: Vec<PathBuf>,
}

/// Compiles three times: to find the line's function, to list the passes and see whether that is
/// inlined away, and for the log.
pub(super) fn make(unit: &Unit, path: &Path, line: u32) -> Result<PassLog, Error> {
    let refuse = |message: String| Error { kind: ErrorKind::WrongCall, path: path.into(), message };
    let before = Document::new(unit.compile_without_passes(&[])?.ir);
    // Another file may have the same name. But the compiler may have reached this one by a link.
    let paths = [dunce::canonicalize(path).unwrap_or_else(|_| path.into()), path.into()];
    let mut found = paths
        .iter()
        .map(|it| it.to_string_lossy().into_owned())
        .map(|file| (functions_at_source(&before, &file, line), file));
    let Some((mut symbols, file)) = found.find(|(symbols, _)| !symbols.is_empty()) else {
        return Err(refuse(format!("line {line} has no code, or nothing uses its function")));
    };
    if before.len() > LARGEST_MODULE {
        return Err(refuse(format!(
            "its IR is larger than the limit of {} MiB for a log of passes. Move the function to \
             a smaller file",
            LARGEST_MODULE >> 20
        )));
    }
    let schedule = unit.schedule()?;
    let after = Document::new(schedule.compiled.ir.clone());
    if !symbols.iter().any(|it| after.has_function(it)) {
        let mut hosts = functions_at_source(&after, &file, line);
        if hosts.is_empty() {
            hosts = surviving_callers(&before, &after, symbols.clone());
        }
        symbols.truncate(MOST_FUNCTIONS - 1);
        symbols.extend(hosts);
    }
    let unlogged = symbols.split_off(symbols.len().min(MOST_FUNCTIONS)).len();
    let most = (LARGEST_MODULE / before.len().max(1)).min(symbols.len());
    let unlogged = unlogged + symbols.split_off(most).len();
    let others = symbols.iter().map(|it| (&**it, blocks_of_other_loops(&before, it, &file, line)));
    let others = Vec::from_iter(others);
    let is_other_loop = |header: &str, function: &str| {
        others.iter().any(|it| it.0 == function && it.1.iter().any(|it| it == header))
    };
    let logged =
        Logged { symbols: &symbols, is_other_loop: &is_other_loop, module_size: before.len() };
    let document = Document::new(unit.log_passes(&schedule, &logged)?);
    let Compiled { command, mut notes, dependencies, .. } = schedule.compiled;
    if unlogged > 0 {
        let all = symbols.len() + unlogged;
        notes.push(format!("{all} functions hold this line. The log is of {}", symbols.len()));
    }
    Ok(PassLog { document, file, command: printable(&command), notes, dependencies })
}

/// Where functions were inlined whose line has left no trace: their nearest callers that `after` has.
fn surviving_callers(before: &Document, after: &Document, mut inlined: Vec<String>) -> Vec<String> {
    loop {
        let mut wider = callers(before, &inlined);
        if wider.len() <= inlined.len() || wider.iter().any(|it| after.has_function(it)) {
            wider.retain(|it| after.has_function(it));
            return wider;
        }
        inlined = wider;
    }
}
