//! Type-based alias analysis.
//!
//! The source language lets memory be accessed only as the type that it holds. So two accesses meet
//! only if what one accesses can be, or can contain, what the other does. Tags with different roots
//! come from different languages and prove nothing, nor does a tag that we could not read in full.

use std::iter::successors;

use ir_grammar::{Arena, MetadataId, Node};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{AliasAnalysis, Rule};
use crate::semantics::tbaa::{self, TbaaTag, TbaaType, UniquedNode};

type Tag<'a> = TbaaTag<UniquedNode<'a>>;
type Type<'a> = TbaaType<UniquedNode<'a>>;

impl AliasAnalysis<'_> {
    pub(super) fn separate_by_types(
        &mut self,
        first: MetadataId,
        second: MetadataId,
    ) -> Option<Rule> {
        let function = self.function;
        if first == second || !tbaa::is_enabled(function) {
            return None;
        }
        let compare = || separate_tags(&function.metadata, first, second);
        *self.tbaa.entry((first, second)).or_insert_with(compare)
    }
}

/// The rule that keeps accesses with these two tags apart, if one does.
pub(crate) fn separate_tags(
    nodes: &Arena<MetadataId, Node>,
    first: MetadataId,
    second: MetadataId,
) -> Option<Rule> {
    let (first, second) = (tbaa::tag(nodes, first)?, tbaa::tag(nodes, second)?);
    // A path through more types than there are nodes has met a cycle.
    let longest_path = nodes.len();
    let common = common_ancestor(first.access, second.access, longest_path)?;
    let may_meet = may_contain(first, second, common, longest_path)
        .or_else(|| may_contain(second, first, common, longest_path));
    match may_meet {
        Some(true) => None,
        Some(false) => Some(Rule::TbaaFields),
        None => Some(Rule::TbaaTypes),
    }
}

/// `None` if the base type of `inner` is no part of what `outer` accesses. Else, whether they meet.
fn may_contain<'a>(
    outer: Tag<'a>,
    inner: Tag<'a>,
    common: Type<'a>,
    longest_path: usize,
) -> Option<bool> {
    if outer.base == outer.access && outer.access == common {
        return Some(true);
    }
    let (mut ty, mut offset) = (outer.base, outer.offset);
    for _ in 0..=longest_path {
        if ty == inner.base {
            return Some(offset == inner.offset || ty == outer.access || ty == inner.access);
        }
        if ty == outer.access && ty.is_sized() {
            return has_member(ty, inner.base).then_some(true);
        }
        (ty, offset) = ty.member_at(offset)?;
    }
    Some(true)
}

/// At any depth.
fn has_member(ty: Type<'_>, wanted: Type<'_>) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        pending.extend(ty.members().map(|(member, _)| member).filter(|it| seen.insert(it.0.id)));
    }
    seen.contains(&wanted.0.id)
}

fn common_ancestor<'a>(first: Type<'a>, second: Type<'a>, longest_path: usize) -> Option<Type<'a>> {
    let ancestors = |ty: Type<'a>| {
        let line: SmallVec<[_; 8]> =
            successors(Some(ty), |ty| ty.parent()).take(longest_path).collect();
        line.into_iter().rev()
    };
    let shared = ancestors(first).zip(ancestors(second)).take_while(|(left, right)| left == right);
    shared.last().map(|(ancestor, _)| ancestor)
}
