//! What is shown for a selected access: its related accesses, its slice and its explanation.

mod answer;
mod nest;
mod order;
mod page;
mod relations;
mod role;
mod slice;
#[cfg(test)]
mod tests;

use ir_grammar::{Arena, Id};
use memssa_analysis::mssa::AccessId;
use memssa_document::markup::Inline;
use memssa_document::{FunctionView, Markup};
use memssa_explain::{Depth, Explanation, Prose};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use self::answer::{Answer, stuck_loads};
use self::relations::Relations;
pub(super) use self::relations::Tag;
use self::role::Relation;
pub(super) use self::role::Role;
use self::slice::Slicer;
pub(super) use self::slice::{Slice, Step};
use super::line_of;
use super::render::html;
use super::rows::Rows;

/// The page names an access by the index of its id.
#[derive(Debug, Serialize)]
pub(super) struct Selection {
    #[serde(serialize_with = "index")]
    pub(super) access: AccessId,
    #[serde(flatten)]
    pub(super) relations: Relations,
    pub(super) slice: Slice,
    /// Where a step up the def chain may lead.
    #[serde(serialize_with = "indices")]
    operands: Vec<AccessId>,
    /// Where a step down may lead, defs first.
    #[serde(serialize_with = "indices")]
    users: Vec<AccessId>,
    /// HTML.
    explanation: String,
}

pub(super) struct Selector<'a> {
    function: &'a FunctionView<'a>,
    slicer: Slicer<'a>,
    pub(super) stuck: Vec<AccessId>,
    users: Arena<AccessId, Vec<AccessId>>,
    /// The access at each offset to which an explanation may link.
    starts: FxHashMap<usize, AccessId>,
}

impl<'a> Selector<'a> {
    pub(super) fn new(rows: &'a Rows<'a>) -> Selector<'a> {
        let function = rows.function;
        let ssa = function.ssa();
        let mut users = Arena::filled(ssa.id_count(), Vec::new());
        let (uses, defs): (Vec<_>, Vec<_>) = ssa.accesses().partition(|&it| ssa[it].is_use());
        for user in defs.into_iter().chain(uses) {
            operands(function, user).into_iter().for_each(|operand| users[operand].push(user));
        }
        let starts = users.ids().map(|it| (function.access_range(it).start, it)).collect();
        Selector {
            function,
            slicer: Slicer::new(rows),
            stuck: stuck_loads(function),
            users,
            starts,
        }
    }

    pub(super) fn overview(&self) -> Slice {
        self.slicer.overview(&self.stuck)
    }

    pub(super) fn select(&self, access: AccessId) -> Selection {
        let function = self.function;
        let mut explainer = function.explainer();
        let depth = Depth::at_a_glance(function);
        let Some(explanation) = Explanation::of(function, &mut explainer, access, depth) else {
            return self.selection(access, &self.plain_answer(access), &[]);
        };
        let mut answer = Answer::new(&Prose::new(function), &explanation);
        let readers = explainer.readers(access);
        if !readers.is_complete {
            answer.text.paragraph(["The search for readers is incomplete.".into()]);
        }
        self.selection(access, &answer, &Vec::from_iter(readers.readers.iter().map(Relation::from)))
    }

    /// For an access whose writers are not searched for.
    fn plain_answer(&self, access: AccessId) -> Answer {
        let mut text = Markup::default();
        text.paragraph([Inline::Strong(self.function.spell(access))]);
        if access == AccessId::LIVE_ON_ENTRY {
            text.paragraph(["Memory as the function found it.".into()]);
        } else if self.function.ssa()[access].is_phi() {
            text.paragraph(["Memory as the edge that was taken to this block left it.".into()]);
        }
        Answer { text, ..Answer::default() }
    }

    fn selection(&self, access: AccessId, answer: &Answer, readers: &[Relation]) -> Selection {
        let function = self.function;
        let first_line = line_of(function, AccessId::LIVE_ON_ENTRY) as isize;
        let line = |offset| function.item.document.line_number(offset) as isize - first_line;
        let relations = Relations::new(function, access, answer, readers);
        Selection {
            access,
            slice: self.slicer.slice(access, &relations, answer, readers),
            relations,
            operands: operands(function, access),
            users: self.users[access].clone(),
            explanation: html::markup(&answer.text, |offset| match self.starts.get(&offset) {
                Some(access) => html::Target::Access(access.index()),
                None => html::Target::Line(line(offset)),
            }),
        }
    }
}

impl Selection {
    /// What a neighbourhood should hold, the selected access first.
    pub(super) fn offsets(&self, function: &FunctionView<'_>) -> Vec<usize> {
        let accesses = [&self.access].into_iter().chain(&self.relations.drawn);
        accesses.map(|&it| function.access_range(it).start).collect()
    }
}

/// Each once.
fn operands(function: &FunctionView<'_>, access: AccessId) -> Vec<AccessId> {
    let incoming = function.ssa()[access].incoming().iter().map(|&(_, operand)| operand);
    let mut operands: Vec<_> = incoming.chain(function.defining_access(access)).collect();
    operands.sort_unstable();
    operands.dedup();
    operands
}

fn index<S: Serializer>(access: &AccessId, serializer: S) -> Result<S::Ok, S::Error> {
    access.index().serialize(serializer)
}

fn indices<S: Serializer>(accesses: &[AccessId], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(accesses.iter().map(|it| it.index()))
}
