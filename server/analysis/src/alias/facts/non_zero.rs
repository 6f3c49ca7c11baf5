//! Whether a value cannot be zero.

use ir_grammar::{Binary, BlockId, Cast, Flags, Kind, Predicate, ValueId};

use super::{DEPTH, Facts, QueryContext, Recurrence};
use crate::alias::uses::Use;

/// The uses of a value that are searched for a branch on it.
const MOST_USES: usize = 20;

impl Facts<'_> {
    pub(super) fn non_zero(&self, value: ValueId, place: QueryContext) -> bool {
        if let Some(constant) = self.function.integer(value) {
            return constant != 0;
        }
        let is_assumed = |(assume, condition)| {
            self.excludes_zero(condition, true, value) && self.holds_at(assume, place.context)
        };
        self.stated_range(value).is_some_and(|range| !range.contains(0))
            || self.assumptions(value).any(is_assumed)
            || self.may_open(place)
                && (self.computes_non_zero(value, place)
                    || self.bits(value, place).is_some_and(|bits| bits.ones != 0)
                    || self.is_tested(value, place.context))
    }

    fn computes_non_zero(&self, value: ValueId, place: QueryContext) -> bool {
        let function = self.function;
        let (flags, deeper) = (function[value].flags, place.deeper());
        let of = |operand: ValueId| self.non_zero(operand, deeper);
        let does_not_wrap = flags.intersects(Flags::NUW | Flags::NSW);
        match (&function[value].kind, function.operands(value)) {
            (Kind::Cast(Cast::ZExt | Cast::SExt), &[source]) => of(source),
            (Kind::Cast(Cast::Trunc), &[source]) => does_not_wrap && of(source),
            (&Kind::Binary(operation), &[left, right]) => match operation {
                Binary::Or => of(right) || of(left),
                Binary::Sub | Binary::Xor => {
                    function.integer(left) == Some(0) && of(right)
                        || self.unequal(left, right, deeper)
                }
                Binary::Add => {
                    let cannot_cancel = flags.contains(Flags::NUW)
                        || self.is_non_negative(left, deeper)
                            && self.is_non_negative(right, deeper);
                    cannot_cancel && (of(right) || of(left))
                }
                Binary::Mul => {
                    let is_odd = |it| self.bits(it, deeper).is_some_and(|bits| bits.ones & 1 == 1);
                    (does_not_wrap || is_odd(right) || is_odd(left)) && of(left) && of(right)
                }
                Binary::Shl => {
                    (does_not_wrap || function.integer(left).is_some_and(|it| it & 1 == 1))
                        && of(left)
                }
                Binary::LShr | Binary::AShr | Binary::UDiv | Binary::SDiv => {
                    flags.contains(Flags::EXACT) && of(left)
                }
                _ => false,
            },
            (Kind::Select, &[condition, if_true, if_false]) => [(if_true, true), (if_false, false)]
                .into_iter()
                .all(|(arm, outcome)| self.excludes_zero(condition, outcome, arm) || of(arm)),
            (Kind::Phi, _) => {
                let shallow = QueryContext { depth: deeper.depth.max(DEPTH - 1), ..place };
                self.recurrence(value).is_some_and(|it| self.stays_non_zero(it))
                    || function.incoming(value).all(|(input, from)| {
                        input == value
                            || self
                                .range_on_edge(input, from, value)
                                .is_some_and(|it| !it.contains(0))
                            || self.non_zero(input, self.at_end_of(from, shallow))
                    })
            }
            (Kind::Call(call), _) => match (call.intrinsic, function.call_arguments(value)) {
                (Some("vscale"), _) => true,
                (Some("abs" | "bswap" | "bitreverse" | "ctpop"), &[source, ..]) => of(source),
                (Some("umax" | "uadd.sat"), &[left, right]) => of(right) || of(left),
                (Some("smax"), &[left, right])
                    if [left, right]
                        .iter()
                        .any(|&it| self.is_non_negative(it, deeper) && of(it)) =>
                {
                    true
                }
                (Some("umin" | "smin" | "smax"), &[left, right]) => of(left) && of(right),
                _ => false,
            },
            _ => false,
        }
    }

    fn stays_non_zero(&self, recurrence: Recurrence) -> bool {
        let function = self.function;
        let Some(start) = function.integer(recurrence.start).filter(|&it| it != 0) else {
            return false;
        };
        let (flags, step) = (function[recurrence.next].flags, function.integer(recurrence.step));
        let does_not_wrap = flags.intersects(Flags::NUW | Flags::NSW);
        match recurrence.operation {
            Binary::Add if flags.contains(Flags::NUW) => true,
            Binary::Add => does_not_wrap && step.is_some_and(|step| (step < 0) == (start < 0)),
            Binary::Mul => does_not_wrap && step.is_some_and(|step| step != 0),
            Binary::Shl => recurrence.is_phi_left && does_not_wrap,
            Binary::LShr | Binary::AShr => recurrence.is_phi_left && flags.contains(Flags::EXACT),
            _ => false,
        }
    }

    fn excludes_zero(&self, condition: ValueId, outcome: bool, value: ValueId) -> bool {
        let is_above = if outcome { Predicate::Ugt } else { Predicate::Ule };
        self.comparison(condition, value).is_some_and(|(predicate, _)| predicate == is_above)
            || self.range_if(condition, outcome, value).is_some_and(|range| !range.contains(0))
    }

    /// Whether the only way to `context` divides by the value, or branches on its not being zero.
    fn is_tested(&self, value: ValueId, context: ValueId) -> bool {
        let function = self.function;
        let Some(block) = function[context].block else { return false };
        self.uses().of(value).iter().take(MOST_USES).any(|usage| match function[usage.user].kind {
            Kind::Binary(Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem) => {
                usage.operand == 1 && self.holds_at(usage.user, context)
            }
            _ => [true, false].into_iter().any(|outcome| {
                self.excludes_zero(usage.user, outcome, value)
                    && self.guards(usage.user, outcome, block, DEPTH)
            }),
        })
    }

    /// Whether `block` is reached only where `condition` had that outcome.
    fn guards(&self, condition: ValueId, outcome: bool, block: BlockId, depth: u32) -> bool {
        let function = self.function;
        self.uses().of(condition).iter().take(MOST_USES).any(|&Use { user, .. }| {
            let is_conjunction = match (&function[user].kind, function.operands(user)) {
                (Kind::Branch, _) => return self.is_only_way(user, usize::from(!outcome), block),
                (Kind::Binary(Binary::And), _) => true,
                (Kind::Select, &[.., if_false]) => {
                    function.integer(if_false) == Some(0) && if_false != condition
                }
                _ => false,
            };
            is_conjunction
                && outcome
                && self.may_open(QueryContext { context: user, depth: DEPTH - depth })
                && self.guards(user, true, block, depth - 1)
        })
    }

    /// Whether every path to `block` takes the branch's edge at `index`.
    fn is_only_way(&self, branch: ValueId, index: usize, block: BlockId) -> bool {
        let (Some(from), Some(&to)) =
            (self.function[branch].block, self.function.targets(branch).get(index))
        else {
            return false;
        };
        let dominators = self.flow.dominators();
        let mut entries =
            self.flow.cfg().predecessors(to).iter().filter(|&&it| !dominators.dominates(to, it));
        dominators.dominates(to, block) && entries.next() == Some(&from) && entries.next().is_none()
    }
}
