//! A pointer as a base, plus a constant, plus a sum of scaled variables.
//!
//! The sum is exact modulo the index width. Arithmetic is opened under an extension only where its
//! flags say that it does not wrap, since only then can the two change places.

use ir_grammar::{Binary, Cast, Flags, Function, Kind, ValueId};
use smallvec::SmallVec;

use super::facts::{signed, unsigned};
use super::objects::parent;
use super::{AliasAnalysis, Flaw, Iterations, Limit};
use crate::semantics::{gep_indices, gep_steps};

/// The instructions that one index is opened through.
const MOST_OPERATIONS: u32 = 6;

/// An integer that is truncated, then sign-extended, then zero-extended, each by so many bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub(super) value: ValueId,
    /// That of `value` itself.
    pub(super) width: u32,
    pub(super) truncation: u32,
    pub(super) sign_extension: u32,
    pub(super) zero_extension: u32,
    pub(super) is_non_negative: bool,
}

impl Variable {
    pub(super) fn plain(value: ValueId, width: u32) -> Self {
        let (truncation, sign_extension, zero_extension) = (0, 0, 0);
        Self { value, width, truncation, sign_extension, zero_extension, is_non_negative: false }
    }

    pub(super) fn extension(self) -> u32 {
        self.sign_extension + self.zero_extension
    }

    fn final_width(self) -> u32 {
        self.width - self.truncation + self.extension()
    }

    pub(super) fn is_cast_like(self, other: Self) -> bool {
        let either_way = self.is_non_negative || other.is_non_negative;
        (self.width, self.truncation, self.extension())
            == (other.width, other.truncation, other.extension())
            && (either_way || self.sign_extension == other.sign_extension)
    }

    /// A constant of the variable's type, put through the same casts.
    fn cast(self, constant: i128) -> i64 {
        let narrow = self.width - self.truncation;
        let extended = unsigned(signed(constant, narrow), narrow + self.sign_extension);
        signed(extended, self.final_width()) as i64
    }

    /// The same number, in terms of the narrower value that this one extends.
    fn through_extension(self, cast: Cast, source: Self) -> Self {
        let bits = self.width.saturating_sub(source.width);
        let inner = Self { value: source.value, width: source.width, ..self };
        match bits.checked_sub(self.truncation) {
            None | Some(0) => Self { truncation: self.truncation - bits, ..inner },
            Some(bits) if cast == Cast::SExt => {
                Self { truncation: 0, sign_extension: self.sign_extension + bits, ..inner }
            }
            // What was zero-extended has no sign, so later extensions add zeros too.
            Some(bits) => Self { zero_extension: self.extension() + bits, ..source },
        }
    }
}

/// `scale * variable + offset`.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub(super) variable: Variable,
    pub(super) scale: i64,
    pub(super) offset: i64,
    /// `NUW` and `NSW`, where they hold for the whole expression.
    flags: Flags,
}

const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

impl Linear {
    pub(super) fn of(function: &Function, variable: Variable) -> Self {
        Self::open(function, variable, MOST_OPERATIONS)
    }

    fn open(function: &Function, variable: Variable, steps: u32) -> Self {
        let closed = Self { variable, scale: 1, offset: 0, flags: NO_WRAP };
        let value = &function[variable.value];
        let opened = match (&value.kind, function.operands(variable.value)) {
            _ if steps == 0 => None,
            (&Kind::Binary(operation), &[left, right]) => {
                function.integer(right).and_then(|right| {
                    Self::open_binary(function, variable, operation, (left, right), steps)
                })
            }
            (&Kind::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[source]) => {
                let width = function[source].ty.integer_width().filter(|&it| it < variable.width);
                width.map(|width| {
                    let is_non_negative = value.flags.contains(Flags::NNEG);
                    let source = Variable { is_non_negative, ..Variable::plain(source, width) };
                    Self::open(function, variable.through_extension(cast, source), steps - 1)
                })
            }
            _ => (function.integer(variable.value)).map(|constant| Self {
                scale: 0,
                offset: variable.cast(constant),
                ..closed
            }),
        };
        opened.unwrap_or(closed)
    }

