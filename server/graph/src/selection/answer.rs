//! What the graph keeps of an `Explanation`. It shows these answers and works out none itself.

use std::collections::BTreeMap;

use ir_grammar::Kind;
use memssa_analysis::explain::LoopRead;
use memssa_analysis::mssa::AccessId;
use memssa_document::{FunctionView, Markup};
use memssa_explain::{Cause, Explanation, Prose};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::indices;
use super::nest::{LoopNest, LoopPosition};
use super::role::{Relation, Role};
use crate::text::unmarked;

/// What is known about one memory instruction.
#[derive(Default)]
pub(super) struct Answer {
    /// The short answer.
    pub(super) text: Markup,
    pub(super) writers: Vec<Relation>,
    /// Each writer is in exactly one.
    pub(super) groups: Vec<Group>,
    /// Whether the access may see memory as the function found it.
    pub(super) reaches_entry: bool,
}

impl Answer {
    pub(super) fn new(prose: &Prose<'_, '_>, explanation: &Explanation) -> Answer {
        Answer {
            text: prose.glance(explanation),
            writers: explanation.writers.iter().map(|it| Relation::from(&it.dependence)).collect(),
            groups: groups(prose, explanation),
            reaches_entry: explanation.reaches_entry,
        }
    }
}

/// Each cause is divided by where its writers are, since a folded row stands inside loop frames.
fn groups(prose: &Prose<'_, '_>, explanation: &Explanation) -> Vec<Group> {
    let function = prose.function;
    let nest = LoopNest::new(function, explanation.access);
    let access = |writer: usize| explanation.writers[writer].dependence.access;
    let mut parts = BTreeMap::new();
    for (rank, &Cause { ref writers, is_blocker }) in explanation.causes.iter().enumerate() {
        for &writer in writers {
            let part = parts.entry((nest.place(access(writer)), rank));
            part.or_insert(Cause { writers: Vec::new(), is_blocker }).writers.push(writer);
        }
    }
    let group = |((place, _), mut part): ((_, usize), Cause)| {
        // The title is about the first writer, so the list must start with that one.
        part.writers.sort_by_key(|&it| function.access_span(access(it)).start);
        Group {
            role: Role::Writer,
            title: unmarked(prose.cause_title(explanation, &part)),
            reasons: reasons(prose, explanation, &part),
            place,
            accesses: part.writers.into_iter().map(access).collect(),
        }
    };
    parts.into_iter().map(group).collect()
}

/// In the order of their first writers.
fn reasons(prose: &Prose<'_, '_>, explanation: &Explanation, cause: &Cause) -> Vec<SharedReason> {
    let (mut reasons, mut positions) = (Vec::new(), FxHashMap::default());
    for writer in cause.writers.iter().map(|&it| &explanation.writers[it]) {
        let text = unmarked(prose.reason(writer, writer.instruction, explanation.instruction));
        let position = *positions.entry(text).or_insert_with_key(|text| {
            reasons.push(SharedReason { text: text.clone(), accesses: Vec::new() });
            reasons.len() - 1
        });
        reasons[position].accesses.push(writer.dependence.access);
    }
    reasons
}

pub(super) fn stuck_loads(function: &FunctionView<'_>) -> Vec<AccessId> {
    /// A view opens without waiting for a huge loop. Its loads then count as stuck, as in `loops`.
    const MOST_STEPS: usize = 200_000;
    let (ir, ssa, mut explainer) = (function.ir(), function.ssa(), function.explainer());
    explainer.limit_loop_steps(MOST_STEPS);
    let is_stuck = |&access: &AccessId| {
        ssa[access].instruction().is_some_and(|it| matches!(ir[it].kind, Kind::Load(_)))
            && LoopRead::of(&mut explainer, access).is_some_and(|it| it.verdict.is_stuck())
    };
    ssa.accesses().filter(is_stuck).collect()
}

/// The writers of one cause, or readers, or the operands of a phi.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Group {
    pub(crate) role: Role,
    pub(crate) title: String,
    /// Of writers, each is in exactly one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) reasons: Vec<SharedReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) place: Option<LoopPosition>,
    /// In the order of the text.
    #[serde(serialize_with = "indices")]
    pub(crate) accesses: Vec<AccessId>,
}

/// The writers for which `why --all` has the same words.
#[derive(Clone, Debug, Serialize)]
pub(super) struct SharedReason {
    pub(super) text: String,
    #[serde(serialize_with = "indices")]
    pub(super) accesses: Vec<AccessId>,
}
