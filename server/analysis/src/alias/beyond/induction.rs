//! Two indices into one array, of which one starts above the other and only grows.
//!
//! The claim `high >= low + gap` is about the values that the two have at any point below both.
//! Whichever is defined lower is opened: a sum gives a claim about its operand, and a phi one about
//! each input. A claim that is met again on the way round a loop holds by induction.

use ir_grammar::{Binary, BlockId, Cast, Flags, Function, Kind, Predicate, ValueId};

use crate::alias::decompose::{Decomposition, Term};
use crate::alias::{AliasAnalysis, Iterations, Location};
use crate::cfg::Flow;
use crate::semantics::{Size, may_not_continue};

/// The claims and bounds that one question may look at.
const MOST_STEPS: u32 = 200;
/// The blocks above a value in which a branch on it is looked for.
const MOST_GUARDS: usize = 16;

pub(super) fn are_apart(
    alias: &mut AliasAnalysis<'_>,
    first: &Location,
    second: &Location,
    at: Iterations,
) -> bool {
    let [mut one, mut other] = [first, second].map(|it| alias.decompose(it.pointer));
    let (function, flow) = (alias.function, alias.flow);
    let is_exact = |sum: &Decomposition| sum.flags.contains(Flags::NUSW) && !sum.terms.is_empty();
    if !is_exact(&one) || !is_exact(&other) || !alias.is_same_value(one.base, other.base, at) {
        return false;
    }
    // Indices that both have, such as the row of a matrix, move both alike.
    one.terms.retain(|own| {
        let twin = other.terms.iter().position(|it| {
            (it.scale, it.variable.value) == (own.scale, own.variable.value)
                && it.variable.is_cast_like(own.variable)
                && !alias.may_vary(own.variable.value, at)
        });
        twin.map(|twin| other.terms.remove(twin)).is_none()
    });
    let (&[left], &[right]) = (&one.terms[..], &other.terms[..]) else { return false };
    // The claim is about the last values of both, so the upper must not have changed in between.
    let [x, y] = [left, right].map(|term| term.variable.value);
    let mut is_steady =
        |it, other| lies_below(function, flow, it, other) || !alias.may_vary(it, at);
    if left.scale != right.scale || left.scale <= 0 || !is_steady(x, y) || !is_steady(y, x) {
        return false;
    }
    let start = |sum: &Decomposition, it: &Location| i128::from(sum.offset) + i128::from(it.offset);
    let ahead = start(&one, first) - start(&other, second);
    let clears = |high: Term, low: Term, ahead: i128, below: &Location| {
        let Some(size) = below.size.fixed() else { return false };
        let scale = i128::from(high.scale);
        let gap = (i128::from(size) - ahead + scale - 1).div_euclid(scale);
        [Flags::NSW, Flags::NUW].into_iter().any(|no_wrap| {
            let mut proof = Proof { function, flow, no_wrap, assumed: Vec::new(), steps: 0 };
            [high, low].iter().all(|term| is_read_as(term, no_wrap))
                && proof.holds(high.variable.value, low.variable.value, gap)
        })
    };
    let starts_at_pointer = |it: &Location| it.size != Size::Anywhere;
    starts_at_pointer(first) && clears(left, right, ahead, second)
        || starts_at_pointer(second) && clears(right, left, -ahead, first)
}

/// Whether the offset is the scale times the index read as signed (`NSW`) or unsigned (`NUW`).
fn is_read_as(term: &Term, no_wrap: Flags) -> bool {
    let variable = term.variable;
    let is_unsigned = variable.zero_extension > 0 && variable.sign_extension == 0;
    let is_signed = variable.zero_extension == 0;
    term.no_signed_wrap
        && variable.truncation == 0
        && (variable.is_non_negative || if no_wrap == Flags::NUW { is_unsigned } else { is_signed })
}

/// Whether every path to `lower` has passed `upper`. Phis of one block are defined together.
fn lies_below(function: &Function, flow: &Flow, lower: ValueId, upper: ValueId) -> bool {
    function[lower].block.is_some()
        && !are_twin_phis(function, lower, upper)
        && flow.dominates(function, upper, lower)
}

fn are_twin_phis(function: &Function, first: ValueId, second: ValueId) -> bool {
    [first, second].iter().all(|&it| function[it].kind == Kind::Phi)
        && function[first].block == function[second].block
}