    fn open_binary(
        function: &Function,
        variable: Variable,
        operation: Binary,
        (left, right): (ValueId, i128),
        steps: u32,
    ) -> Option<Self> {
        let written = function[variable.value].flags;
        let mut flags = match operation {
            Binary::Or if written.contains(Flags::DISJOINT) => NO_WRAP,
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl => written & NO_WRAP,
            _ => return None,
        };
        if variable.zero_extension > 0 && !flags.contains(Flags::NUW)
            || variable.sign_extension > 0 && !flags.contains(Flags::NSW)
        {
            return None;
        }
        if variable.truncation > 0 {
            flags = Flags::empty();
        }
        let keeps_sign = operation == Binary::Shl && flags.contains(Flags::NSW);
        let is_non_negative = variable.is_non_negative && keeps_sign;
        let inner = Variable { value: left, is_non_negative, ..variable };
        let (mut linear, right) = (Self::open(function, inner, steps - 1), variable.cast(right));
        match operation {
            Binary::Mul => return Some(linear.times(right, flags)),
            Binary::Shl => {
                let bits = u32::try_from(right).ok().filter(|&it| it < variable.final_width())?;
                linear.scale = linear.scale.checked_shl(bits)?;
                linear.offset <<= bits;
            }
            Binary::Sub => {
                linear.offset = linear.offset.wrapping_sub(right);
                flags.remove(Flags::NUW);
            }
            _ => linear.offset = linear.offset.wrapping_add(right),
        }
        linear.flags &= flags;
        Some(linear)
    }

