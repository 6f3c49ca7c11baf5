//! A set of integers that is one interval, which may wrap round.

use ir_grammar::Predicate;

use super::{signed, unsigned};

/// The numbers from `low` to `high`, both included, modulo `2^width`. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alias) struct Range {
    width: u32,
    low: i128,
    high: i128,
}

impl Range {
    pub(in crate::alias) fn new(width: u32, low: i128, high: i128) -> Self {
        match high.checked_sub(low) {
            Some(span) if (0..(1 << width) - 1).contains(&span) => {
                Self { width, low: signed(low, width), high: signed(low, width) + span }
            }
            _ => Self::full(width),
        }
    }

    pub(in crate::alias) fn full(width: u32) -> Self {
        Self { width, low: -1 << (width - 1), high: (1 << (width - 1)) - 1 }
    }

    pub(super) fn constant(width: u32, value: i128) -> Self {
        Self::new(width, value, value)
    }

    /// As `range(...)` and `!range` write it: `end` is the first number outside.
    pub(super) fn until(width: u32, start: i128, end: i128) -> Self {
        let start = signed(start, width);
        Self::new(width, start, start + unsigned(end.wrapping_sub(start).wrapping_sub(1), width))
    }

    pub(in crate::alias) fn width(self) -> u32 {
        self.width
    }

    pub(super) fn contains(self, number: i128) -> bool {
        unsigned(number - self.low, self.width) <= self.span()
    }

    pub(super) fn signed_bounds(self) -> (i128, i128) {
        let full = Self::full(self.width);
        if self.high <= full.high { (self.low, self.high) } else { (full.low, full.high) }
    }

    pub(super) fn unsigned_bounds(self) -> (i128, i128) {
        let (low, most) = (unsigned(self.low, self.width), (1 << self.width) - 1);
        if low + self.span() <= most { (low, low + self.span()) } else { (0, most) }
    }

    /// An interval that holds the common numbers, if there are any.
    pub(in crate::alias) fn intersection(self, other: Self) -> Option<Self> {
        let overlap = |shift: i128| {
            let (low, high) = (self.low.max(other.low + shift), self.high.min(other.high + shift));
            (low <= high).then(|| Self::new(self.width, low, high))
        };
        let mut parts = [-1, 0, 1].into_iter().filter_map(|turns| overlap(turns << self.width));
        match (parts.next()?, parts.next()) {
            (only, None) => Some(only),
            // Two pieces do not make an interval. One that keeps its sign is of more use.
            _ => [self, other]
                .into_iter()
                .min_by_key(|it| (it.signed_bounds().1 != it.high, it.span())),
        }
    }

    /// With both facts. If they contradict each other the value is poison, and either will do.
    pub(super) fn meet(self, other: Self) -> Self {
        self.intersection(other).unwrap_or(self)
    }

    pub(super) fn union(self, other: Self) -> Self {
        let from = |first: Self, second: Self| {
            let start = first.low + unsigned(second.low - first.low, self.width);
            Self::new(self.width, first.low, first.high.max(start + second.span()))
        };
        std::cmp::min_by_key(from(self, other), from(other, self), |range| range.span())
    }

    /// The numbers `x` for which `x predicate y` holds for some `y` in this range.
    pub(super) fn allowed_by(self, predicate: Predicate) -> Option<Self> {
        let Self { low: least, high: greatest, width } = Self::full(self.width);
        let (as_signed, as_unsigned, most) =
            (self.signed_bounds(), self.unsigned_bounds(), (1 << width) - 1);
        let (low, high) = match predicate {
            Predicate::Eq => (self.low, self.high),
            Predicate::Ne if self.span() == 0 => (self.low + 1, self.low + most),
            Predicate::Ne => (0, most),
            Predicate::Ult => (0, as_unsigned.1 - 1),
            Predicate::Ule => (0, as_unsigned.1),
            Predicate::Ugt => (as_unsigned.0 + 1, most),
            Predicate::Uge => (as_unsigned.0, most),
            Predicate::Slt => (least, as_signed.1 - 1),
            Predicate::Sle => (least, as_signed.1),
            Predicate::Sgt => (as_signed.0 + 1, greatest),
            Predicate::Sge => (as_signed.0, greatest),
        };
        (low <= high).then(|| Self::new(width, low, high))
    }

    pub(in crate::alias) fn non_negative(self) -> Self {
        self.meet(Self::new(self.width, 0, Self::full(self.width).high))
    }

    /// Truncated.
    pub(in crate::alias) fn with_width(self, width: u32) -> Self {
        Self::new(width, self.low, self.high)
    }

    pub(in crate::alias) fn sign_extended(self, bits: u32) -> Self {
        let (low, high) = self.signed_bounds();
        if bits == 0 { self } else { Self::new(self.width + bits, low, high) }
    }

    pub(in crate::alias) fn zero_extended(self, bits: u32) -> Self {
        let (low, high) = self.unsigned_bounds();
        if bits == 0 { self } else { Self::new(self.width + bits, low, high) }
    }

    pub(in crate::alias) fn plus(self, other: Self) -> Self {
        Self::new(self.width, self.low + other.low, self.high + other.high)
    }

    pub(in crate::alias) fn negated(self) -> Self {
        Self::new(self.width, -self.high, -self.low)
    }

    pub(in crate::alias) fn times(self, factor: i64, no_signed_wrap: bool) -> Self {
        let (full, (low, high)) = (Self::full(self.width), self.signed_bounds());
        let ends = [low, high].map(|end| end * i128::from(factor));
        let [first, second] = ends.map(|end| end.clamp(full.low, full.high));
        if no_signed_wrap || ends == [first, second] {
            Self::new(self.width, first.min(second), first.max(second))
        } else {
            full
        }
    }

    fn span(self) -> i128 {
        self.high - self.low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(range: Range) -> Vec<i128> {
        (-8..8).filter(|&number| range.contains(number)).collect()
    }

    #[test]
    fn operations_keep_every_member() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let [left, right] =
                [(); 2].map(|()| Range::until(4, random.i128(-8..8), random.i128(-8..8)));
            let factor = random.i64(-8..8);
            let common: Vec<_> =
                members(left).into_iter().filter(|&it| right.contains(it)).collect();
            assert_eq!(left.intersection(right).is_none(), common.is_empty(), "{left:?} {right:?}");
            assert!(common.iter().all(|&it| left.meet(right).contains(it)));
            for x in members(left) {
                assert!(left.union(right).contains(x) && right.union(left).contains(x));
                assert!(left.times(factor, false).contains(x * i128::from(factor)));
                assert!(left.negated().contains(-x) && left.with_width(2).contains(x));
                assert!(
                    left.sign_extended(3).contains(x) && left.zero_extended(3).contains(x & 15)
                );
                assert!(members(right).iter().all(|y| left.plus(right).contains(x + y)));
            }
        }
    }
}
