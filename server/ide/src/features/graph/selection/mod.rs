//! What is shown for a selected access: its memory edges and its explanation.

mod links;
#[cfg(test)]
mod tests;

use ir_grammar::{Arena, Id};
use memssa_analysis::explain::{Explainer, Writers};
use memssa_analysis::mssa::AccessId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub(super) use self::links::{Link, Role};
use self::links::{Links, Relation};
use super::line_of;
use super::render::html;
use crate::Markup;
use crate::base::function::FunctionView;
use crate::base::markup::{Inline, phrase};
use crate::features::explain::{Depth, Explanation, Prose};
use crate::features::hover::describe_phi;

/// A page without a server explains every access in advance, at a cost that grows with the square
/// of the function. Above this many accesses it tests no fixes and no hoisting,
const MOST_TRIED: usize = 60;
/// and above this many it has only LLVM's answers.
const MOST_EXPLAINED: usize = 3000;

/// An access is named by the index of its id, as in the rows of a picture.
#[derive(Debug, Serialize)]
pub(super) struct Selection {
    pub(super) access: usize,
    #[serde(flatten)]
    pub(super) links: Links,
    /// Where a step up the def chain may lead.
    pub(super) operands: Vec<usize>,
    /// Where a step down may lead, defs first.
    pub(super) users: Vec<usize>,
    /// HTML.
    pub(super) explanation: String,
}

pub(super) struct Selector<'a> {
    function: &'a FunctionView<'a>,
    users: Arena<AccessId, Vec<AccessId>>,
    /// The access at each offset to which an explanation may link.
    starts: FxHashMap<usize, AccessId>,
}

impl<'a> Selector<'a> {
    pub(super) fn new(function: &'a FunctionView<'a>) -> Selector<'a> {
        let ssa = function.ssa();
        let mut users = Arena::filled(ssa.id_count(), Vec::new());
        let (uses, defs): (Vec<_>, Vec<_>) = ssa.accesses().partition(|&it| ssa[it].is_use());
        for user in defs.into_iter().chain(uses) {
            operands(function, user).into_iter().for_each(|operand| users[operand].push(user));
        }
        let starts = users.ids().map(|access| (function.access_range(access).start, access));
        Selector { function, starts: starts.collect(), users }
    }

    pub(super) fn select(&self, access: AccessId) -> Selection {
        let mut explainer = self.function.explainer();
        let (mut selection, _) = self.with_writers(&mut explainer, access, Depth::Remedies);
        let readers = explainer.readers(access).readers;
        selection.links.add_readers(
            self.function,
            access,
            readers.iter().map(Relation::from).collect(),
        );
        selection
    }

    /// For a page without a server. `wanted` is sorted.
    pub(super) fn select_each(&self, wanted: &[AccessId]) -> Vec<Selection> {
        let function = self.function;
        let accesses = Vec::from_iter(function.ssa().accesses());
        if accesses.len() > MOST_EXPLAINED {
            return wanted.iter().map(|&access| self.without_writers(access)).collect();
        }
        let length = if accesses.len() > MOST_TRIED { Depth::Writers } else { Depth::Remedies };
        let search = |explainer: &mut Explainer<'_>, access: AccessId| {
            let (selection, Writers { writers, .. }) = self.with_writers(explainer, access, length);
            let is_use = function.ssa()[access].is_use();
            let read = writers.iter().filter(|it| is_use || explainer.may_read(access, it.access));
            (access, selection, Vec::from_iter(read.map(Relation::from)))
        };
        let all = rayon::iter::once(AccessId::LIVE_ON_ENTRY).chain(accesses);
        let found: Vec<_> = all.map_init(|| function.explainer(), search).collect();

        let mut readers = Arena::filled(function.ssa().id_count(), Vec::new());
        for &(reader, _, ref read) in &found {
            read.iter().for_each(|&it| readers[it.access].push(Relation { access: reader, ..it }));
        }
        let kept = found.into_iter().filter(|(access, ..)| wanted.binary_search(access).is_ok());
        let complete = |(access, mut selection, _): (AccessId, Selection, _)| {
            selection.links.add_readers(function, access, std::mem::take(&mut readers[access]));
            selection
        };
        kept.map(complete).collect()
    }

    fn with_writers(
        &self,
        explainer: &mut Explainer<'_>,
        access: AccessId,
        length: Depth,
    ) -> (Selection, Writers) {
        let function = self.function;
        let Some(explanation) = Explanation::of(function, explainer, access, length) else {
            return (self.without_writers(access), Writers::default());
        };
        let writers = explainer.writers(access);
        let mut text = Prose::new(function).glance(&explanation);
        if length == Depth::Writers && function.ssa()[access].is_use() {
            text.paragraph(self.advice("To test fixes and hoisting", access));
        }
        let mut selection = self.selection(access, &text);
        selection.links.add_writers(function, access, &writers);
        (selection, writers)
    }

    fn without_writers(&self, access: AccessId) -> Selection {
        if self.function.ssa()[access].is_phi() {
            return self.selection(access, &describe_phi(self.function, access));
        }
        let mut text = Markup::default();
        text.paragraph([Inline::Strong(self.function.spell(access))]);
        text.paragraph(match access {
            AccessId::LIVE_ON_ENTRY => vec!["Memory as the function found it.".into()],
            _ => self.advice("These are LLVM's answers. For writers and readers", access),
        });
        self.selection(access, &text)
    }

    fn advice(&self, purpose: &str, access: AccessId) -> Vec<Inline> {
        let flag = format!("--focus {}", line_of(self.function, access) + 1);
        phrase(
            "{} in a function this large, draw it with {}.",
            [purpose.into(), Inline::Code(flag)],
        )
    }

    fn selection(&self, access: AccessId, explanation: &Markup) -> Selection {
        let function = self.function;
        let first_line = line_of(function, AccessId::LIVE_ON_ENTRY) as isize;
        let line = |offset| function.item.document.line_number(offset) as isize - first_line;
        let indices = |accesses: &[AccessId]| accesses.iter().map(|it| it.index()).collect();
        Selection {
            access: access.index(),
            links: Links::of_llvm(function, access),
            operands: indices(&operands(function, access)),
            users: indices(&self.users[access]),
            explanation: html::markup(explanation, |offset| match self.starts.get(&offset) {
                Some(access) => html::Target::Access(access.index()),
                None => html::Target::Line(line(offset)),
            }),
        }
    }
}

impl Selection {
    /// What a neighbourhood should hold, the selected access first.
    pub(super) fn offsets(&self, function: &FunctionView<'_>) -> Vec<usize> {
        let linked = self.links.drawn.iter().map(|link| link.access);
        let accesses = [self.access].into_iter().chain(linked);
        accesses.map(|it| function.access_range(AccessId::from_index(it)).start).collect()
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
