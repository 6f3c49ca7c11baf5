//! Phis and selects.
//!
//! Such a pointer is one of its inputs, so what holds for every input holds for it. Two that choose
//! by the same condition, or by the same edge, choose alike, but only within one iteration. A phi's
//! input may come from an earlier iteration than the other pointer, and is asked about as such.

use ir_grammar::{Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::location::Extent;
use super::pointers::Side;
use super::{AliasAnalysis, Answer, Iterations, Limit, Overlap, Rule};

impl AliasAnalysis<'_> {
    pub(super) fn compare_select(&mut self, select: Side, other: Side, at: Iterations) -> Answer {
        let (function, select, other) = (self.function, select.extent, other.extent);
        let &[condition, if_true, if_false] = function.operands(select.pointer) else {
            return Answer::MAY;
        };
        let (others, rule) = match (&function[other.pointer].kind, function.operands(other.pointer))
        {
            (Kind::Select, &[same, if_true, if_false])
                if self.is_same_value(condition, same, at) =>
            {
                ([if_true, if_false], Rule::SelectPairs)
            }
            _ => ([other.pointer; 2], Rule::SelectArms),
        };
        let arms = [if_true, if_false].into_iter().zip(others);
        self.ask_each(arms.map(|(arm, against)| (select.at(arm), other.at(against))), at).by(rule)
    }

    pub(super) fn compare_phi(&mut self, phi: Side, other: Side, at: Iterations) -> Answer {
        let (function, phi, other) = (self.function, phi.extent, other.extent);
        if function.operands(phi.pointer).is_empty() {
            return Answer::no(Rule::PhiInputs);
        }
        let is_sibling = function[other.pointer].kind == Kind::Phi
            && function[other.pointer].block == function[phi.pointer].block;
        let chooses_alike = match at {
            Iterations::Same => true,
            Iterations::Around(_) => !self.may_vary(phi.pointer, at),
            Iterations::Across => false,
        };
        if is_sibling && chooses_alike {
            let paired = self.compare_phi_pairs(phi, other);
            if paired.overlap != Overlap::May || !self.algorithms.opens_nested_phis {
                return paired;
            }
        }
        let Some((inputs, is_recursive)) = self.phi_inputs(phi.pointer) else { return Answer::MAY };
        // A phi that steps from its own value may have moved anywhere within its inputs' objects.
        let extent = if is_recursive { Extent::around(phi.pointer) } else { phi };
        let questions = inputs.into_iter().map(|input| (extent.at(input), other));
        match self.ask_each(questions, Iterations::Across) {
            answer if !is_recursive => answer.by(Rule::PhiInputs),
            answer if answer.is_no() => answer.by(Rule::RecursivePhi),
            _ => Answer::MAY,
        }
    }

    fn compare_phi_pairs(&mut self, phi: Extent, other: Extent) -> Answer {
        let function = self.function;
        let others: FxHashMap<_, _> =
            function.incoming(other.pointer).map(|(value, block)| (block, value)).collect();
        let pairs: Option<SmallVec<[_; 4]>> = (function.incoming(phi.pointer))
            .map(|(value, block)| Some((phi.at(value), other.at(*others.get(&block)?))))
            .collect();
        pairs.map_or(Answer::MAY, |pairs| self.ask_each(pairs, Iterations::Same).by(Rule::PhiPairs))
    }

    /// The distinct inputs that are not derived from the phi, and whether any is.
    fn phi_inputs(&mut self, phi: ValueId) -> Option<(SmallVec<[ValueId; 4]>, bool)> {
        let function = self.function;
        let mut seen = FxHashSet::default();
        let mut inputs = SmallVec::new();
        let (mut is_recursive, mut inner_phis) = (false, 0);
        for &input in function.operands(phi) {
            if input == phi || !seen.insert(input) {
                continue;
            }
            inner_phis += usize::from(function[input].kind == Kind::Phi);
            if self.underlying_object(input) == phi {
                is_recursive = true;
            } else {
                inputs.push(input);
            }
        }
        if !self.algorithms.opens_nested_phis
            && (inner_phis > 1 || inner_phis == 1 && inputs.len() > 1)
        {
            self.hit(Limit::NestedPhis);
            return None;
        }
        Some((inputs, is_recursive))
    }

    /// What holds whichever of the questions applies. It stops as soon as that is "may alias".
    fn ask_each(
        &mut self,
        questions: impl IntoIterator<Item = (Extent, Extent)>,
        at: Iterations,
    ) -> Answer {
        let mut common: Option<Answer> = None;
        for (first, second) in questions {
            let answer = self.ask(first, second, at);
            common = common.map_or(answer, |common| common.or(answer)).decided();
            if common.is_none() {
                break;
            }
        }
        common.unwrap_or(Answer::MAY)
    }
}
