//! What the users of an instruction say has become of it.

use ir_grammar::{Kind, ValueId};

use super::Matching;

/// A phi or a `switch` with more operands than this is not asked.
const MOST_OPERANDS: usize = 16;

impl Matching<'_, '_> {
    /// Users come before what they use, so a whole expression that was replaced is followed down.
    pub(super) fn consult_users(&mut self) {
        let ir = self.old.ir();
        let blocks = self.old.flow().dominators().reverse_postorder().iter().rev();
        for &user in blocks.flat_map(|&block| ir.blocks[block].instructions.iter().rev()) {
            let Some(heir) = self.forward[user].or(self.replacement(user)) else { continue };
            if self.old.marks[user].operation == self.new.marks[heir].operation {
                for (old, new) in self.changed_operands(user, heir) {
                    self.learn(old, new);
                }
            }
        }
    }

    /// Passes swap operands, so those that are still there are set aside wherever they stand.
    fn changed_operands(&self, user: ValueId, heir: ValueId) -> Vec<(ValueId, ValueId)> {
        let (old, new) = (self.old.ir().operands(user), self.new.ir().operands(heir));
        if old.len() != new.len() || old.len() > MOST_OPERANDS {
            return Vec::new();
        }
        let (mut gone, mut fresh) = (Vec::new(), new.to_vec());
        for &operand in old {
            let is_kept = |&it: &ValueId| match self.old.ir()[operand].block {
                Some(_) => self.forward[operand] == Some(it),
                None => self.are_alike(operand, it, 0),
            };
            match fresh.iter().position(is_kept) {
                Some(position) => _ = fresh.remove(position),
                None => gone.push(operand),
            }
        }
        let is_clear = gone.len() == 1 || self.old.ir()[user].kind != Kind::Phi;
        let changed = Vec::from_iter(gone.into_iter().zip(fresh).filter(|_| is_clear));
        // If a constant has changed too, the pass has rewritten the user and not only replaced.
        let is_replacement = |&(old, new): &(ValueId, ValueId)| {
            self.old.ir()[old].block.is_some() && self.old.ir()[old].ty == self.new.ir()[new].ty
        };
        if changed.iter().all(is_replacement) { changed } else { Vec::new() }
    }

    fn learn(&mut self, old: ValueId, new: ValueId) {
        let (old_marks, new_marks) = (self.old.marks[old], self.new.marks[new]);
        let may_be_itself = self.forward[old].is_none()
            && self.new.ir()[new].block.is_some()
            && old_marks.operation == new_marks.operation;
        match self.backward[new] {
            None if may_be_itself
                && new_marks.location.is_none_or(|it| Some(it) == old_marks.location)
                && (!self.old.is_access(old)
                    || new_marks.location.is_some()
                    || self.is_like_moved(old, new)) =>
            {
                self.pair_displaced(old, new);
            }
            // Of two equal loads it is the upper one that stays, whichever the diff chose.
            Some(twin)
                if may_be_itself
                    && self.old.marks[twin].token == old_marks.token
                    && self.old.dominates(old, twin) =>
            {
                self.unpair(twin);
                self.pair(old, new);
                self.replacements.insert(twin, new);
            }
            _ => _ = self.replacements.entry(old).or_insert(new),
        }
    }

    /// The address's own instructions may have moved too, and have no pairs yet.
    fn is_like_moved(&self, old: ValueId, new: ValueId) -> bool {
        self.old.offset(old) == self.new.offset(new) && !self.contradict(old, new)
    }
}
