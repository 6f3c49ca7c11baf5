//! Questions about the shape of the control flow around a move.

use std::collections::BTreeMap;

use ir_grammar::{BlockId, CallForm, Function, FunctionFlags, Kind, ValueId};

use super::refusal::{Obstacle, Refusal};
use crate::cfg::{Flow, LoopId, PrecedingEvents};
use crate::semantics;

/// How many blocks [`lookahead`] visits at most.
const LOOKAHEAD_LIMIT: usize = 256;

/// The last instruction of a block that is not empty.
pub(crate) fn terminator(function: &Function, block: BlockId) -> ValueId {
    *function.blocks[block].instructions.last().expect("a block has a terminator")
}

/// Whether only unwinding may enter the block.
pub(crate) fn is_pad(function: &Function, block: BlockId) -> bool {
    let mut kinds = function.blocks[block].instructions.iter().map(|&it| &function[it].kind);
    matches!(
        kinds.find(|&kind| *kind != Kind::Phi),
        Some(Kind::LandingPad | Kind::CatchPad | Kind::CleanupPad | Kind::CatchSwitch)
    )
}

/// The blocks that may lie in a funclet, each with a pad that opens one.
pub(crate) fn funclets(function: &Function, flow: &Flow) -> PrecedingEvents {
    let is_funclet_pad =
        |it: ValueId| matches!(function[it].kind, Kind::CatchPad | Kind::CleanupPad);
    let parent = |it: ValueId| function.operands(it).first().copied();
    // A `catchret` goes to the parent of its pad's `catchswitch`, which is a pad or else `none`.
    let leaves_all = |block| {
        let last = terminator(function, block);
        function[last].kind == Kind::CatchReturn
            && parent(last)
                .and_then(parent)
                .and_then(parent)
                .is_some_and(|it| function.is_constant(it))
    };
    PrecedingEvents::new(function, flow, is_funclet_pad, |block| !leaves_all(block))
}

/// The reachable blocks outside a loop that lead to its header, each once.
pub(crate) fn loop_entries(flow: &Flow, header: BlockId) -> Vec<BlockId> {
    let mut entries = flow.cfg().predecessors(header).to_vec();
    entries.retain(|&from| !flow.dominators().dominates(header, from));
    entries.dedup();
    entries
}

/// Refuses a loop that is marked `llvm.licm.disable`.
pub(crate) fn check_enabled(function: &Function, flow: &Flow, id: LoopId) -> Result<(), Refusal> {
    let entries = flow.cfg().predecessors(flow.loops().header(id)).iter();
    let latches = entries.filter(|&&it| flow.loops().contains(id, it));
    let mut branches = latches.map(|&it| terminator(function, it));
    match branches.find(|&it| function.attachments(it).iter().any(|it| it.disables_licm)) {
        Some(branch) => Err(Obstacle::Disabled.at(branch)),
        None => Ok(()),
    }
}

/// Refuses a loop before which nothing may be put.
pub(crate) fn check_hoistable(function: &Function, flow: &Flow, id: LoopId) -> Result<(), Refusal> {
    check_enabled(function, flow, id)?;
    unsplittable_entry(function, flow, id).map_or(Ok(()), |it| Err(Obstacle::NoPreheader.at(it)))
}

/// A terminator that enters a loop by an edge on which no preheader can be put.
fn unsplittable_entry(function: &Function, flow: &Flow, id: LoopId) -> Option<ValueId> {
    let header = flow.loops().header(id);
    let entries = loop_entries(flow, header).into_iter();
    entries.map(|it| terminator(function, it)).find(|&it| match &function[it].kind {
        Kind::Call(call) => call.form != CallForm::Invoke || is_pad(function, header),
        kind => !matches!(kind, Kind::Branch | Kind::Switch),
    })
}

/// The one block that enters a loop, if it does nothing else.
pub(crate) fn preheader(function: &Function, flow: &Flow, header: BlockId) -> Option<BlockId> {
    let [only] = loop_entries(flow, header)[..] else { return None };
    ends_in_jump(function, only).then_some(only)
}

pub(crate) fn ends_in_jump(function: &Function, block: BlockId) -> bool {
    function.successors(block).len() == 1
        && function[terminator(function, block)].kind == Kind::Branch
}

/// The blocks outside a loop to which it leads, each once.
pub(crate) fn exits(flow: &Flow, id: LoopId) -> Vec<BlockId> {
    let successors = flow.loops().blocks(id).iter().flat_map(|&block| flow.cfg().successors(block));
    let mut exits: Vec<_> =
        successors.copied().filter(|&to| !flow.loops().contains(id, to)).collect();
    exits.sort_unstable();
    exits.dedup();
    exits
}

/// The blocks that may run after `start` does, in reverse postorder, up to the first that can
/// return, come back to `start`, leave the region or spin for ever.
///
/// Each comes with whether every path reaches it, as long as every instruction continues. It is then
/// first reached through earlier blocks of the list only.
pub(crate) fn lookahead(
    function: &Function,
    flow: &Flow,
    start: BlockId,
    is_inside: impl Fn(BlockId) -> bool,
) -> Vec<(BlockId, bool)> {
    let mut loops_end = function.prototype.attributes.flags.contains(FunctionFlags::MUSTPROGRESS);
    let mut pending = BTreeMap::from([(0, start)]);
    let mut blocks = Vec::new();
    while let Some((_, block)) = pending.pop_first().filter(|_| blocks.len() < LOOKAHEAD_LIMIT) {
        blocks.push((block, pending.is_empty()));
        // A cycle's last block comes after all its others, so this knows of the whole cycle in time.
        loops_end = loops_end
            && !function.blocks[block]
                .instructions
                .iter()
                .any(|&it| semantics::may_interact(function, it));
        let successors = flow.cfg().successors(block);
        for &next in successors {
            let is_back = flow.cycles().is_retreating(block, next);
            if next == start || !is_inside(next) || is_back && !loops_end {
                return blocks;
            }
            if !is_back {
                pending.insert(flow.cycles().rank(next), next);
            }
        }
        if successors.is_empty() {
            break;
        }
    }
    blocks
}
