//! Every value that a pointer may be derived from, through phis, selects, GEPs and calls that hand
//! back an argument.
//!
//! A pointer may access only the object of one of its origins, whatever arithmetic was done on it.

use ir_grammar::{Flags, Kind, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Beyond, Offsets, ProofBasis};
use crate::alias::AliasAnalysis;
use crate::alias::objects::parent;
use crate::semantics::operand_captures;

/// The values that are looked at for one pointer, and the origins that are worth comparing.
const MOST_STEPS: usize = 2_000;
const MOST_ORIGINS: usize = 16;
/// How often a value is met with new offsets before they are taken to grow without bound.
const MOST_JOINS: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnderlyingObject {
    /// An object, or a value that hides one: an argument, a load, a call.
    pub(crate) root: ValueId,
    pub(crate) offsets: Offsets,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct UnderlyingObjects {
    /// Sorted by root. `undef` and `poison` point nowhere, and are left out.
    pub(crate) list: SmallVec<[UnderlyingObject; 2]>,
    pub(crate) ground: ProofBasis,
}

impl UnderlyingObjects {
    pub(crate) fn shifted(mut self, by: Offsets) -> Self {
        self.list.iter_mut().for_each(|origin| origin.offsets = origin.offsets.plus(by));
        self
    }
}

/// One step from a pointer towards its origins.
struct Step {
    source: ValueId,
    offsets: Offsets,
    /// Whether repeating the step could carry the address around the end of memory.
    may_wrap: bool,
}

impl Beyond<'_> {
    /// `None` if there are too many to tell.
    pub(crate) fn origins(
        &mut self,
        alias: &mut AliasAnalysis<'_>,
        pointer: ValueId,
    ) -> Option<UnderlyingObjects> {
        // Most pointers are GEPs of a few bases, which are worth remembering.
        let Step { source, offsets, .. } = past_arithmetic(alias, pointer);
        if !self.origins.contains_key(&source) {
            let origins = self.search_origins(alias, source);
            self.origins.insert(source, origins);
        }
        Some(self.origins[&source].clone()?.shifted(offsets))
    }

    fn search_origins(
        &self,
        alias: &mut AliasAnalysis<'_>,
        start: ValueId,
    ) -> Option<UnderlyingObjects> {
        let mut seen: FxHashMap<ValueId, (Offsets, u8)> = FxHashMap::default();
        let (mut pending, mut roots) = (vec![(start, Offsets::ZERO)], Vec::new());
        let (mut ground, mut may_wrap, mut steps) = (ProofBasis::Origins, false, 0..MOST_STEPS);
        while let Some((pointer, offsets)) = pending.pop() {
            steps.next()?;
            let step = past_arithmetic(alias, pointer);
            let (value, offsets) = (step.source, offsets.plus(step.offsets));
            may_wrap |= step.may_wrap;
            let visit = match seen.get(&value) {
                None => (offsets, 0),
                Some((known, _)) if known.contains(offsets) => continue,
                Some(&(known, joins)) if joins < MOST_JOINS => (known.hull(offsets), joins + 1),
                Some(&(known, joins)) => (known.widened(offsets), joins),
            };
            let is_new = seen.insert(value, visit).is_none();
            let mut follow = |source, by| pending.push((source, visit.0.plus(by)));
            if self.sources(alias, value, &mut ground, &mut follow) && is_new {
                roots.push(value);
            }
        }
        roots.sort_unstable();
        let origin = |root| {
            let (offsets, _) = seen[&root];
            let is_unknown = may_wrap && !offsets.is_bounded();
            UnderlyingObject { root, offsets: if is_unknown { Offsets::ANY } else { offsets } }
        };
        (roots.len() <= MOST_ORIGINS)
            .then(|| UnderlyingObjects { list: roots.into_iter().map(origin).collect(), ground })
    }

    /// Tells `follow` the values that `value` may derive from. Returns whether it is a root itself.
    fn sources(
        &self,
        alias: &AliasAnalysis<'_>,
        value: ValueId,
        ground: &mut ProofBasis,
        follow: &mut impl FnMut(ValueId, Offsets),
    ) -> bool {
        let function = alias.function;
        let inputs = match (&function[value].kind, function.operands(value)) {
            _ if let Some(parent) = parent(function, value) => {
                follow(parent, Offsets::ANY);
                return false;
            }
            (Kind::Undef | Kind::Poison, _) => &[],
            (Kind::Phi, inputs) | (Kind::Select, [_, inputs @ ..]) => inputs,
            (Kind::Call(_), _) => return self.returned_arguments(alias, value, ground, follow),
            _ => return true,
        };
        inputs.iter().for_each(|&input| follow(input, Offsets::ZERO));
        false
    }

    /// An argument that is handed back has not escaped by that, so the result stands for it too.
    fn returned_arguments(
        &self,
        alias: &AliasAnalysis<'_>,
        call: ValueId,
        ground: &mut ProofBasis,
        follow: &mut impl FnMut(ValueId, Offsets),
    ) -> bool {
        let (function, callees) = (alias.function, self.callees.as_deref());
        let arguments = function.call_arguments(call);
        if alias.is_local_object(call) {
            return true;
        }
        if let Some((returned, body)) = callees.and_then(|it| it.returned(call)) {
            *ground = body.max(*ground);
            returned.iter().for_each(|&(position, by)| follow(arguments[position], by));
            return false;
        }
        for (position, &argument) in arguments.iter().enumerate() {
            let captures = operand_captures(function, call, position);
            let escape = || callees?.escape(call, position);
            if function[argument].ty.is_pointer()
                && (!captures.other.contains(captures.result)
                    || escape().is_some_and(|(escape, _)| escape.is_returned))
            {
                follow(argument, Offsets::ANY);
            }
        }
        true
    }
}

/// Through GEPs and casts, as far as their offsets can be summed.
fn past_arithmetic(alias: &mut AliasAnalysis<'_>, pointer: ValueId) -> Step {
    let sum = alias.decompose(pointer);
    let only_grows = sum.flags.contains(Flags::NUW) && sum.offset >= 0;
    let may_wrap = !sum.flags.contains(Flags::NUSW);
    let offsets = match sum.terms.is_empty() {
        _ if may_wrap && sum.width < 64 => Offsets::ANY,
        true => Offsets::exactly(sum.offset),
        false if only_grows && !may_wrap => Offsets::from(sum.offset),
        false => Offsets::ANY,
    };
    Step { source: sum.base, offsets, may_wrap }
}
