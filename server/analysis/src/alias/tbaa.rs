//! Type-based alias analysis.
//!
//! The source language lets memory be accessed only as the type that it holds. So two accesses meet
//! only if what one accesses can be, or can contain, what the other does. Tags with different roots
//! come from different languages and prove nothing, nor does a tag that we could not read in full.

use std::iter::successors;

use ir_grammar::{Function, FunctionFlags, MetadataId, Node};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{AliasAnalysis, Rule};

#[derive(Clone, Copy)]
struct Tag {
    base: MetadataId,
    access: MetadataId,
    offset: i128,
}

impl AliasAnalysis<'_> {
    pub(super) fn separate_by_types(
        &mut self,
        first: MetadataId,
        second: MetadataId,
    ) -> Option<Rule> {
        let function = self.function;
        if first == second {
            return None;
        }
        *self.tbaa.entry((first, second)).or_insert_with(|| {
            let (first, second) = (Tag::read(function, first)?, Tag::read(function, second)?);
            let common = common_ancestor(function, first.access, second.access)?;
            let may_meet = (first.may_contain(second, common, function))
                .or_else(|| second.may_contain(first, common, function));
            match may_meet {
                Some(true) => None,
                Some(false) => Some(Rule::TbaaFields),
                None => Some(Rule::TbaaTypes),
            }
        })
    }
}

pub(super) fn is_immutable(function: &Function, tag: MetadataId) -> bool {
    let node = &function.metadata[tag];
    let flag = || {
        let is_sized = is_sized(&function.metadata[Tag::read(function, tag)?.access]);
        node.integer(if is_sized { 4 } else { 3 })
    };
    node.operands.len() > 3 && flag().is_some_and(|flag| flag & 1 == 1)
}

impl Tag {
    fn read(function: &Function, tag: MetadataId) -> Option<Self> {
        let node = &function.metadata[tag];
        // The type sanitizer has to see the very accesses that break these rules.
        let is_sanitized =
            function.prototype.attributes.flags.contains(FunctionFlags::SANITIZE_TYPE);
        if node.is_incomplete || is_sanitized {
            return None;
        }
        Some(Self { base: node.node(0)?, access: node.node(1)?, offset: node.integer(2)? })
    }

    /// `None` if the other's base type is no part of what we access. Else, whether the two meet.
    fn may_contain(self, other: Self, common: MetadataId, function: &Function) -> Option<bool> {
        if self.base == self.access && self.access == common {
            return Some(true);
        }
        let (mut ty, mut offset) = (self.base, self.offset);
        for _ in 0..=function.metadata.len() {
            let node = &function.metadata[ty];
            if ty == other.base {
                return Some(
                    offset == other.offset || ty == self.access || other.base == other.access,
                );
            }
            if ty == self.access && is_sized(node) {
                return has_member(function, ty, other.base).then_some(true);
            }
            let (member, start) = members(node).take_while(|&(_, start)| start <= offset).last()?;
            (ty, offset) = (member, offset.saturating_sub(start));
        }
        // The types form a cycle.
        Some(true)
    }
}

/// Whether a type node is in the newer format: parent, size, name, members.
fn is_sized(ty: &Node) -> bool {
    ty.operands.len() >= 3 && ty.node(0).is_some()
}

/// Each member's type and offset. In the older format a scalar's one member is its parent.
fn members(ty: &Node) -> impl Iterator<Item = (MetadataId, i128)> {
    let (first, step) = if is_sized(ty) { (3, 3) } else { (1, 2) };
    let positions = (first..ty.operands.len()).step_by(step);
    positions.filter_map(|at| Some((ty.node(at)?, ty.integer(at + 1).unwrap_or(0))))
}

fn has_member(function: &Function, ty: MetadataId, wanted: MetadataId) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let members = members(&function.metadata[ty]).map(|(member, _)| member);
        pending.extend(members.filter(|&member| seen.insert(member)));
    }
    seen.contains(&wanted)
}

fn common_ancestor(
    function: &Function,
    first: MetadataId,
    second: MetadataId,
) -> Option<MetadataId> {
    let ancestors = |ty: MetadataId| {
        let parent = |&ty: &MetadataId| {
            let node = &function.metadata[ty];
            node.node(if is_sized(node) { 0 } else { 1 })
        };
        let line: SmallVec<[_; 8]> =
            successors(Some(ty), parent).take(function.metadata.len()).collect();
        line.into_iter().rev()
    };
    let shared = ancestors(first).zip(ancestors(second)).take_while(|(left, right)| left == right);
    shared.last().map(|(ancestor, _)| ancestor)
}