struct Proof<'a> {
    function: &'a Function,
    flow: &'a Flow,
    /// Says whether values are read as signed or as unsigned.
    no_wrap: Flags,
    /// The claims about phis that are being proved.
    assumed: Vec<(ValueId, ValueId, i128)>,
    steps: u32,
}

impl Proof<'_> {
    /// Whether `high >= low + gap`.
    fn holds(&mut self, high: ValueId, low: ValueId, gap: i128) -> bool {
        let Self { function, flow, .. } = *self;
        self.steps += 1;
        if let (Some(high), Some(low)) = (self.constant(high), self.constant(low)) {
            return high - low >= gap;
        }
        if self.steps > MOST_STEPS || high == low {
            return high == low && gap <= 0;
        }
        if let Some(&(.., assumed)) = self.assumed.iter().find(|it| (it.0, it.1) == (high, low)) {
            return gap <= assumed;
        }
        if are_twin_phis(function, high, low) {
            return self.by_induction((high, low, gap), |this| {
                function.incoming(high).all(|(input, from)| {
                    let twin = function.incoming(low).find(|it| it.1 == from);
                    twin.is_some_and(|(twin, _)| this.holds(input, twin, gap))
                })
            });
        }
        if lies_below(function, flow, high, low) {
            self.open_high(high, low, gap)
        } else {
            lies_below(function, flow, low, high) && self.open_low(high, low, gap)
        }
    }

    fn open_high(&mut self, high: ValueId, low: ValueId, gap: i128) -> bool {
        let function = self.function;
        match (&function[high].kind, function.operands(high)) {
            _ if let Some((source, added)) = self.plus_constant(high) => {
                self.holds(source, low, gap - added)
            }
            (Kind::Phi, inputs) => self.by_induction((high, low, gap), |this| {
                inputs.iter().all(|&input| this.holds(input, low, gap))
            }),
            (Kind::Select, [_, arms @ ..]) => arms.iter().all(|&arm| self.holds(arm, low, gap)),
            (Kind::Binary(Binary::Add), &[left, right]) if self.does_not_wrap(high) => {
                [(left, right), (right, left)].into_iter().any(|(source, added)| {
                    (self.no_wrap == Flags::NUW || self.greatest(added, high).is_some())
                        && self.holds(source, low, gap)
                })
            }
            _ => false,
        }
    }

    fn open_low(&mut self, high: ValueId, low: ValueId, gap: i128) -> bool {
        let function = self.function;
        match (&function[low].kind, function.operands(low)) {
            _ if let Some((source, added)) = self.plus_constant(low) => {
                self.holds(high, source, gap + added)
            }
            (Kind::Phi, inputs) => self.by_induction((high, low, gap), |this| {
                inputs.iter().all(|&input| this.holds(high, input, gap))
            }),
            (Kind::Select, [_, arms @ ..]) => arms.iter().all(|&arm| self.holds(high, arm, gap)),
            _ => false,
        }
    }

    fn by_induction(
        &mut self,
        claim: (ValueId, ValueId, i128),
        prove: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        self.assumed.push(claim);
        let holds = prove(self);
        self.assumed.pop();
        holds
    }

    /// The value as another plus a constant, without wrapping. An extension adds nothing.
    fn plus_constant(&mut self, value: ValueId) -> Option<(ValueId, i128)> {
        let function = self.function;
        let is_signed = self.no_wrap == Flags::NSW;
        match (&function[value].kind, function.operands(value)) {
            (Kind::Cast(Cast::SExt), &[source]) if is_signed => Some((source, 0)),
            (Kind::Cast(Cast::ZExt), &[source])
                if !is_signed || function[value].flags.contains(Flags::NNEG) =>
            {
                Some((source, 0))
            }
            (Kind::Binary(Binary::Add), &[source, added]) => {
                let added = self.constant(added)?;
                self.does_not_wrap(value).then_some((source, added))
            }
            (Kind::Binary(Binary::Sub), &[source, taken])
                if function[value].flags.contains(self.no_wrap) =>
            {
                Some((source, -self.constant(taken)?))
            }
            _ => None,
        }
    }

    fn constant(&self, value: ValueId) -> Option<i128> {
        self.function[value].ty.integer_width().filter(|&width| width <= 64)?;
        match self.no_wrap == Flags::NSW {
            true => self.function.integer(value),
            false => self.function.unsigned(value).map(|it| it as i128),
        }
    }

    /// The vectorizer adds without flags. Two numbers without a sign bit cannot wrap as unsigned.
    fn does_not_wrap(&mut self, sum: ValueId) -> bool {
        let function = self.function;
        function[sum].flags.contains(self.no_wrap)
            || self.no_wrap == Flags::NUW
                && function.operands(sum).iter().all(|&it| self.greatest(it, sum).is_some())
    }

    /// An upper bound on a value where `user` runs, if the value is not negative.
    fn greatest(&mut self, value: ValueId, user: ValueId) -> Option<i128> {
        let function = self.function;
        self.steps += 1;
        let width = function[value].ty.integer_width().filter(|&it| it <= 64)?;
        let most = (self.steps <= MOST_STEPS).then_some((1 << (width - 1)) - 1)?;
        let bound = match (&function[value].kind, function.operands(value)) {
            (Kind::Integer(_), _) => function.integer(value),
            _ if let guarded @ Some(_) = self.guard_on(value, function[user].block?) => guarded,
            (Kind::Cast(Cast::ZExt), _) => Some(most),
            (Kind::Binary(Binary::And), inputs) => {
                inputs.iter().find_map(|&input| self.greatest(input, user))
            }
            (Kind::Binary(Binary::Sub), &[from, taken]) => {
                let from = function.integer(from)?;
                (self.greatest(taken, user)? <= from).then_some(from)
            }
            (Kind::Phi, _) => self.greatest_count(value, most),
            _ => None,
        };
        bound.filter(|bound| (0..=most).contains(bound))
    }

    /// The bound that a branch above `block` puts on a value, by an unsigned comparison.
    fn guard_on(&self, value: ValueId, block: BlockId) -> Option<i128> {
        let Self { function, flow, .. } = *self;
        let above =
            std::iter::successors(Some(block), |&it| flow.dominators().immediate_dominator(it));
        above.take(MOST_GUARDS).find_map(|block| {
            let &[from] = flow.cfg().predecessors(block) else { return None };
            let (predicate, left, right) = condition_of_edge(function, from, block)?;
            let bound = function.integer(right).filter(|_| left == value)?;
            matches!(predicate, Predicate::Ult | Predicate::Ule)
                .then_some(bound - i128::from(predicate == Predicate::Ult))
        })
    }

    /// The bound of a loop's counter that starts at no negative number and only grows.
    fn greatest_count(&mut self, phi: ValueId, most: i128) -> Option<i128> {
        let Self { function, flow, .. } = *self;
        let header = function[phi].block?;
        let [(start, _), (next, latch)] = {
            let mut inputs: [_; 2] = Vec::from_iter(function.incoming(phi)).try_into().ok()?;
            inputs.sort_by_key(|&(_, from)| flow.dominators().dominates(header, from));
            inputs
        };
        let (Kind::Binary(Binary::Add), &[counted, step]) =
            (&function[next].kind, function.operands(next))
        else {
            return None;
        };
        let is_counter = counted == phi && function.integer(step).is_some_and(|step| step > 0);
        function.integer(start).filter(|&start| is_counter && start >= 0)?;
        if function[next].flags.contains(Flags::NSW) {
            return Some(most);
        }
        // A counter that passed its only way out would run on until it wraps, which `nuw` forbids.
        let (Predicate::Ne, tested, end) = condition_of_edge(function, latch, header)? else {
            return None;
        };
        let instructions = &function.blocks[header].instructions;
        let has_one_exit =
            latch == header && !instructions.iter().any(|&it| may_not_continue(function, it));
        let is_fixed = function[end].block != Some(header);
        (has_one_exit && is_fixed && tested == next && function[next].flags.contains(Flags::NUW))
            .then(|| self.greatest(end, phi))?
    }
}

/// The comparison that holds when the branch at the end of `from` goes to `to`.
fn condition_of_edge(
    function: &Function,
    from: BlockId,
    to: BlockId,
) -> Option<(Predicate, ValueId, ValueId)> {
    let branch = *function.blocks[from].instructions.last()?;
    let (Kind::Branch, &[condition], &[if_true, if_false]) =
        (&function[branch].kind, function.operands(branch), function.targets(branch))
    else {
        return None;
    };
    let (&Kind::ICmp(predicate), &[left, right]) =
        (&function[condition].kind, function.operands(condition))
    else {
        return None;
    };
    (if_true != if_false).then_some((
        if to == if_true { predicate } else { predicate.inverse() },
        left,
        right,
    ))
}
