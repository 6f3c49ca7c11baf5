//! The Slice view: the selected access, those related to it and the phis between, in program order
//! and inside the frames of their loops. All others are counted.
//!
//! This chooses the rows. `page/slice.js` draws them on the screen, and `diagram/slice.rs` in a file.

use ir_grammar::Id;
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::Certainty;
use memssa_analysis::mssa::AccessId;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::answer::Answer;
use super::order::Order;
use super::relations::Relations;
use super::role::{Relation, Role};
use crate::rows::Rows;

/// Up to this many related accesses have a row each. Of more, each group folds into one.
const MOST_UNFOLDED: usize = 12;
/// What a small screen holds. Phis that would need more are counted among the others.
const MOST_ROWS_WITH_PHIS: usize = 20;
/// The walk that finds the phis gives up after this many accesses.
const LONGEST_WALK: usize = 1000;

pub(crate) type Slice = Vec<Step>;

#[derive(Debug, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Step {
    /// The index of its id.
    Access(usize),
    /// A place among the selection's groups.
    Group(usize),
    /// A loop's frame starts, with this label.
    Open(String),
    Close,
    Remark(String),
}

pub(super) struct Slicer<'a> {
    rows: &'a Rows<'a>,
    order: Order,
}

/// A row with its place. A group's comes before that of an access of the same rank.
struct Item<'a> {
    rank: usize,
    frames: &'a [LoopId],
    step: Step,
}

