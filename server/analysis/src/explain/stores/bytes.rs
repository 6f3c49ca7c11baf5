//! A set of the bytes of one write, counted from its pointer.

use std::ops::Range;

use smallvec::SmallVec;

/// Ascending ranges that neither touch nor are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Bytes(SmallVec<[Range<i64>; 2]>);

/// Every byte, whatever the length of the write.
pub(super) const EVERY: Range<i64> = 0..i64::MAX;

impl Bytes {
    pub(super) fn new(range: Range<i64>) -> Self {
        Self::collect([range])
    }

    fn collect(ranges: impl IntoIterator<Item = Range<i64>>) -> Self {
        Self(ranges.into_iter().filter(|it| !it.is_empty()).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From the first byte to the last.
    pub(super) fn hull(&self) -> Option<Range<i64>> {
        Some(self.0.first()?.start..self.0.last()?.end)
    }

    pub(super) fn within(&self, range: &Range<i64>) -> Self {
        Self::collect(self.0.iter().map(|it| it.start.max(range.start)..it.end.min(range.end)))
    }

    pub(super) fn without(&self, range: &Range<i64>) -> Self {
        if range.is_empty() {
            return self.clone();
        }
        let sides =
            |it: &Range<i64>| [it.start..it.end.min(range.start), it.start.max(range.end)..it.end];
        Self::collect(self.0.iter().flat_map(sides))
    }

    /// Returns those of `other` that were not there yet.
    pub(super) fn add(&mut self, other: &Self) -> Self {
        let new = self.0.iter().fold(other.clone(), |rest, known| rest.without(known));
        self.0.extend(new.0.iter().cloned());
        self.0.sort_unstable_by_key(|it| it.start);
        self.0.dedup_by(|later, earlier| {
            let touches = earlier.end == later.start;
            if touches {
                earlier.end = later.end;
            }
            touches
        });
        new
    }
}
