//! Accesses, as an explanation cites them.

use memssa_analysis::mssa::{AccessId, Mode};

use super::instructions::LONGEST_QUOTE;
use super::shorten;
use crate::function::FunctionView;
use crate::markup::Inline;

impl FunctionView<'_> {
    /// An access as in its hint, or in its comment: a dump has numbers of its own.
    pub fn spell(&self, access: AccessId) -> String {
        if let Some(annotation) = self.annotation(access) {
            return shorten(self.text(annotation.span), LONGEST_QUOTE);
        }
        shorten(&self.printer(Mode::Optimized).access(access).to_string(), LONGEST_QUOTE)
    }

    /// A link to an access, followed by its line and its instruction.
    pub fn cite(&self, access: AccessId) -> Vec<Inline> {
        let mut inlines = vec![self.link(access)];
        if access != AccessId::LIVE_ON_ENTRY {
            inlines.push(format!(" on line {}", self.line_of(access)).into());
        }
        if let Some(instruction) = self.ssa()[access].instruction() {
            inlines.extend([", ".into(), Inline::Code(self.quote(instruction))]);
        }
        inlines
    }

    pub fn link(&self, access: AccessId) -> Inline {
        Inline::Link { text: self.spell(access), offset: self.access_range(access).start }
    }

    /// Counted from 1.
    pub fn line_of(&self, access: AccessId) -> usize {
        self.item.document.line_number(self.access_range(access).start) + 1
    }
}
