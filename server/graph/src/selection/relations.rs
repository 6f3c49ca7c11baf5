//! What other accesses are to the selected one: a tag for each, and groups that list them all.

use std::collections::BTreeMap;

use ir_grammar::BlockId;
use memssa_analysis::explain::{Certainty, Iteration};
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;
use memssa_explain::llvm_answer;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::answer::{Answer, Group};
use super::nest::LoopNest;
use super::role::{Relation, Role};
use super::{indices, operands};
use crate::block_name;
use crate::text::{cut_end, cut_middle};

/// More curves than this cannot be told apart. The Slice view and the list have the others.
const MOST_DRAWN_OF_A_ROLE: usize = 20;
const MOST_BLOCKS_IN_A_TAG: usize = 3;
const LONGEST_TAG: usize = 64;
const LONGEST_NAME: usize = 20;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Relations {
    /// Each related access is in exactly one.
    pub(crate) tags: Vec<Tag>,
    /// Within each role, those of the innermost loop around the selected access come first.
    pub(crate) groups: Vec<Group>,
    /// The accesses that get a curve in a drawing: LLVM's answers, then writers, then readers.
    #[serde(serialize_with = "indices")]
    pub(crate) drawn: Vec<AccessId>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Tag {
    /// Sorted. The first gives the curve its look.
    pub(crate) roles: Vec<Role>,
    pub(crate) text: String,
    #[serde(serialize_with = "indices")]
    pub(crate) accesses: Vec<AccessId>,
}

/// All that one access is to the selected one. Equal bonds share a tag.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Relationship {
    is_defining: bool,
    /// The blocks from which a phi has it.
    from: Vec<BlockId>,
    is_clobber: bool,
    is_initial: bool,
    writes: Option<(Certainty, Iteration)>,
    reads: Option<(Certainty, Iteration)>,
}

impl Relations {
    pub(super) fn new(
        function: &FunctionView<'_>,
        access: AccessId,
        answer: &Answer,
        readers: &[Relation],
    ) -> Relations {
        let clobber = llvm_answer(function, access).map(|it| it.access);
        let initial = answer.reaches_entry.then_some(AccessId::LIVE_ON_ENTRY);
        let operands = operands(function, access);

        let mut bonds: BTreeMap<AccessId, Relationship> = BTreeMap::new();
        if let Some(defining) = function.defining_access(access) {
            bonds.entry(defining).or_default().is_defining = true;
        }
        for &(block, operand) in function.ssa()[access].incoming() {
            let from = &mut bonds.entry(operand).or_default().from;
            from.extend(
                (from.len() <= MOST_BLOCKS_IN_A_TAG && !from.contains(&block)).then_some(block),
            );
        }
        clobber.iter().for_each(|&it| bonds.entry(it).or_default().is_clobber = true);
        initial.iter().for_each(|&it| bonds.entry(it).or_default().is_initial = true);
        for it in &answer.writers {
            bonds.entry(it.access).or_default().writes = Some((it.certainty, it.iteration));
        }
        for it in readers {
            bonds.entry(it.access).or_default().reads = Some((it.certainty, it.iteration));
        }
        let mut tags: BTreeMap<Relationship, Vec<AccessId>> = BTreeMap::new();
        bonds.into_iter().for_each(|(other, bond)| tags.entry(bond).or_default().push(other));

        let mut drawn = Vec::from_iter(operands.iter().copied().take(MOST_DRAWN_OF_A_ROLE));
        drawn.extend(clobber);
        let mut groups = answer.groups.clone();
        if answer.writers.is_empty() && readers.is_empty() {
            // Nothing is to be placed, and a nest of loops may be very deep.
            drawn.extend(initial);
        } else {
            let nest = LoopNest::new(function, access);
            let nearest = |all| nest.nearest_first(all).into_iter().take(MOST_DRAWN_OF_A_ROLE);
            drawn.extend(nearest(&answer.writers).chain(initial).chain(nearest(readers)));
            groups.extend(reader_groups(function, &nest, readers));
        }
        let mut seen = FxHashSet::default();
        drawn.retain(|&it| seen.insert(it));
        if function.ssa()[access].is_phi() {
            let (role, title) = (Role::Defining, "incoming accesses".to_owned());
            groups.push(Group {
                role,
                title,
                reasons: Vec::new(),
                place: None,
                accesses: operands,
            });
        }
        let tags = tags.into_iter().map(|(bond, accesses)| bond.tag(function, accesses)).collect();
        Relations { tags, groups, drawn }
    }

    pub(crate) fn tag(&self, access: AccessId) -> Option<&Tag> {
        self.tags.iter().find(|tag| tag.accesses.binary_search(&access).is_ok())
    }
}

impl Relationship {
    fn tag(&self, function: &FunctionView<'_>, accesses: Vec<AccessId>) -> Tag {
        let mut parts =
            Vec::from_iter(self.is_defining.then(|| (Role::Defining, "defining".to_owned())));
        for (index, &block) in self.from.iter().enumerate() {
            let name = cut_middle(&block_name(function, block), LONGEST_NAME);
            let words = if index < MOST_BLOCKS_IN_A_TAG {
                format!("from {name}")
            } else {
                "…".to_owned()
            };
            parts.push((Role::Defining, words));
        }
        parts.extend(self.is_clobber.then(|| (Role::Clobber, "clobber".to_owned())));
        parts.extend(self.is_initial.then(|| (Role::Writer, "initial memory".to_owned())));
        parts.extend(self.writes.map(|it| (Role::Writer, words(it, "write", "earlier"))));
        parts.extend(self.reads.map(|it| (Role::Reader, words(it, "read", "later"))));
        let (mut roles, words): (Vec<Role>, Vec<String>) = parts.into_iter().unzip();
        roles.sort_unstable();
        roles.dedup();
        Tag { roles, text: cut_end(&words.join(" · "), LONGEST_TAG), accesses }
    }
}

fn reader_groups(
    function: &FunctionView<'_>,
    nest: &LoopNest<'_>,
    readers: &[Relation],
) -> Vec<Group> {
    let mut parts: BTreeMap<_, Vec<AccessId>> = BTreeMap::new();
    for reader in readers {
        parts.entry((nest.place(reader.access), reader.certainty)).or_default().push(reader.access);
    }
    let group = |((place, certainty), mut accesses): (_, Vec<AccessId>)| {
        accesses.sort_by_key(|&it| function.access_span(it).start);
        Group {
            role: Role::Reader,
            title: deed(certainty, "read"),
            reasons: Vec::new(),
            place,
            accesses,
        }
    };
    parts.into_iter().map(group).collect()
}

fn deed(certainty: Certainty, verb: &str) -> String {
    match certainty {
        Certainty::Must => format!("{verb}s"),
        Certainty::Partial => format!("{verb}s in part"),
        Certainty::May => format!("may {verb}"),
    }
}

/// Such as "may write, earlier iteration".
fn words((certainty, iteration): (Certainty, Iteration), verb: &str, other: &str) -> String {
    match iteration {
        Iteration::Same => deed(certainty, verb),
        Iteration::Earlier => format!("{}, {other} iteration", deed(certainty, verb)),
    }
}
