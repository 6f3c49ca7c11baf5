//! Whether a Def writes a location, by all that we know: LLVM's rules first, and where they leave a
//! doubt, the rules beyond them and the bodies of callees.

use std::borrow::Cow;

use ir_grammar::{
    Arena, BlockId, CallForm, GlobalKind, Identifier, Kind, MemoryEffects, MemoryKind, ModRef,
    Ordering, ValueId,
};

use super::Explainer;
use crate::alias::{
    Apart, Intent, Iterations, LentArgument, Location, Offsets, ProofBasis, Query, Rule,
    UnderlyingObjects, Verdict,
};
use crate::semantics::{Class, call_effects, is_volatile, ordering};
use crate::summaries::{Base, Ending, Touch, TouchKind, declared_touches};

/// A call against the memory of a plain access.
pub(super) struct CallQuery<'a> {
    pub(super) call: ValueId,
    pub(super) location: Location,
    /// What the call does that matters to the access.
    pub(super) access: ModRef,
    pub(super) at: Iterations,
    pub(super) touches: Cow<'a, [Touch]>,
    /// `None` if `touches` go by attributes.
    pub(super) body: Option<ProofBasis>,
    /// Whether the access may run after the call has unwound.
    pub(super) sees_unwinding: bool,
    touched: UnderlyingObjects,
    loans: Vec<LentArgument>,
}

impl<'a> Explainer<'a> {
    /// Whether `writer` may change what `reader` reads or writes, or must stay in order with it.
    pub(super) fn may_write(
        &mut self,
        writer: ValueId,
        reader: ValueId,
        at: Iterations,
    ) -> Verdict {
        self.clobbers(writer, &Query::of(self.function, reader), at.into())
    }

    /// The rule by which `other` may make this `access` to a location, within one iteration. What
    /// only a replaceable body spares counts too.
    pub(crate) fn may_touch_bytes(
        &mut self,
        other: ValueId,
        location: Location,
        access: ModRef,
    ) -> Option<Rule> {
        let effect = self.alias.mod_ref(other, &location, Iterations::Same);
        if !effect.access.intersects(access) {
            return None;
        }
        let encounter = self.call_query(other, location, access, Iterations::Same);
        match encounter.and_then(|it| self.spares(&it, effect.rule)) {
            Some(rule) => Some(rule).filter(|&rule| rule == Rule::EquivalentBody),
            None => Some(effect.rule),
        }
    }

    pub(super) fn clobbers(&mut self, def: ValueId, query: &Query, apart: Apart) -> Verdict {
        let verdict = self.alias.clobbers(def, query, apart);
        match verdict.clobbers.then(|| self.refute(def, query, apart, verdict.rule)).flatten() {
            Some(rule) => Verdict { clobbers: false, rule, answer: None },
            None => verdict,
        }
    }

    /// The rule by which a Def is no writer after all, though `doubt` says that it may be.
    fn refute(&mut self, def: ValueId, query: &Query, apart: Apart, doubt: Rule) -> Option<Rule> {
        let function = self.function;
        let is_plain =
            |it| ordering(function, it) <= Ordering::Unordered && !is_volatile(function, it);
        let mut call_query = match (Location::of(function, def), query.location) {
            (Some(written), Some(read)) => {
                if !matches!(doubt, Rule::Unknown(_) | Rule::Limit(_)) {
                    return None;
                }
                return self.beyond.separate(&mut self.alias, &written, &read, apart);
            }
            (None, Some(read)) => self.call_query(def, read, ModRef::WRITE, apart.values)?,
            (Some(written), None)
                if matches!(Class::of(function, def), Class::Store(_)) && is_plain(def) =>
            {
                self.call_query(query.instruction, written, ModRef::all(), apart.values)?
            }
            _ => return None,
        };
        call_query.sees_unwinding |= self.may_follow_unwinding(def, query.instruction);
        self.spares(&call_query, doubt)
    }

    /// The rule by which none of a call's touches is to the memory.
    pub(super) fn spares(&mut self, call_query: &CallQuery<'_>, doubt: Rule) -> Option<Rule> {
        if matches!(
            doubt,
            Rule::ReturnsTwice | Rule::StackRestore | Rule::Volatile | Rule::VolatileState
        ) {
            return None;
        }
        let mut ground = call_query.body.unwrap_or_default();
        for touch in call_query.touches.iter() {
            ground = ground.max(self.misses(call_query, touch)?);
        }
        Some(ground.rule())
    }

