//! Pointer against pointer, by the objects that they point into.
//!
//! An access stays inside the object that its pointer was derived from. So two accesses are apart
//! if their objects are known to differ, or if one cannot fit in the other's object. What these
//! rules leave open goes on to `offsets` and `merges`.

use ir_grammar::{Kind, Type, TypeSize, ValueId};

use super::capture::Capture;
use super::location::Extent;
use super::objects::strip;
use super::{AliasAnalysis, Answer, Iterations, Limit, Location, Missing, Overlap, Rule, Size};

/// The stack that one level of nested questions may need, and the size of a new segment.
const STACK_MARGIN: usize = 128 << 10;
const STACK_SEGMENT: usize = 1 << 20;

/// One side of a question: a stripped pointer and its size, with its underlying object.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) extent: Extent,
    pub(super) object: ValueId,
}

impl AliasAnalysis<'_> {
    /// A question that a rule asks on the way to its own answer. It carries no metadata.
    pub(super) fn ask(&mut self, first: Extent, second: Extent, at: Iterations) -> Answer {
        let (first, second) = (Location::untagged(first), Location::untagged(second));
        stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, || {
            self.ask_layers(&first, &second, at.into(), None)
        })
    }

    pub(super) fn compare_pointers(
        &mut self,
        first: Extent,
        second: Extent,
        at: Iterations,
        context: Option<ValueId>,
    ) -> Answer {
        let function = self.function;
        if [first, second].iter().any(|it| it.size.known().is_some_and(|size| size.bytes == 0)) {
            return Answer::no(Rule::ZeroSize);
        }
        let [first, second] = [first, second].map(|it| it.at(strip(function, it.pointer)));
        let is_undefined =
            |it: Extent| matches!(function[it.pointer].kind, Kind::Undef | Kind::Poison);
        if is_undefined(first) || is_undefined(second) {
            return Answer::no(Rule::UndefPointer);
        }
        if first.offset == second.offset && self.is_same_value(first.pointer, second.pointer, at) {
            return Answer::new(Overlap::Must, Rule::SamePointer);
        }
        let [mut first, mut second] = [first, second]
            .map(|extent| Side { extent, object: self.underlying_object(extent.pointer) });
        if let Some(rule) = self.separate_objects(first, second, at, context) {
            return Answer::no(rule);
        }
        // If one may lie before its pointer, the other may as well lie far after its own.
        if first.extent.size == Size::Anywhere || second.extent.size == Size::Anywhere {
            (first.extent.size, second.extent.size) = (Size::After, Size::After);
        }
        let answer = if !self.can_open(first.extent) && !self.can_open(second.extent) {
            self.compare_whole(first, second, at).unwrap_or(Answer::MAY)
        } else if self.cache.is_exhausted(self.limits.nesting) || self.is_cancelled() {
            self.hit(Limit::Nesting);
            Answer::MAY
        } else if first.object == second.object
            && self.are_two_fields(first.extent, second.extent, at)
        {
            Answer::no(Rule::DisjointOffsets)
        } else {
            self.cached(first.extent, second.extent, at, |this| this.open(first, second, at))
        };
        answer
            .decided()
            .unwrap_or_else(|| answer.by(Rule::Unknown(self.missing(first, second, at))))
    }

    fn separate_objects(
        &mut self,
        first: Side,
        second: Side,
        at: Iterations,
        context: Option<ValueId>,
    ) -> Option<Rule> {
        let both_ways = [(first, second), (second, first)];
        if self.is_null(first.object) || self.is_null(second.object) {
            return Some(Rule::NullPointer);
        }
        if first.object != second.object {
            if self.is_identified(first.object) && self.is_identified(second.object) {
                return Some(Rule::DistinctObjects);
            }
            for (local, other) in both_ways.map(|(one, other)| (one.object, other.object)) {
                if !self.is_local_object(local) {
                    continue;
                }
                if self.is_from_caller(other) {
                    return Some(Rule::ArgumentVsLocal);
                }
                if self.is_escape_source(other) && self.capture(local) == Capture::None {
                    return Some(Rule::NotCaptured);
                }
            }
        }
        let is_too_small = |(small, other): (Side, Side)| {
            self.is_identified(small.object)
                && (self.padded_size(small.object))
                    .is_some_and(|size| size < self.least_object_size(other.extent))
        };
        if both_ways.into_iter().any(is_too_small) {
            return Some(Rule::ObjectTooSmall);
        }
        self.are_declared_separate(first, second, at, context).then_some(Rule::SeparateStorage)
    }

    pub(crate) fn is_null(&self, object: ValueId) -> bool {
        let object = &self.function[object];
        matches!((&object.kind, &object.ty), (Kind::Null, Type::Pointer(0)))
            && !self.is_null_valid()
    }

    fn are_declared_separate(
        &mut self,
        first: Side,
        second: Side,
        at: Iterations,
        context: Option<ValueId>,
    ) -> bool {
        let function = self.function;
        let start = function.instructions().next();
        let definition = |side: Side| match function[side.extent.pointer].kind {
            Kind::Argument(_) => start,
            _ => function[side.extent.pointer].block.map(|_| side.extent.pointer),
        };
        (0..self.facts.assumes().separations.len()).any(|index| {
            let (assume, pointers) = self.facts.assumes().separations[index];
            let objects = pointers.map(|pointer| self.underlying_object(pointer));
            let mut points = [context, definition(first), definition(second)].into_iter().flatten();
            (objects == [first.object, second.object] || objects == [second.object, first.object])
                && points.any(|point| self.facts.holds_at(assume, point))
                && !objects.into_iter().any(|object| self.may_vary(object, at))
        })
    }

    fn can_open(&self, extent: Extent) -> bool {
        extent.is_gep(self.function)
            || matches!(self.function[extent.pointer].kind, Kind::Phi | Kind::Select)
    }

    /// Looks inside a GEP, then a phi, then a select. Of each kind only one side is opened.
    fn open(&mut self, first: Side, second: Side, at: Iterations) -> Answer {
        type Opener<Analysis> = fn(&mut Analysis, Side, Side, Iterations) -> Answer;
        let function = self.function;
        let mut try_kind = |is_kind: &dyn Fn(Extent) -> bool, open: Opener<Self>| {
            if is_kind(first.extent) {
                open(self, first, second, at).decided()
            } else if is_kind(second.extent) {
                open(self, second, first, at).swapped().decided()
            } else {
                None
            }
        };
        try_kind(&|it| it.is_gep(function), Self::compare_offsets)
            .or_else(|| try_kind(&|it| function[it.pointer].kind == Kind::Phi, Self::compare_phi))
            .or_else(|| {
                try_kind(&|it| function[it.pointer].kind == Kind::Select, Self::compare_select)
            })
            .or_else(|| self.compare_whole(first, second, at))
            .unwrap_or(Answer::MAY)
    }

    /// An access to all of an object overlaps any other access to it.
    fn compare_whole(&mut self, first: Side, second: Side, at: Iterations) -> Option<Answer> {
        if first.object != second.object {
            return None;
        }
        let sizes = [first.extent.size.exact()?, second.extent.size.exact()?];
        let whole = TypeSize::from(self.object_size(first.object)?);
        let is_one_object =
            self.flaws.has(super::Flaw::ValuePerIteration) || !self.may_vary(first.object, at);
        (sizes.contains(&whole) && is_one_object)
            .then_some(Answer::new(Overlap::Partial, Rule::WholeObject))
    }

    fn missing(&self, first: Side, second: Side, at: Iterations) -> Missing {
        let varies = |value: ValueId| {
            self.function[value].block.is_some_and(|block| at.may_repeat(block, self.flow))
        };
        if first.object != second.object {
            Missing::Identity(first.object, second.object)
        } else if varies(first.object) {
            Missing::Invariance(first.object)
        } else {
            Missing::Offset(first.object)
        }
    }
}
