//! LLVM's standing in words, for the hover and for diagnostics.

use ir_grammar::Span;
use memssa_analysis::alias::Limit;
use memssa_analysis::explain::Standing;
use memssa_analysis::internal::describe_flaw;

use crate::Severity;
use crate::base::function::FunctionView;
use crate::base::markup::{Inline, phrase, plain};

impl FunctionView<'_> {
    /// The place, severity, code and message of each. Broken text is not judged.
    pub(crate) fn standing_diagnostics(&self) -> Vec<(Span, Severity, &'static str, String)> {
        if self.has_errors() {
            return Vec::new();
        }
        let accesses = self.ssa().accesses().take_while(|_| !self.item.document.is_cancelled());
        let answers = accesses.filter_map(|access| Some((access, self.llvm_answer(access)?)));
        let disagreements = self.explainer().disagreements(answers).into_iter();
        let diagnostic = |(access, standing): (_, Standing)| {
            let is_unsound = matches!(standing, Standing::Unsound { .. });
            let severity = if is_unsound { Severity::Warning } else { Severity::Hint };
            (
                self.access_span(access),
                severity,
                standing.name(),
                plain(self.describe_standing(standing)),
            )
        };
        disagreements.map(diagnostic).collect()
    }

    /// It names no line, since a diagnostic outlives edits above its function.
    pub(super) fn describe_standing(&self, standing: Standing) -> Vec<Inline> {
        let strong = |words: &str| Inline::Strong(words.to_owned());
        match standing {
            Standing::GaveUp { limit, truth } => phrase(
                "{} at its limit of {}. The true clobber is {}.",
                [strong("LLVM gave up"), self.limit_words(limit).into(), self.link(truth)],
            ),
            Standing::Unsound { flaw, writer } => {
                let skips = [strong("LLVM's answer is unsound"), self.link(writer)];
                [phrase("{}: it skips {}. ", skips), phrase(describe_flaw(flaw), [])].concat()
            }
            _ => phrase("{}.", [strong("LLVM agrees")]),
        }
    }

    fn limit_words(&self, limit: Limit) -> String {
        match limit {
            Limit::Checks => return format!("{} steps", self.item.document.settings.check_limit),
            Limit::SearchDepth => "10 steps from a pointer to its object (the search depth)",
            Limit::Uses => "100 uses, and so takes a local for captured",
            Limit::Nesting => "512 nested alias queries",
            Limit::NestedPhis => "one phi within another",
            Limit::LoopSearch => "32 blocks searched for a loop",
            _ => limit.name(),
        }
        .to_owned()
    }
}
