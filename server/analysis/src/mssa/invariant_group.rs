//! `!invariant.group`: marked accesses through one pointer all see the same value, so the highest
//! of them answers for the rest. Only LLVM's walker knows this, not its use optimiser.

use ir_grammar::{AttachmentKind, Flags, Function, Kind, ValueId};
use rustc_hash::FxHashMap;

use super::MemorySsa;
use crate::alias::strip_casts;
use crate::cfg::Flow;

pub(super) struct InvariantGroups {
    /// By pointer operand, in text order.
    members: FxHashMap<ValueId, Vec<ValueId>>,
}

impl InvariantGroups {
    pub(super) fn new(function: &Function, ssa: &MemorySsa) -> Self {
        let mut members: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for instruction in ssa.accesses().filter_map(|access| ssa[access].instruction()) {
            if let Some(pointer) = marked_pointer(function, instruction) {
                members.entry(pointer).or_default().push(instruction);
            }
        }
        Self { members }
    }

    /// The highest other member of the instruction's group that dominates it.
    pub(super) fn leader(
        &self,
        function: &Function,
        flow: &Flow,
        instruction: ValueId,
    ) -> Option<ValueId> {
        let pointer = strip_casts(function, marked_pointer(function, instruction)?);
        let members = self.members.get(&pointer).filter(|_| !function.is_constant(pointer))?;
        let others = members.iter().rev().filter(|&&member| member != instruction);
        let leader = others.fold(instruction, |highest, &member| {
            if flow.dominates(function, member, highest) { member } else { highest }
        });
        (leader != instruction).then_some(leader)
    }
}

fn marked_pointer(function: &Function, instruction: ValueId) -> Option<ValueId> {
    let value = &function[instruction];
    let is_marked = matches!(value.kind, Kind::Load(_) | Kind::Store(_))
        && !value.flags.contains(Flags::VOLATILE)
        && function.attachment(instruction, AttachmentKind::InvariantGroup).is_some();
    function.pointer_operand(instruction).filter(|_| is_marked)
}
