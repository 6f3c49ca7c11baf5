//! What happened to one access from one version to the next.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use rustc_hash::FxHashMap;

use super::dependence::Difference;
use super::matching::Matching;

/// Instructions and loops are the new version's.
pub(super) enum Fate {
    /// Its users have another value now. Any heirs feed that value.
    Replaced(ValueId),
    /// It and another access have become one.
    Merged,
    Removed,
    Copied,
    Hoisted(Obstacle),
    Sunk(Obstacle),
    Answer(Difference),
}

/// What an access was moved past.
pub(super) enum Obstacle {
    Loop(LoopId),
    Branch(ValueId),
}

impl Fate {
    /// `None` if nothing happened. `is_gvn` tells a load that is made redundant by copies of it from
    /// one that is only copied, for the two look alike.
    pub(super) fn of(matching: &Matching<'_, '_>, old: ValueId, is_gvn: bool) -> Option<Fate> {
        let (ir, replacement) = (matching.new.ir(), matching.replacement(old));
        let has_copies = !matching.copies(old).is_empty();
        let Some(new) = matching.kept(old) else {
            return Some(match replacement {
                _ if has_copies && !is_gvn => Fate::Copied,
                Some(it) if is_merger(matching, old, it) => Fate::Merged,
                Some(it) => Fate::Replaced(it),
                None if has_copies => Fate::Copied,
                None => Fate::Removed,
            });
        };
        // The phis of LCSSA pass one value on.
        let joins = |&phi: &ValueId| {
            ir[phi].kind == Kind::Phi && ir.operands(phi).iter().any(|&it| it != new)
        };
        let has_left = is_gvn || matching.is_displaced(old) && !has_copies;
        let passed = || left_loop(matching, old, new).or_else(|| passed_branch(matching, old, new));
        match replacement.filter(joins) {
            Some(phi) if has_left && (is_gvn || passed().is_some()) => Some(Fate::Replaced(phi)),
            _ if has_copies => Some(Fate::Copied),
            _ => passed().or_else(|| Difference::of(matching, old, new).map(Fate::Answer)),
        }
    }
}

/// Whether `new` is what a pass has made of two accesses, and not just the earlier of them.
fn is_merger(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> bool {
    let is_like = matches!(matching.new.ir()[new].kind, Kind::Load(_));
    let is_apart = |other| !matching.old.dominates(other, old) && matching.is_displaced(other);
    is_like && matching.have_same_address(old, new) && matching.origin(new).is_some_and(is_apart)
}

fn left_loop(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> Option<Fate> {
    let (old_loops, new_loops) = (matching.old.flow().loops(), matching.new.flow().loops());
    let mut id = matching.old.loop_of(old)?;
    let depth = matching.new.loop_of(new).map_or(0, |it| new_loops.depth(it));
    // Of several loops that were left at once, the outermost is named.
    (depth < old_loops.depth(id)).then_some(())?;
    while let Some(parent) = old_loops.parent(id).filter(|&it| old_loops.depth(it) > depth) {
        id = parent;
    }
    let now = heir_of_loop(matching, id).filter(|&it| !matching.new.is_in(it, new))?;
    let (block, header) = (matching.new.block(new), new_loops.header(now));
    let is_above = matching.new.flow().dominators().dominates(block, header);
    Some(if is_above {
        Fate::Hoisted(Obstacle::Loop(now))
    } else {
        Fate::Sunk(Obstacle::Loop(now))
    })
}

/// The loop that holds the most of an old loop's own instructions.
fn heir_of_loop(matching: &Matching<'_, '_>, id: LoopId) -> Option<LoopId> {
    let members =
        matching.old.ir().instructions().filter(|&it| matching.old.loop_of(it) == Some(id));
    let mut votes: FxHashMap<LoopId, usize> = FxHashMap::default();
    for heir in members.filter_map(|it| matching.new.loop_of(matching.kept(it)?)) {
        *votes.entry(heir).or_default() += 1;
    }
    votes.into_iter().max_by_key(|&(id, count)| (count, id)).map(|it| it.0)
}

/// Blocks are split and joined all the time. A move shows by the branch that it crosses.
fn passed_branch(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> Option<Fate> {
    let (before, after) = (matching.old, matching.new);
    matching.is_displaced(old).then_some(())?;
    let ends = before.ir().blocks.values().filter_map(|block| block.instructions.last().copied());
    let branches =
        ends.filter(|&it| before.ir().targets(it).len() > 1 && !matching.is_displaced(it));
    let mut branches = branches.filter_map(|it| Some((it, matching.kept(it)?)));
    branches.find_map(|(was, is)| {
        if before.dominates(was, old) && after.block(new) == after.block(is) {
            Some(Fate::Hoisted(Obstacle::Branch(is)))
        } else if before.block(old) == before.block(was) && after.dominates(is, new) {
            Some(Fate::Sunk(Obstacle::Branch(is)))
        } else {
            None
        }
    })
}
