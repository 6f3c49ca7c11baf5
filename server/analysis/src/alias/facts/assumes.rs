//! Calls of `llvm.assume`, and where what they say holds.
//!
//! It holds wherever the call has run, and wherever it is certain to run next: a false assumption
//! is undefined behaviour, even if it is still to come.

use ir_grammar::{Binary, Function, Kind, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Facts;
use crate::semantics::{Continues, continues};

/// How far ahead of a point an assumption is still seen, in instructions.
const LOOK_AHEAD: usize = 14;

#[derive(Default)]
pub(in crate::alias) struct Assumes {
    /// For each value that an assumed comparison is about: the call and the comparison.
    conditions: FxHashMap<ValueId, SmallVec<[(ValueId, ValueId); 1]>>,
    /// Each `"separate_storage"` bundle: the call and the two pointers.
    pub(in crate::alias) separations: Vec<(ValueId, [ValueId; 2])>,
}

impl Assumes {
    fn find(function: &Function) -> Self {
        let mut assumes = Self::default();
        for call in function.instructions() {
            let Some(site) = function.call(call).filter(|it| it.intrinsic == Some("assume")) else {
                continue;
            };
            for bundle in site.bundles.iter().filter(|bundle| bundle.tag == "separate_storage") {
                if let Some(&[first, second]) = function.operands(call).get(bundle.operands.clone())
                {
                    assumes.separations.push((call, [first, second]));
                }
            }
            let &[condition] = function.call_arguments(call) else { continue };
            let Kind::ICmp(_) = function[condition].kind else { continue };
            for &compared in function.operands(condition) {
                let is_masked = function[compared].kind == Kind::Binary(Binary::And);
                let masked = is_masked.then(|| function.operands(compared)[0]);
                for value in
                    masked.into_iter().chain([compared]).filter(|&it| !function.is_constant(it))
                {
                    assumes.conditions.entry(value).or_default().push((call, condition));
                }
            }
        }
        assumes
    }
}

impl Facts<'_> {
    pub(in crate::alias) fn assumes(&self) -> &Assumes {
        self.assumes.get_or_init(|| Assumes::find(self.function))
    }

    pub(super) fn assumptions(&self, value: ValueId) -> impl Iterator<Item = (ValueId, ValueId)> {
        self.assumes().conditions.get(&value).into_iter().flatten().copied()
    }

    /// Whether `fact` has run whenever `point` does, or is about to.
    pub(in crate::alias) fn holds_at(&self, fact: ValueId, point: ValueId) -> bool {
        let function = self.function;
        let Some(block) = function[point].block else { return false };
        if fact == point || self.flow.dominates(function, fact, point) {
            return true;
        }
        function[fact].block == Some(block)
            && (function.blocks[block].instructions.iter())
                .skip(self.flow.position(function, point).unwrap_or(0))
                .filter(|&&it| function[it].kind != Kind::Dropped)
                .take(LOOK_AHEAD + 1)
                .find(|&&it| it == fact || continues(function, it) == Continues::Perhaps)
                == Some(&fact)
    }

    /// LLVM's range analysis has no dominator tree, and sees only the plainest dominance.
    pub(super) fn holds_nearby(&self, fact: ValueId, point: ValueId) -> bool {
        let function = self.function;
        let (Some(above), Some(below)) = (function[fact].block, function[point].block) else {
            return false;
        };
        (above == below
            || above == function.entry()
            || self.flow.cfg().predecessors(below) == [above])
            && self.holds_at(fact, point)
    }
}
