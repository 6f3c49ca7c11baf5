//! Every selection of a function, for a page that has no server to ask.
//!
//! Each search for writers may cross the whole function, so the searches share a budget. Stuck loads
//! are served first. An access that comes too late has LLVM's answers, and says how to get the rest.

use ir_grammar::Arena;
use memssa_analysis::mssa::AccessId;
use rustc_hash::FxHashSet;

use super::answer::{Answer, Relation};
use super::{Selection, Selector};
use crate::base::markup::{Inline, phrase};
use crate::features::explain::{Depth, Explanation, Prose};
use crate::features::graph::budget::Share;
use crate::features::graph::line_of;

/// What an answer costs beside its search, in steps: for its words, and for each writer's reason.
const WORDING_STEPS: usize = 100;
const WRITER_STEPS: usize = 2;
/// In a function with more accesses, remedies are tried only for the access of the focus.
pub(super) const MOST_TRIED: usize = 60;

impl Selector<'_> {
    /// One for each access, in the order of their ids.
    pub(in crate::features::graph) fn select_all(&self, share: Share) -> Vec<Selection> {
        let function = self.function;
        let ssa = function.ssa();
        let is_small = share.is_full && ssa.id_count() <= MOST_TRIED;
        let mut budget = share.steps;
        let mut answers: Arena<AccessId, Option<Answer>> = self.users.ids().map(|_| None).collect();
        let mut readers = Arena::filled(ssa.id_count(), Vec::new());
        let (mut explainer, prose) = (function.explainer(), Prose::new(function));
        let depth = if is_small { Depth::Remedies } else { Depth::Writers };
        let mut has_all_readers = true;
        let stuck = FxHashSet::from_iter(self.stuck.iter().copied());
        for access in self.most_wanted_first(&stuck) {
            let is_paid = budget > 0 && (share.is_full || stuck.contains(&access));
            if !is_paid || function.item.document.is_cancelled() {
                has_all_readers = false;
                break;
            }
            let Some(explanation) = Explanation::of(function, &mut explainer, access, depth) else {
                continue;
            };
            let mut answer = Answer::new(&prose, &explanation);
            if !is_small && stuck.contains(&access) {
                answer.text.paragraph(self.advice("tested remedies", access));
            }
            // An access is a reader of those among its writers whose memory it may read.
            for &writer in &answer.writers {
                if ssa[access].is_use() || explainer.may_read(access, writer.access) {
                    readers[writer.access].push(Relation { access, ..writer });
                }
            }
            let wording = WORDING_STEPS + WRITER_STEPS * answer.writers.len();
            budget = budget.saturating_sub(explanation.steps as usize + wording);
            has_all_readers &= explanation.is_complete;
            answers[access] = Some(answer);
        }

        let select = |access: AccessId| {
            let found = answers[access].take();
            let lacking = match (&found, ssa[access].instruction()) {
                (None, Some(_)) if ssa[access].is_use() => Some("its writers"),
                (None, Some(_)) => Some("its writers and all its readers"),
                (Some(_), _) if !ssa[access].is_use() && !has_all_readers => {
                    Some("all its readers")
                }
                (Some(_), _) | (None, None) => None,
            };
            let mut answer = found.unwrap_or_else(|| self.plain_answer(access));
            lacking.iter().for_each(|it| answer.text.paragraph(self.advice(it, access)));
            readers[access].sort_by_key(|it| function.access_span(it.access).start);
            self.selection(access, &answer, &readers[access])
        };
        self.users
            .ids()
            .take_while(|_| !function.item.document.is_cancelled())
            .map(select)
            .collect()
    }

    /// Stuck loads, then the other Uses in loops, then those outside, and Defs last.
    fn most_wanted_first(&self, stuck: &FxHashSet<AccessId>) -> Vec<AccessId> {
        let (ssa, loops) = (self.function.ssa(), self.function.flow().loops());
        let mut accesses = Vec::from_iter(ssa.accesses().filter(|&it| !ssa[it].is_phi()));
        accesses.sort_by_key(|&it| {
            (!stuck.contains(&it), !ssa[it].is_use(), loops.innermost(ssa.block(it)).is_none())
        });
        accesses
    }

    fn advice(&self, lacking: &str, access: AccessId) -> Vec<Inline> {
        let flag = Inline::Code(format!("--focus {}", line_of(self.function, access) + 1));
        phrase("This page has no room for {}: draw it with {}.", [lacking.into(), flag])
    }
}
