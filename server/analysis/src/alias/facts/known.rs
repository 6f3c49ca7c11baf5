//! The known bits of a value, from those of its operands.

use ir_grammar::{Binary, Cast, Flags, Kind, Predicate, ValueId};

use super::bits::Bits;
use super::{DEPTH, Facts, QueryContext, Recurrence};

impl Facts<'_> {
    pub(super) fn bits(&self, value: ValueId, place: QueryContext) -> Option<Bits> {
        let width = self.width(value)?;
        if let Some(constant) = self.function.integer(value) {
            return Some(Bits::constant(width, constant as u64));
        }
        let is_open = self.may_open(place);
        let stated =
            self.stated_range(value).filter(|_| is_open || self.function[value].block.is_none());
        let mut bits = stated.map_or(Bits::unknown(width), Bits::of_range);
        if is_open {
            let assumptions =
                self.assumptions(value).filter(|&(assume, _)| self.holds_at(assume, place.context));
            let assumed =
                assumptions.filter_map(|(_, condition)| self.bits_if(condition, true, value));
            let facts = self.computed_bits(value, width, place).into_iter().chain(assumed);
            bits = facts.filter(|fact| fact.width == width).fold(bits, Bits::and_also);
        }
        Some(bits)
    }

    pub(super) fn is_non_negative(&self, value: ValueId, place: QueryContext) -> bool {
        self.bits(value, place).is_some_and(|bits| bits.is_negative() == Some(false))
    }

    fn computed_bits(&self, value: ValueId, width: u32, place: QueryContext) -> Option<Bits> {
        let function = self.function;
        let flags = function[value].flags;
        let of = |operand: ValueId| self.bits(operand, place.deeper());
        let alike = |operand: ValueId| of(operand).filter(|bits| bits.width == width);
        Some(match (&function[value].kind, function.operands(value)) {
            (&Kind::Binary(operation), &[left, right]) => {
                alike(left)?.apply(operation, flags, alike(right)?)
            }
            (Kind::Cast(Cast::ZExt | Cast::Trunc), &[source]) => of(source)?
                .with_sign(flags.contains(Flags::NNEG).then_some(false))
                .with_width(width),
            (Kind::Cast(Cast::SExt), &[source]) => of(source)?.sign_extended(width),
            (Kind::Select, &[condition, if_true, if_false]) => {
                let arm = |arm, outcome| {
                    Some(
                        self.bits_if(condition, outcome, arm)
                            .into_iter()
                            .fold(alike(arm)?, Bits::and_also),
                    )
                };
                arm(if_true, true)?.or_else(arm(if_false, false)?)
            }
            (Kind::Phi, _) => {
                (self.recurrence(value).and_then(|it| self.recurrence_bits(it, place)))
                    .filter(|bits| !bits.is_unknown())
                    .or_else(|| self.input_bits(value, width, place))?
            }
            (Kind::ExtractValue(indices), &[call]) if **indices == [0] => {
                let operation = match function.intrinsic(call)?.strip_suffix(".with.overflow")? {
                    "uadd" | "sadd" => Binary::Add,
                    "usub" | "ssub" => Binary::Sub,
                    _ => Binary::Mul,
                };
                let &[left, right] = function.call_arguments(call) else { return None };
                alike(left)?.apply(operation, Flags::empty(), alike(right)?)
            }
            (Kind::Call(_), _) => {
                let from_operands =
                    match (function.intrinsic(value)?, function.call_arguments(value)) {
                        (name, &[left, right]) => {
                            alike(left).zip(alike(right)).and_then(|it| intrinsic_bits(name, it))
                        }
                        _ => None,
                    };
                let from_range = self.intrinsic_range(value, width).map(Bits::of_range);
                from_operands.into_iter().chain(from_range).reduce(Bits::and_also)?
            }
            _ => return None,
        })
    }

    fn recurrence_bits(&self, recurrence: Recurrence, place: QueryContext) -> Option<Bits> {
        let Recurrence { operation, is_phi_left, .. } = recurrence;
        let start =
            self.bits(recurrence.start, self.at_end_of(recurrence.start_block, place.deeper()))?;
        let unknown = Bits::unknown(start.width);
        Some(match operation {
            Binary::Shl if is_phi_left => unknown.with_trailing_zeros(start.trailing_zeros()),
            Binary::LShr | Binary::UDiv | Binary::URem if is_phi_left => {
                Bits::between(start.width, 0, start.most())
            }
            Binary::AShr if is_phi_left => {
                Bits::between(start.width, 0, start.most()).with_sign(start.is_negative())
            }
            Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or => {
                let step = self
                    .bits(recurrence.step, self.at_end_of(recurrence.next_block, place.deeper()))?;
                let keeps_sign = match (operation, start.is_negative().zip(step.is_negative())) {
                    _ if !self.function[recurrence.next].flags.contains(Flags::NSW) => false,
                    (Binary::Add, Some((start, step))) => start == step,
                    (Binary::Sub, Some((start, step))) => start != step && is_phi_left,
                    (_, signs) => signs == Some((false, false)),
                };
                (unknown.with_trailing_zeros(start.trailing_zeros().min(step.trailing_zeros())))
                    .with_sign(start.is_negative().filter(|_| keeps_sign))
            }
            _ => return None,
        })
    }

    /// Each input is looked at one instruction deep, so that a loop is not followed round.
    fn input_bits(&self, phi: ValueId, width: u32, place: QueryContext) -> Option<Bits> {
        let mut common: Option<Bits> = None;
        for (input, from) in self.function.incoming(phi).filter(|&(input, _)| input != phi) {
            let shallow =
                (place.depth < DEPTH - 1).then_some(QueryContext { depth: DEPTH - 1, ..place })?;
            let bits =
                self.bits(input, self.at_end_of(from, shallow)).filter(|it| it.width == width)?;
            let bits = self
                .range_on_edge(input, from, phi)
                .map(Bits::of_range)
                .into_iter()
                .fold(bits, Bits::and_also);
            let bits = common.map_or(bits, |common| common.or_else(bits));
            common = Some((!bits.is_unknown()).then_some(bits)?);
        }
        common
    }

    /// The bits of `value` where `condition` has that outcome.
    fn bits_if(&self, condition: ValueId, outcome: bool, value: ValueId) -> Option<Bits> {
        let function = self.function;
        if let Some(range) = self.range_if(condition, outcome, value) {
            return Some(Bits::of_range(range));
        }
        let (&Kind::ICmp(predicate), &[masked, result]) =
            (&function[condition].kind, function.operands(condition))
        else {
            return None;
        };
        let is_equal = if outcome { predicate } else { predicate.inverse() } == Predicate::Eq;
        match (&function[masked].kind, function.operands(masked)) {
            (Kind::Binary(Binary::And), &[source, mask]) if source == value && is_equal => {
                let (mask, result) =
                    (function.integer(mask)? as u64, function.integer(result)? as u64);
                Some(Bits::new(self.width(value)?, !result & mask, result & mask))
            }
            _ => None,
        }
    }
}

fn intrinsic_bits(name: &str, (left, right): (Bits, Bits)) -> Option<Bits> {
    let either = left.or_else(right);
    let within = |low, high| either.and_also(Bits::between(left.width, low, high));
    let any_sign =
        |sign| [left, right].iter().any(|it| it.is_negative() == Some(sign)).then_some(sign);
    Some(match name {
        "umin" => within(0, left.most().min(right.most())),
        "umax" => within(left.least().max(right.least()), left.most().max(right.most())),
        "smin" => either.with_sign(any_sign(true)),
        "smax" => either.with_sign(any_sign(false)),
        "usub.sat" => Bits::between(left.width, 0, left.most()),
        _ => return None,
    })
}