    fn times(self, factor: i64, mut flags: Flags) -> Self {
        // That `(x + c) * k` does not overflow says nothing of `x * k`.
        if self.offset != 0 {
            flags.remove(Flags::NSW);
        }
        Self {
            variable: self.variable,
            scale: self.scale.wrapping_mul(factor),
            offset: self.offset.wrapping_mul(factor),
            flags: if factor == 1 { self.flags } else { self.flags & flags },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub(super) variable: Variable,
    pub(super) scale: i64,
    /// Whether the product is subtracted. Negating the scale instead could overflow.
    pub(super) is_negated: bool,
    pub(super) no_signed_wrap: bool,
    /// The pointer that was decomposed. Facts about the variable are those that hold there.
    pub(super) context: ValueId,
}

#[derive(Clone, Debug)]
pub(super) struct Decomposition {
    pub(super) base: ValueId,
    /// Sign-extended from `width`, as are the scales.
    pub(super) offset: i64,
    pub(super) terms: SmallVec<[Term; 2]>,
    /// Those common to all the GEPs.
    pub(super) flags: Flags,
    pub(super) width: u32,
    is_cut_short: bool,
}

impl Decomposition {
    fn wrap(&self, number: i64) -> i64 {
        signed(number.into(), self.width) as i64
    }

    /// Adds a GEP's indices. It fails, and leaves rubbish, at a stride that is not a fixed number.
    fn add_indices(&mut self, function: &Function, gep: ValueId, context: ValueId) -> Option<()> {
        let flags = function[gep].flags;
        self.flags &= flags;
        let steps = gep_steps(function, gep, gep_indices(function, gep))?;
        for (step, &index) in steps.iter().zip(&function.operands(gep)[1..]) {
            let stride = step.stride as i64;
            match step.count {
                Some(count) => {
                    self.offset = self.offset.wrapping_add(stride.wrapping_mul(count as i64))
                }
                None => self.add_variable(function, (index, stride), flags, context)?,
            }
        }
        self.offset = self.wrap(self.offset);
        Some(())
    }

    fn add_variable(
        &mut self,
        function: &Function,
        (index, stride): (ValueId, i64),
        gep_flags: Flags,
        context: ValueId,
    ) -> Option<()> {
        let width = function[index].ty.integer_width().filter(|&width| width <= 128)?;
        let variable = Variable {
            truncation: width.saturating_sub(self.width),
            sign_extension: self.width.saturating_sub(width),
            is_non_negative: gep_flags.contains(Flags::NUW | Flags::NUSW),
            ..Variable::plain(index, width)
        };
        let mut flags = gep_flags & Flags::NUW;
        flags.set(Flags::NSW, gep_flags.contains(Flags::NUSW));
        let Linear { variable, mut scale, offset, mut flags } =
            Linear::of(function, variable).times(stride, flags);
        self.offset = self.offset.wrapping_add(offset);
        if !flags.contains(Flags::NUW) {
            self.flags.remove(Flags::NUW);
        }
        let is_like = |term: &Term| {
            (term.variable.value == variable.value
                || are_vscales(function, term.variable, variable))
                && term.variable.is_cast_like(variable)
        };
        if let Some(like) = self.terms.iter().position(is_like) {
            scale = scale.wrapping_add(self.terms.remove(like).scale);
            flags = Flags::empty();
        }
        let (scale, no_signed_wrap) = (self.wrap(scale), flags.contains(Flags::NSW));
        if scale != 0 {
            self.terms.push(Term { variable, scale, is_negated: false, no_signed_wrap, context });
        }
        Some(())
    }
}

fn are_vscales(function: &Function, first: Variable, second: Variable) -> bool {
    [first, second].iter().all(|it| function.intrinsic(it.value) == Some("vscale"))
}

impl AliasAnalysis<'_> {
    pub(super) fn decompose(&mut self, pointer: ValueId) -> Decomposition {
        let sum = self.decomposition(pointer).clone();
        if sum.is_cut_short {
            self.hit(Limit::SearchDepth);
        }
        sum
    }

    /// A pointer's base and offset, if that is all there is to it. The difference of two such
    /// offsets cannot wrap.
    pub(super) fn constant_offset(&mut self, pointer: ValueId) -> Option<(ValueId, i32)> {
        let sum = self.decomposition(pointer);
        let is_plain = sum.terms.is_empty() && !sum.is_cut_short && sum.width > 32;
        Some((sum.base, sum.offset.try_into().ok().filter(|_| is_plain)?))
    }

    fn decomposition(&mut self, pointer: ValueId) -> &Decomposition {
        if !self.decompositions.contains_key(&pointer) {
            self.decompositions.insert(pointer, self.decompose_afresh(pointer));
        }
        &self.decompositions[&pointer]
    }

    fn decompose_afresh(&self, pointer: ValueId) -> Decomposition {
        let function = self.function;
        let width_of =
            |it: ValueId| function.layout.index_width(function[it].ty.address_space().unwrap_or(0));
        let mut sum = Decomposition {
            base: pointer,
            offset: 0,
            terms: SmallVec::new(),
            flags: Flags::all(),
            width: width_of(pointer),
            is_cut_short: false,
        };
        let mut steps = 0;
        while let Some(parent) = parent(function, sum.base)
            && (1..=64).contains(&sum.width)
            && width_of(parent) == sum.width
        {
            sum.is_cut_short = steps == self.limits.search_depth;
            let masks = function.intrinsic(sum.base) == Some("ptrmask");
            if sum.is_cut_short || masks && !self.flaws.has(Flaw::PointerMask) {
                break;
            }
            if let Kind::GetElementPtr { .. } = function[sum.base].kind {
                let before = sum.clone();
                if sum.add_indices(function, sum.base, pointer).is_none() {
                    return Decomposition { flags: sum.flags, ..before };
                }
            }
            sum.base = parent;
            steps += 1;
        }
        sum
    }

    /// Takes the offset of `other` from that of `sum`, whose base and width stay.
    pub(super) fn subtract(
        &mut self,
        sum: &mut Decomposition,
        other: &Decomposition,
        at: Iterations,
    ) {
        let width = sum.width;
        let is_below =
            |left: i64, right: i64| unsigned(left.into(), width) < unsigned(right.into(), width);
        let mut borrows = is_below(sum.offset, other.offset);
        sum.offset = sum.wrap(sum.offset.wrapping_sub(other.offset));
        for term in &other.terms {
            let like = sum.terms.iter().position(|own| {
                !own.is_negated
                    && own.variable.is_cast_like(term.variable)
                    && (self.is_same_value(own.variable.value, term.variable.value, at)
                        || are_vscales(self.function, own.variable, term.variable))
            });
            let Some(like) = like else {
                sum.terms.push(Term { is_negated: true, ..*term });
                borrows = true;
                continue;
            };
            borrows |= is_below(sum.terms[like].scale, term.scale);
            match sum.wrap(sum.terms[like].scale.wrapping_sub(term.scale)) {
                0 => drop(sum.terms.remove(like)),
                scale => sum.terms[like] = Term { scale, no_signed_wrap: false, ..sum.terms[like] },
            }
        }
        if borrows {
            sum.flags.remove(Flags::NUW);
        }
    }
}
