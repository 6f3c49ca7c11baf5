//! Whether an access of the old dump and one of the new touch the same memory.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::semantics::base_and_offset;

use super::Matching;
use super::marks::{DEPTH, operation, shape};

impl Matching<'_, '_> {
    /// Of calls, whether they have the same operands.
    pub(crate) fn have_same_address(&self, old: ValueId, new: ValueId) -> bool {
        match (self.old.ir().pointer_operand(old), self.new.ir().pointer_operand(new)) {
            (Some(old), Some(new)) => self.are_alike(old, new, DEPTH),
            _ => self.have_like_operands(old, new, DEPTH),
        }
    }

    /// Whether the base of the old address is still there, and the new address has another.
    pub(super) fn contradict(&self, old: ValueId, new: ValueId) -> bool {
        let (Some(pointer), Some(_)) =
            (self.old.ir().pointer_operand(old), self.new.ir().pointer_operand(new))
        else {
            return false;
        };
        let (base, _) = base_and_offset(self.old.ir(), pointer);
        let lives_on = self.old.ir()[base].block.is_none() || self.forward[base].is_some();
        lives_on && !self.have_same_address(old, new) && !self.have_same_base(base, new)
    }

    /// A pass may put a phi, or a pointer of its own, between a base and its access.
    fn have_same_base(&self, old_base: ValueId, new: ValueId) -> bool {
        let ir = self.new.ir();
        let base = ir.pointer_operand(new).map(|it| base_and_offset(ir, it).0);
        base.is_some_and(|base| {
            let is_made = ir[base].block.is_some() && self.backward[base].is_none();
            let is_phi = matches!(ir[base].kind, Kind::Phi);
            is_made && is_phi || self.are_alike(old_base, base, 0)
        })
    }

    /// Whether the values are one, or are computed in the same way from values that are.
    pub(crate) fn are_alike(&self, old: ValueId, new: ValueId, depth: usize) -> bool {
        let (old_ir, new_ir) = (self.old.ir(), self.new.ir());
        let is_one =
            |old, new| self.forward[old] == Some(new) || self.replacement(old) == Some(new);
        let [(old_base, old_offset), (new_base, new_offset)] =
            [base_and_offset(old_ir, old), base_and_offset(new_ir, new)];
        if old_offset != new_offset {
            return false;
        }
        if is_one(old, new) || is_one(old_base, new_base) {
            return true;
        }
        match (&old_ir[old_base].kind, old_ir[old_base].block, new_ir[new_base].block) {
            (_, None, None) => shape(self.old, old_base, DEPTH) == shape(self.new, new_base, DEPTH),
            (Kind::Phi | Kind::Alloca { .. } | Kind::Call(_), ..) => false,
            _ => depth > 0 && self.have_like_operands(old_base, new_base, depth - 1),
        }
    }

    fn have_like_operands(&self, old: ValueId, new: ValueId, depth: usize) -> bool {
        let (old_ir, new_ir) = (self.old.ir(), self.new.ir());
        let (old_operands, new_operands) = (old_ir.operands(old), new_ir.operands(new));
        let mut operands = old_operands.iter().zip(new_operands);
        operation(old_ir, old) == operation(new_ir, new)
            && old_operands.len() == new_operands.len()
            && operands.all(|(&old, &new)| self.are_alike(old, new, depth))
    }
}
