//! Addresses and indices as sums. The optimizer folds constants into whatever is near, so a value
//! and a variable are matched by what is left without them.

use ir_grammar::{Binary, Cast, Flags, Function, Kind, ValueId};

use super::gep_offsets;

/// Also ends a cycle, which unreachable code may have.
const MOST_STEPS: usize = 128;

/// A value as another plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    pub base: ValueId,
    pub constant: i64,
}

/// An index times a number of bytes.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    /// `None` for the count of a loop's steps, which no value holds.
    pub index: Option<ValueId>,
    pub scale: i64,
}

impl Sum {
    pub fn of(ir: &Function, value: ValueId) -> Sum {
        let mut sum = Sum { base: value, constant: 0 };
        for _ in 0..MOST_STEPS {
            let Some(constant) = constant_step(ir, sum.base) else { break };
            sum = Sum { base: ir.operands(sum.base)[0], ..sum.plus(constant) };
        }
        sum
    }

    pub fn plus(self, constant: i64) -> Sum {
        Sum { constant: self.constant.wrapping_add(constant), ..self }
    }
}

/// What a value adds to its first operand. Changes of width that keep an index count as nothing.
fn constant_step(ir: &Function, value: ValueId) -> Option<i64> {
    let right = || ir.integer(ir.operands(value)[1]).map(|it| it as i64);
    match ir[value].kind {
        Kind::Cast(Cast::BitCast) => ir[value].ty.is_pointer().then_some(0),
        Kind::Cast(Cast::AddrSpaceCast | Cast::IntToPtr | Cast::ZExt | Cast::SExt)
        | Kind::Freeze => Some(0),
        Kind::Cast(Cast::Trunc) => (ir[value].ty.integer_width()? >= 32).then_some(0),
        Kind::Binary(Binary::And) => (right()? == i64::from(u32::MAX)).then_some(0),
        Kind::Binary(Binary::Add) => right(),
        Kind::Binary(Binary::Or) if ir[value].flags.contains(Flags::DISJOINT) => right(),
        Kind::Binary(Binary::Sub) => right().map(i64::wrapping_neg),
        Kind::GetElementPtr { .. } => {
            gep_offsets(ir, value).filter(|(_, terms)| terms.is_empty()).map(|it| it.0)
        }
        _ => None,
    }
}
