//! Whether two values of one iteration cannot be equal.

use ir_grammar::{Binary, Cast, Flags, Kind, Predicate, ValueId};

use super::{Facts, QueryContext};

impl Facts<'_> {
    pub(super) fn unequal(&self, first: ValueId, second: ValueId, place: QueryContext) -> bool {
        let function = self.function;
        if first == second || function[first].ty != function[second].ty || !self.may_open(place) {
            return false;
        }
        if let Some((first, second)) = self.undo(first, second) {
            return self.unequal(first, second, place.deeper());
        }
        let is_assumed = |(assume, condition)| {
            let is_strict = |predicate| {
                use Predicate::*;
                matches!(predicate, Ne | Ult | Ugt | Slt | Sgt)
            };
            self.comparison(condition, first)
                .is_some_and(|(predicate, other)| other == second && is_strict(predicate))
                && self.holds_at(assume, place.context)
        };
        let bits = || self.bits(first, place).zip(self.bits(second, place));
        self.are_unequal_phis(first, second, place)
            || self.is_changed_from(first, second, place)
            || self.is_changed_from(second, first, place)
            || bits()
                .is_some_and(|(one, other)| one.zeros & other.ones | one.ones & other.zeros != 0)
            || self.assumptions(first).any(is_assumed)
    }

    /// If both are one reversible operation on two values, those values.
    fn undo(&self, first: ValueId, second: ValueId) -> Option<(ValueId, ValueId)> {
        let function = self.function;
        if function[first].kind != function[second].kind {
            return None;
        }
        let flags = function[first].flags & function[second].flags;
        let does_not_wrap = flags.intersects(Flags::NUW | Flags::NSW);
        match (&function[first].kind, function.operands(first), function.operands(second)) {
            (Kind::Cast(Cast::ZExt | Cast::SExt), &[one], &[other]) => Some((one, other)),
            (&Kind::Binary(operation), &[a, b], &[c, d]) => {
                let (lefts, rights) = ((b == d).then_some((a, c)), (a == c).then_some((b, d)));
                match operation {
                    Binary::Or if !flags.contains(Flags::DISJOINT) => None,
                    Binary::Add | Binary::Xor | Binary::Or => rights
                        .or(lefts)
                        .or((a == d).then_some((b, c)))
                        .or((b == c).then_some((a, d))),
                    Binary::Sub => rights.or(lefts),
                    Binary::Mul
                        if function.integer(b).is_some_and(|it| it != 0) && does_not_wrap =>
                    {
                        lefts
                    }
                    Binary::Shl if does_not_wrap => lefts,
                    Binary::LShr | Binary::AShr if flags.contains(Flags::EXACT) => lefts,
                    _ => None,
                }
            }
            // Two counters that step alike stay as far apart as they start.
            (Kind::Phi, ..) if function[first].block == function[second].block => {
                let (one, other) = (self.recurrence(first)?, self.recurrence(second)?);
                let share_edge = one.next_block == other.next_block;
                (share_edge && self.undo(one.next, other.next)? == (first, second))
                    .then_some((one.start, other.start))
            }
            _ => None,
        }
    }

    /// On each edge the inputs are different constants, but for one edge that is looked into.
    fn are_unequal_phis(&self, first: ValueId, second: ValueId, place: QueryContext) -> bool {
        let function = self.function;
        let mut has_looked = false;
        [first, second].iter().all(|&it| function[it].kind == Kind::Phi)
            && function[first].block == function[second].block
            && function.incoming(first).all(|(one, from)| {
                let Some((other, _)) = function.incoming(second).find(|&(_, block)| block == from)
                else {
                    return false;
                };
                match function.integer(one).zip(function.integer(other)) {
                    Some((one, other)) => one != other && self.may_open(place),
                    None => {
                        !std::mem::replace(&mut has_looked, true)
                            && self.unequal(one, other, self.at_end_of(from, place.deeper()))
                    }
                }
            })
    }

    /// Whether `value` is computed in a way that cannot give `original`.
    fn is_changed_from(&self, value: ValueId, original: ValueId, place: QueryContext) -> bool {
        let (function, deeper) = (self.function, place.deeper());
        let flags = function[value].flags;
        match (&function[value].kind, function.operands(value)) {
            (Kind::Binary(Binary::Or), _) if !flags.contains(Flags::DISJOINT) => false,
            (Kind::Binary(Binary::Add | Binary::Xor | Binary::Or), &[left, right]) => {
                left == original && self.non_zero(right, deeper)
                    || right == original && self.non_zero(left, deeper)
            }
            (&Kind::Binary(operation @ (Binary::Mul | Binary::Shl)), &[left, right]) => {
                let changes = |by: i128| by != 0 && (by != 1 || operation == Binary::Shl);
                left == original
                    && flags.intersects(Flags::NUW | Flags::NSW)
                    && function.integer(right).is_some_and(changes)
                    && self.non_zero(original, deeper)
            }
            (Kind::Select, &[condition, if_true, if_false]) => {
                let against = match (&function[original].kind, function.operands(original)) {
                    (Kind::Select, &[same, if_true, if_false]) if same == condition => {
                        [if_true, if_false]
                    }
                    _ => [original; 2],
                };
                self.unequal(if_true, against[0], deeper)
                    && self.unequal(if_false, against[1], deeper)
            }
            _ => false,
        }
    }
}
