//! An integer of which some bits are known, and arithmetic on such integers.

use ir_grammar::{Binary, Flags};

use super::{Range, signed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bits {
    pub(super) width: u32,
    pub(super) zeros: u64,
    pub(super) ones: u64,
}

fn low_mask(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64u32.saturating_sub(count))
}

impl Bits {
    pub(super) fn new(width: u32, zeros: u64, ones: u64) -> Self {
        Self { width, zeros: zeros & low_mask(width), ones: ones & low_mask(width) }
    }

    pub(super) fn unknown(width: u32) -> Self {
        Self::new(width, 0, 0)
    }

    pub(super) fn constant(width: u32, value: u64) -> Self {
        Self::new(width, !value, value)
    }

    /// The high bits that all the numbers of an unsigned interval share.
    pub(super) fn between(width: u32, low: u64, high: u64) -> Self {
        let shared = !low_mask(64 - (low ^ high).leading_zeros());
        Self::new(width, !low & shared, low & shared)
    }

    pub(super) fn of_range(range: Range) -> Self {
        let (low, high) = range.unsigned_bounds();
        Self::between(range.width(), low as u64, high as u64)
    }

    pub(super) fn is_unknown(self) -> bool {
        self.zeros | self.ones == 0
    }

    pub(super) fn least(self) -> u64 {
        self.ones
    }

    pub(super) fn most(self) -> u64 {
        !self.zeros & low_mask(self.width)
    }

    fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    /// `None` if the sign is not known.
    pub(super) fn is_negative(self) -> Option<bool> {
        ((self.zeros | self.ones) & self.sign() != 0).then_some(self.ones & self.sign() != 0)
    }

    pub(super) fn with_sign(self, is_negative: Option<bool>) -> Self {
        match is_negative {
            Some(true) => self.and_also(Self::new(self.width, 0, self.sign())),
            Some(false) => self.and_also(Self::new(self.width, self.sign(), 0)),
            None => self,
        }
    }

    pub(super) fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub(super) fn with_trailing_zeros(self, count: u32) -> Self {
        self.and_also(Self::new(self.width, low_mask(count), 0))
    }

    pub(super) fn signed_range(self) -> Range {
        let free_sign = if self.is_negative().is_none() { self.sign() } else { 0 };
        let [low, high] = [self.least() | free_sign, self.most() & !free_sign];
        Range::new(self.width, signed(low.into(), self.width), signed(high.into(), self.width))
    }

    /// With both facts. If they contradict each other the value is poison, and either will do.
    pub(super) fn and_also(self, other: Self) -> Self {
        let both = Self::new(self.width, self.zeros | other.zeros, self.ones | other.ones);
        if both.zeros & both.ones == 0 { both } else { self }
    }

    /// What holds of a value that is one of the two.
    pub(super) fn or_else(self, other: Self) -> Self {
        Self::new(self.width, self.zeros & other.zeros, self.ones & other.ones)
    }

    /// Truncated, or extended with zeros.
    pub(super) fn with_width(self, width: u32) -> Self {
        Self::new(width, self.zeros | !low_mask(self.width), self.ones)
    }

    pub(super) fn sign_extended(self, width: u32) -> Self {
        let [zeros, ones] = [self.zeros, self.ones].map(|it| signed(it.into(), self.width) as u64);
        Self::new(width, zeros, ones)
    }

