//! Tested fixes, in words and as quick fixes.

use std::ops::Range;

use ir_grammar::{Kind, ValueId};
use memssa_analysis::explain::{Explainer, Fix};
use memssa_analysis::mssa::{AccessId, Mode};

use crate::Document;
use crate::base::function::FunctionView;
use crate::base::markup::{Inline, phrase, plain};
use crate::base::names::count;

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
                plain(function.describe_fix(fix))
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
        explainer.fixes(
            access,
            self.clobbers(Mode::Optimized),
            self.item.document.settings.check_limit,
        )
    }

    /// Such as "`noalias` on `%b`: frees 3 loads in this loop".
    pub(super) fn describe_fix(&self, fix: &Fix) -> Vec<Inline> {
        let promises: Vec<_> =
            fix.promises.iter().map(|&promise| self.describe_promise(promise)).collect();
        let alike = promises.chunk_by(|left, right| left.0 == right.0).map(|alike| {
            let places = Vec::from_iter(alike.iter().map(|(_, place)| place.clone()));
            [phrase("{} on ", [Inline::Code(alike[0].0.clone())]), places.join(&Inline::from(", "))]
                .concat()
        });
        let is_load = |load: ValueId| matches!(self.ir()[load].kind, Kind::Load(_));
        let noun = if fix.freed.iter().all(|it| is_load(it.load)) { "load" } else { "read" };
        let freed = count(fix.freed.len(), noun).into();
        let gain = match fix.frees_from_loop {
            true => phrase(": frees {} in this loop", [freed]),
            false => phrase(": frees {} from a clobber", [freed]),
        };
        [Vec::from_iter(alike).join(&Inline::from(" and ")), gain].concat()
    }
}
