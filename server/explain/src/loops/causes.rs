//! What holds each load, in words that fit all the loads that it holds.

use std::cmp::Reverse;

use memssa_analysis::explain::HoistVerdict;
use memssa_document::markup::{Inline, compose, plain, words};
use memssa_source::{access_name, own_frame};
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Cause, Load, State, Writer};
use crate::{Explanation, Prose, hazard_words};

/// Loads with one holder.
pub(super) struct Group<'a> {
    /// There is at least one.
    pub(super) loads: Vec<&'a Load>,
    /// Each load's own.
    causes: Vec<&'a Cause>,
}

/// There is at least one.
pub(super) fn causes(prose: &Prose<'_, '_>, explanation: &Explanation) -> Vec<Cause> {
    let function = prose.function;
    let describe = |writer| {
        let (title, source) = (plain(prose.action(writer)), own_frame(function, writer));
        Some(Writer { title, line: function.line_of(function.ssa().access(writer)?), source })
    };
    if let Some(writer) = explanation.split_off_writer {
        let (holder, text) = (plain(prose.cite(writer)), prose.split_off(writer));
        return vec![Cause { holder, reason: String::new(), text, writer: describe(writer) }];
    }
    let is_real =
        |it: &&crate::Cause| explanation.writers[it.writers[0]].derivation.reason.is_real();
    let is_updated = explanation.telling_causes().any(|it| is_real(&it));
    let written =
        explanation.telling_causes().filter(|it| !is_updated || is_real(it)).map(|cause| {
            let first = &explanation.writers[cause.writers[0]];
            Cause {
                holder: plain(prose.cite(first.instruction)),
                reason: plain(prose.reason(first, first.instruction, explanation.instruction)),
                text: prose.cause(explanation, cause),
                writer: describe(first.instruction),
            }
        });
    let mut causes = Vec::from_iter(written);
    if causes.is_empty() {
        let text = unwritten(prose, explanation);
        causes.push(Cause {
            holder: plain(text.clone()),
            reason: String::new(),
            text,
            writer: None,
        });
    }
    causes
}

/// What holds a load that nothing writes.
fn unwritten(prose: &Prose<'_, '_>, explanation: &Explanation) -> Vec<Inline> {
    match explanation.in_loop.as_ref().map(|it| it.verdict) {
        Some(HoistVerdict::Guarded(guard, hazard)) if !hazard.is_ignored_by_llvm() => compose(
            "No write, but {} comes first, and {}.",
            [prose.cite(guard), words(hazard_words(hazard))],
        ),
        Some(HoistVerdict::Follows(feeder)) => compose(
            "No write, but the address comes from {}, which the loop may write.",
            [prose.memory(feeder, access_name(prose.function, feeder).as_ref())],
        ),
        Some(HoistVerdict::Free | HoistVerdict::Guarded(..)) => {
            prose.mistake(explanation).unwrap_or_else(|| {
                words("Nothing in the loop writes this memory, yet LLVM has left the load there.")
            })
        }
        Some(
            HoistVerdict::Varies(_)
            | HoistVerdict::Updated
            | HoistVerdict::Blocked
            | HoistVerdict::Pinned(_)
            | HoistVerdict::Unknown,
        )
        | None => prose.verdict(explanation),
    }
}

/// Each load under one of its holders. Those that hold the most come first.
pub(super) fn by_holder(loads: &[Load]) -> Vec<Group<'_>> {
    let mut holders: Vec<Vec<(&Load, &Cause)>> = Vec::new();
    let mut positions = FxHashMap::default();
    for load in loads {
        for cause in &load.causes {
            let key = (&cause.holder, load.state == State::Updated);
            let position = *positions.entry(key).or_insert(holders.len());
            holders.resize_with(holders.len().max(position + 1), Vec::new);
            holders[position].push((load, cause));
        }
    }
    // Of two that hold as many, the first is the nearer.
    holders.sort_by_key(|held| (held[0].0.state == State::Updated, Reverse(held.len())));
    let mut told = FxHashSet::default();
    let groups = holders.into_iter().map(|held| {
        let (loads, causes) = held.into_iter().filter(|(load, _)| told.insert(load.id)).unzip();
        Group { loads, causes }
    });
    let mut groups = Vec::from_iter(groups.filter(|it| !it.loads.is_empty()));
    groups.sort_by(|first, second| second.runs().total_cmp(&first.runs()));
    groups
}

impl Group<'_> {
    pub(super) fn writer(&self) -> Option<&Writer> {
        self.causes[0].writer.as_ref()
    }

    /// The reason is that of the first load, and may name its memory.
    pub(super) fn cause(&self) -> String {
        let is_alike = self.causes.iter().all(|it| it.reason == self.causes[0].reason);
        plain(self.causes[0].text.clone()) + if is_alike { "" } else { " It holds the others too." }
    }

    fn runs(&self) -> f64 {
        self.loads.iter().filter(|it| it.state != State::Updated).map(|it| it.share).sum()
    }
}