    fn inverted(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, ..self }
    }

    /// What is known of a result that lies in this unsigned interval, as far as it does not wrap.
    fn within(self, low: u64, high: u64) -> Self {
        let most = low_mask(self.width);
        self.and_also(Self::between(self.width, low.min(most), high.min(most)))
    }

    pub(super) fn apply(self, operation: Binary, flags: Flags, right: Self) -> Self {
        let (width, unknown) = (self.width, Self::unknown(self.width));
        let (zeros, ones) = (self.zeros, self.ones);
        let are_non_negative = [self, right].map(Self::is_negative) == [Some(false); 2];
        let no_wrap = flags.contains(Flags::NUW);
        match operation {
            Binary::And => Self::new(width, zeros | right.zeros, ones & right.ones),
            Binary::Or => Self::new(width, zeros & right.zeros, ones | right.ones),
            Binary::Xor => {
                let known = (zeros | ones) & (right.zeros | right.ones);
                Self::new(width, !(ones ^ right.ones) & known, (ones ^ right.ones) & known)
            }
            Binary::Add if no_wrap => (self.add(right, 0, flags))
                .within(ones.saturating_add(right.ones), self.most().saturating_add(right.most())),
            Binary::Add => self.add(right, 0, flags),
            Binary::Sub if no_wrap => (self.add(right.inverted(), 1, flags))
                .within(ones.saturating_sub(right.most()), self.most().saturating_sub(right.ones)),
            Binary::Sub => self.add(right.inverted(), 1, flags),
            Binary::Mul => self.multiply(right, are_non_negative && flags.contains(Flags::NSW)),
            Binary::Shl | Binary::LShr | Binary::AShr => self.shift(operation, flags, right),
            Binary::SDiv if !are_non_negative => unknown,
            Binary::UDiv | Binary::SDiv => unknown.within(0, self.most() / right.least().max(1)),
            Binary::SRem if self.is_negative() != Some(false) => unknown,
            Binary::SRem if !are_non_negative => unknown.within(0, self.most()),
            Binary::URem | Binary::SRem => {
                let kept = low_mask(right.trailing_zeros());
                let most = self.most().min(right.most().saturating_sub(1));
                Self::new(width, zeros & kept, ones & kept).within(0, most)
            }
            _ => unknown,
        }
    }

    /// A bit of a sum is known where both operands' bits are, and the least and the greatest sum
    /// carry alike into it.
    fn add(self, right: Self, carry: u64, flags: Flags) -> Self {
        let carries =
            |left: u64, right: u64| left.wrapping_add(right).wrapping_add(carry) ^ left ^ right;
        let (fewest, most) =
            (carries(self.least(), right.least()), carries(self.most(), right.most()));
        let known = (self.zeros | self.ones) & (right.zeros | right.ones) & !(fewest ^ most);
        let sum = self.least() ^ right.least() ^ fewest;
        let keeps_sign = flags.contains(Flags::NSW) && self.is_negative() == right.is_negative();
        Self::new(self.width, !sum & known, sum & known)
            .with_sign(self.is_negative().filter(|_| keeps_sign))
    }

    fn multiply(self, right: Self, is_non_negative: bool) -> Self {
        let known_low = |bits: Self| (bits.zeros | bits.ones).trailing_ones();
        let count = (known_low(self) + right.trailing_zeros())
            .min(known_low(right) + self.trailing_zeros());
        let (known, low) = (low_mask(count), self.ones.wrapping_mul(right.ones));
        let product = Self::new(self.width, !low & known, low & known);
        product
            .within(0, self.most().saturating_mul(right.most()))
            .with_sign(is_non_negative.then_some(false))
    }

    fn shift(self, operation: Binary, flags: Flags, amount: Self) -> Self {
        let Self { width, zeros, ones } = self;
        let extended = self.sign_extended(64);
        let is_possible =
            |&by: &u32| u64::from(by) & amount.zeros == 0 && !u64::from(by) & amount.ones == 0;
        let amounts = amount.least().min(64) as u32..=amount.most().min((width - 1).into()) as u32;
        let results = amounts
            .filter(|&by| u64::from(by) <= low_mask(amount.width))
            .filter(is_possible)
            .map(|by| match operation {
                Binary::Shl => Self::new(width, zeros << by | low_mask(by), ones << by),
                Binary::LShr => Self::new(width, zeros >> by | !low_mask(width - by), ones >> by),
                _ => Self::new(
                    width,
                    (extended.zeros as i64 >> by) as u64,
                    (extended.ones as i64 >> by) as u64,
                ),
            });
        let sign = match operation {
            Binary::Shl if flags.contains(Flags::NSW) => self.is_negative(),
            _ => None,
        };
        results.reduce(Self::or_else).unwrap_or(Self::unknown(width)).with_sign(sign)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 5;

    /// `None` for poison and for undefined behaviour.
    fn evaluate(operation: Binary, flags: Flags, left: u64, right: u64) -> Option<u64> {
        let plain = [left, right].map(i128::from);
        let with_sign = plain.map(|it| signed(it, WIDTH));
        let exact = |[left, right]: [i128; 2]| match operation {
            Binary::Add => Some(left + right),
            Binary::Sub => Some(left - right),
            Binary::Mul => Some(left * right),
            Binary::UDiv | Binary::SDiv => left.checked_div(right),
            Binary::URem | Binary::SRem => left.checked_rem(right),
            Binary::And => Some(left & right),
            Binary::Or => Some(left | right),
            Binary::Xor => Some(left ^ right),
            _ if plain[1] >= WIDTH.into() => None,
            Binary::Shl => Some(left << right),
            _ => Some(left >> right),
        };
        let is_signed = matches!(operation, Binary::SDiv | Binary::SRem | Binary::AShr);
        let wraps = flags.contains(Flags::NUW) && !(0..32).contains(&exact(plain)?)
            || flags.contains(Flags::NSW) && !(-16..16).contains(&exact(with_sign)?);
        exact(if is_signed { with_sign } else { plain }).filter(|_| !wraps).map(|it| it as u64 & 31)
    }

    #[test]
    fn no_known_bit_is_wrong() {
        use Binary::*;
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let operations = [Add, Sub, Mul, Shl, UDiv, SDiv, URem, SRem, LShr, AShr, And, Or, Xor];
            let choice = random.usize(..operations.len());
            let flags = Flags::from_bits_truncate(if choice < 4 { random.u32(..4) } else { 0 });
            let values = [random.u64(..32), random.u64(..32)];
            let [left, right] = values.map(|value| {
                let known = random.u64(..32) | random.u64(..32);
                Bits::new(WIDTH, !value & known, value & known)
            });
            let bits = left.apply(operations[choice], flags, right);
            if let Some(result) = evaluate(operations[choice], flags, values[0], values[1]) {
                let case = (operations[choice], flags, left, right);
                assert_eq!((result & bits.zeros, !result & bits.ones), (0, 0), "{case:?}");
                assert!(bits.signed_range().contains(result.into()), "{case:?}");
            }
        }
    }
}
