//! Instruction against location, and instruction against instruction.
//!
//! A plain access touches its own location and no other. An ordered one can make other threads'
//! writes visible, so it counts as a write to everything.

use ir_grammar::{Function, Kind, MemoryKind, ModRef, Ordering, ValueId};

use super::{AliasAnalysis, Apart, Effect, Flaw, Iterations, Location, Rule, Verdict};
use crate::semantics::{acquires, call_effects, is_volatile};

/// The access that a search is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Query {
    pub(crate) instruction: ValueId,
    /// `None` for a call or a fence. A search may have translated or widened it.
    pub(crate) location: Option<Location>,
}

impl Query {
    pub(crate) fn of(function: &Function, instruction: ValueId) -> Self {
        Self { instruction, location: Location::of(function, instruction) }
    }
}

impl AliasAnalysis<'_> {
    /// Whether `writer` may change what `reader` reads or writes, or must stay in order with it.
    pub(crate) fn may_write(
        &mut self,
        writer: ValueId,
        reader: ValueId,
        at: Iterations,
    ) -> Verdict {
        self.clobbers(writer, &Query::of(self.function, reader), at.into())
    }

    /// Whether `reader` may read what `writer` writes, or let another thread do so.
    pub(crate) fn may_read(&mut self, reader: ValueId, writer: ValueId, at: Iterations) -> Verdict {
        let function = self.function;
        self.begin_question();
        let verdict = match (Location::of(function, writer), Location::of(function, reader)) {
            (Some(written), _) => self.effect_on(reader, &written, at.into()).verdict(ModRef::READ),
            (None, Some(_)) if let Some(rule) = self.ordering_rule(reader) => {
                Verdict::new(true, rule)
            }
            (None, Some(_)) if matches!(function[reader].kind, Kind::Store(_)) => {
                Verdict::new(false, Rule::CallEffects)
            }
            (None, Some(read)) => self.effect_on(writer, &read, at.into()).verdict(ModRef::WRITE),
            (None, None) => self.call_feeds_call(writer, reader, ModRef::READ, at.into()),
        };
        self.blamed(verdict)
    }

    /// LLVM's `getModRefInfo`.
    pub(crate) fn mod_ref(&mut self, call: ValueId, location: &Location, at: Iterations) -> Effect {
        self.begin_question();
        let effect = self.effect_on(call, location, at.into());
        let writes = effect.access.contains(ModRef::WRITE);
        Effect { rule: if writes { self.blame(effect.rule) } else { effect.rule }, ..effect }
    }

    /// MemorySSA's question: does this Def end the search for the query's clobber?
    pub(crate) fn clobbers(&mut self, def: ValueId, query: &Query, apart: Apart) -> Verdict {
        let function = self.function;
        self.begin_question();
        let verdict =
            match (&function[def].kind, &function[query.instruction].kind, &query.location) {
                _ if matches!(
                    function.intrinsic(def),
                    Some("invariant.start" | "invariant.end")
                ) =>
                {
                    Verdict::new(false, Rule::Marker)
                }
                (Kind::Load(upper), Kind::Load(lower), _) => {
                    if upper.ordering >= Ordering::Acquire
                        || lower.ordering == Ordering::SequentiallyConsistent
                    {
                        Verdict::new(true, Rule::AtomicOrdering)
                    } else if is_volatile(function, def) && is_volatile(function, query.instruction)
                    {
                        Verdict::new(true, Rule::Volatile)
                    } else {
                        Verdict::new(false, Rule::OnlyReads)
                    }
                }
                (.., Some(location)) => self.effect_on(def, location, apart).verdict(ModRef::WRITE),
                _ => self.clobbers_call(def, query.instruction, apart),
            };
        self.blamed(verdict)
    }

    fn clobbers_call(&mut self, def: ValueId, call: ValueId, apart: Apart) -> Verdict {
        let function = self.function;
        let only_writes_clobber = self.algorithms.only_writes_clobber_calls;
        match Location::of(function, def) {
            Some(_)
                if !self.flaws.has(Flaw::OrderingIgnored)
                    && acquires(function, def)
                    && self.reads_shared_memory(call) =>
            {
                Verdict::new(true, Rule::AtomicOrdering)
            }
            Some(_)
                if !self.flaws.has(Flaw::VolatileState)
                    && changes_state_for(function, def, call) =>
            {
                Verdict::new(true, Rule::VolatileState)
            }
            Some(_) if only_writes_clobber && matches!(function[def].kind, Kind::Load(_)) => {
                let are_volatile = is_volatile(function, def) && is_volatile(function, call);
                Verdict::new(
                    are_volatile,
                    if are_volatile { Rule::Volatile } else { Rule::OnlyReads },
                )
            }
            Some(location) => match self.own_effect_on(call, &location, apart) {
                // An effect's rule accounts for its write, and here there is none.
                effect if effect.access == ModRef::READ => Verdict::new(true, Rule::ReadByCall),
                effect => effect.verdict(ModRef::all()),
            },
            None if only_writes_clobber => self.call_feeds_call(def, call, ModRef::all(), apart),
            None => self.call_conflicts_with_call(def, call, apart),
        }
    }

    fn blamed(&self, verdict: Verdict) -> Verdict {
        Verdict {
            rule: if verdict.clobbers { self.blame(verdict.rule) } else { verdict.rule },
            ..verdict
        }
    }

    /// What an instruction may do to a location, or let other threads do.
    fn effect_on(&mut self, instruction: ValueId, location: &Location, apart: Apart) -> Effect {
        let own = self.own_effect_on(instruction, location, apart);
        if own.access.is_all() {
            own
        } else {
            own.and(self.effect_of_threads(instruction, location))
        }
    }

    /// For a call, this leaves out what other threads do.
    pub(super) fn own_effect_on(
        &mut self,
        instruction: ValueId,
        location: &Location,
        apart: Apart,
    ) -> Effect {
        let function = self.function;
        let kind = &function[instruction].kind;
        let Some(own) = Location::of(function, instruction) else {
            let effect = match (kind, self.ordering_rule(instruction)) {
                (Kind::Call(_), _) => self.call_effect(instruction, location, apart),
                (_, Some(rule)) => self.effect_of_ordering(instruction, rule, location, apart),
                (_, None) => Effect::none(Rule::CallEffects),
            };
            return self.spare_constant(effect, location);
        };
        if let Some(rule) = self.ordering_rule(instruction) {
            return self.effect_of_ordering(instruction, rule, location, apart);
        }
        let answer = self.ask_layers(&own, location, apart, Some(instruction));
        let touch = |access| Effect { access, rule: answer.rule, answer: Some(answer) };
        match kind {
            _ if answer.is_no() => Effect::none(answer.rule),
            Kind::Load(access) | Kind::Store(access) if access.ordering > Ordering::Unordered => {
                Effect::new(ModRef::all(), Rule::AtomicOrdering)
            }
            Kind::Load(_) => touch(ModRef::READ),
            Kind::Store(_) => self.spare_constant(touch(ModRef::WRITE), location),
            Kind::VaArg => self.spare_constant(touch(ModRef::all()), location),
            _ => touch(ModRef::all()),
        }
    }
}

/// A volatile access may change inaccessible memory, such as a device's. Whether a call that only
/// reads may see that. One that writes too keeps its place anyway.
fn changes_state_for(function: &Function, access: ValueId, call: ValueId) -> bool {
    is_volatile(function, access) && {
        let effects = call_effects(function, call);
        effects.overall() == ModRef::READ && effects.on(MemoryKind::Inaccessible) == ModRef::READ
    }
}
