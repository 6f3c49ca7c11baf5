//! What is shown for a selected access: its memory edges and its explanation.

use ir_grammar::{Arena, Id};
use memssa_analysis::mssa::{AccessId, Mode};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::layout::label_width;
use super::render::html;
use super::text::{cut_end, cut_middle};
use super::{block_name, line_of};
use crate::function::FunctionView;

/// A call in a large function may have hundreds of writers and readers.
const MOST_LINKS: usize = 60;
const LONGEST_TAG: usize = 60;
const LONGEST_NAME: usize = 20;

/// An access is named by the index of its id, as in the rows of a picture.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Selection {
    pub(super) access: usize,
    pub(super) links: Vec<Link>,
    /// How many links did not fit.
    pub(super) omitted: usize,
    /// Where a step up the def chain may lead.
    pub(super) operands: Vec<usize>,
    /// Where a step down may lead, defs first.
    pub(super) users: Vec<usize>,
    /// HTML.
    pub(super) explanation: String,
}

/// All that another access is to the selected one.
#[derive(Debug, Serialize)]
pub(super) struct Link {
    pub(super) access: usize,
    /// Sorted. The first gives the edge its look.
    pub(super) roles: Vec<Role>,
    /// The roles in words.
    pub(super) tag: String,
    /// Of the tag's box.
    pub(super) width: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Role {
    Clobber,
    /// The defining access, or an operand of a phi.
    Defining,
    Writer,
    Reader,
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
        let mut links = self.links(access);
        let omitted = links.len().saturating_sub(MOST_LINKS);
        links.truncate(MOST_LINKS);
        links.iter_mut().for_each(|link| link.width = label_width(&link.tag) + 4.0);
        let indices = |accesses: &[AccessId]| accesses.iter().map(|it| it.index()).collect();
        Selection {
            access: access.index(),
            links,
            omitted,
            operands: indices(&operands(self.function, access)),
            users: indices(&self.users[access]),
            explanation: self.explanation(access),
        }
    }

    /// LLVM's answers first, then writers and readers.
    fn links(&self, access: AccessId) -> Vec<Link> {
        let function = self.function;
        let mut links: Vec<Link> = Vec::new();
        let mut places = FxHashMap::default();
        let mut add = |other: AccessId, role: Role, words: &str| {
            let place = *places.entry(other).or_insert(links.len());
            match links.get_mut(place) {
                None => {
                    let tag = cut_end(words, LONGEST_TAG);
                    links.push(Link { access: other.index(), roles: vec![role], tag, width: 0.0 });
                }
                Some(link) => {
                    link.tag = cut_end(&format!("{} · {words}", link.tag), LONGEST_TAG);
                    if let Err(place) = link.roles.binary_search(&role) {
                        link.roles.insert(place, role);
                    }
                }
            }
        };
        if let Some(defining) = function.defining_access(access) {
            add(defining, Role::Defining, "defining");
        }
        for &(block, operand) in function.ssa()[access].incoming() {
            let name = cut_middle(&block_name(function, block), LONGEST_NAME);
            add(operand, Role::Defining, &format!("from {name}"));
        }
        if let Some(clobber) = function.clobbers(Mode::Walker).get(access) {
            add(clobber.access, Role::Clobber, "clobber");
        }
        links
    }

    fn explanation(&self, access: AccessId) -> String {
        let function = self.function;
        let document = function.item.document;
        let Some(hover) = document.hover(function.access_range(access).start) else {
            return String::new();
        };
        let first_line = line_of(function, AccessId::LIVE_ON_ENTRY) as isize;
        html::markup(&hover.text, |offset| match self.starts.get(&offset) {
            Some(access) => html::Target::Access(access.index()),
            None => html::Target::Line(document.line_number(offset) as isize - first_line),
        })
    }
}

impl Selection {
    /// What a neighbourhood should hold, the selected access first.
    pub(super) fn offsets(&self, function: &FunctionView<'_>) -> Vec<usize> {
        let accesses = [self.access].into_iter().chain(self.links.iter().map(|link| link.access));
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
