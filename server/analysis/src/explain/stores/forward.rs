//! The search down from a write, along every path, for whatever may see one of its bytes.
//!
//! A path carries the bytes that nothing has overwritten yet, and ends when none is left or their
//! object dies. Writes that are dead by this search can all go at once: no read sees any of them.

use std::collections::VecDeque;
use std::ops::Range;

use ir_grammar::{CallForm, Kind, ParameterFlags, ValueId};
use rustc_hash::FxHashMap;

use super::bytes::{Bytes, EVERY};
use super::write::{Write, is_copy};
use crate::alias::{Iterations, Location, Rule};
use crate::explain::Explainer;
use crate::legality::refusal::{Obstacle, Refusal};
use crate::legality::shape;
use crate::semantics::{self, library};

/// How many blocks, accesses and calls are examined for one write.
const MOST_STEPS: usize = 5000;

/// When the search has found enough.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    AnyByteIsSeen,
    BothEndsAreSeen,
    NoPathIsLeft,
}

#[derive(Default)]
pub(super) struct Sightings {
    /// What may see the write, the nearest first.
    pub(super) observers: Vec<Refusal>,
    /// The bytes that those may see.
    pub(super) seen: Bytes,
    /// What overwrites some of it, or ends its object.
    pub(super) ends: Vec<ValueId>,
    /// What would be an observer, but for a rule beyond LLVM's MemorySSA.
    pub(super) spared: Vec<(ValueId, Rule)>,
}

impl Sightings {
    pub(super) fn is_complete(&self) -> bool {
        self.observers.last().is_none_or(|it| it.obstacle != Obstacle::Limit)
    }

    fn see(&mut self, observer: Refusal, bytes: &Bytes) {
        self.observers.push(observer);
        self.seen.add(bytes);
    }

    fn end(&mut self, instruction: ValueId) {
        if !self.ends.contains(&instruction) {
            self.ends.push(instruction);
        }
    }

    fn suffice(&self, write: &Write, until: Until) -> bool {
        match until {
            Until::AnyByteIsSeen => !self.observers.is_empty(),
            Until::BothEndsAreSeen => self.seen.hull() == Some(write.bytes()),
            Until::NoPathIsLeft => false,
        }
    }
}

