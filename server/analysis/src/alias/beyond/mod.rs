//! The rules that LLVM's MemorySSA lacks. They are asked only where its own rules leave a doubt, and
//! never for a hint.
//!
//! `origins` follows a pointer through every phi and select, `escapes` minds where a local object
//! is captured, `induction` compares indices that only grow, and `addresses` constant ones.

mod addresses;
mod escapes;
mod induction;
mod offsets;
mod origins;

use std::sync::Arc;

use ir_grammar::{CaptureComponents, Cast, Kind, MetadataId, ValueId};
use rustc_hash::FxHashMap;

use self::escapes::Escapes;
pub(crate) use self::escapes::{Intent, LentArgument};
pub(crate) use self::offsets::Offsets;
pub(crate) use self::origins::{UnderlyingObject, UnderlyingObjects};
use super::location::Extent;
use super::{AliasAnalysis, Apart, Iterations, Location, Rule};

/// What the bodies of callees add to their attributes. `None` leaves it to the attributes.
pub(crate) trait Callees: Send + Sync {
    /// What a call does with the pointer that is its argument at `position`.
    fn escape(&self, call: ValueId, position: usize) -> Option<(ArgumentEscape, ProofBasis)>;
    /// The positions of the arguments that a call's result derives from, if it can be nothing else.
    fn returned(&self, call: ValueId) -> Option<(&[(usize, Offsets)], ProofBasis)>;
}

/// What becomes of a pointer that a function is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ArgumentEscape {
    /// What others may hold of it once the function has returned.
    pub(crate) kept: CaptureComponents,
    /// What they may hold if it unwinds or never returns. It includes `kept`.
    pub(crate) kept_on_unwinding: CaptureComponents,
    pub(crate) is_returned: bool,
}

impl ArgumentEscape {
    pub(crate) const HARMLESS: Self = Self {
        kept: CaptureComponents::empty(),
        kept_on_unwinding: CaptureComponents::empty(),
        is_returned: false,
    };
}

/// What a proof rests on. Of several grounds, the greatest is the one to tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ProofBasis {
    #[default]
    Origins,
    Order,
    /// A callee's body does not keep a pointer.
    Keeping,
    Body,
    /// A body that the linker may exchange for another translation of the same source.
    EquivalentBody,
}

impl ProofBasis {
    pub(crate) fn rule(self) -> Rule {
        match self {
            Self::Origins => Rule::DistinctOrigins,
            Self::Order => Rule::CapturedLater,
            Self::Keeping => Rule::NotKeptByCallee,
            Self::Body => Rule::CalleeBody,
            Self::EquivalentBody => Rule::EquivalentBody,
        }
    }

    /// What is said of a body that is asked only what it does with a pointer.
    fn of_escape(self) -> Self {
        if self == Self::Body { Self::Keeping } else { self }
    }
}

/// What these rules have worked out so far. None of it depends on the order of the questions.
#[derive(Default)]
pub(crate) struct Beyond<'a> {
    callees: Option<Arc<dyn Callees + 'a>>,
    origins: FxHashMap<ValueId, Option<UnderlyingObjects>>,
    escapes: FxHashMap<ValueId, Arc<Escapes>>,
    returns_twice: Option<bool>,
}

impl<'a> Beyond<'a> {
    pub(crate) fn with(callees: Arc<dyn Callees + 'a>) -> Self {
        Self { callees: Some(callees), ..Self::default() }
    }

    /// The rule that keeps two locations apart, if one of these does.
    pub(crate) fn separate(
        &mut self,
        alias: &mut AliasAnalysis<'_>,
        first: &Location,
        second: &Location,
        apart: Apart,
    ) -> Option<Rule> {
        if addresses::are_apart(alias.function, first, second) {
            return Some(Rule::FixedAddresses);
        }
        if induction::are_apart(alias, first, second, apart.values) {
            return Some(Rule::Induction);
        }
        let first = self.touched(alias, first)?;
        let second = self.touched(alias, second)?;
        self.separate_origins(alias, &first, &second).map(ProofBasis::rule)
    }

    /// The bytes of each origin that an access to `location` may touch.
    pub(crate) fn touched(
        &mut self,
        alias: &mut AliasAnalysis<'_>,
        location: &Location,
    ) -> Option<UnderlyingObjects> {
        Some(self.origins(alias, location.pointer)?.shifted(Offsets::of(location)))
    }

    /// `None` if some byte of the first may be a byte of the second.
    pub(crate) fn separate_origins(
        &mut self,
        alias: &mut AliasAnalysis<'_>,
        first: &UnderlyingObjects,
        second: &UnderlyingObjects,
    ) -> Option<ProofBasis> {
        let mut ground = first.ground.max(second.ground);
        for one in &first.list {
            for other in &second.list {
                ground = ground.max(self.separate_pair(alias, one, other)?);
            }
        }
        Some(ground)
    }

    /// A phi may carry a value of any earlier iteration, so no iteration is assumed.
    fn separate_pair(
        &mut self,
        alias: &mut AliasAnalysis<'_>,
        first: &UnderlyingObject,
        second: &UnderlyingObject,
    ) -> Option<ProofBasis> {
        if first.root == second.root {
            let is_apart = !first.offsets.overlaps(second.offsets)
                && !alias.may_vary(first.root, Iterations::Across);
            return is_apart.then_some(ProofBasis::Origins);
        }
        let [one, other] = [first, second].map(|it| Location::untagged(Extent::around(it.root)));
        if alias.alias(&one, &other, Iterations::Across).is_no() {
            return Some(ProofBasis::Origins);
        }
        let both_ways = [(first.root, second.root), (second.root, first.root)];
        both_ways.into_iter().find_map(|(local, found)| {
            // An integer may be guessed before the address is exposed, so there order proves nothing.
            let point = match alias.function[found].kind {
                Kind::Cast(Cast::IntToPtr) => None,
                Kind::Load(_) | Kind::ExtractValue(_) | Kind::ExtractElement | Kind::Call(_) => {
                    Some(found)
                }
                _ => return None,
            };
            self.out_of_reach(alias, local, point, Intent::Read)
        })
    }
}

impl AliasAnalysis<'_> {
    /// How far `second` lies past `first`, if that is a constant.
    pub(crate) fn distance(
        &mut self,
        first: ValueId,
        second: ValueId,
        at: Iterations,
    ) -> Option<i64> {
        let [first, mut second] = [first, second].map(|pointer| self.decompose(pointer));
        if first.width != 64 || !self.is_same_value(first.base, second.base, at) {
            return None;
        }
        self.subtract(&mut second, &first, at);
        second.terms.is_empty().then_some(second.offset)
    }

    /// The variable indices that lead from a pointer's base to it, the last one first.
    pub(crate) fn indices(&mut self, pointer: ValueId) -> Vec<ValueId> {
        self.decompose(pointer).terms.iter().map(|term| term.variable.value).collect()
    }

    /// Whether a call that sets `errno` may change the location.
    pub(crate) fn may_hold_errno(&mut self, location: &Location) -> bool {
        let object = self.underlying_object(location.pointer);
        self.may_be_errno(location, object)
    }
}

impl Location {
    pub(crate) fn type_tag(&self) -> Option<MetadataId> {
        self.tags.tbaa
    }

    /// Any byte of the object that `pointer` points into.
    pub(crate) fn around(pointer: ValueId) -> Self {
        Self::untagged(Extent::around(pointer))
    }
}
