//! Where LLVM gave up or is unsound, as diagnostics.

use ir_grammar::Span;
use memssa_analysis::explain::{Explainer, Standing};
use memssa_analysis::internal::Meeting;
use memssa_analysis::mssa::AccessId;

use super::Prose;
use crate::Severity;
use crate::base::function::FunctionView;
use crate::base::markup::plain;

impl FunctionView<'_> {
    /// The place, severity, code and message of each. Broken text is not judged.
    pub(crate) fn standing_diagnostics(&self) -> Vec<(Span, Severity, &'static str, String)> {
        if self.has_errors() {
            return Vec::new();
        }
        let accesses = self.ssa().accesses().take_while(|_| !self.item.document.is_cancelled());
        let answers = accesses.filter_map(|access| Some((access, self.llvm_answer(access)?)));
        let mut explainer = self.explainer();
        let disagreements = explainer.disagreements(answers).into_iter();
        let diagnostic = |(access, standing): (_, Standing)| {
            let mut message = plain(Prose::without_source(self).fault(standing)?);
            let severity = match standing {
                Standing::Unsound { writer, .. }
                    if self.can_meet(&mut explainer, writer, access) =>
                {
                    Severity::Warning
                }
                Standing::Unsound { .. } => {
                    message += " Nothing here shows that the two ever meet.";
                    Severity::Hint
                }
                _ => Severity::Hint,
            };
            Some((self.access_span(access), severity, standing.name(), message))
        };
        disagreements.filter_map(diagnostic).collect()
    }

    fn can_meet(&self, explainer: &mut Explainer<'_>, writer: AccessId, reader: AccessId) -> bool {
        let [Some(writer), Some(reader)] = [writer, reader].map(|it| self.ssa()[it].instruction())
        else {
            return false;
        };
        match Meeting::of(explainer, writer, reader) {
            Meeting::Shown => true,
            Meeting::IfEqual(one, other) => {
                self.equal_arguments().contains(&(one.min(other), one.max(other)))
            }
            Meeting::NotShown => false,
        }
    }
}