impl<'a> Slicer<'a> {
    pub(super) fn new(rows: &'a Rows<'a>) -> Slicer<'a> {
        Slicer { rows, order: Order::new(rows.function) }
    }

    /// With no selection there are the stuck loads to choose from.
    pub(super) fn overview(&self, stuck: &[AccessId]) -> Slice {
        let remark = match stuck {
            [] => "No load is stuck in a loop. Select an access in another view.",
            _ => "These loads are stuck in a loop. Select one.",
        };
        let mut slice = self.arrange(stuck.iter().map(|&it| self.row(it)).collect(), stuck);
        slice.insert(0, Step::Remark(remark.to_owned()));
        slice
    }

    pub(super) fn slice(
        &self,
        access: AccessId,
        relations: &Relations,
        answer: &Answer,
        readers: &[Relation],
    ) -> Slice {
        let ssa = self.rows.function.ssa();
        let mut related = FxHashSet::from_iter([access]);
        related.extend(relations.tags.iter().flat_map(|tag| &tag.accesses));
        // These keep their rows when their group is folded.
        let mut single = FxHashSet::from_iter([access]);
        let answers = relations.tags.iter().filter(|it| it.roles[0] < Role::Writer);
        single.extend(answers.filter(|_| !ssa[access].is_phi()).flat_map(|tag| &tag.accesses));
        single.extend(answer.reaches_entry.then_some(AccessId::LIVE_ON_ENTRY));

        let mut items = Vec::new();
        for (index, group) in relations.groups.iter().enumerate() {
            let hidden = group.accesses.iter().filter(|it| !single.contains(it)).count();
            if related.len() > MOST_UNFOLDED && hidden > 1 {
                items.push(self.folded(index, &group.accesses));
            } else {
                single.extend(&group.accesses);
            }
        }
        if let Some(room @ 1..) = MOST_ROWS_WITH_PHIS.checked_sub(items.len() + single.len()) {
            let mut phis = self.phis_between(access, answer, readers);
            // A loop that has nothing but phis to show only passes the memory on.
            let frames = single.iter().map(|&it| self.frames(it));
            let shown =
                FxHashSet::from_iter(frames.chain(items.iter().map(|it| it.frames)).flatten());
            let is_framed = |phi| self.frames(phi).last().is_none_or(|it| shown.contains(it));
            phis.retain(|&phi| !single.contains(&phi) && is_framed(phi));
            if phis.len() > room {
                // By these a write of an earlier iteration arrives.
                let loops = self.rows.function.flow().loops();
                let heads =
                    |phi| self.frames(access).iter().any(|&it| loops.header(it) == ssa.block(phi));
                phis.retain(|&phi| heads(phi));
            }
            single.extend(&phis);
            related.extend(&phis);
        }
        items.extend(single.into_iter().map(|it| self.row(it)));
        self.arrange(items, &Vec::from_iter(related))
    }

    fn frames(&self, access: AccessId) -> &[LoopId] {
        match access {
            AccessId::LIVE_ON_ENTRY => &[],
            _ => &self.order.frames[self.rows.function.ssa().block(access)],
        }
    }

    fn row(&self, access: AccessId) -> Item<'_> {
        let (rank, frames) = (self.order.ranks[access], self.frames(access));
        Item { rank, frames, step: Step::Access(access.index()) }
    }

    /// The row stands in the frames that hold all the members, where the first of them is.
    fn folded(&self, index: usize, members: &[AccessId]) -> Item<'_> {
        let first = members.iter().min_by_key(|&&it| self.order.ranks[it]);
        let Item { rank, frames, .. } = self.row(*first.expect("a group has members"));
        let depths = members.iter().map(|&it| common_length(frames, self.frames(it)));
        let (frames, inner) = frames.split_at(depths.min().unwrap_or(0));
        let rank = inner.first().map_or(rank, |&it| self.order.ranges[it].start);
        Item { rank, frames, step: Step::Group(index) }
    }

    /// Sorts the rows and puts the frames around them. `shown` are the accesses that they stand for.
    fn arrange(&self, mut items: Vec<Item<'_>>, shown: &[AccessId]) -> Slice {
        items.sort_by_key(|it| (it.rank, it.frames.len(), matches!(it.step, Step::Access(_))));
        let mut ranks = Vec::from_iter(shown.iter().map(|&it| self.order.ranks[it]));
        ranks.sort_unstable();
        let others = |start: usize, end: usize| {
            let below = |limit| ranks.partition_point(|&rank| rank < limit);
            match end - start - (below(end) - below(start)) {
                0 => None,
                1 => Some("1 other access".to_owned()),
                number => Some(format!("{number} other accesses")),
            }
        };
        let label = |frame: LoopId| {
            let header = self.rows.block_name(self.rows.function.flow().loops().header(frame));
            let range = &self.order.ranges[frame];
            let others = others(range.start, range.end).map(|it| format!(" · {it}"));
            Step::Open(format!("loop {header}{}", others.unwrap_or_default()))
        };

        let mut slice = Vec::new();
        let mut open: &[LoopId] = &[];
        for Item { frames, step, .. } in items {
            let kept = common_length(open, frames);
            slice.extend(open[kept..].iter().map(|_| Step::Close));
            slice.extend(frames[kept..].iter().map(|&it| label(it)));
            slice.push(step);
            open = frames;
        }
        slice.extend(open.iter().map(|_| Step::Close));
        let all = others(1, self.order.ranks.len());
        slice.extend(all.map(|it| Step::Remark(format!("… {it} in the function"))));
        slice
    }

    /// The phis on the def chains from the writers to the access, and from it to the readers.
    fn phis_between(
        &self,
        access: AccessId,
        answer: &Answer,
        readers: &[Relation],
    ) -> Vec<AccessId> {
        let writers = &answer.writers;
        let is_certain = writers.iter().filter(|it| it.certainty == Certainty::Must);
        let ends = FxHashSet::from_iter(is_certain.map(|it| it.access));
        let mut phis =
            self.phis_on_chains(writers.iter().map(|it| it.access).collect(), vec![access], &ends);
        let readers = readers.iter().map(|it| it.access).collect();
        phis.extend(self.phis_on_chains(vec![access], readers, &FxHashSet::from_iter([access])));
        phis.sort_unstable();
        phis.dedup();
        phis
    }

    /// Walks up from `lower` as far as `ends`, and then down the same edges from `upper`.
    fn phis_on_chains(
        &self,
        mut upper: Vec<AccessId>,
        mut lower: Vec<AccessId>,
        ends: &FxHashSet<AccessId>,
    ) -> Vec<AccessId> {
        let ssa = self.rows.function.ssa();
        let mut users: FxHashMap<AccessId, Vec<AccessId>> = FxHashMap::default();
        while let Some(user) = lower.pop().filter(|_| !upper.is_empty()) {
            if users.len() + ssa[user].incoming().len() > LONGEST_WALK {
                break;
            }
            let incoming = ssa[user].incoming().iter().map(|&(_, operand)| operand);
            for operand in incoming.chain(ssa[user].defining()) {
                let known = users.entry(operand).or_default();
                lower.extend((known.is_empty() && !ends.contains(&operand)).then_some(operand));
                known.push(user);
            }
        }
        let mut phis = Vec::new();
        while let Some(operand) = upper.pop() {
            let reached = users.remove(&operand).unwrap_or_default();
            phis.extend(reached.iter().filter(|&&it| ssa[it].is_phi()));
            upper.extend(reached);
        }
        phis
    }
}

fn common_length(first: &[LoopId], second: &[LoopId]) -> usize {
    first.iter().zip(second).take_while(|(first, second)| first == second).count()
}