impl Explainer<'_> {
    pub(super) fn follow(&mut self, write: &Write, until: Until) -> Sightings {
        let Self { function, flow, ssa, .. } = *self;
        let mut found = Sightings::default();
        let Some(home) = function[write.instruction].block else { return found };
        let next = flow.position(function, write.instruction).map_or(0, |position| position + 1);
        let whole = Bytes::new(write.bytes());
        let mut pending = VecDeque::from([(home, next, Iterations::Same, whole.clone())]);
        pending.retain(|_| !whole.is_empty());
        let (mut entered, mut steps) = (FxHashMap::<_, Bytes>::default(), 0..MOST_STEPS);
        self.alias.forget_questions();
        'paths: while let Some((block, start, at, mut live)) = pending.pop_front() {
            for &later in &function.blocks[block].instructions[start..] {
                let matters = ssa.access(later).is_some()
                    || function.call(later).is_some()
                    || function[later].kind.is_terminator();
                if !matters {
                    continue;
                }
                if steps.next().is_none() || !self.take_step() {
                    found.see(Obstacle::Limit.at(later), &whole);
                    return found;
                }
                self.pass(write, later, at, &mut live, &mut found);
                if found.suffice(write, until) {
                    return found;
                }
                if live.is_empty() {
                    continue 'paths;
                }
            }
            // Before an endless loop, a store may be the program's whole purpose.
            if self.is_endless(block) {
                found.see(Obstacle::MayNotContinue.at(shape::terminator(function, block)), &live);
            }
            for &next in flow.cfg().successors(block) {
                let is_back = flow.cycles().is_retreating(block, next);
                let at = if is_back { at.and_around(next, flow) } else { at };
                let new = entered.entry((next, at)).or_default().add(&live);
                if !new.is_empty() {
                    pending.push_back((next, 0, at, new));
                }
            }
        }
        found
    }

    /// Takes the `live` bytes past one instruction.
    fn pass(
        &mut self,
        write: &Write,
        later: ValueId,
        at: Iterations,
        live: &mut Bytes,
        found: &mut Sightings,
    ) {
        let function = self.function;
        let leaves = function[later].kind.is_terminator() && function.targets(later).is_empty();
        let is_gone = match function[later].kind {
            Kind::Unreachable => true,
            _ if leaves => !self.outlives(write.object, later),
            _ => self.ends_object(later, write.object, at),
        };
        if is_gone {
            *live = Bytes::default();
            return found.end(later);
        }
        if leaves {
            return found.see(Obstacle::Returns.at(later), live);
        }
        let initialized = self.initialized_bytes(write, later, at);
        let readable = initialized.iter().fold(live.clone(), |rest, it| rest.without(it));
        match self.check_unread(&write.location, later, at) {
            Ok(spared) => found.spared.extend(spared.map(|rule| (later, rule))),
            Err(reader) => {
                let read = readable.within(&self.read_bytes(write, later, at).unwrap_or(EVERY));
                let is_first = found.observers.is_empty();
                let is_in_doubt = is_first && matches!(reader.obstacle, Obstacle::Reads(_));
                let is_apart =
                    read.is_empty() || is_in_doubt && self.never_sees(later, write.instruction);
                if !is_apart {
                    found.see(reader, &read);
                }
            }
        }
        let may_leave = match function[later].kind {
            Kind::CatchSwitch | Kind::CleanupReturn => true,
            _ => semantics::may_not_continue(function, later),
        };
        if may_leave && self.outlives(write.object, later) {
            found.see(Obstacle::MayNotContinue.at(later), live);
        }
        let other = self.write(later).filter(|_| !semantics::is_volatile(function, later));
        let overwritten = other.and_then(|other| self.shared_bytes(write, &other, at));
        let rest = overwritten.iter().fold(readable, |rest, it| rest.without(it));
        if rest != *live && later != write.instruction {
            found.end(later);
        }
        *live = rest;
    }

    /// Whether a call frees the object, or starts or ends its life.
    fn ends_object(&mut self, call: ValueId, object: ValueId, at: Iterations) -> bool {
        let function = self.function;
        let Some(&argument) = function.call_arguments(call).first() else { return false };
        (semantics::is_lifetime_marker(function, call) || library::surely_frees(function, call))
            && self.offset(object, argument, at) == Some(0)
    }

    /// The bytes of `write` that a load or a copy reads, where they are known.
    fn read_bytes(&mut self, write: &Write, reader: ValueId, at: Iterations) -> Option<Range<i64>> {
        let function = self.function;
        let read = match function[reader].kind {
            Kind::Load(_) if self.ssa[self.ssa.access(reader)?].is_use() => {
                Location::of(function, reader)?
            }
            _ if is_copy(function, reader) => self.alias.operand_location(reader, 1),
            _ => return None,
        };
        let start = self.offset(write.location.pointer, read.pointer, at)?;
        Some(start..start.checked_add(read.size.fixed()?.try_into().ok()?)?)
    }

    /// The bytes of `write` that a call `initializes`. That speaks only of one argument, so the
    /// callee must have no other way to them.
    fn initialized_bytes(
        &mut self,
        write: &Write,
        call: ValueId,
        at: Iterations,
    ) -> Vec<Range<i64>> {
        let function = self.function;
        let Some(site) = function.call(call) else { return Vec::new() };
        for (index, &argument) in function.call_arguments(call).iter().enumerate() {
            let ranges = semantics::initialized_ranges(function, call, index);
            let [at_site, at_callee] = semantics::argument_flags(function, call, index);
            let flags = at_site | at_callee;
            let is_kept = !flags.contains(ParameterFlags::BYVAL)
                && (site.form != CallForm::Invoke
                    || flags.contains(ParameterFlags::DEAD_ON_UNWIND));
            if !ranges.is_empty()
                && is_kept
                && let Some(start) = self.offset(write.location.pointer, argument, at)
                && self.reads_only_through(call, index, &write.location, at)
            {
                let shift = |it: &Range<i64>| {
                    Some(start.checked_add(it.start)?..start.checked_add(it.end)?)
                };
                return ranges.iter().filter_map(shift).collect();
            }
        }
        Vec::new()
    }
}
