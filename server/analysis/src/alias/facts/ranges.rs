//! The range of a value, from its own instruction, its attributes and assumptions.

use ir_grammar::{AttachmentKind, Binary, Flags, Kind, ValueId};

use super::{Facts, QueryContext, Range, unsigned};
use crate::semantics::{argument_attributes, result_attributes};

impl Facts<'_> {
    pub(super) fn range(&self, value: ValueId, place: QueryContext) -> Option<Range> {
        let (function, width) = (self.function, self.width(value)?);
        if let Some(constant) = function.integer(value) {
            return Some(Range::constant(width, constant));
        }
        if !self.may_open(place) {
            return Some(Range::full(width));
        }
        let computed = match (&function[value].kind, function.operands(value)) {
            (&Kind::Binary(operation), &[left, right]) => {
                let constants = [left, right].map(|operand| function.integer(operand));
                binary_range(operation, function[value].flags, constants, width)
            }
            (Kind::Select, &[_, if_true, if_false]) => {
                let [one, other] = [if_true, if_false].map(|arm| self.range(arm, place.deeper()));
                let arms = one.zip(other).map(|(one, other)| one.union(other));
                arms.into_iter().chain(self.clamp_range(value)).reduce(Range::meet)
            }
            _ => self.intrinsic_range(value, width),
        };
        let assumed = self.assumptions(value).filter_map(|(assume, condition)| {
            let (predicate, bound) = self.comparison(condition, value)?;
            let applies = function.operands(condition)[0] == value
                && self.holds_nearby(assume, place.context);
            applies.then(|| {
                self.range(bound, QueryContext { context: assume, ..place.deeper() })?
                    .allowed_by(predicate)
            })?
        });
        let facts = computed.into_iter().chain(self.stated_range(value)).chain(assumed);
        Some(facts.filter(|fact| fact.width() == width).fold(Range::full(width), Range::meet))
    }

    /// From `range(...)` and `!range`.
    pub(super) fn stated_range(&self, value: ValueId) -> Option<Range> {
        let (function, width) = (self.function, self.width(value)?);
        let attributes =
            result_attributes(function, value).chain(argument_attributes(function, value));
        let attributes = attributes.filter_map(|it| it.range.as_deref());
        let metadata = function.attached_node(value, AttachmentKind::Range).and_then(|node| {
            let node = &function.metadata[node];
            let piece = |at| Some(Range::until(width, node.integer(at)?, node.integer(at + 1)?));
            let pieces = (0..node.operands.len()).step_by(2).map(piece);
            pieces.reduce(|one, other| Some(one?.union(other?)))?
        });
        attributes
            .map(|&(start, end)| Range::until(width, start, end))
            .chain(metadata)
            .reduce(Range::meet)
    }

    /// A select that is a minimum or a maximum with a constant.
    fn clamp_range(&self, select: ValueId) -> Option<Range> {
        let &[condition, if_true, if_false] = self.function.operands(select) else { return None };
        [(if_true, true, if_false), (if_false, false, if_true)].into_iter().find_map(
            |(arm, outcome, other)| {
                let bound = Range::constant(self.width(select)?, self.function.integer(other)?);
                let kept = self
                    .range_if(condition, outcome, arm)
                    .filter(|it| it.width() == bound.width())?;
                Some(kept.union(bound))
            },
        )
    }

    pub(super) fn intrinsic_range(&self, call: ValueId, width: u32) -> Option<Range> {
        let function = self.function;
        let (name, arguments) = (function.intrinsic(call)?, function.call_arguments(call));
        let constant = |index: usize| function.integer(*arguments.get(index)?);
        let either = constant(0).or(constant(1));
        let ((least, greatest), most) = (Range::full(width).signed_bounds(), unsigned(-1, width));
        let (low, high) = match name {
            "ctpop" => (0, width.into()),
            "ctlz" | "cttz" => (0, i128::from(width) - i128::from(constant(1)? != 0)),
            "abs" => (0, greatest + i128::from(constant(1)? == 0)),
            "umin" => (0, unsigned(either?, width)),
            "umax" | "uadd.sat" => (unsigned(either?, width), most),
            "smin" => (least, either?),
            "smax" => (either?, greatest),
            "usub.sat" => (0, unsigned(constant(0).or_else(|| Some(!constant(1)?))?, width)),
            "scmp" | "ucmp" => (-1, 1),
            "vscale" => {
                let least =
                    function.prototype.attributes.vscale_range.map_or(1, |(least, _)| least);
                (least.into(), self.greatest_vscale().map_or(most, i128::from))
            }
            _ => return None,
        };
        Some(Range::new(width, low, high))
    }
}

/// That of an operation with one constant operand, whatever the other is.
fn binary_range(
    operation: Binary,
    flags: Flags,
    constants: [Option<i128>; 2],
    width: u32,
) -> Option<Range> {
    let ((least, greatest), most) = (Range::full(width).signed_bounds(), unsigned(-1, width));
    let plain = |constant| unsigned(constant, width);
    let is_shift = |bits: i128| (0..width.into()).contains(&bits);
    let (low, high) = match (operation, constants) {
        (Binary::Add, [_, Some(right)]) if flags.contains(Flags::NUW) => (plain(right), most),
        (Binary::Add, [_, Some(right)]) if flags.contains(Flags::NSW) => {
            (least + right.max(0), greatest + right.min(0))
        }
        (Binary::Sub, [Some(left), _]) if flags.contains(Flags::NUW) => (0, plain(left)),
        (Binary::Sub, [Some(left), _]) if flags.contains(Flags::NSW) => {
            (least.max(left - greatest), greatest.min(left - least))
        }
        (Binary::And, [_, Some(right)]) => (0, plain(right)),
        (Binary::Or, [_, Some(right)]) => (plain(right), most),
        (Binary::LShr, [_, Some(bits)]) if is_shift(bits) => (0, most >> bits),
        (Binary::AShr, [_, Some(bits)]) if is_shift(bits) => (least >> bits, greatest >> bits),
        (Binary::AShr, [Some(left), _]) => (left.min(0), left.max(-1)),
        (Binary::Shl, [Some(left), _]) if flags.contains(Flags::NUW) => (plain(left), most),
        (Binary::Shl, [Some(left), _]) if left & 1 == 1 => (1, most),
        (Binary::LShr | Binary::UDiv | Binary::URem, [Some(left), None]) => (0, plain(left)),
        (Binary::UDiv, [_, Some(right)]) => (0, most.checked_div(plain(right))?),
        (Binary::URem, [_, Some(right)]) => (0, plain(right) - 1),
        (Binary::SDiv, [_, Some(right)]) => {
            let ends = [least.checked_div(right)?, greatest / right];
            (ends[0].min(ends[1]), ends[0].max(ends[1]).min(greatest))
        }
        (Binary::SDiv, [Some(left), _]) => (-left.abs(), left.abs()),
        (Binary::SRem, [_, Some(right)]) => (1 - right.abs(), right.abs() - 1),
        (Binary::SRem, [Some(left), _]) => (left.min(0), left.max(0)),
        _ => return None,
    };
    Some(Range::new(width, low, high))
}
