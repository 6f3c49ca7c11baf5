//! The passes over a whole document.

use std::io::{self, Write};
use std::ops::Range;

use memssa_analysis::motion::{Attempt, Editor, Pass};
use memssa_document::{
    ChunkReport, Diagnostic, Document, FunctionView, ItemRef, Severity, contain,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::prose::Prose;
use super::{CrossReferences, check_text, declarations, edits, surroundings};

#[derive(Clone, Debug)]
pub struct OptimizeOptions {
    /// In the order in which they run.
    pub passes: Vec<Pass>,
    /// Only the functions with this name, with or without its `@`.
    pub function: Option<String>,
    /// Whether to report each move that is not legal, too.
    pub refusals: bool,
}

impl Default for OptimizeOptions {
    fn default() -> OptimizeOptions {
        OptimizeOptions { passes: Pass::ALL.to_vec(), function: None, refusals: false }
    }
}

#[derive(Default)]
struct Outcome {
    edits: Vec<(Range<usize>, String)>,
    /// Edits too, which only the first function of a module that needs them makes.
    declarations: Vec<(Range<usize>, String)>,
    notes: Vec<Diagnostic>,
}

/// Writes the whole text with the moves made, on all cores. Returns the errors of the functions,
/// and then a note for each move. Their places are those of the unchanged text.
pub fn optimize(
    document: &Document,
    options: &OptimizeOptions,
    out: &mut dyn Write,
) -> io::Result<Vec<Diagnostic>> {
    let ties = CrossReferences::of(document);
    let definitions: Vec<_> = document.definitions_named(options.function.as_deref()).collect();
    let run = |&definition: &ItemRef<'_>| {
        let done = contain(|| {
            let function = FunctionView::transient(definition).thorough();
            let outcome = optimize_function(&function, options, &ties);
            (
                ChunkReport::of_text(&function),
                outcome.unwrap_or_else(|reason| unchanged(&function, &reason)),
            )
        });
        let (report, outcome) =
            done.unwrap_or_else(|| (ChunkReport::of_failure(definition), Outcome::default()));
        ((definition.slot.key, report), outcome)
    };
    let (reports, outcomes): (Vec<_>, Vec<_>) =
        definitions.par_iter().with_max_len(4).map(run).unzip();

    let mut diagnostics = document.gather(reports.iter().map(|(key, report)| (*key, report)));
    let (mut start, mut declared) = (0, FxHashSet::default());
    for (definition, Outcome { edits, mut declarations, notes }) in definitions.iter().zip(outcomes)
    {
        declarations.retain(|(_, line)| declared.insert((definition.part().range(), line.clone())));
        for (range, replacement) in edits.into_iter().chain(declarations) {
            write!(out, "{}{replacement}", document.text(start..range.start))?;
            start = range.end;
        }
        diagnostics.extend(notes);
    }
    out.write_all(document.text(start..document.len()).as_bytes())?;
    Ok(diagnostics)
}

fn optimize_function(
    function: &FunctionView<'_>,
    options: &OptimizeOptions,
    ties: &CrossReferences,
) -> Result<Outcome, String> {
    check_text(function)?;
    let numbers = ties.numbers(function)?;
    let (mut editor, surroundings) = (Editor::new(function.ir().clone()), surroundings(function));
    let (mut notes, mut has_moved) = (Vec::new(), false);
    for &pass in &options.passes {
        let attempts = editor.run_in(&surroundings, pass);
        let prose = Prose { function, moved: editor.function() };
        let attempts = attempts.map_err(|refusal| prose.plain_reason(refusal, None))?;
        has_moved |= attempts.iter().any(|attempt| attempt.outcome.is_ok());
        let wanted = attempts.iter().filter(|attempt| options.refusals || attempt.outcome.is_ok());
        notes.extend(wanted.map(|attempt| note(prose, pass, attempt)));
    }
    if !has_moved {
        return Ok(Outcome { notes, ..Outcome::default() });
    }
    let declarations = declarations(function, &editor);
    Ok(Outcome { edits: edits(function, &editor, numbers), declarations, notes })
}

fn unchanged(function: &FunctionView<'_>, reason: &str) -> Outcome {
    let range = function.locate(function.ir().source.name);
    let message = format!("nothing moves in this function: {reason}");
    let note =
        Diagnostic { range, severity: Severity::Warning, code: "motion", message, cause: None };
    Outcome { notes: vec![note], ..Outcome::default() }
}

fn note(prose: Prose<'_>, pass: Pass, attempt: &Attempt) -> Diagnostic {
    let (code, title) = (pass.name(), prose.title(attempt));
    let message = match attempt.outcome {
        Ok(_) => format!("{code}: {title}"),
        Err(refusal) => {
            format!(
                "{code}: cannot {title}: {}",
                prose.plain_reason(refusal, Some(attempt.instruction))
            )
        }
    };
    let range = prose.function.locate(prose.span(attempt.instruction));
    Diagnostic { range, severity: Severity::Hint, code, message, cause: None }
}
