//! What is known of an integer: its range, its bits, and whether it is zero or equals another.
//!
//! Each fact holds whenever the value is not poison, so it may use the instructions' flags. Like
//! LLVM we look only a few instructions deep. Integers wider than 64 bits have no facts.

mod assumes;
mod bits;
mod known;
mod non_zero;
mod range;
mod ranges;
mod unequal;

use std::cell::{Cell, OnceCell};

use ir_grammar::{Binary, BlockId, Function, Kind, Predicate, ValueId};

pub(super) use range::Range;

use super::uses::Uses;
use crate::cfg::Flow;

const DEPTH: u32 = 6;

/// The values looked at for one fact. Depth alone does not bound that, since a phi may be wide.
const MOST_VISITS: u32 = 4096;

/// The low `width` bits, read as a signed number.
pub(super) fn signed(number: i128, width: u32) -> i128 {
    let spare = 128 - width.clamp(1, 128);
    number << spare >> spare
}

/// The low `width` bits, read as an unsigned number.
pub(super) fn unsigned(number: i128, width: u32) -> i128 {
    number & i128::MAX >> (127 - width.min(127))
}

pub(super) struct Facts<'a> {
    function: &'a Function,
    flow: &'a Flow,
    uses: OnceCell<Uses>,
    assumes: OnceCell<assumes::Assumes>,
    visits: Cell<u32>,
}

/// Where a fact is wanted, and how far the search for it has come.
#[derive(Clone, Copy)]
struct QueryContext {
    context: ValueId,
    depth: u32,
}

impl QueryContext {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

/// A phi of `start` and of `next`, which is an `operation` on the phi and `step`.
#[derive(Clone, Copy)]
struct Recurrence {
    start: ValueId,
    start_block: BlockId,
    next: ValueId,
    next_block: BlockId,
    operation: Binary,
    step: ValueId,
    is_phi_left: bool,
}

impl<'a> Facts<'a> {
    pub(super) fn new(function: &'a Function, flow: &'a Flow) -> Self {
        Self {
            function,
            flow,
            uses: OnceCell::new(),
            assumes: OnceCell::new(),
            visits: Cell::new(0),
        }
    }

    pub(super) fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| Uses::new(self.function))
    }

    pub(super) fn greatest_vscale(&self) -> Option<u64> {
        let (_, most) = self.function.prototype.attributes.vscale_range?;
        (most != 0).then_some(most.into())
    }

    pub(super) fn index_range(&self, value: ValueId, context: ValueId) -> Option<Range> {
        let place = self.begin(context);
        let (range, bits) = (self.range(value, place)?, self.bits(value, place)?);
        Some(range.meet(bits.signed_range()))
    }

    pub(super) fn trailing_zeros(&self, value: ValueId, context: ValueId) -> u32 {
        self.bits(value, self.begin(context)).map_or(0, |it| it.trailing_zeros())
    }

    pub(super) fn is_non_zero(&self, value: ValueId, context: ValueId) -> bool {
        self.non_zero(value, self.begin(context))
    }

    pub(super) fn are_unequal(&self, first: ValueId, second: ValueId, context: ValueId) -> bool {
        self.unequal(first, second, self.begin(context))
    }

    fn begin(&self, context: ValueId) -> QueryContext {
        self.visits.set(0);
        QueryContext { context, depth: 0 }
    }

    /// Whether the search may look inside one more value.
    fn may_open(&self, place: QueryContext) -> bool {
        self.visits.set(self.visits.get() + 1);
        place.depth < DEPTH && self.visits.get() < MOST_VISITS
    }

    fn width(&self, value: ValueId) -> Option<u32> {
        self.function[value].ty.integer_width().filter(|width| (1..=64).contains(width))
    }

    /// The end of a phi's predecessor.
    fn at_end_of(&self, block: BlockId, place: QueryContext) -> QueryContext {
        let last = self.function.blocks[block].instructions.last();
        QueryContext { context: last.copied().unwrap_or(place.context), ..place }
    }

    fn recurrence(&self, phi: ValueId) -> Option<Recurrence> {
        let function = self.function;
        let (&[first, second], &[one, other]) = (function.operands(phi), function.targets(phi))
        else {
            return None;
        };
        let orders = [(first, one, second, other), (second, other, first, one)];
        orders.into_iter().find_map(|(next, next_block, start, start_block)| {
            let Kind::Binary(operation) = function[next].kind else { return None };
            let (step, is_phi_left) = match *function.operands(next) {
                [left, step] if left == phi => (step, true),
                [step, right] if right == phi => (step, false),
                _ => return None,
            };
            Some(Recurrence { start, start_block, next, next_block, operation, step, is_phi_left })
        })
    }

    /// `condition` as `value predicate other`, if it compares `value`.
    fn comparison(&self, condition: ValueId, value: ValueId) -> Option<(Predicate, ValueId)> {
        match (&self.function[condition].kind, self.function.operands(condition)) {
            (Kind::ICmp(predicate), &[left, other]) if left == value => Some((*predicate, other)),
            (Kind::ICmp(predicate), &[other, right]) if right == value => {
                Some((predicate.swapped(), other))
            }
            _ => None,
        }
    }

    /// The range of `value` where `condition`, which compares it with a constant, has that outcome.
    fn range_if(&self, condition: ValueId, outcome: bool, value: ValueId) -> Option<Range> {
        let (predicate, other) = self.comparison(condition, value)?;
        let other = Range::constant(self.width(value)?, self.function.integer(other)?);
        other.allowed_by(if outcome { predicate } else { predicate.inverse() })
    }

    /// The range of a phi's input, going by the branch that leads from `from` to the phi.
    fn range_on_edge(&self, input: ValueId, from: BlockId, phi: ValueId) -> Option<Range> {
        let function = self.function;
        let branch = *function.blocks[from].instructions.last()?;
        match (&function[branch].kind, function.operands(branch), function.targets(branch)) {
            (Kind::Branch, &[condition], &[if_true, if_false]) if if_true != if_false => {
                self.range_if(condition, function[phi].block == Some(if_true), input)
            }
            _ => None,
        }
    }
}
