//! What happened to one access from one version to the next.

use ir_grammar::{BlockId, Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::semantics::fixed_size;
use rustc_hash::FxHashMap;

use super::difference::Difference;
use super::matching::Matching;
use super::version::Version;

/// Instructions and loops are the new version's.
pub(super) enum AccessChange {
    /// Its users have another value now. Any heirs feed that value.
    Replaced(ValueId),
    /// It and another access have become this one.
    Merged(ValueId),
    /// It is now a part of this wider access.
    Absorbed(ValueId),
    /// It is now this access, of another kind or size, or with another source.
    Rewritten(ValueId),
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

impl AccessChange {
    /// `None` if nothing happened. `is_gvn` tells a load that is made redundant by copies of it from
    /// one that is only copied, for the two look alike.
    pub(super) fn of(
        matching: &Matching<'_, '_>,
        old: ValueId,
        is_gvn: bool,
    ) -> Option<AccessChange> {
        let (ir, replacement) = (matching.new.ir(), matching.replacement(old));
        let has_copies = !matching.copies(old).is_empty();
        if let Some(new) = matching.successor(old) {
            let is_wider = fixed_size(ir, new) > fixed_size(matching.old.ir(), old);
            return Some(if is_wider { Self::Absorbed(new) } else { Self::Rewritten(new) });
        }
        let Some(new) = matching.kept(old) else {
            return Some(match replacement {
                None if let Some(it) = merger(matching, old).filter(|_| !is_gvn) => {
                    AccessChange::Merged(it)
                }
                _ if has_copies && !is_gvn => AccessChange::Copied,
                Some(it) if is_merger(matching, old, it) => AccessChange::Merged(it),
                Some(it) => AccessChange::Replaced(it),
                None if has_copies => AccessChange::Copied,
                None => AccessChange::Removed,
            });
        };
        // The phis of LCSSA pass one value on.
        let joins = |&phi: &ValueId| {
            ir[phi].kind == Kind::Phi && ir.operands(phi).iter().any(|&it| it != new)
        };
        let has_left = is_gvn || matching.is_displaced(old) && !has_copies;
        let passed = || left_loop(matching, old, new).or_else(|| passed_branch(matching, old, new));
        match replacement.filter(joins) {
            Some(phi) if has_left && (is_gvn || passed().is_some()) => {
                Some(AccessChange::Replaced(phi))
            }
            _ if has_copies => Some(AccessChange::Copied),
            _ if let Some(moved) = passed() => Some(moved),
            _ if matching.is_rewritten(old, new) => Some(AccessChange::Rewritten(new)),
            _ => Difference::of(matching, old, new).map(AccessChange::Answer),
        }
    }
}

/// Whether `new` is what a pass has made of two accesses, and not just the earlier of them.
fn is_merger(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> bool {
    let is_apart = |other| {
        let is_hoisted =
            matches!(passed_branch(matching, other, new), Some(AccessChange::Hoisted(_)));
        !matching.old.dominates(other, old) && (is_hoisted || matching.is_displaced(other))
    };
    matches!(matching.new.ir()[new].kind, Kind::Load(_))
        && matching.origin(new).is_some_and(is_apart)
        && matching.have_same_address(old, new)
}

/// The load that a load of one arm of a branch has become part of, when its users are gone too:
/// the other arm's, now above the branch, or one below that takes its address from a phi.
fn merger(matching: &Matching<'_, '_>, old: ValueId) -> Option<ValueId> {
    let (before, after) = (matching.old.ir(), matching.new.ir());
    if !matches!(before[old].kind, Kind::Load(_)) {
        return None;
    }
    let (pointer, block) = (before.pointer_operand(old)?, matching.old.block(old));
    let heir_of = |block: BlockId| {
        let mut instructions = before.blocks[block].instructions.iter().rev();
        instructions.find_map(|&it| matching.kept(it)).map(|it| matching.new.block(it))
    };
    let loads = |block: Option<BlockId>| {
        let instructions =
            block.into_iter().flat_map(|it| after.blocks[it].instructions.iter().copied());
        instructions
            .filter(|&it| matches!(after[it].kind, Kind::Load(_)) && after[it].ty == before[old].ty)
    };
    let cfg = matching.old.flow().cfg();
    let sole = |blocks: &[BlockId]| if let [block] = blocks { heir_of(*block) } else { None };
    let takes_pointer = |&load: &ValueId| {
        let phi = after
            .pointer_operand(load)
            .filter(|&it| after[it].kind == Kind::Phi && matching.origin(it).is_none());
        phi.is_some_and(|phi| {
            after
                .operands(phi)
                .iter()
                .any(|&it| matching.kept(pointer) == Some(it) || matching.are_alike(pointer, it, 0))
        })
    };
    let above = loads(sole(cfg.predecessors(block))).find(|&it| is_merger(matching, old, it));
    above.or_else(|| {
        loads(sole(before.targets(*before.blocks[block].instructions.last()?))).find(takes_pointer)
    })
}

fn left_loop(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> Option<AccessChange> {
    let (old_loops, new_loops) = (matching.old.flow().loops(), matching.new.flow().loops());
    let mut id = matching.old.loop_of(old)?;
    let depth = matching.new.loop_of(new).map_or(0, |it| new_loops.depth(it));
    // Of several loops that were left at once, the outermost is named.
    if depth >= old_loops.depth(id) {
        return None;
    }
    while let Some(parent) = old_loops.parent(id).filter(|&it| old_loops.depth(it) > depth) {
        id = parent;
    }
    let now = heir_of_loop(matching, id).filter(|&it| !matching.new.is_in(it, new))?;
    let (block, header) = (matching.new.block(new), new_loops.header(now));
    let is_above = matching.new.flow().dominators().dominates(block, header);
    Some(if is_above {
        AccessChange::Hoisted(Obstacle::Loop(now))
    } else {
        AccessChange::Sunk(Obstacle::Loop(now))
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
fn passed_branch(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> Option<AccessChange> {
    let (before, after) = (matching.old, matching.new);
    let end = |version: &Version<'_>, it| {
        version.ir().blocks[version.block(it)].instructions.last().copied()
    };
    // The diff may have seen either of the two move. But a loop's test moves when the loop is rotated.
    let is_landmark = |was: ValueId| {
        let (targets, loops) = (before.ir().targets(was), before.flow().loops());
        let stays_in_loop = targets.iter().all(|&it| loops.innermost(it) == before.loop_of(was));
        targets.len() > 1
            && if matching.is_displaced(was) { stays_in_loop } else { matching.is_displaced(old) }
    };
    let (below, above) = (end(after, new)?, end(before, old)?);
    let was = matching.origin(below).filter(|&was| is_landmark(was) && before.dominates(was, old));
    let is = matching.kept(above).filter(|&is| is_landmark(above) && after.dominates(is, new));
    let hoisted = was.map(|_| AccessChange::Hoisted(Obstacle::Branch(below)));
    hoisted.or(is.map(|it| AccessChange::Sunk(Obstacle::Branch(it))))
}
