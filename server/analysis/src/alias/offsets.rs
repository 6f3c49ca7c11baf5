//! Two pointers at offsets from one base.
//!
//! Their distance is the difference of their decompositions. Each rule bounds that distance, by its
//! remainder, its range or its least magnitude, and shows that both accesses fit in the gap. All of
//! them reckon with wrapping, unless a flag rules it out.

use ir_grammar::{Flags, GlobalKind, Kind, Llvm, ValueId};

use super::decompose::{Decomposition, Linear, Term, Variable};
use super::facts::{Range, unsigned};
use super::location::Extent;
use super::pointers::Side;
use super::{AliasAnalysis, Answer, Iterations, Overlap, Rule, Size};

/// Two accesses from one base. The first starts `sum` bytes after the second.
struct Distance {
    sum: Decomposition,
    sizes: [Size; 2],
}

impl AliasAnalysis<'_> {
    /// The commonest case of [`Self::compare_offsets`], which needs no further question and no cache.
    pub(super) fn are_two_fields(&mut self, first: Extent, second: Extent, at: Iterations) -> bool {
        let mut bytes = |it: Extent| {
            let (base, start) = self.constant_offset(it.pointer).filter(|_| it.offset == 0)?;
            Some((base, start..start.checked_add(it.size.fixed()?.try_into().ok()?)?))
        };
        let Some(((base, first), (other, second))) = bytes(first).zip(bytes(second)) else {
            return false;
        };
        base == other
            && (first.end <= second.start || second.end <= first.start)
            && !self.may_vary(base, at)
    }

    pub(super) fn compare_offsets(&mut self, gep: Side, other: Side, at: Iterations) -> Answer {
        let (function, mut sizes) = (self.function, [gep.extent.size, other.extent.size]);
        if sizes.iter().all(|size| size.known().is_none()) {
            let looks_at_objects = function.llvm >= Llvm::V23 || other.extent.is_gep(function);
            return if looks_at_objects {
                self.compare_objects(gep, other, at)
            } else {
                Answer::MAY
            };
        }
        let [mut first, mut second] = [gep, other].map(|Side { extent, .. }| {
            let mut sum = self.decompose(extent.pointer);
            sum.offset = sum.offset.wrapping_add(extent.offset.into());
            sum
        });
        let is_closed = |sum: &Decomposition, it: Extent| sum.base == it.pointer && it.offset == 0;
        if is_closed(&first, gep.extent) && is_closed(&second, other.extent) {
            return Answer::MAY;
        }
        if first.width != second.width {
            return self.compare_objects(gep, other, at);
        }
        // The `nuw` of a difference survives only with the longer sum on the left.
        let is_swapped = first.terms.len() < second.terms.len();
        if is_swapped {
            (first, second) = (second, first);
            sizes.reverse();
        }
        self.subtract(&mut first, &second, at);
        let answer = self.compare_bases(Distance { sum: first, sizes }, &second, at);
        if is_swapped { answer.swapped() } else { answer }
    }

    fn compare_objects(&mut self, first: Side, second: Side, at: Iterations) -> Answer {
        let answer = self.ask(Extent::around(first.object), Extent::around(second.object), at);
        if answer.is_no() { answer.by(Rule::DistinctBases) } else { Answer::MAY }
    }

    fn compare_bases(
        &mut self,
        distance: Distance,
        second: &Decomposition,
        at: Iterations,
    ) -> Answer {
        let Distance { sum, sizes } = &distance;
        if sum.terms.is_empty() {
            // An inbounds pointer's base is inside its object, so it is not before another's start.
            let clears = |high: &Decomposition, gap: i128, low: &Decomposition, size: Size| {
                high.flags.contains(Flags::INBOUNDS)
                    && size.fixed().is_some_and(|size| gap >= size.into())
                    && self.is_object_start(low.base)
            };
            let gap = i128::from(sum.offset);
            if clears(sum, gap, second, sizes[1]) || clears(second, -gap, sum, sizes[0]) {
                let is_related = sum.base == second.base;
                return Answer::no(if is_related {
                    Rule::DisjointOffsets
                } else {
                    Rule::BeforeObjectStart
                });
            }
            if gap == 0 {
                let first = Extent { pointer: sum.base, offset: 0, size: sizes[0] };
                let answer =
                    self.ask(first, Extent { size: sizes[1], ..first.at(second.base) }, at);
                return answer.by(if answer.is_no() {
                    Rule::DistinctBases
                } else {
                    Rule::SameOffset
                });
            }
        }
        match self.ask(Extent::around(sum.base), Extent::around(second.base), at).overlap {
            Overlap::No => Answer::no(Rule::DistinctBases),
            Overlap::Must if sum.terms.is_empty() => self.compare_constant(&distance),
            Overlap::Must => self.separate_variable(&distance, at).map_or(Answer::MAY, Answer::no),
            _ => Answer::MAY,
        }
    }

    fn is_object_start(&self, base: ValueId) -> bool {
        matches!(self.function[base].kind, Kind::Alloca { .. })
            || self
                .function
                .global(base)
                .is_some_and(|it| matches!(it.kind, GlobalKind::Variable(_)))
    }

    fn compare_constant(&self, Distance { sum, sizes }: &Distance) -> Answer {
        let [low, high] = if sum.offset < 0 { *sizes } else { [sizes[1], sizes[0]] };
        let (Some(size), gap) = (low.known(), sum.offset.unsigned_abs()) else {
            return Answer::MAY;
        };
        let factor = if size.is_scalable { self.facts.greatest_vscale() } else { Some(1) };
        if factor.and_then(|it| size.bytes.checked_mul(it)).is_some_and(|most| gap >= most) {
            return Answer::no(Rule::DisjointOffsets);
        }
        if size.is_scalable {
            return Answer::MAY;
        }
        let is_inside = high.fixed().is_some_and(|bytes| bytes <= size.bytes - gap);
        let offset = i32::try_from(-i128::from(sum.offset)).ok().filter(|_| is_inside);
        Answer { offset, ..Answer::new(Overlap::Partial, Rule::OverlappingOffsets) }
    }

    fn separate_variable(&mut self, distance: &Distance, at: Iterations) -> Option<Rule> {
        let Distance { sum, sizes } = distance;
        if self.clears_by_vscale(distance) {
            return Some(Rule::VscaleOffset);
        }
        let second = i128::from(sizes[1].fixed()?);
        if sum.flags.contains(Flags::NUW) && unsigned(sum.offset.into(), sum.width) >= second {
            return Some(Rule::NuwOffset);
        }
        let (first, offset) = (i128::from(sizes[0].fixed()?), i128::from(sum.offset));

        let stride = sum
            .terms
            .iter()
            .map(|it| self.stride(it, sum.width))
            .reduce(greatest_common_divisor)?;
        let remainder = offset.rem_euclid(stride);
        if remainder >= second && stride - remainder >= first {
            return Some(Rule::StrideGap);
        }
        let bytes = Range::new(sum.width, offset, offset + first - 1);
        let bytes = sum
            .terms
            .iter()
            .fold(bytes, |bytes, term| bytes.plus(self.term_range(term, sum.width)));
        if bytes.intersection(Range::new(sum.width, 0, second - 1)).is_none() {
            return Some(Rule::IndexRange);
        }
        let step = i128::from(sum.terms[0].scale).abs();
        if step - offset >= first
            && step + offset >= second
            && let Some(rule) = self.differs(sum, at)
        {
            return Some(rule);
        }
        let least = self.least_difference(sum, at)?.checked_mul(step)?;
        (unsigned(least, sum.width) >= first.max(second) + offset.abs())
            .then_some(Rule::WrappedDifference)
    }

    /// Since LLVM 23, an index that is known to be even doubles it.
    fn stride(&self, term: &Term, width: u32) -> i128 {
        let stride = term.stride();
        if self.function.llvm < Llvm::V23 {
            return stride;
        }
        let zeros = self.facts.trailing_zeros(term.variable.value, term.context);
        stride << zeros.min(width.saturating_sub(stride.ilog2() + 2))
    }

    /// The distance is a multiple of `vscale`, as is the size of a scalable access.
    fn clears_by_vscale(&self, Distance { sum, sizes }: &Distance) -> bool {
        let [term] = sum.terms[..] else { return false };
        let scale = term.signed_scale();
        let most = self.facts.greatest_vscale().and_then(|it| scale.abs().checked_mul(it.into()));
        sum.offset == 0
            && self.function.intrinsic(term.variable.value) == Some("vscale")
            && term.variable.truncation == 0
            && (term.no_signed_wrap || most.is_some_and(|most| most < 1 << (sum.width - 1)))
            && (sizes[usize::from(scale > 0)].known())
                .is_some_and(|size| scale.abs() >= size.bytes.into())
    }

    fn term_range(&self, term: &Term, width: u32) -> Range {
        let Variable { value, truncation, sign_extension, zero_extension, .. } = term.variable;
        let mut range = match self.facts.index_range(value, term.context) {
            Some(range) => range.with_width(range.width() - truncation),
            None => Range::full(width),
        };
        if term.variable.is_non_negative {
            range = range.non_negative();
        }
        let range = range.sign_extended(sign_extension).zero_extended(zero_extension);
        let range = range.times(term.scale, term.no_signed_wrap);
        if term.is_negated { range.negated() } else { range }
    }

    /// Whether the variable part is at least one scale away from zero.
    fn differs(&self, sum: &Decomposition, at: Iterations) -> Option<Rule> {
        match sum.terms[..] {
            [only] if only.cannot_wrap() => self
                .facts
                .is_non_zero(only.variable.value, only.context)
                .then_some(Rule::NonzeroIndex),
            [first, second] if first.cannot_wrap() && second.cannot_wrap() => {
                let [left, right] = [first, second].map(|term| term.variable.value);
                let is_instruction = self.function[first.context].block.is_some();
                let context = if is_instruction { first.context } else { second.context };
                (at == Iterations::Same
                    && first.mirrors(second)
                    && self.facts.are_unequal(left, right, context))
                .then_some(Rule::UnequalIndices)
            }
            _ => None,
        }
    }

    /// Of two variables that are one value plus different constants, and may have wrapped.
    fn least_difference(&mut self, sum: &Decomposition, at: Iterations) -> Option<i128> {
        let [first, second] = sum.terms[..] else { return None };
        let width = first.variable.width;
        if !first.mirrors(second) || first.variable.truncation > 0 {
            return None;
        }
        let [left, right] = [first, second]
            .map(|it| Linear::of(self.function, Variable::plain(it.variable.value, width)));
        let difference = i128::from(left.offset) - i128::from(right.offset);
        (unsigned(left.scale.wrapping_sub(right.scale).into(), width) == 0
            && left.variable.is_cast_like(right.variable)
            && self.is_same_value(left.variable.value, right.variable.value, at))
        .then(|| unsigned(difference, width).min(unsigned(-difference, width)))
    }
}

impl Term {
    fn signed_scale(&self) -> i128 {
        if self.is_negated { -i128::from(self.scale) } else { self.scale.into() }
    }

    /// A number that divides every value of the term. Wrapping keeps only powers of two.
    fn stride(&self) -> i128 {
        if self.no_signed_wrap {
            self.signed_scale().abs()
        } else {
            1 << self.scale.trailing_zeros()
        }
    }

    fn cannot_wrap(&self) -> bool {
        let has_room = (0..1 << self.variable.extension()).contains(&i128::from(self.scale));
        self.variable.truncation == 0 && (self.no_signed_wrap || has_room)
    }

    fn mirrors(self, other: Self) -> bool {
        self.signed_scale() == -other.signed_scale() && self.variable.is_cast_like(other.variable)
    }
}

fn greatest_common_divisor(mut first: i128, mut second: i128) -> i128 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}
