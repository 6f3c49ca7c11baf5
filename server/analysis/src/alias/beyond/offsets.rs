//! A range of byte offsets from a pointer.

use crate::alias::Location;
use crate::semantics::Size;

/// No object is this large, so sums of a few such offsets cannot wrap around.
const FAR: i64 = 1 << 48;

/// From `first` to `last`, both included. The extremes of `i64` stand for "no bound".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Offsets {
    first: i64,
    last: i64,
}

impl Offsets {
    pub(crate) const ZERO: Self = Self { first: 0, last: 0 };
    pub(crate) const ANY: Self = Self { first: i64::MIN, last: i64::MAX };

    pub(crate) fn exactly(offset: i64) -> Self {
        Self::between(offset, offset)
    }

    pub(crate) fn from(offset: i64) -> Self {
        Self::between(offset, i64::MAX)
    }

    /// The bytes that an access of this size covers.
    pub(crate) fn covered_by(size: Size) -> Self {
        match size.fixed() {
            Some(bytes) => Self::between(0, bytes.clamp(1, FAR as u64) as i64 - 1),
            None if size == Size::Anywhere => Self::ANY,
            None => Self::from(0),
        }
    }

    /// The bytes of a location, counted from its pointer.
    pub(crate) fn of(location: &Location) -> Self {
        Self::covered_by(location.size).plus(Self::exactly(location.offset.into()))
    }

    fn between(first: i64, last: i64) -> Self {
        let is_usable = |bound: i64, open| bound == open || (-FAR..FAR).contains(&bound);
        let is_usable = is_usable(first, i64::MIN) && is_usable(last, i64::MAX);
        if is_usable { Self { first, last } } else { Self::ANY }
    }

    /// Every sum of one offset of each.
    pub(crate) fn plus(self, other: Self) -> Self {
        let sum =
            |left, right, open| if left == open || right == open { open } else { left + right };
        Self::between(sum(self.first, other.first, i64::MIN), sum(self.last, other.last, i64::MAX))
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    pub(crate) fn is_bounded(self) -> bool {
        self.first != i64::MIN && self.last != i64::MAX
    }

    /// The offset, if there is only one.
    pub(crate) fn single(self) -> Option<i64> {
        (self.first == self.last).then_some(self.first)
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Drops each bound that `other` exceeds, so that a pointer which steps in a loop settles.
    pub(crate) fn widened(self, other: Self) -> Self {
        Self {
            first: if other.first < self.first { i64::MIN } else { self.first },
            last: if other.last > self.last { i64::MAX } else { self.last },
        }
    }
}
