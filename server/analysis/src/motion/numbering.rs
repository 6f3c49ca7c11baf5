//! Value numbering. A number is the first instruction that was seen to compute the value.
//!
//! A load's key holds its memory state, so equal loads get one number, and so does all that is built
//! on them. Flags, alignment and metadata are left out: a merge keeps the weaker.

use ir_grammar::{Binary, Function, Kind, Predicate, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::surroundings::Surroundings;
use crate::mssa::AccessId;

pub(super) struct Numbering<'a> {
    function: &'a Function,
    surroundings: &'a Surroundings<'a>,
    table: FxHashMap<Expression<'a>, ValueId>,
    numbers: FxHashMap<ValueId, ValueId>,
}

#[derive(PartialEq, Eq, Hash)]
struct Expression<'a> {
    operation: Operation<'a>,
    ty: &'a Type,
    written_type: Option<&'a str>,
    operands: SmallVec<[ValueId; 4]>,
}

#[derive(PartialEq, Eq, Hash)]
enum Operation<'a> {
    Scalar(&'a Kind),
    Load(AccessId),
    Store,
}

impl<'a> Numbering<'a> {
    pub(super) fn new(function: &'a Function, surroundings: &'a Surroundings<'a>) -> Self {
        Self { function, surroundings, table: FxHashMap::default(), numbers: FxHashMap::default() }
    }

    /// A value that was never added is its own number.
    pub(super) fn number(&self, value: ValueId) -> ValueId {
        self.numbers.get(&value).copied().unwrap_or(value)
    }

    pub(super) fn equate(&mut self, value: ValueId, other: ValueId) {
        self.numbers.insert(value, self.number(other));
    }

    /// A phi of equal values, such as LCSSA makes, has their number. Ignores any other instruction.
    pub(super) fn add_phi(&mut self, phi: ValueId) {
        if let (Kind::Phi, [first, others @ ..]) =
            (&self.function[phi].kind, self.function.operands(phi))
            && others.iter().all(|&other| self.number(other) == self.number(*first))
        {
            self.equate(phi, *first);
        }
    }

    /// Numbers a scalar, a store, or a load that sees `state`. Its operands must come first.
    pub(super) fn add(&mut self, instruction: ValueId, state: Option<AccessId>) -> ValueId {
        use Binary::{Add, And, Mul, Or, Xor};
        let value = &self.function[instruction];
        let operands = self.function.operands(instruction).iter();
        let mut operands: SmallVec<_> = operands.map(|&operand| self.number(operand)).collect();
        if let Kind::Binary(Add | Mul | And | Or | Xor)
        | Kind::ICmp(Predicate::Eq | Predicate::Ne) = value.kind
        {
            operands.sort_unstable();
        }
        let operation = match &value.kind {
            Kind::Store(_) => Operation::Store,
            kind => state.map_or(Operation::Scalar(kind), Operation::Load),
        };
        let written_type = self.surroundings.written_type(self.function, instruction);
        let expression = Expression { operation, ty: &value.ty, written_type, operands };
        let number = *self.table.entry(expression).or_insert(instruction);
        self.numbers.insert(instruction, number);
        number
    }
}
