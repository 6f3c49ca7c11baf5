//! Where other accesses are, seen from the loops around the selected one.

use std::cmp::Reverse;
use std::iter::successors;

use memssa_analysis::cfg::LoopId;
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;
use serde::Serialize;

use super::role::Relation;

/// The nearest first. It serializes as the words beside a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum LoopPosition {
    #[serde(rename = "in this loop")]
    ThisLoop,
    #[serde(rename = "in an outer loop")]
    OuterLoop,
    #[serde(rename = "outside the loop")]
    Outside,
}

pub(super) struct LoopNest<'a> {
    function: &'a FunctionView<'a>,
    /// Innermost first.
    loops: Vec<LoopId>,
}

impl<'a> LoopNest<'a> {
    pub(super) fn new(function: &'a FunctionView<'a>, access: AccessId) -> LoopNest<'a> {
        let loops = function.flow().loops();
        let innermost = loops.innermost(function.ssa().block(access));
        LoopNest { function, loops: successors(innermost, |&it| loops.parent(it)).collect() }
    }

    /// `None` if the selected access is in no loop.
    pub(super) fn place(&self, other: AccessId) -> Option<LoopPosition> {
        match self.shared(other) {
            _ if self.loops.is_empty() => None,
            0 => Some(LoopPosition::Outside),
            shared if shared < self.loops.len() => Some(LoopPosition::OuterLoop),
            _ => Some(LoopPosition::ThisLoop),
        }
    }

    /// What shares a loop with the access keeps it there, so that comes first.
    pub(super) fn nearest_first(&self, relations: &[Relation]) -> Vec<AccessId> {
        let mut relations = relations.to_vec();
        relations.sort_by_cached_key(|it| (Reverse(self.shared(it.access)), it.iteration));
        relations.into_iter().map(|it| it.access).collect()
    }

    /// How many of the loops hold `other` too.
    fn shared(&self, other: AccessId) -> usize {
        let (loops, block) = (self.function.flow().loops(), self.function.ssa().block(other));
        self.loops.len() - self.loops.partition_point(|&it| !loops.contains(it, block))
    }
}
