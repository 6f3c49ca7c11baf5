//! The memory edges of one access, each with its roles in words.

use ir_grammar::Id;
use memssa_analysis::explain::{Certainty, Dependence, Iteration, Writers};
use memssa_analysis::mssa::{AccessId, Mode};
use serde::Serialize;

use crate::base::function::FunctionView;
use crate::features::graph::block_name;
use crate::features::graph::layout::label_width;
use crate::features::graph::text::{cut_end, cut_middle};

/// A call in a large function may have hundreds of writers and readers.
const MOST_OF_A_ROLE: usize = 20;
const LONGEST_TAG: usize = 64;
const LONGEST_NAME: usize = 20;

/// LLVM's answers first, then writers, then readers.
#[derive(Debug, Default, Serialize)]
pub(in crate::features::graph) struct Links {
    #[serde(rename = "links")]
    pub(in crate::features::graph) drawn: Vec<Link>,
    /// How many did not fit.
    pub(in crate::features::graph) omitted: usize,
}

/// All that another access is to the selected one.
#[derive(Debug, Serialize)]
pub(in crate::features::graph) struct Link {
    pub(in crate::features::graph) access: usize,
    /// Sorted. The first gives the edge its look.
    pub(in crate::features::graph) roles: Vec<Role>,
    /// The roles in words.
    pub(in crate::features::graph) tag: String,
    /// Of the tag's box.
    pub(in crate::features::graph) width: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::features::graph) enum Role {
    Clobber,
    /// The defining access, or an operand of a phi.
    Defining,
    Writer,
    Reader,
}

/// What an edge shows of a [`Dependence`]. A page gathers millions.
#[derive(Clone, Copy)]
pub(super) struct Relation {
    pub(super) access: AccessId,
    pub(super) certainty: Certainty,
    pub(super) iteration: Iteration,
}

impl From<&Dependence> for Relation {
    fn from(&Dependence { access, certainty, iteration, .. }: &Dependence) -> Relation {
        Relation { access, certainty, iteration }
    }
}

impl Links {
    pub(super) fn of_llvm(function: &FunctionView<'_>, access: AccessId) -> Links {
        let mut links = Links::default();
        if let Some(defining) = function.defining_access(access) {
            links.add(defining, Role::Defining, "defining");
        }
        for &(block, operand) in links.first(function.ssa()[access].incoming()) {
            let name = cut_middle(&block_name(function, block), LONGEST_NAME);
            links.add(operand, Role::Defining, &format!("from {name}"));
        }
        if let Some(clobber) = function.clobbers(Mode::Walker).get(access) {
            links.add(clobber.access, Role::Clobber, "clobber");
        }
        links
    }

    pub(super) fn add_writers(
        &mut self,
        function: &FunctionView<'_>,
        access: AccessId,
        writers: &Writers,
    ) {
        let all =
            nearest_first(function, access, writers.writers.iter().map(Relation::from).collect());
        for &writer in self.first(&all) {
            self.add(writer.access, Role::Writer, &words(writer, "write", "earlier"));
        }
        if writers.reaches_entry {
            self.add(AccessId::LIVE_ON_ENTRY, Role::Writer, "initial memory");
        }
    }

    pub(super) fn add_readers(
        &mut self,
        function: &FunctionView<'_>,
        access: AccessId,
        readers: Vec<Relation>,
    ) {
        for &reader in self.first(&nearest_first(function, access, readers)) {
            self.add(reader.access, Role::Reader, &words(reader, "read", "later"));
        }
    }

    /// Those that fit. The others are counted.
    fn first<'a, T>(&mut self, all: &'a [T]) -> &'a [T] {
        let (first, others) = all.split_at(all.len().min(MOST_OF_A_ROLE));
        self.omitted += others.len();
        first
    }

    fn add(&mut self, other: AccessId, role: Role, words: &str) {
        let access = other.index();
        let index = self.drawn.iter().position(|link| link.access == access).unwrap_or_else(|| {
            self.drawn.push(Link { access, roles: Vec::new(), tag: String::new(), width: 0.0 });
            self.drawn.len() - 1
        });
        let link = &mut self.drawn[index];
        let separator = if link.tag.is_empty() { "" } else { " · " };
        link.tag = cut_end(&format!("{}{separator}{words}", link.tag), LONGEST_TAG);
        link.width = label_width(&link.tag) + 4.0;
        if let Err(place) = link.roles.binary_search(&role) {
            link.roles.insert(place, role);
        }
    }
}

/// What shares the access's loop keeps it there, so that must not be among the edges left out.
fn nearest_first(
    function: &FunctionView<'_>,
    access: AccessId,
    mut relations: Vec<Relation>,
) -> Vec<Relation> {
    let (ssa, loops) = (function.ssa(), function.flow().loops());
    let own = loops.innermost(ssa.block(access));
    let is_outside = |other| own.is_some_and(|own| !loops.contains(own, ssa.block(other)));
    relations.sort_by_key(|relation| (is_outside(relation.access), relation.iteration));
    relations
}

/// Such as "may write, earlier iteration".
fn words(relation: Relation, verb: &str, other_iteration: &str) -> String {
    let deed = match relation.certainty {
        Certainty::Must => format!("{verb}s"),
        Certainty::Partial => format!("{verb}s in part"),
        Certainty::May => format!("may {verb}"),
    };
    match relation.iteration {
        Iteration::Same => deed,
        Iteration::Earlier => format!("{deed}, {other_iteration} iteration"),
    }
}
