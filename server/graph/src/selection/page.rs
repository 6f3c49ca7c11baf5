//! Every selection of a function, for a page that has no server to ask.
//!
//! Each search for writers may cross the whole function, so the searches share a budget. Stuck loads
//! are served first. An access that comes too late has LLVM's answers, and says how to get the rest.

use std::mem::take;

use ir_grammar::Arena;
use memssa_analysis::mssa::AccessId;
use memssa_document::markup::{Inline, phrase};
use memssa_explain::{Depth, Explanation, Prose};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::answer::Answer;
use super::role::Relation;
use super::{Selection, Selector};
use crate::budget::Share;
use crate::line_of;

/// What an answer costs beside its search, in steps: for its words, and for each writer's reason.
const WORDING_STEPS: usize = 100;
const WRITER_STEPS: usize = 2;
/// In a function with more accesses, remedies are tried only for the access of the focus.
pub(super) const MOST_TRIED: usize = 60;
/// The searches of a large function run side by side, each lane with its own part of the budget.
/// Their number depends on the function alone, so that every machine draws the same page.
const MOST_LANES: usize = 4;
const ACCESSES_OF_A_LANE: usize = 200;

/// What one lane has found.
struct Findings {
    answers: Vec<(AccessId, Answer)>,
    /// Each after the writer that it reads.
    readers: Vec<(AccessId, Relation)>,
    has_all_readers: bool,
}

impl Selector<'_> {
    /// One for each access, in the order of their ids.
    pub(crate) fn select_all(&self, share: Share) -> Vec<Selection> {
        let (function, ssa) = (self.function, self.function.ssa());
        let stuck = FxHashSet::from_iter(self.stuck.iter().copied());
        let wanted = self.most_wanted_first(&stuck);
        let lanes = wanted.len().div_ceil(ACCESSES_OF_A_LANE).min(MOST_LANES);
        let search = |lane| {
            let accesses = wanted.iter().copied().skip(lane).step_by(lanes);
            self.search(accesses, &stuck, Share { steps: share.steps / lanes, ..share })
        };
        let mut answers: Arena<AccessId, Option<Answer>> = self.users.ids().map(|_| None).collect();
        let mut readers = Arena::filled(ssa.id_count(), Vec::new());
        let mut has_all_readers = true;
        for findings in (0..lanes).into_par_iter().map(search).collect::<Vec<_>>() {
            findings.answers.into_iter().for_each(|(access, it)| answers[access] = Some(it));
            findings.readers.into_iter().for_each(|(writer, it)| readers[writer].push(it));
            has_all_readers &= findings.has_all_readers;
        }

        let select = |(access, found, mut readers): (AccessId, Option<Answer>, Vec<Relation>)| {
            if function.item.document.is_cancelled() {
                return None;
            }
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
            readers.sort_by_key(|it| function.access_span(it.access).start);
            Some(self.selection(access, &answer, &readers))
        };
        let found = self.users.ids().map(|it| (it, answers[it].take(), take(&mut readers[it])));
        let found = Vec::from_iter(found).into_par_iter().with_min_len(ACCESSES_OF_A_LANE);
        found.map(select).collect::<Option<_>>().unwrap_or_default()
    }

    /// Explains the accesses in their order, until the share is spent.
    fn search(
        &self,
        accesses: impl Iterator<Item = AccessId>,
        stuck: &FxHashSet<AccessId>,
        share: Share,
    ) -> Findings {
        let (function, ssa) = (self.function, self.function.ssa());
        let is_small = share.is_full && ssa.id_count() <= MOST_TRIED;
        let depth = if is_small { Depth::Remedies } else { Depth::Writers };
        let (mut explainer, prose) = (function.explainer(), Prose::new(function));
        let mut findings =
            Findings { answers: Vec::new(), readers: Vec::new(), has_all_readers: true };
        let mut spent = 0;
        for access in accesses {
            let is_paid = spent + explainer.loop_steps_spent() < share.steps
                && (share.is_full || stuck.contains(&access));
            if !is_paid || function.item.document.is_cancelled() {
                findings.has_all_readers = false;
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
                // The first question about a writer follows it through the function.
                if spent + explainer.loop_steps_spent() >= share.steps {
                    findings.has_all_readers = false;
                    break;
                }
                if explainer.may_read(access, writer.access) {
                    findings.readers.push((writer.access, Relation { access, ..writer }));
                }
            }
            spent +=
                explanation.steps as usize + WORDING_STEPS + WRITER_STEPS * answer.writers.len();
            findings.has_all_readers &= explanation.is_complete;
            findings.answers.push((access, answer));
        }
        findings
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