    /// `None` if nothing more can be said of the call than its attributes do.
    pub(super) fn call_query(
        &mut self,
        call: ValueId,
        location: Location,
        access: ModRef,
        at: Iterations,
    ) -> Option<CallQuery<'a>> {
        let function = self.function;
        // An intrinsic may do what no attribute describes, unless it keeps to its arguments.
        let others = call_effects(function, call).with(MemoryKind::Argument, ModRef::empty());
        if function.call(call)?.intrinsic.is_some() && others != MemoryEffects::NONE {
            return None;
        }
        let summary = self.summaries_for(call).and_then(|it| it.touches(function, call));
        Some(CallQuery {
            call,
            location,
            access,
            at,
            touches: summary
                .map_or_else(|| declared_touches(function, call).into(), |it| it.0.into()),
            body: summary.map(|(_, ground)| ground),
            sees_unwinding: access != ModRef::WRITE,
            touched: self.beyond.touched(&mut self.alias, &location)?,
            loans: if summary.is_some() { self.alias.loans(call) } else { Vec::new() },
        })
    }

    /// Why a touch is nothing to the access. `None` if it may be.
    pub(super) fn misses(
        &mut self,
        call_query: &CallQuery<'_>,
        touch: &Touch,
    ) -> Option<ProofBasis> {
        let &CallQuery { call, ref location, ref touched, .. } = call_query;
        if !call_query.access.contains(touch.access)
            || touch.ending == Ending::Unwinding && !call_query.sees_unwinding
            || self.is_other_type(call_query, touch)
        {
            return Some(ProofBasis::Origins);
        }
        let mut ground = touched.ground;
        for &loan in &call_query.loans {
            if self.summaries_for(call)?.may_reload(self.function, call, loan, touch) {
                ground =
                    ground.max(self.misses_through(call_query, loan.position, Offsets::ANY)?);
            }
        }
        let intent = Intent::of(touch.access);
        let mut origins = touched.list.iter();
        let is_apart = match &touch.base {
            &Base::Parameter(position) => {
                return self.misses_through(call_query, position, touch.bytes);
            }
            Base::Elsewhere => {
                return origins.try_fold(ground, |ground, origin| {
                    Some(ground.max(self.beyond.out_of_reach(
                        &self.alias,
                        origin.root,
                        Some(call),
                        intent,
                    )?))
                });
            }
            Base::Global(name) => origins.all(|origin| match self.variable(origin.root) {
                Some(own) => own != name || !origin.offsets.overlaps(touch.bytes),
                None => self.alias.is_local_object(origin.root),
            }),
            Base::Fresh => origins.all(|origin| self.is_older(origin.root, call)),
            Base::Errno => !self.alias.may_hold_errno(location),
        };
        is_apart.then_some(ground)
    }

    /// Whether TBAA keeps a callee's touch apart from the access.
    fn is_other_type(&mut self, call_query: &CallQuery<'_>, touch: &Touch) -> bool {
        let tags = call_query.body.and(touch.tag).zip(call_query.location.type_tag());
        let Some(tags @ (callee, own)) = tags else { return false };
        let compare = || self.summaries.is_some_and(|it| it.summaries().is_other_type(callee, own));
        *self.other_types.entry(tags).or_insert_with(compare)
    }

    fn misses_through(
        &mut self,
        call_query: &CallQuery<'_>,
        position: usize,
        bytes: Offsets,
    ) -> Option<ProofBasis> {
        let &CallQuery { call, ref location, at, .. } = call_query;
        let argument = self.function.operands(call)[position];
        if !self.function[argument].ty.is_pointer() {
            return Some(ProofBasis::Origins);
        }
        if let Some(distance) = self.alias.distance(argument, location.pointer, at) {
            let wanted = Offsets::of(location).plus(Offsets::exactly(distance));
            return (!wanted.overlaps(bytes)).then_some(ProofBasis::Origins);
        }
        let mut anywhere = Location::around(location.pointer);
        (anywhere.offset, anywhere.size) = (location.offset, location.size);
        if self.alias.alias(&Location::around(argument), &anywhere, at).is_no() {
            return Some(ProofBasis::Origins);
        }
        let reached = self.beyond.origins(&mut self.alias, argument)?.shifted(bytes);
        self.beyond.separate_origins(&mut self.alias, &reached, &call_query.touched)
    }

    /// Whether the callee's text aims a touch at this very memory.
    pub(super) fn hits(&mut self, call_query: &CallQuery<'_>, touch: &Touch) -> bool {
        let &CallQuery { call, ref location, ref touched, .. } = call_query;
        let wanted = match (&touch.base, &touched.list[..]) {
            (&Base::Parameter(position), _) => {
                let argument = self.function.operands(call)[position];
                let distance = self.alias.distance(argument, location.pointer, Iterations::Same);
                distance.map(|it| Offsets::of(location).plus(Offsets::exactly(it)))
            }
            (Base::Global(name), [origin]) if self.variable(origin.root) == Some(name) => {
                Some(origin.offsets)
            }
            _ => None,
        };
        let is_aimed = touch.act == TouchKind::Access && touch.bytes.is_bounded()
            || touch.act == TouchKind::Free;
        is_aimed
            && call_query.access.contains(touch.access)
            && wanted.is_some_and(|it| it.is_bounded() && it.overlaps(touch.bytes))
    }

    fn variable(&self, value: ValueId) -> Option<&'a Identifier> {
        let global = self.function.global(value)?;
        matches!(global.kind, GlobalKind::Variable(_)).then_some(&global.name)
    }

    /// Whether a root cannot point to what `call` allocates.
    fn is_older(&mut self, root: ValueId, call: ValueId) -> bool {
        let Self { function, flow, .. } = *self;
        root != call
            && (self.alias.is_local_object(root)
                || flow.dominates(function, root, call)
                    && !self.alias.may_vary(root, Iterations::Across))
    }

    /// Whether `reader` can be reached from the landing pad of `call`.
    pub(super) fn may_follow_unwinding(&mut self, call: ValueId, reader: ValueId) -> bool {
        let Self { function, flow, .. } = *self;
        let is_invoke =
            matches!(&function[call].kind, Kind::Call(it) if it.form == CallForm::Invoke);
        let Some(block) = function[reader].block.filter(|_| is_invoke) else { return false };
        self.leading_to.take_if(|(known, _)| *known != block);
        let (_, leading) = self.leading_to.get_or_insert_with(|| {
            let mut leading: Arena<BlockId, bool> = Arena::filled(function.blocks.len(), false);
            let mut pending = vec![block];
            while let Some(block) = pending.pop() {
                if !std::mem::replace(&mut leading[block], true) {
                    pending.extend(flow.cfg().predecessors(block));
                }
            }
            (block, leading)
        });
        function.targets(call).iter().skip(1).any(|&pad| leading[pad])
    }
}
