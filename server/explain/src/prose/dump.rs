//! What a dump says of an access. In a dump, that is LLVM's answer, whatever a fresh one would be.

use memssa_analysis::dump::{Difference, Target};
use memssa_document::DumpRemark;
use memssa_document::markup::{Inline, compose, words};

use super::Prose;
use crate::Explanation;

impl Prose<'_, '_> {
    /// `None` unless the access is part of a dump.
    pub(crate) fn dump(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        let (function, dumped) = (self.function, explanation.dumped.as_ref()?);
        let dump = function.dump()?;
        let strong = |text: &str| vec![Inline::Strong(text.to_owned())];
        let remark = |it: Difference| DumpRemark::new(function, &dump, it).inlines(function);
        let annotation = function.annotation(explanation.access);
        let says = match annotation {
            Some(it) => {
                let clobber =
                    it.clobber.map(|it| format!(", clobbered by {}", function.text(it.span)));
                let own = function.spell(explanation.access);
                words(format!("The dump says {own}{}", clobber.unwrap_or_default()))
            }
            None => words("The dump gives it no access"),
        };
        Some(match (dumped.difference, dumped.error_elsewhere) {
            (Some(own), _) if own.fault.is_wrong() => {
                compose("{}: {}.", [strong("The dump is wrong"), remark(own)])
            }
            (_, Some(error)) => {
                let offset = function.target_range(Target::Access(error.place))?.start;
                let text = format!("line {}", function.item.document.line_number(offset) + 1);
                let line = vec![Inline::Link { text, offset }];
                compose("{}, but {} on {}: {}.", [says, strong("it is wrong"), line, remark(error)])
            }
            (Some(own), None) => compose("{}: {}.", [strong("The dump is stale"), remark(own)]),
            (None, None) => match &explanation.llvm {
                Some(answer) if dumped.is_fresh => {
                    compose("{}. {}", [says, self.judgement(explanation, answer, "That")])
                }
                _ => compose("{}, and nothing here contradicts that.", [says]),
            },
        })
    }
}
