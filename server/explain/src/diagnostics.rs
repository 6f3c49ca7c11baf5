//! Where LLVM gave up or is unsound, and where an annotation lies, as diagnostics.

use memssa_analysis::explain::{Explainer, OverlapEvidence, Standing};
use memssa_analysis::mssa::AccessId;
use memssa_document::markup::plain;
use memssa_document::{Finding, FunctionView, Severity};

use super::Prose;
use crate::gather::llvm_answer;

/// The place, severity, code and message of each. Broken text is not judged.
pub fn standing_diagnostics(function: &FunctionView<'_>) -> Vec<Finding> {
    if function.has_errors() {
        return Vec::new();
    }
    let accesses = function.ssa().accesses().take_while(|_| !function.item.document.is_cancelled());
    let answers = accesses.filter_map(|access| Some((access, llvm_answer(function, access)?)));
    let mut explainer = function.explainer();
    let lies = explainer.contradictions().into_iter().map(|it| {
        let (instruction, message) = Prose::without_source(function).warning(it);
        let span = function.ir().source.values[instruction].opcode;
        (span, Severity::Warning, "contradicted", plain(message))
    });
    let disagreements = explainer.disagreements(answers).into_iter();
    let diagnostic = |(access, standing): (_, Standing)| {
        let mut message = plain(Prose::without_source(function).fault(standing)?);
        let severity = match standing {
            Standing::Unsound { writer, .. }
                if can_meet(function, &mut explainer, writer, access) =>
            {
                Severity::Warning
            }
            Standing::Unsound { .. } => {
                message += " Nothing here shows that the two ever meet.";
                Severity::Hint
            }
            _ => Severity::Hint,
        };
        Some((function.access_span(access), severity, standing.name(), message))
    };
    disagreements.filter_map(diagnostic).chain(lies).collect()
}

fn can_meet(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    writer: AccessId,
    reader: AccessId,
) -> bool {
    let [Some(writer), Some(reader)] = [writer, reader].map(|it| function.ssa()[it].instruction())
    else {
        return false;
    };
    match OverlapEvidence::of(explainer, writer, reader) {
        OverlapEvidence::Shown => true,
        OverlapEvidence::IfEqual(one, other) => {
            function.equal_arguments().contains(&(one.min(other), one.max(other)))
        }
        OverlapEvidence::NotShown => false,
    }
}
