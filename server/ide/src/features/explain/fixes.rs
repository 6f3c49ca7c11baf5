//! Tested fixes, as quick fixes for IR.

use std::ops::Range;

use memssa_analysis::explain::{Explainer, Fix, Promise};
use memssa_analysis::mssa::{AccessId, Mode};

use super::Prose;
use crate::Document;
use crate::base::function::FunctionView;
use crate::base::markup::plain;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuickFix {
    pub title: String,
    /// In text order. Each range is replaced by its text.
    pub edits: Vec<(Range<usize>, String)>,
}

impl Document {
    /// The promises that free the load at `offset`. Each was tested, but the program must keep it.
    pub fn quick_fixes(&self, offset: usize) -> Vec<QuickFix> {
        let Some(function) = self.function_at(offset) else { return Vec::new() };
        let fixes =
            function.access_at(offset).map(|it| function.fixes(&mut function.explainer(), it));
        let quick_fix = |fix: &Fix| {
            let title = format!(
                "Add {} (the program must keep this promise)",
                plain(Prose::new(&function).fix(fix))
            );
            Some(QuickFix { title, edits: function.promise_edits(&fix.promises)? })
        };
        fixes.iter().flatten().filter_map(quick_fix).collect()
    }
}

impl FunctionView<'_> {
    pub(super) fn fixes(&self, explainer: &mut Explainer<'_>, access: AccessId) -> Vec<Fix> {
        if !self.ssa()[access].is_use() || self.has_errors() {
            return Vec::new();
        }
        let limit = self.item.document.settings.check_limit;
        let mut fixes = explainer.fixes(access, self.clobbers(Mode::Optimized), limit);
        fixes.retain(|fix| self.may_keep(&fix.promises));
        fixes
    }

    /// False if the file cannot spell a promise, or if one of its calls breaks it.
    fn may_keep(&self, promises: &[Promise]) -> bool {
        promises.iter().all(|promise| match *promise {
            Promise::NoAlias { argument } => {
                let mut pairs = self.equal_arguments().iter();
                pairs.all(|&(first, second)| first != argument && second != argument)
                    && self.has_other_access(argument) != Some(true)
            }
            Promise::Memory { .. } => self.knows_memory_attribute(),
            _ => true,
        })
    }
}
