//! Pairs that follow from the order of the instructions.

use imara_diff::{Algorithm, Diff, InternedInput};
use ir_grammar::{Arena, Kind, ValueId};

use super::Matching;
use super::marks::{InstructionHashes, hash};
use crate::history::version::Version;

impl Matching<'_, '_> {
    /// Names are marks, so a pass such as `instnamer` would seem to replace everything.
    pub(super) fn pair_if_only_renamed(&mut self) -> bool {
        let (before, after) = (self.old.ir(), self.new.ir());
        let is_same_operand = |(&old, &new): (&ValueId, &ValueId)| {
            old == new
                && match before[old].kind {
                    Kind::Global(_) => self.are_alike(old, new, 0),
                    _ => before[old].block.is_some() || before[old].kind == after[new].kind,
                }
        };
        let is_same = |it: ValueId| {
            let (old, new) = (before.operands(it), after.operands(it));
            let (was, is) = (self.old.marks[it], self.new.marks[it]);
            (was.operation, was.location, &before[it].ty)
                == (is.operation, is.location, &after[it].ty)
                && before[it].block == after[it].block
                && old.len() == new.len()
                && old.iter().zip(new).all(is_same_operand)
        };
        let is_renamed =
            before.instructions().eq(after.instructions()) && before.instructions().all(is_same);
        if is_renamed {
            before.instructions().for_each(|it| self.pair(it, it));
        }
        is_renamed
    }

    /// First the instructions that are untouched, and then between those the ones with other operands.
    pub(super) fn pair_in_order(&mut self) {
        self.pair_by_diff(|marks| marks.content);
        self.pair_by_diff(|marks| marks.token);
    }

    fn pair_by_diff(&mut self, token: fn(&InstructionHashes) -> u64) {
        let old = lines(self.old, &self.forward, token, |old, _| old);
        let new = lines(self.new, &self.backward, token, |_, old| old);
        let mut input = InternedInput::default();
        input.update_before(old.iter().map(|it| it.0));
        input.update_after(new.iter().map(|it| it.0));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let old = (0..).zip(&old).filter(|it| !diff.is_removed(it.0)).map(|it| it.1.1);
        let new = (0..).zip(&new).filter(|it| !diff.is_added(it.0)).map(|it| it.1.1);
        let pairs = Vec::from_iter(old.zip(new).filter_map(|(old, new)| old.zip(new)));
        pairs.iter().for_each(|&(old, new)| self.pair(old, new));
        for (old, new) in pairs {
            if self.contradict(old, new) {
                self.unpair(old);
            }
        }
    }
}

/// A token for each label and instruction, with the instruction if it has no pair. Both halves of a
/// pair have the token of the one that `older` picks.
fn lines(
    version: &Version<'_>,
    pairs: &Arena<ValueId, Option<ValueId>>,
    token: fn(&InstructionHashes) -> u64,
    older: fn(ValueId, ValueId) -> ValueId,
) -> Vec<(u64, Option<ValueId>)> {
    let mut lines = Vec::new();
    for block in version.ir().blocks.values() {
        lines.push((hash(block.name.text()), None));
        lines.extend(block.instructions.iter().map(|&it| match pairs[it] {
            Some(other) => (hash(("pair", older(it, other))), None),
            None => (token(&version.marks[it]), Some(it)),
        }));
    }
    lines
}
