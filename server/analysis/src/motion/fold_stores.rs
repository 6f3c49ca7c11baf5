//! Folding the store of a constant into a wider one above it in its block.

use ir_grammar::{Function, Kind, ValueId};
use rustc_hash::FxHashSet;

use super::context::{Context, Outcomes};
use super::new_instruction::Operand;
use super::plan::{Promises, Step};
use super::{Landmark, Move, safety};
use crate::alias::Iterations;
use crate::semantics::base_and_offset;

/// How many instructions may lie between the two stores.
const MOST_BETWEEN: usize = 32;

/// A plain store of an integer constant of whole bytes.
struct ConstantStore {
    base: ValueId,
    offset: i64,
    bytes: i64,
    value: u128,
}

impl ConstantStore {
    fn of(function: &Function, store: ValueId) -> Option<Self> {
        let Kind::Store(_) = function[store].kind else { return None };
        safety::check_movable(function, store).ok()?;
        let &[value, pointer] = function.operands(store) else { return None };
        let width = function[value].ty.integer_width().filter(|it| it.is_multiple_of(8))?;
        let (base, offset) = base_and_offset(function, pointer);
        Some(Self { base, offset, bytes: (width / 8).into(), value: function.unsigned(value)? })
    }

    /// This value with the bytes of `part` in it, if it is wider and holds them all.
    fn with(&self, part: &Self, is_big_endian: bool) -> Option<u128> {
        let below = part.offset - self.offset;
        let above = (self.bytes - part.bytes).checked_sub(below)?;
        if self.base != part.base || below < 0 || above < 0 || self.bytes == part.bytes {
            return None;
        }
        let shift = 8 * if is_big_endian { above } else { below };
        let mask = (1 << (8 * part.bytes)) - 1;
        Some(self.value & !(mask << shift) | part.value << shift)
    }
}

/// A store takes part in one move of a round. None is refused, since few stores could be folded.
pub(super) fn plan(context: &mut Context<'_>) -> Outcomes {
    let (mut outcomes, mut taken) = (Vec::new(), FxHashSet::default());
    for (store, _) in context.candidates() {
        let Some((wide, value)) = fold(context, store) else { continue };
        if !taken.insert(wide) {
            continue;
        }
        taken.insert(store);
        let ty = context.function[context.function.operands(wide)[0]].ty.clone();
        let new = Operand::Integer(ty, value as i128);
        let steps = vec![
            Step::SetOperand { instruction: wide, index: 0, new },
            Step::Forget(wide, Promises::Aliasing),
            Step::Remove(store),
        ];
        outcomes.push((store, Ok(Move { steps, landmark: Landmark::Instruction(wide) })));
    }
    outcomes
}

/// The wider store up to which `store` can rise, and its new value.
fn fold(context: &mut Context<'_>, store: ValueId) -> Option<(ValueId, u128)> {
    let Context { function, flow, .. } = *context;
    let part = ConstantStore::of(function, store)?;
    let block = &function.blocks[function[store].block?].instructions;
    let above = &block[..flow.position(function, store)?];
    let mut nearest = above.iter().enumerate().rev().take(MOST_BETWEEN);
    let (index, value) = nearest.find_map(|(index, &it)| {
        let wide = ConstantStore::of(function, it)?;
        Some((index, wide.with(&part, function.layout.is_big_endian()?)?))
    })?;
    for &other in &above[index + 1..] {
        context.check_store_passes(store, other, Iterations::Same).ok()?;
    }
    Some((above[index], value))
}
