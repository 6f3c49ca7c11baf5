//! Tested fixes, as quick fixes for IR.

use std::ops::Range;

use memssa_analysis::explain::{AnnotatedFix, Explainer, Promise};
use memssa_analysis::mssa::{AccessId, Mode};
use memssa_document::markup::plain;
use memssa_document::{Document, FunctionView};

use super::Prose;
use crate::edits::{knows_memory_attribute, promise_edits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuickFix {
    pub title: String,
    /// In text order. Each range is replaced by its text.
    pub edits: Vec<(Range<usize>, String)>,
}

/// The promises that free the load at `offset`. Each was tested, but the program must keep it.
pub fn quick_fixes(document: &Document, offset: usize) -> Vec<QuickFix> {
    let Some(function) = document.function_at(offset) else { return Vec::new() };
    let fixes =
        function.access_at(offset).map(|it| fixes(&function, &mut function.explainer(), it));
    let quick_fix = |fix: &AnnotatedFix| {
        let title = format!(
            "Add {} (the program must keep this promise)",
            plain(Prose::new(&function).fix(fix))
        );
        Some(QuickFix { title, edits: promise_edits(&function, &fix.promises)? })
    };
    fixes.iter().flatten().filter_map(quick_fix).collect()
}

pub(super) fn fixes(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    access: AccessId,
) -> Vec<AnnotatedFix> {
    if !function.ssa()[access].is_use() || function.has_errors() {
        return Vec::new();
    }
    let limit = function.item.document.settings.check_limit;
    let mut fixes = explainer.fixes(access, function.clobbers(Mode::Optimized), limit);
    fixes.retain(|fix| may_keep(function, &fix.promises));
    fixes
}

/// False if the file cannot spell a promise, or if one of its calls breaks it.
fn may_keep(function: &FunctionView<'_>, promises: &[Promise]) -> bool {
    promises.iter().all(|promise| match *promise {
        Promise::NoAlias { argument } => {
            let mut pairs = function.equal_arguments().iter();
            pairs.all(|&(first, second)| first != argument && second != argument)
                && function.has_other_access(argument) != Some(true)
        }
        Promise::Memory { .. } => knows_memory_attribute(function),
        _ => true,
    })
}
